// The six conditions: each is ok only on evidence, and fails only beside a warning.
import { ABSENT, after } from './diagnosis';
import { addon } from './plain-cluster';
import { minutesAgo } from './plain-kubernetes';
import { securityGroup } from './plain-network';

const UNSEEN = { 'pod-network': 'unknown', 'dns': 'unknown', 'api-to-nodes': 'unknown', 'system-pods': 'unknown' };

test.each<[string, (c) => unknown]>([
  ['managed nodes', (c) => c.addGroup('main')],
  ['Fargate beside them, with no pod', (c) => [c.addGroup('main'), c.addProfile('jobs', 'jobs')]],
  ['Auto Mode with no node, and no pod that waits', (c) => [c.useAutoMode(), c.addPool('general-purpose', { isOfAutoMode: true })]],
  ['Cilium in place of kube-proxy', (c) =>
    [c.addGroup('main'), c.workloads = { cilium: { kind: 'DaemonSet', duty: 'cni' } }, c.inKubernetes.ciliumReplacesProxy = true]],
  ['an add-on that EKS still calls DEGRADED', (c) => [c.addGroup('main'), c.addons.proxy = addon('kube-proxy', 'DEGRADED', 'InsufficientNumberOfReplicas')]],
  ['a spare replica that has no place', (c) => [c.addGroup('main'), c.workloads.relay = { replicas: 2, trouble: 'unschedulable', failing: 1 }]],
  ['a pod on a node that is leaving', (c) =>
    [c.addGroup('main'), Object.assign(c.nodes[1], { isBeingDeleted: true }), c.workloads.agent = { kind: 'DaemonSet', on: ['node-i-2', 'node-i-1'], trouble: 'not-ready', failing: 1 }]],
])('a cluster is up with %s', async (_, build) => expect((await after(build)).notOk).toEqual({}));

test.each<[string, object, (c) => unknown]>([
  ['the cluster is being created', { 'control-plane': 'starting', 'nodes': 'unknown', ...UNSEEN }, (c) =>
    [Object.assign(c.facts, { status: 'CREATING', createdAt: minutesAgo(3), api: undefined }), c.withoutKubernetes()]],
  ['an instance is new', { nodes: 'starting' }, (c) => [c.addGroup('main'), c.addGroup('new', { ...ABSENT, age: 2 })]],
  ['a group has just been raised from zero', { nodes: 'starting' }, (c) => [c.addGroup('main'), c.addGroup('batch', { state: 'unlaunched' })]],
  ['a workload is new', { 'system-pods': 'starting' }, (c) => [c.addGroup('main'), c.workloads.relay = { trouble: 'crashing', age: 1 }]],
  ['an add-on is being created', { 'system-pods': 'starting' }, (c) => [c.addGroup('main'), c.addons.x = { ...addon('x', 'CREATING'), modifiedAt: minutesAgo(20) }]],
  ['only AWS speaks for a managed group', UNSEEN, (c) => [c.addGroup('main'), c.withoutKubernetes()]],
  ['nothing speaks for a self-managed one', { nodes: 'unknown', ...UNSEEN }, (c) => [c.addGroup('own', { managed: false }), c.withoutKubernetes()]],
  ['a CNI may or may not do the work of kube-proxy', { 'pod-network': 'unknown' }, (c) => [c.addGroup('main'), c.workloads = { calico: { kind: 'DaemonSet', duty: 'cni' } }]],
  ['Cilium replaces it on only some nodes', { 'pod-network': 'unknown' }, (c) => {
    [c.addGroup('main'), c.inKubernetes.ciliumReplacesProxy = true, delete c.workloads['kube-proxy']];
    [c.workloads['aws-node'].on = ['node-i-1'], c.workloads.cilium = { kind: 'DaemonSet', duty: 'cni', on: ['node-i-2'] }];
  }],
  ['a CNI for policy runs where the VPC CNI does not', { 'pod-network': 'unknown' }, (c) =>
    [c.addGroup('main'), c.workloads['aws-node'].on = ['node-i-1'], c.workloads.calico = { kind: 'DaemonSet', duty: 'cni' }]],
  ['the new pod of a webhook belongs to no Deployment', { 'api-to-nodes': 'starting' }, (c) =>
    [c.addGroup('main'), c.addWebhook('operator', { trouble: 'not-ready', age: 1 }), delete c.workloads.operator]],
  ['a webhook is outside the cluster', { 'api-to-nodes': 'unknown' }, (c) => [c.addGroup('main'), c.addWebhook('vendor'), Object.assign(c.webhooks[0], { target: undefined, service: undefined })]],
  ['the nodes have no way out', { 'nodes': 'failing', 'dns': 'failing', 'pod-network': 'unknown', 'api-to-nodes': 'unknown', 'system-pods': 'failing' }, (c) =>
    [c.addGroup('main', ABSENT), c.network.routeTables[0].routes = []]],
  ['kube-proxy crashes', { 'pod-network': 'failing', 'system-pods': 'failing' }, (c) => [c.addGroup('main'), c.workloads['kube-proxy'].trouble = 'crashing']],
  ['the kubelets are closed to the control plane', { 'api-to-nodes': 'failing' }, (c) => {
    c.network.securityGroups.push(securityGroup('sg-own'));
    c.network.securityGroups[0].inbound.push({ groupId: 'sg-own', ports: [0, 65535] });
    c.addGroup('main', { groupIds: ['sg-own'] });
  }],
  ['EKS names a fault of the cluster', { 'control-plane': 'failing' }, (c) => [c.addGroup('main'), c.facts.issues = [{ code: 'KmsKeyDisabled', message: '' }]]],
])('where %s, the conditions that are not ok are %j', async (_, notOk, build) => expect((await after(build)).notOk).toEqual(notOk));

test('a caller whom the cluster does not know gets the commands that let them in', async () => {
  const asStranger = (mode) => after((c) => {
    [c.addGroup('main'), c.withoutKubernetes(), c.inKubernetes.refusesCaller = true, c.facts.authenticationMode = mode];
    c.inAws.callerArn = 'arn:aws:iam::111122223333:role/sso/oncall';
  });
  expect((await asStranger('API')).gaps).toMatch(/Run: aws eks create-access-entry .*role\/sso\/oncall.* && aws eks associate-access-policy .*AdminViewPolicy/);
  expect((await asStranger('CONFIG_MAP')).gaps).toContain('map arn:aws:iam::111122223333:role/oncall in aws-auth');
});
