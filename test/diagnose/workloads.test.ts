// System workloads, add-ons and webhooks, on nodes that are Ready.
import { ABSENT, after, warning } from './diagnosis';
import { addon, nodeConfig } from './plain-cluster';
import { minutesAgo, unreadyPod } from './plain-kubernetes';
import { securityGroup } from './plain-network';
import { tcp } from '../../lib/network/ports';

const onNodes = (edit: (c) => unknown, options?) => after((c) => [c.addGroup('main', options), edit(c)]);

const withoutAddress = (c, free: number) =>
  [c.pendingPods.push(unreadyPod('web', 'no-sandbox', { nodeName: 'node-i-1' })), c.network.subnets[0].freeAddresses = free];

test.each<[string, string, RegExp, (c) => unknown]>([
  ['any workload that crashes', 'unhealthy', /relay has 0 of 1 pods ready\.\nSeen: .*CrashLoopBackOff/, (c) => c.workloads.relay = { trouble: 'crashing' }],
  ['one crash beside a node that is starting', 'unhealthy', /relay/, (c) => [c.workloads.relay = { trouble: 'crashing' }, c.addGroup('new', { ...ABSENT, age: 2 })]],
  ['pods that cannot be created', 'unhealthy', /cannot create them: exceeded quota/, (c) => c.workloads.relay = { refusal: 'exceeded quota' }],
  ['an add-on that stays CREATING', 'unhealthy', /guard has been CREATING for 90 minutes/, (c) => c.addons.guard = addon('guard', 'CREATING')],
  ['an add-on whose pods we cannot find', 'unhealthy', /guard is DEGRADED/, (c) => c.addons.guard = addon('guard', 'DEGRADED', 'InsufficientNumberOfReplicas')],
  ['a workload with no room', 'pods-cannot-start', /are full/, (c) => c.workloads.relay = { trouble: 'unschedulable' }],
  ['pods that are older than their profile', 'pods-cannot-start', /rollout restart deployment\/relay/, (c) =>
    [c.workloads.relay = { namespace: 'relay', trouble: 'unschedulable' }, c.addProfile('relay', 'relay')]],
  ['no kube-proxy', 'missing-addon', /create-addon .* kube-proxy/, (c) => delete c.workloads['kube-proxy']],
  ['a Cilium that does not replace it', 'missing-addon', /kube-proxy/, (c) =>
    [c.workloads = { cilium: { kind: 'DaemonSet', duty: 'cni' } }, c.inKubernetes.ciliumReplacesProxy = false]],
  ['no Service for CoreDNS', 'missing-addon', /Service kube-dns, .* does not exist/, (c) => c.inKubernetes.dnsService = null],
  ['pods that the kubelets turn away', 'unhealthy', /turns them away: DiskPressure/, (c) =>
    c.workloads.agent = { kind: 'DaemonSet', ready: 0, rejection: 'DiskPressure' }],
  ['no CoreDNS', 'missing-addon', /create-addon .* coredns/, (c) => [c.coreDns = null, delete c.addons.coredns]],
  ['a full subnet', 'subnet-unsuitable', /no free address for pods in subnet subnet-a/, (c) => withoutAddress(c, 0)],
  ['too few addresses for a prefix', 'subnet-unsuitable', /no free prefix/, (c) => [withoutAddress(c, 15), c.workloads['aws-node'].cni.usesPrefixes = true]],
  ['a subnet that may have no whole prefix', 'unhealthy', /Lead: Prefix delegation needs/, (c) => [withoutAddress(c, 90), c.workloads['aws-node'].cni.usesPrefixes = true]],
  ['a role that aws-auth maps twice', 'role-not-admitted', /get no serving certificate/, (c) => {
    const [[roleArn, role]] = Object.entries<any>(c.roles);
    role.entry = null;
    c.awsAuth = [{ roleArn, username: 'system:node:x', groups: ['system:nodes'] }, { roleArn, username: 'admin', groups: ['system:masters'] }];
  }],
  ['the range of another cluster', 'bad-bootstrap', /set spec.cluster.cidr to 172.20.0.0\/16/, (c) => c.inspections.main.userData = nodeConfig({ cidr: '10.100.0.0/16' })],
])('%s is %s', async (_, rule, words, edit) => expect(await onNodes(edit)).toMatchObject(warning(rule, words)));

test.each<[string, (c) => unknown]>([
  ['a full subnet in which no pod waits', (c) => c.network.subnets[0].freeAddresses = 0],
  ['a pod that has waited a minute for its address', (c) => c.pendingPods.push(unreadyPod('web', 'no-sandbox', { nodeName: 'node-i-1', age: 1 }))],
  ['another server behind kube-dns', (c) => [c.coreDns = null, c.inKubernetes.dnsService = { endpoints: [{ address: '10.0.0.101', nodeName: 'node-i-1' }] }]],
  ['a kube-proxy that EKS is installing', (c) => [delete c.workloads['kube-proxy'], c.addons.proxy = { ...addon('kube-proxy', 'CREATING'), modifiedAt: minutesAgo(1) }]],
  ['a pod that was placed a moment ago', (c) => c.pendingPods.push(unreadyPod('web', 'no-sandbox', { nodeName: 'node-i-1', placedAt: minutesAgo(1) }))],
  ['an add-on that is DEGRADED for a spare replica', (c) =>
    [c.workloads.ebs = { replicas: 2, trouble: 'unschedulable', failing: 1 }, c.addons.ebs = addon('ebs', 'DEGRADED', 'InsufficientNumberOfReplicas')]],
  ['a container that has only just restarted', (c) => c.workloads.relay = { trouble: 'not-ready', pod: { changedAt: minutesAgo(1) } }],
])('%s is no warning', async (_, edit) => expect((await onNodes(edit)).warns).toEqual([]));

test('the IPv4 addresses of a subnet are not blamed in an IPv6 cluster', async () => {
  expect((await onNodes((c) => [withoutAddress(c, 0), c.facts.isIpv6 = true])).warns).toEqual(['unhealthy']);
});

test('a workload that waits for nodes which fail is the nodes\' finding', async () => {
  const found = await onNodes((c) => [c.addWebhook('policy', { trouble: 'unschedulable' }), c.network.routeTables[0].routes = []], ABSENT);
  expect(found).toMatchObject({ warns: ['no-egress'], states: { 'api-to-nodes': 'failing', 'system-pods': 'failing' } });
});

describe('a webhook', () => {
  const ownGroup = (c, ...ports: number[]) => {
    const group = securityGroup('sg-own');
    group.inbound.push(...ports.map((port) => ({ groupId: 'sg-cluster', ...tcp(port) })));
    c.network.securityGroups.push(group);
    c.network.securityGroups[0].inbound.push({ groupId: 'sg-own', ...tcp(443) });
    c.addGroup('main', { groupIds: ['sg-own'] });
  };
  const asApi = (c, isAvailable) =>
    c.aggregatedApis.push({ ...c.webhooks.pop(), role: 'aggregated API', availability: { isAvailable, words: 'FailedDiscoveryCheck', changedAt: 0 } });

  test.each<[string, string, RegExp, (c) => unknown]>([
    ['behind a closed port', 'traffic-blocked', /--port 9443 --source-group sg-cluster/, (c) => [ownGroup(c, 10250), c.addWebhook('policy')]],
    ['that is an aggregated API there', 'traffic-blocked', /FailedDiscoveryCheck/, (c) => [ownGroup(c, 10250), c.addWebhook('metrics'), asApi(c, false)]],
    ['that is an aggregated API, and fails on an open port', 'unhealthy', /Ruled out: .*TCP 9443/, (c) => [c.addGroup('main'), c.addWebhook('metrics'), asApi(c, false)]],
    ['in an overlay', 'webhook-failing', /hostNetwork: true for Deployment policy\/policy/, (c) => [c.addGroup('main'), c.addWebhook('policy', { address: '10.244.0.5' })]],
    ['on the kubelet\'s port', 'webhook-failing', /another port/, (c) =>
      [c.addGroup('main', { node: { address: '10.0.0.9', kubeletPort: 10250 } }), c.addWebhook('policy', { address: '10.0.0.9', port: 10250 })]],
    ['whose pod crashes', 'webhook-failing', /has no ready pod[^]*CrashLoopBackOff/, (c) => [c.addGroup('main'), c.addWebhook('policy', { trouble: 'crashing' })]],
    ['that is scaled to zero', 'webhook-failing', /scale deployment policy --replicas=1/, (c) => [c.addGroup('main'), c.addWebhook('policy', { trouble: 'crashing', replicas: 0 })]],
    ['whose calls fail', 'unhealthy', /does not answer[^]*x509/, (c) =>
      [c.addGroup('main'), c.addWebhook('policy'), c.workloads.relay = { refusal: 'failed calling webhook "policy.example.com": x509' }]],
    ['that has been left behind', 'webhook-failing', /does not exist[^]*delete validatingwebhookconfiguration\/policy/, (c) =>
      [c.addGroup('main'), c.addWebhook('policy'), c.webhooks[0].service = null, delete c.workloads.policy]],
    ['whose pod has no room', 'pods-cannot-start', /policy/, (c) => [c.addGroup('main'), c.addWebhook('policy', { trouble: 'unschedulable' })]],
    ['that refuses the pods of the CNI', 'webhook-failing', /leaves out the namespace kube-system/, (c) => {
      [c.addGroup('main', { state: 'no-cni' }), c.addWebhook('policy', { trouble: 'unschedulable' })];
      for (const id of ['aws-node', 'kube-proxy']) c.workloads[id].refusal = 'Error creating: failed calling webhook "policy.example.com": no endpoints';
    }],
  ])('%s is %s', async (_, rule, words, build) =>
    expect(await after(build)).toMatchObject({ ...warning(rule, words), states: { 'api-to-nodes': 'failing' } }));

  test.each<[string, (c) => unknown]>([
    ['behind an open port', (c) => [ownGroup(c, 10250, 9443), c.addWebhook('policy')]],
    ['that is an aggregated API which Kubernetes calls available', (c) => [ownGroup(c, 10250), c.addWebhook('metrics'), asApi(c, true)]],
  ])('%s leaves the cluster up', async (_, build) => expect((await after(build)).notOk).toEqual({}));
});
