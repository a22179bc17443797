import { Scene, STACK_ID, StockPatch } from './scene';
import { describeWith } from '../../lab/availability';
import { makeCertificates } from '../../lab/certificates';
import { until } from '../../lab/kubernetes/admin';
import { kubernetesLab } from '../../lab/kubernetes/binaries';
import { LabCluster, startCluster } from '../../lab/kubernetes/cluster';
import { COREDNS_PATH } from '../../lab/kubernetes/coredns';

const EC2 = { 'eks.amazonaws.com/compute-type': 'ec2' };
const ON_FARGATE = ['fargate', 'fargate'];
const ON_NODES = ['ec2', 'ec2'];
const strangeCa = () => Buffer.from(makeCertificates(['127.0.0.1']).ca).toString('base64');
const SOON = { TimeoutSeconds: '1' };

describeWith([kubernetesLab], 'the CoreDNS step, on a real control plane', () => {
  let cluster: LabCluster;
  let scene: Scene;

  beforeAll(async () => void (cluster = await startCluster()), 180_000);
  afterAll(() => cluster?.stop());
  beforeEach(async () => void (scene = await Scene.start(cluster)));
  afterEach(() => scene.stop());

  /** A new cluster: the pods come first, and then the profile. */
  async function podsThenProfile(annotations?: Record<string, string>) {
    await scene.install(annotations);
    scene.addProfile();
  }

  async function succeeds(...event: Parameters<Scene['send']>): Promise<string> {
    const { failure, log } = await scene.send(...event);
    expect(failure).toBeUndefined();
    return log;
  }

  const workerLogs = (words: string) => until(`the worker to log "${words}"`, () => scene.lambda.log('worker').includes(words));

  describe('ends with CoreDNS ready', () => {
    test('a template annotated ec2 is patched, under a * profile', async () => {
      scene.addProfile('*');
      await scene.install(EC2);
      expect(await succeeds('Create')).toContain('CoreDNS is ready: 2 of 2 pods, on Fargate. It was rolled');
      expect(await scene.coreDns()).toEqual({ rollouts: 1, computeType: 'fargate', pods: ON_FARGATE });
    });

    test.each([
      ['no annotations map', undefined, undefined],
      ['other annotations only', { team: 'dns' }, undefined],
      ['the annotation fargate', { 'eks.amazonaws.com/compute-type': 'fargate' }, 'fargate'],
    ])('pods older than the profile are rolled, with %s', async (_, annotations, computeType) => {
      await podsThenProfile(annotations);
      await succeeds('Create');
      expect(await scene.coreDns()).toEqual({ rollouts: 1, computeType, pods: ON_FARGATE });
    });

    test('the answer waits for pods that are slow to start', async () => {
      cluster.kubelet.waiting = { reason: 'ContainerCreating', message: '' };
      await podsThenProfile();
      const seenWhenAnswered = succeeds('Create').then(() => scene.coreDns());
      await workerLogs('Rolling');
      setTimeout(() => cluster.kubelet.waiting = undefined, 1_000);
      expect(await seenWhenAnswered).toMatchObject({ pods: ON_FARGATE });
    });

    test.each(['API', 'CONFIG_MAP'] as const)('in the authentication mode %s, with no Role, and no token is logged', async (mode) => {
      await scene.stop();
      scene = await Scene.start(cluster, mode);
      await podsThenProfile(EC2);
      await succeeds('Create');
      expect(await scene.coreDns()).toMatchObject({ pods: ON_FARGATE });
      expect(scene.template.manifests.map(({ kind }) => kind)).not.toContain('Role');
      expect(scene.lambda.log()).not.toMatch(/k8s-aws-v1|X-Amz/);
    });

    test('pods that the webhook missed after the first rollout are rolled again', async () => {
      await scene.install();
      const answered = succeeds('Create');
      await until('the new pods to be stranded', async () => {
        const { status } = await cluster.admin.get(COREDNS_PATH);
        return status.observedGeneration > 1 && status.updatedReplicas === 2;
      });
      scene.addProfile();
      await answered;
      expect(scene.lambda.log('worker')).toContain('Rolling CoreDNS again');
      expect(await scene.coreDns()).toMatchObject({ pods: ON_FARGATE });
    });

    test('a stale CA is replaced by the one that EKS has now', async () => {
      await podsThenProfile();
      expect(await succeeds('Update', { CertificateAuthority: strangeCa() })).toMatch(/EKS has rotated the cluster's CA[^]*CoreDNS is ready/);
    });

    test('a profile that synth could not judge is tried, when the pods have no node', async () => {
      await podsThenProfile(EC2);
      await succeeds('Create', { SelectedByProfile: 'maybe' });
      expect(await scene.coreDns()).toMatchObject({ pods: ON_FARGATE });
    });
  });

  describe('changes no more than it must', () => {
    test('healthy pods are not restarted, and no token is logged', async () => {
      scene.addProfile();
      await scene.install();
      expect(await succeeds('Create')).toContain('Nothing was changed.');
      expect(await scene.coreDns()).toMatchObject({ rollouts: 0, pods: ON_FARGATE });
      expect(scene.lambda.log()).not.toMatch(/k8s-aws-v1|X-Amz/);
    });

    test.each(['yes', 'no', 'maybe'])('pods on EC2 nodes are left there when the answer to "does a profile select them?" is %s', async (SelectedByProfile) => {
      await cluster.kubelet.addNode('ec2-1');
      await podsThenProfile(EC2);
      expect(await succeeds('Create', { SelectedByProfile, Nodes: 'yes' })).toContain('on EC2 nodes');
      expect(await scene.coreDns()).toEqual({ rollouts: 0, computeType: 'ec2', pods: ON_NODES });
    });

    test('an event that is delivered twice rolls the pods once, at the same time or later, and a new event tries again', async () => {
      await scene.install(EC2); // with no profile the pods stay stranded, which invites another rollout
      await Promise.all([scene.send('Create', SOON, 'twice'), scene.send('Create', SOON, 'twice')]);
      await scene.send('Create', SOON, 'twice');
      expect(await scene.coreDns()).toMatchObject({ rollouts: 1 });

      scene.addProfile();
      await succeeds('Update');
      expect(await scene.coreDns()).toMatchObject({ rollouts: 2, pods: ON_FARGATE });
    });

    test('a Deployment that is not due is not awaited, whether it is missing or has nowhere to run yet', async () => {
      expect(await succeeds('Create', { Due: 'false' })).toContain('not awaited');
      await scene.install();
      expect(await succeeds('Create', { Due: 'false', SelectedByProfile: 'no' })).toContain('not awaited');
    });
  });

  describe('fails a Create with the cause first, changes nothing, and only logs the same on Update', () => {
    const cases: [string, () => Promise<object | void>, RegExp][] = [
      ['no profile selects CoreDNS and no node joined', async () => {
        await scene.install(EC2);
        return { SelectedByProfile: 'no', Nodes: 'yes' };
      }, /^CoreDNS has nowhere to run: no Fargate profile selects it, and no node has joined.*\nPod coredns-\S+: Unschedulable: \w[^]*Fix: add a Fargate profile/],

      ['the image cannot be pulled', async () => {
        scene.addProfile();
        cluster.kubelet.waiting = { reason: 'ErrImagePull', message: 'dial tcp 198.51.100.7:443: i/o timeout' };
        await scene.install();
      }, /^CoreDNS cannot pull its image \S+\/eks\/coredns:.* ecr.api, ecr.dkr or s3.\nPod coredns-\S+: ErrImagePull: dial tcp 198.51.100.7:443/],

      ['Fargate provisioning times out', async () => {
        scene.addProfile();
        cluster.fargate.provisioningTimesOut = true;
        await scene.install();
      }, /^Fargate did not start CoreDNS.* sts, ecr.api.*\nPod coredns-\S+: FailedScheduling: Pod provisioning timed out/],

      ['the API is unreachable', async () => {
        await podsThenProfile(EC2);
        return { ApiEndpoint: await scene.closedEndpoint() };
      }, /^The Kubernetes API failed at the TCP step: 127.0.0.1 refuses the connection/],

      ['its name does not resolve', async () => {
        await podsThenProfile(EC2);
        return { ApiEndpoint: `https://${'x'.repeat(64)}.invalid` }; // too long a label for any query to leave the machine
      }, /^The Kubernetes API failed at the DNS step: x+.invalid does not resolve/],

      ['a stranger answers in place of the API', async () => {
        await podsThenProfile(EC2);
        return { ApiEndpoint: await scene.stranger() };
      }, /^The Kubernetes API failed at the TLS step: .* the cluster's CA does not vouch for/],

      ['the role is never admitted', async () => {
        await podsThenProfile(EC2);
        await scene.revoke('role');
      }, /^The Kubernetes API failed at the authentication step[^]*HTTP 401/],

      ['the role is never bound', async () => {
        await podsThenProfile(EC2);
        await scene.revoke('RoleBinding');
      }, /^The Kubernetes API failed at the authorisation step[^]*HTTP 403: .* is forbidden/],

      ['the API keeps failing', async () => {
        await podsThenProfile(EC2);
        return { ApiEndpoint: await scene.behindProxy(() => 503) };
      }, /^The Kubernetes API accepted a connection, but then kept failing[^]*HTTP 503/],

      ['the worker is gone', async () => {
        await podsThenProfile(EC2);
        return { WorkerArn: 'gone' };
      }, /^The CoreDNS function could not run: .*ResourceNotFoundException/],
    ];

    test.each(cases)('when %s', async (_, arrange, cause) => {
      const changes = { ...SOON, ...await arrange() };
      const [create, update] = await Promise.all([scene.send('Create', changes), scene.send('Update', changes)]);
      expect(create.failure).toMatch(cause);
      expect(create.failure).toMatch(/\n(Fix|Next): /);
      expect(update.failure).toBeUndefined();
      expect(update.log).toContain(create.failure!.split('\n')[0]);
      expect(await scene.coreDns()).toMatchObject({ rollouts: 0 });
      expect(scene.requestsToStrangers).toBe(0);
    });
  });

  describe('retries', () => {
    test.each([['401', 'role'], ['403', 'RoleBinding']] as const)('%s while access propagates', async (status, kind) => {
      await podsThenProfile();
      await scene.revoke(kind);
      await Promise.all([succeeds('Create'), workerLogs(`HTTP ${status}`).then(() => scene.grantAccess())]);
      expect(await scene.coreDns()).toMatchObject({ pods: ON_FARGATE });
    });

    test('401, with a new token from the responder where that signs them', async () => {
      await scene.stop();
      scene = await Scene.start(cluster, 'CONFIG_MAP');
      await podsThenProfile();
      await scene.revoke('role');
      await Promise.all([succeeds('Create'), until('a refusal', () => scene.lambda.log().includes('accept a new token')).then(() => scene.grantAccess())]);
      expect(await scene.coreDns()).toMatchObject({ pods: ON_FARGATE });
    });

    test('409, 429, 5xx and a connection that is cut', async () => {
      await podsThenProfile();
      const faults: Record<string, (number | 'cut')[]> = { GET: [429, 'cut'], PATCH: [409, 500] };
      await succeeds('Create', { ApiEndpoint: await scene.behindProxy((method) => faults[method].shift()) });
      expect(faults).toEqual({ GET: [], PATCH: [] });
      expect(await scene.coreDns()).toMatchObject({ rollouts: 1, pods: ON_FARGATE });
    });

    test('a token is not sent to a server whose certificate changes after the connection was checked', async () => {
      await podsThenProfile();
      const { failure } = await scene.send('Create', { ...SOON, ApiEndpoint: await scene.stranger(1) });
      expect(failure).toMatch(/^The Kubernetes API/);
      expect(scene.requestsToStrangers).toBe(0);
    });

    test('a worker that is still Pending', async () => {
      await podsThenProfile();
      scene.lambda.refuse('worker', 'pending', 'pending');
      expect(await succeeds('Create')).toContain('Pending');
      expect(await scene.coreDns()).toMatchObject({ pods: ON_FARGATE });
    });
  });

  describe('guards the migration', () => {
    test('a live stack that skipped the migration step fails with the instructions, and CoreDNS is untouched', async () => {
      await podsThenProfile(EC2);
      scene.stockPatch = 'CREATE_COMPLETE';
      expect((await scene.send('Create')).failure).toMatch(/^This stack still holds the stock CoreDNS patch[^]*deploy once with migrateFromStockPatch: true/);
      expect(scene.questions).toMatchObject([{ StackName: STACK_ID, LogicalResourceId: expect.stringMatching(/^ClusterCoreDnsComputeTypePatch/) }]);
      expect(await scene.coreDns()).toMatchObject({ rollouts: 0 });
    });

    test('it does not ask on Update, when the flag is being dropped, nor while the flag is on', async () => {
      await podsThenProfile();
      scene.stockPatch = 'UPDATE_COMPLETE';
      await succeeds('Update');
      await succeeds('Create', { StockPatchId: undefined });
      expect(scene.questions).toEqual([]);
    });

    test.each<[StockPatch, boolean]>([
      ['absent', false], ['DELETE_COMPLETE', false], ['denied', true], ['throttled', true], ['silent', true],
    ])('with no trace of the stock patch, it goes on when CloudFormation\'s answer is: %s', async (answer, unanswered) => {
      await podsThenProfile({ 'eks.amazonaws.com/compute-type': 'fargate' });
      scene.stockPatch = answer;
      expect((await succeeds('Create')).includes('Could not ask CloudFormation')).toBe(unanswered);
    });

    test('on an old cluster it stops at the trace that the API server keeps of the stock patch', async () => {
      await podsThenProfile();
      const annotations = { 'eks.amazonaws.com/compute-type': 'fargate' };
      await cluster.admin.patch(`${COREDNS_PATH}?fieldManager=kubectl-patch`, { spec: { template: { metadata: { annotations } } } });
      scene.createdAt -= 4 * 3_600_000;
      expect((await scene.send('Create')).failure).toMatch(/^This stack seems to still hold the stock CoreDNS patch[^]*migrateFromStockPatch: true/);
      expect(await scene.coreDns()).toMatchObject({ rollouts: 1 });
    });
  });

  test('Delete succeeds and calls nothing, with the cluster, the Deployment or access gone', async () => {
    await succeeds('Delete');
    await succeeds('Delete', { ApiEndpoint: await scene.closedEndpoint() });
    await podsThenProfile(EC2);
    await scene.revoke('role');
    await succeeds('Delete');
    expect(scene.lambda.runs.map(({ name }) => name)).not.toContain('worker');
  });

  test('a missing Deployment that is due fails a Create', async () => {
    expect((await scene.send('Create', SOON)).failure).toMatch(/^The cluster has no Deployment named coredns/);
  });

  test('a malformed event is answered with the field at fault', async () => {
    expect((await scene.send('Create', { TimeoutSeconds: 'soon' })).failure).toMatch(/^The CoreDNS step could not run: .*timeoutSeconds/);
  });

  test('a worker that answers nonsense is not taken for success', async () => {
    scene.lambda.define('worker', { code: '.', runtime: ['sh', '-c', 'cat > /dev/null; echo \'{"payload": {"ok": "yes"}}\' >&3'] });
    expect((await scene.send('Create')).failure).toMatch(/^The CoreDNS function could not run: the function's answer is not one that we know/);
  });
});
