// The pools of Karpenter and Auto Mode, and instances that have ended.
import { after, warning } from './diagnosis';
import { nodeConfig } from './plain-cluster';
import { minutesAgo, unreadyPod } from './plain-kubernetes';

const trouble = (type: string, reason: string, age = 30, message = '') => ({ type, reason, message, since: minutesAgo(age) });
const NO_SUBNETS = { nodeClass: { subnetIds: [], troubles: [trouble('SubnetsReady', 'SubnetsNotFound')] } };

function withPool(settings: object, edit: (c) => unknown = () => {}, { podWaits = true } = {}) {
  return after((c) => {
    [c.addGroup('system'), c.addPool('apps', settings)];
    if (podWaits) c.pendingPods.push(unreadyPod('web', 'unschedulable'));
    edit(c);
  });
}

const replacedTwice = (c, hasJoined = false) =>
  [[34, 19].forEach((age) => c.addPoolInstance('apps', { age, lived: 15, hasJoined })), c.addPoolInstance('apps', { age: 4 })];

test.each<[string, RegExp, object]>([
  ['its class finds no subnet', /subnetSelectorTerms of EC2NodeClass "apps"/, NO_SUBNETS],
  ['its class does not exist', /nodeClassRef/, { nodeClass: null }],
  ['no controller has taken it up', /has no status/, { hasStatus: false }],
  ['its claims do not launch', /create-service-linked-role/, { unlaunched: [trouble('Launched', 'SpotSLRCreationFailed', 3)] }],
  ['a reason is new to us', /reports Novel for the condition Launched: Words/, { unlaunched: [trouble('Launched', 'Novel', 3, 'Words')] }],
  ['only an event is left of a quota', /Service Quotas/, { launchEvent: trouble('Event', 'InsufficientCapacityError', 1, 'VcpuLimitExceeded') }],
])('a pool for which a pod waits is launch-failed if %s', async (_, words, settings) =>
  expect(await withPool(settings)).toMatchObject({ ...warning('launch-failed', words), notOk: { nodes: 'failing' } }));

test.each<[string, object, object, (c) => unknown]>([
  ['no pod waits', NO_SUBNETS, {}, (c) => c.pendingPods.pop()],
  ['the pod does not tolerate the pool', { ...NO_SUBNETS, taints: [{ key: 'gpu', value: '', effect: 'NoSchedule' }] }, {}, () => {}],
  ['the pod is new, and another pool may serve it', NO_SUBNETS, { nodes: 'starting' }, (c) => c.pendingPods[0].createdAt = minutesAgo(1)],
  ['the pod lacks its volume', NO_SUBNETS, {}, (c) => c.pendingPods[0].account = 'pod has unbound immediate PersistentVolumeClaims'],
  ['one launch found no capacity for a new pod', { launchEvent: trouble('Event', 'InsufficientCapacityError', 1) }, { nodes: 'starting' }, (c) =>
    c.pendingPods[0].createdAt = minutesAgo(1)],
  ['the class is new', { nodeClass: { troubles: [trouble('SubnetsReady', 'AwaitingReconciliation', 0)] } }, { nodes: 'starting' }, () => {}],
  ['a later launch has worked', { launchEvent: trouble('Event', 'InsufficientCapacityError', 6) }, {}, (c) => c.addPoolInstance('apps', { age: 5, hasJoined: true })],
  ['the ended instances were nodes', {}, { nodes: 'starting' }, (c) => replacedTwice(c, true)],
  ['the pool says that its nodes register', { registration: 'healthy' }, { nodes: 'starting' }, replacedTwice],
  ['nothing says why the pod gets no node', {}, { nodes: 'unknown' }, () => {}],
])('there is no warning if %s', async (_, settings, notOk, edit) => expect((await withPool(settings, edit)).notOk).toEqual(notOk));

test('an instance gets no time to join after two that did not, with Kubernetes or without', async () => {
  const expected = warning('unhealthy', /in Karpenter's node pool "apps" has not joined/);
  expect(await withPool({}, replacedTwice)).toMatchObject(expected);
  expect(await withPool({}, (c) => [replacedTwice(c), c.withoutKubernetes()])).toMatchObject(expected);
});

test('between two instances, the subnets of the class are traced', async () => {
  const found = await withPool({ nodeClass: { subnetIds: ['subnet-public'] } }, (c) => [replacedTwice(c), c.instances.pop()]);
  expect(found).toMatchObject(warning('no-egress', /2 instances of .* have ended without having joined[^]*subnetSelectorTerms .* of EC2NodeClass "apps"/));
});

test('instances that end as they launch are named with EC2\'s reason', async () => {
  const found = await withPool({}, (c) => [3, 1].forEach((age) => c.addPoolInstance('apps', { age, lived: 0, code: 'Client.InternalError' })));
  expect(found).toMatchObject(warning('launch-failed', /Client.InternalError[^]*KMS key/));
});

test('the endpoint of another cluster is a setting of the controller', async () => {
  const found = await withPool({}, (c) => [c.addPoolInstance('apps', { age: 12 }), c.inspections.apps.userData = nodeConfig({ apiServerEndpoint: 'https://old' })]);
  expect(found).toMatchObject(warning('bad-bootstrap', /Fix: set settings.clusterEndpoint \(CLUSTER_ENDPOINT\) of Karpenter's controller/));
});

test('a pool with no status is the finding about its controller, if that crashes', async () => {
  expect(await withPool({ hasStatus: false }, (c) => c.workloads.karpenter = { duty: 'karpenter', trouble: 'crashing' })).toMatchObject(warning('unhealthy', /karpenter/));
});

test('a controller that is scaled to zero, and a node that keeps its startup taint, leave the pod without a node', async () => {
  expect(await withPool({}, (c) => c.workloads.karpenter = { duty: 'karpenter', replicas: 0 })).toMatchObject(warning('launch-failed', /is scaled to zero/));
  expect(await withPool({ uninitialized: [trouble('Initialized', 'StartupTaintsExist')] })).toMatchObject(warning('unhealthy', /StartupTaintsExist/));
});

test('no command deletes an access entry on which other nodes may rely', async () => {
  const settings = { isOfAutoMode: true, nodeClass: { roleName: 'system-role', troubles: [trouble('InstanceProfileReady', 'UnauthorizedNodeRole')] } };
  expect(await withPool(settings)).toMatchObject(warning('role-not-admitted', /^(?![^]*Run:)[^]*a role of their own/));
});

test('the role of a NodeClass needs an entry with the policy of Auto Mode', async () => {
  const found = await withPool({ isOfAutoMode: true, nodeClass: { troubles: [trouble('InstanceProfileReady', 'UnauthorizedNodeRole')] } });
  expect(found).toMatchObject(warning('role-not-admitted', /--type EC2 .*\n.*AmazonEKSAutoNodePolicy/));
});

test('a group that was rolled back is named by the instances that it has left', async () => {
  const found = await after((c) => {
    c.addGroup('workers', { state: 'absent', age: 40 });
    c.instances.forEach((instance) => Object.assign(instance, { hasEnded: true, ending: { code: 'Client.UserInitiatedShutdown', at: minutesAgo(15) } }));
    [c.managedGroups.pop(), c.scalingGroups.pop()];
  });
  expect(found).toMatchObject(warning('unhealthy', /2 instances of Auto Scaling group "workers" have ended without having joined[^]*get-console-output .* --latest/));
});
