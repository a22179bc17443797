import { after, warning } from './diagnosis';
import { addon } from './plain-cluster';

const ON_EC2 = { 'eks.amazonaws.com/compute-type': 'ec2' };
const DEGRADED = addon('coredns', 'DEGRADED', 'InsufficientNumberOfReplicas');
const BATCH = { taints: [{ key: 'batch', value: 'true' }] };
const TOLERATED = { taints: [{ key: 'CriticalAddonsOnly' }] };

test.each<[string, RegExp, (c) => unknown]>([
  ['no selector', /no Fargate profile selects it, and the cluster has no nodes[^]*Fix: create a Fargate profile that selects the namespace kube-system/, (c) =>
    c.addProfile('apps', 'default')],
  ['pods that Fargate missed', /Fargate did not take its pods[^]*rollout restart/, (c) => c.addProfile('system', 'kube-*')],
  ['pods that are older than their profile', /older than their Fargate profile[^]*rollout restart/, (c) => c.addProfile('system', 'kube-*', { age: 20 })],
  ['the annotation', /annotation keeps it off Fargate[^]*patch deployment coredns/, (c) => [c.addProfile('all', '*'), c.coreDns = { annotations: ON_EC2 }]],
  ['Windows', /runs Windows/, (c) => c.addGroup('main', { ...TOLERATED, node: { isWindows: true } })],
  ['a group of size 0', /Fix: raise the desired size of node group "main"/, (c) => c.addGroup('main', { size: 0 })],
  ['cordoned nodes', /Fix: uncordon a node/, (c) => c.addGroup('main', { managed: false, taints: [{ key: 'node.kubernetes.io/unschedulable' }] })],
  ['nodes with no room', /although a ready node has no taint against it/, (c) => c.addGroup('main', TOLERATED)],
])('names %s', async (_, words, edit) => expect(await after(edit)).toMatchObject(warning('coredns-unschedulable', words)));

test('CoreDNS that is meant for nodes which fail is their finding, unless they could not take it anyway', async () => {
  const failing = (options) => after((c) => [c.addGroup('main', { state: 'absent', entry: null, ...options }), c.addProfile('all', '*'), c.coreDns = { annotations: ON_EC2 }]);
  expect([(await failing({})).warns, (await failing(BATCH)).warns]).toEqual([['role-not-admitted'], ['coredns-unschedulable', 'role-not-admitted']]);
});

test.each<[string, RegExp, (c) => unknown]>([
  ['a pod that Fargate does not start', /Fargate[^]*provisioning timed out[^]*Ruled out: Routes/, (c) =>
    [c.addProfile('system', 'kube-system'), c.coreDns = { profile: 'system', event: 'Pod provisioning timed out' }]],
  ['a pod that crashes', /CrashLoopBackOff/, (c) => [c.addGroup('main'), c.coreDns = { waiting: { reason: 'CrashLoopBackOff' } }]],
])('shows %s as a symptom', async (_, words, edit) => expect(await after(edit)).toMatchObject(warning('unhealthy', words)));

test.each<[string, (c) => unknown, RegExp]>([
  ['a pod that Fargate is starting', (c) => [c.addProfile('system', 'kube-system'), c.coreDns = { profile: 'system', event: 'Waiting', age: 1 }], /not ready yet/],
  ['a new pod that waits for room on a node', (c) => [c.addGroup('main', TOLERATED), c.coreDns = { age: 1 }], /not ready yet/],
  ['a new pod that is Pending beside one that serves', (c) => [c.addGroup('main', BATCH), c.coreDns = { age: 1, servingPods: 1 }], /spare pod/],
  ['a profile that is being created', (c) => [c.addProfile('system', 'kube-system'), c.profiles[0].status = 'CREATING'], /still being created/],
  ['an add-on whose status is stale', (c) => [c.addGroup('main'), c.addons.coredns = DEGRADED], /left over/],
  ['a cluster that may have another DNS', (c) => [c.addGroup('main'), c.coreDns = null, c.unread = ['dnsService']], /its Service was not read/],
  ['Auto Mode with no pods and so no nodes', (c) => c.useAutoMode(), /Auto Mode can launch a node/],
])('does not warn of %s, and says so', async (_, edit, words) => {
  const { warns, remarks, gaps } = await after(edit);
  expect([warns, remarks + gaps]).toEqual([[], expect.stringMatching(words)]);
});

describe('without Kubernetes', () => {
  const degraded = (edit) => after((c) => [c.addons.coredns = DEGRADED, c.withoutKubernetes(), edit(c)]);

  test.each<[string, string, RegExp, (c) => unknown]>([
    ['no nodes', 'coredns-unschedulable', /the cluster has no nodes/, () => {}],
    ['a taint', 'coredns-unschedulable', /has the taint batch=true:NoSchedule/, (c) => c.addGroup('main', BATCH)],
    ['a profile', 'unhealthy', /Lead: Fargate profile "system" selects CoreDNS[^]*rollout restart/, (c) => c.addProfile('system', 'kube-system')],
    ['tolerations', 'unhealthy', /lacks ready pods/, (c) => [c.addGroup('main', BATCH), c.addons.coredns = { ...DEGRADED, setsTolerations: true }]],
  ])('a DEGRADED add-on beside %s is %s', async (_, rule, words, edit) => expect(await degraded(edit)).toMatchObject(warning(rule, words)));

  test('an add-on that is ACTIVE shows nodes that we did not find', async () => {
    expect((await after((c) => c.withoutKubernetes())).warns).toEqual([]);
  });
});
