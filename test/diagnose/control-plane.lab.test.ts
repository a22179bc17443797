// The bundled command against a real Kubernetes API server and scheduler. Each fix is then followed, and must end the fault.
import { split } from 'shlex';
import { BUNDLE, runNode } from '../cli/command';
import { scratchFolder } from '../cli/fixtures';
import { describeWith } from '../lab/availability';
import { KUBE_SYSTEM, until } from '../lab/kubernetes/admin';
import { kubernetesLab } from '../lab/kubernetes/binaries';
import { LabCluster, startCluster } from '../lab/kubernetes/cluster';
import { COREDNS_PATH } from '../lab/kubernetes/coredns';
import { credentialsFor } from '../lab/kubernetes/tokens';
import { LiveAccount, REGION } from '../lab/live/account';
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
    const rules = [
      { apiGroups: [''], resources: ['nodes', 'pods', 'events'], verbs: ['list'] },
      { apiGroups: [''], resources: ['configmaps'], resourceNames: ['aws-auth'], verbs: ['get'] },
      { apiGroups: ['apps'], resources: ['deployments'], resourceNames: ['coredns'], verbs: ['get'] },
      { apiGroups: ['apps'], resources: ['daemonsets'], verbs: ['list'] },
    ];
    const [apiGroup, metadata] = ['rbac.authorization.k8s.io', { name: 'reader' }];
    await cluster.admin.apply({ apiVersion: `${apiGroup}/v1`, kind: 'ClusterRole', metadata, rules });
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

  async function diagnosis() {
    const environment = { AWS_ENDPOINT_URL: aws.url, ...credentialsFor(READER) };
    const { code, stdout } = await runNode(BUNDLE, ['diagnose', '--cluster', 'lab', '--region', REGION, '--format', 'json'], at(), environment);
    const [{ findings, notChecked }] = JSON.parse(stdout).clusters;
    expect(notChecked).toEqual([]);
    return { code, rules: findings.map(({ rule }) => rule), says: findings.map(({ message }) => message).join('\n') as string };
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
    await cluster.kubelet.addNode('batch-1');
    await cluster.admin.patch('/api/v1/nodes/batch-1', { spec: { taints, providerID: `aws:///${REGION}a/${account.instances[0].id}` } });
    await cluster.admin.patch('/api/v1/nodes/batch-1/status', { status: { conditions: [{ type: 'Ready', status: 'True' }] } });
    await installPending();
    const found = await diagnosis();
    expect(found).toEqual(unschedulable(/untolerated taint[^]*node group "batch" has the taint batch=true:NoSchedule/));
    await cluster.admin.patch(COREDNS_PATH, { spec: { template: { spec: { tolerations: JSON.parse(/add (\[.*\]) to the tolerations/.exec(found.says)![1]) } } } });
    await expectCure();
  });

  test('a cluster with no nodes', async () => {
    await installPending();
    expect(await diagnosis()).toEqual(unschedulable(/the cluster has no nodes\.\nSeen: .*no nodes available[^]*Fix: create a Linux node group/));
    await cluster.kubelet.addNode('new');
    await cluster.admin.patch('/api/v1/nodes/new/status', { status: { conditions: [{ type: 'Ready', status: 'True' }] } });
    await expectCure();
  });
});
