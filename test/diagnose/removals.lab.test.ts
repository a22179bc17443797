// A property: to take one kind of reading away makes no condition ok that was not, and makes no sound cluster warn.
// Every reading that a cluster's diagnosis makes is taken away in turn, through the real collectors.
import { ABSENT } from './diagnosis';
import { actionOf, diagnosis, diagnosisScene, refusalsOf, WITHOUT_KUBERNETES } from './lab-scene';
import { describeWith } from '../lab/availability';
import { minutesAgo } from '../lab/live/objects';
import { motoLab } from '../lab/moto';

const CRASHES = { waiting: 'CrashLoopBackOff' };

describeWith([motoLab], 'without one kind of reading', () => {
  const scene = diagnosisScene();
  /** It admits the control plane to the kubelet, and its members to all but UDP. */
  let closedGroupId: string;

  beforeAll(async () => {
    const { vpc: { ec2, id: VpcId }, clusterGroupId } = scene.account();
    closedGroupId = (await ec2.createSecurityGroup({ VpcId, GroupName: 'closed', Description: 'Nodes' })).GroupId!;
    const admit = (GroupId, peer, FromPort, ToPort = FromPort) =>
      ec2.authorizeSecurityGroupIngress({ GroupId, IpPermissions: [{ IpProtocol: 'tcp', FromPort, ToPort, UserIdGroupPairs: [{ GroupId: peer }] }] });
    await Promise.all([admit(clusterGroupId, closedGroupId, 443), admit(closedGroupId, clusterGroupId, 10250),
      admit(closedGroupId, closedGroupId, 1, 65535)]);
  });

  const SOUND: Record<string, (a) => unknown> = {
    'every kind of compute and of backend': (a) => {
      [a.addGroup('main'), a.addGroup('own', { managed: false }), a.addProfile('jobs', 'jobs'), a.addFargatePod(a.clusterGroupId), a.addPool('apps')];
      Object.assign(a.workloads, { policy: { namespace: 'policy', webhookPort: 9443 }, metrics: { apiPort: 10251, isAvailable: true } });
    },
    'nodes that come and go, and an unused pool that is not ready': (a) => {
      [a.addGroup('main', { size: 3 }), a.addGroup('new', { ...ABSENT, age: 1 }), a.addGroup('asked', { state: 'unlaunched' }), a.addPool('draft', [])];
      [a.instances[2].state = 'shutting-down', a.nodes[2].status.conditions[0] = { type: 'Ready', status: 'Unknown', lastTransitionTime: minutesAgo(5) }];
    },
    'a DNS cache that needs no UDP': (a) => [a.addGroup('main', { groupIds: [closedGroupId] }), a.workloads['node-local-dns'] = { kind: 'DaemonSet' }],
  };

  const BROKEN: Record<string, (a) => unknown> = {
    'nodes that never join': (a) => [a.addGroup('main'), a.addGroup('own', { ...ABSENT, managed: false, entry: null })],
    'a profile that is not admitted': (a) => [a.addGroup('main'), a.addProfile('jobs', 'jobs', { entry: null })],
    'a class that is not ready': (a) => [a.addGroup('main'), a.addPool('apps', []), a.addPendingPod()],
    'closed ports of DNS and of a webhook': (a) => [a.addGroup('main', { groupIds: [closedGroupId] }), a.workloads.policy = { namespace: 'policy', webhookPort: 9443 }],
    'a webhook that crashes, and a pod with no address': (a) =>
      [a.addGroup('main'), a.workloads.policy = { ...CRASHES, namespace: 'policy', webhookPort: 9443 }, a.addPendingPod('failed to assign an IP address')],
    'a crashing kube-proxy, a role mapped twice and the wrong DNS address': (a) => {
      const roleArn = a.addGroup('own', { managed: false, entry: null, userData: a.nodeConfig({ cidr: '10.100.0.0/16' }) });
      a.mapRoles = `- {rolearn: "${roleArn}", username: "system:node:x", groups: ["system:nodes"]}\n- {rolearn: "${roleArn}", username: admin}`;
      Object.assign(a.workloads['kube-proxy'], CRASHES);
    },
    'an add-on that is stuck, and no CoreDNS': (a) => [a.addGroup('main'), a.addons.guard = { status: 'CREATING', createdAt: minutesAgo(90) }, a.coreDns = null],
  };

  async function* withEachRemoval(build: (a) => unknown, whole: { permissions: string[]; resources: string[] }) {
    const anew = () => {
      const account = scene.account();
      build(account);
      return account;
    };
    for (const permission of whole.permissions) {
      anew().aws.intercept(actionOf(permission), refusalsOf(permission)[0]);
      yield [permission, await diagnosis()] as const;
    }
    for (const resource of whole.resources) {
      anew().kubernetes.refusals = { [resource]: 403 };
      yield [resource, await diagnosis()] as const;
    }
    anew();
    yield ['Kubernetes', await diagnosis(WITHOUT_KUBERNETES)] as const;
  }

  test.each([...Object.entries(SOUND), ...Object.entries(BROKEN)])('%s', async (name, build) => {
    const account = scene.account();
    build(account);
    const whole = await diagnosis();
    expect(whole.warns.length > 0).toBe(name in BROKEN);
    const permissions = [...account.aws.permissions].filter((permission) => permission !== 'eks:DescribeCluster');
    const resources = [...new Set(account.kubernetes.requests.map((request) => /v\d\w*(?:\/namespaces\/[^/]+)?\/(\w+)/.exec(request)![1]))];

    const breaches: string[] = [];
    for await (const [removed, { states, warns }] of withEachRemoval(build, { permissions, resources })) {
      // Where Kubernetes does not show the nodes, EKS's word for a managed group counts as evidence, though it knows nothing of pools.
      const isExempt = (id: string) => id === 'nodes' && (removed === 'Kubernetes' || removed === 'nodes') && name.includes('class');
      breaches.push(...Object.keys(whole.notOk).filter((id) => states[id] === 'ok' && !isExempt(id)).map((id) => `without ${removed}, ${id} is ok`));
      if (name in SOUND && warns.length > 0) breaches.push(`without ${removed}, it warns of ${warns}`);
    }
    expect(breaches).toEqual([]);
  }, 180_000);
});
