// The bundled command against a real Kubernetes API server and scheduler. Each fix is then followed, and must end the fault.
import { split } from 'shlex';
import { CLUSTER_ROLE } from './manual';
import { BUNDLE, runNode } from '../cli/command';
import { scratchFolder } from '../cli/fixtures';
import { describeWith } from '../lab/availability';
import { KUBE_SYSTEM, pathOf, until } from '../lab/kubernetes/admin';
import { kubernetesLab } from '../lab/kubernetes/binaries';
import { LabCluster, startCluster } from '../lab/kubernetes/cluster';
import { COREDNS_PATH } from '../lab/kubernetes/coredns';
import { credentialsFor } from '../lab/kubernetes/tokens';
import { LiveAccount, REGION } from '../lab/live/account';
import { poolOf, webhookOf } from '../lab/live/objects';
import { motoLab } from '../lab/moto';
import { LabEc2 } from '../lab/moto-ec2';

const READER = 'arn:aws:iam::123456789012:role/reader';

describeWith([motoLab, kubernetesLab], 'diagnose on a real control plane', () => {
  const at = scratchFolder();
  let aws: LabEc2;
  let cluster: LabCluster;
  let first: LiveAccount;
  let account: LiveAccount;

  beforeAll(async () => {
    [aws, cluster] = await Promise.all([LabEc2.start(), startCluster()]);
    await (first = await LiveAccount.create(aws, cluster)).vpc.addNat();
    // The reader gets the Kubernetes permissions that the manual lists, and no others.
    const [apiGroup, metadata] = ['rbac.authorization.k8s.io', { name: 'reader' }];
    await cluster.admin.apply({ ...CLUSTER_ROLE, metadata });
    const spec = { clusterIP: '172.20.0.10', selector: { 'k8s-app': 'kube-dns' }, ports: [{ port: 53, protocol: 'UDP' }] };
    await cluster.admin.apply({ apiVersion: 'v1', kind: 'Service', metadata: { name: 'kube-dns', namespace: 'kube-system' }, spec });
    await cluster.admin.apply({
      apiVersion: `${apiGroup}/v1`, kind: 'ClusterRoleBinding', metadata, roleRef: { apiGroup, kind: 'ClusterRole', ...metadata }, subjects: [{ apiGroup, kind: 'Group', ...metadata }],
    });
  }, 300_000);
  afterAll(() => Promise.all([aws?.stop(), cluster?.stop()]));
  beforeEach(async () => {
    await cluster.reset();
    await cluster.access.addEntry({ PrincipalArn: READER, KubernetesGroups: ['reader'] });
    account = new LiveAccount(aws, first.vpc, first.clusterGroupId, cluster);
  });

  /** Kubernetes dates its objects itself, so AWS's clock is set ahead to let them age. */
  async function run(minutesLater = 0) {
    aws.clockAheadMs = minutesLater * 60_000;
    const environment = { AWS_ENDPOINT_URL: aws.url, ...credentialsFor(READER) };
    const { code, stdout } = await runNode(BUNDLE, ['diagnose', '--cluster', 'lab', '--region', REGION, '--format', 'json'], at(), environment);
    return { code, ...JSON.parse(stdout).clusters[0] };
  }

  async function diagnosis() {
    const { code, findings, notChecked } = await run();
    expect(notChecked.filter((gap) => gap.includes('Kubernetes'))).toEqual([]);
    return { code, rules: findings.map(({ rule }) => rule), says: findings.map(({ message }) => message).join('\n') as string };
  }

  const created: string[] = [];
  afterEach(() => Promise.all(created.splice(0).map((path) => cluster.admin.delete(path))));

  async function create(object) {
    created.push(pathOf(object));
    await cluster.admin.apply(object);
  }

  /** Waits until the kubelet has reported on its one pod, and its controller has counted that. */
  async function runWorkload(kind: string, name: string) {
    const labels = { app: name };
    const template = { metadata: { labels }, spec: { tolerations: [{ operator: 'Exists' }], containers: [{ name, image: name }] } };
    await create({ apiVersion: 'apps/v1', kind, metadata: { name, namespace: 'kube-system' }, spec: { selector: { matchLabels: labels }, template } });
    await until(name, async () => {
      const [[pod], { status }] = await Promise.all([cluster.admin.list(`${KUBE_SYSTEM}/pods?labelSelector=app=${name}`), cluster.admin.get(created.at(-1)!)]);
      return pod.status.containerStatuses
        && (status.readyReplicas || status.numberReady || (cluster.kubelet.waitingOf[name] && status.currentNumberScheduled));
    });
  }

  /** The account's first instance joins, and runs the CNI and kube-proxy. */
  async function join(taints: object[] = []) {
    cluster.kubelet.podIP = '10.0.0.1';
    await cluster.kubelet.addNode('node-1');
    await cluster.admin.patch('/api/v1/nodes/node-1', { spec: { taints, providerID: `aws:///${REGION}a/${account.instances[0].id}` } });
    await cluster.admin.patch('/api/v1/nodes/node-1/status', { status: { conditions: [{ type: 'Ready', status: 'True' }] } });
    for (const name of ['aws-node', 'kube-proxy']) await runWorkload('DaemonSet', name);
  }

  async function installPending(annotations?) {
    await cluster.installCoreDns(annotations);
    await until('the scheduler\'s verdict', async () => (await cluster.admin.list(`${KUBE_SYSTEM}/pods`)).every(({ status }) => status.conditions));
  }

  async function expectCure() {
    await until('CoreDNS to be ready', async () => {
      const { status } = await cluster.admin.get(COREDNS_PATH);
      return status.readyReplicas === 2 && status.replicas === 2 && status.updatedReplicas === 2;
    });
    expect(await diagnosis()).toEqual({ code: 0, rules: [], says: '' });
  }

  function addProfile(namespace: string, age: number) {
    account.addProfile('system', namespace, { age });
    cluster.fargate.selectors.push({ namespace });
  }

  const unschedulable = (words: RegExp) => ({ code: 1, rules: ['coredns-unschedulable'], says: expect.stringMatching(words) });

  test('the annotation', async () => {
    addProfile('*', 100);
    await installPending({ 'eks.amazonaws.com/compute-type': 'ec2' });
    const found = await diagnosis();
    expect(found).toEqual(unschedulable(/annotated eks.amazonaws.com\/compute-type: ec2/));
    await cluster.admin.patch(COREDNS_PATH, JSON.parse(split(/Run: (kubectl .*)/.exec(found.says)![1]).at(-1)!));
    await expectCure();
  });

  test('pods that are older than their profile', async () => {
    await installPending();
    addProfile('kube-system', 0);
    expect(await diagnosis()).toEqual(unschedulable(/older than their Fargate profile[^]*kubectl -n kube-system rollout restart deployment\/coredns/));
    await cluster.admin.patch(COREDNS_PATH, { spec: { template: { metadata: { annotations: { 'kubectl.kubernetes.io/restartedAt': 'now' } } } } });
    await expectCure();
  });

  test('taints', async () => {
    const taints = [{ key: 'batch', value: 'true', effect: 'NoSchedule' }];
    account.addGroup('batch', { size: 1, taints });
    await join(taints);
    await installPending();
    const found = await diagnosis();
    expect(found).toEqual(unschedulable(/untolerated taint[^]*node group "batch" has the taint batch=true:NoSchedule/));
    await cluster.admin.patch(COREDNS_PATH, { spec: { template: { spec: { tolerations: JSON.parse(/add (\[.*\]) to the tolerations/.exec(found.says)![1]) } } } });
    await expectCure();
  });

  test('a cluster with no nodes', async () => {
    await installPending();
    expect(await diagnosis()).toEqual(unschedulable(/the cluster has no nodes\.\nSeen: [^]*no nodes available[^]*Fix: create a Linux node group/));
    account.addGroup('new', { size: 1 });
    await join();
    await expectCure();
  });

  describe('the conditions', () => {
    const KARPENTER_KINDS = [['karpenter.sh', 'NodePool', 'nodepools'], ['karpenter.sh', 'NodeClaim', 'nodeclaims'], ['karpenter.k8s.aws', 'EC2NodeClass', 'ec2nodeclasses']];

    beforeEach(async () => {
      account.addGroup('main', { size: 1 });
      await join();
      await cluster.installCoreDns();
      await expectCure();
    });

    async function expectConditions(failing: string[], rule: string, words: RegExp) {
      const { code, conditions, findings } = await run(6);
      expect(conditions.filter(({ state }) => state !== 'ok').map(({ id, state }) => `${id} ${state}`)).toEqual(failing.map((id) => `${id} failing`));
      expect([code, findings]).toMatchObject([1, [{ rule, message: expect.stringMatching(words) }]]);
    }

    test('of a sound cluster', async () => {
      expect(await run(6)).toMatchObject({ code: 0, verdict: expect.stringMatching(/is up\.$/), conditions: Array(6).fill({ state: 'ok' }), notChecked: [] });
    });

    test('with a DaemonSet that crashes', async () => {
      cluster.kubelet.waitingOf.agent = { reason: 'CrashLoopBackOff', message: 'back-off 5m0s' };
      await runWorkload('DaemonSet', 'agent');
      await expectConditions(['system-pods'], 'unhealthy', /DaemonSet kube-system\/agent has 0 of 1 pods ready[^]*CrashLoopBackOff/);
    });

    test('with a webhook that has no pod, until it gets one', async () => {
      const service = { name: 'policy', namespace: 'kube-system' };
      await create({ apiVersion: 'v1', kind: 'Service', metadata: service, spec: { selector: { app: 'policy' }, ports: [{ port: 443, targetPort: 9443 }] } });
      await create(webhookOf('policy', service));
      await expectConditions(['api-to-nodes'], 'webhook-failing', /leads to no ready pod/);

      await runWorkload('Deployment', 'policy');
      await until('its endpoint', async () => (await cluster.admin.list('/apis/discovery.k8s.io/v1/endpointslices?labelSelector=kubernetes.io/service-name=policy'))
        .some(({ endpoints }) => endpoints?.[0]?.conditions.ready));
      expect(await run(6)).toMatchObject({ code: 0, insidePaths: expect.arrayContaining([expect.objectContaining({ port: 9443, verdict: 'open' })]) });
    });

    test('with a class of Karpenter that is not ready', async () => {
      const schema = { openAPIV3Schema: { 'type': 'object', 'x-kubernetes-preserve-unknown-fields': true } };
      for (const [group, kind, plural] of KARPENTER_KINDS) {
        const spec = { group, scope: 'Cluster', names: { kind, plural }, versions: [{ name: 'v1', served: true, storage: true, schema }] };
        await create({ apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition', metadata: { name: `${plural}.${group}` }, spec });
      }
      for (const [plural, object] of Object.entries(poolOf('apps', [], account.clusterGroupId))) {
        await until(plural, () => cluster.admin.create(`/apis/${object.apiVersion}/${plural}`, object));
      }
      await runWorkload('Deployment', 'karpenter');
      const containers = [{ name: 'web', image: 'web', resources: { requests: { cpu: '64' } } }];
      await create({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'web', namespace: 'default' }, spec: { containers } });
      await until('the scheduler\'s verdict', async () => (await cluster.admin.get('/api/v1/namespaces/default/pods/web')).status.conditions);
      await expectConditions(['nodes'], 'launch-failed', /its EC2NodeClass "apps" reports SubnetsNotFound/);
    });
  });
});
