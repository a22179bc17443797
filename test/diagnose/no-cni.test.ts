import { after, warning } from './diagnosis';
import { unreadyPod } from './plain-kubernetes';

const notReady = (more: (c) => unknown) => after((c) => [c.addGroup('main', { state: 'no-cni' }), more(c)]);
const withoutCni = (c) => [delete c.workloads['aws-node'], delete c.addons['vpc-cni']];

test.each<[string, RegExp, (c) => unknown]>([
  ['no CNI', /no DaemonSet[^]*create-addon --cluster-name lab --addon-name vpc-cni/, withoutCni],
  ['no CNI, where the nodes cannot be listed', /no DaemonSet/, (c) => [withoutCni(c), c.unread = ['nodes']]],
  ['an add-on whose DaemonSet is gone', /update-addon .* --resolve-conflicts OVERWRITE/, (c) => delete c.workloads['aws-node']],
  ['a CNI that passes these nodes by', /DaemonSet kube-system\/aws-node has no pod on such a node/, (c) => c.workloads['aws-node'].on = []],
  ['an add-on with a role, which the command repeats', /update-addon .* --service-account-role-arn arn:cni /, (c) =>
    [delete c.workloads['aws-node'], c.addons['vpc-cni'].roleArn = 'arn:cni']],
  ['custom networking with no ENIConfig', /would use the ENIConfig "eu-west-1a", which does not exist/, (c) => {
    Object.assign(c.workloads['aws-node'], { trouble: 'crashing', cni: { eniConfigKeys: {} } });
    c.nodes.forEach((node) => node.eniConfig = 'eu-west-1a');
    c.inKubernetes.eniConfigs = new Map([['eu-west-1b', 'subnet-b']]);
  }],
])('names %s', async (_, words, edit) => expect(await notReady(edit)).toMatchObject(warning('no-cni', words)));

test('where the DaemonSets cannot be listed, a Ready node shows that there is a CNI', async () => {
  const unlisted = (c) => [withoutCni(c), c.unread = ['daemonSets']];
  expect((await notReady(unlisted)).warns).toEqual(['no-cni']);
  expect((await notReady((c) => [unlisted(c), c.addGroup('old')])).warns).toEqual(['unhealthy']);
});

test('the VPC CNI does not serve hybrid nodes', async () => {
  const withCni = (name) => after((c) => [c.addGroup('main'), c.addNode('rack-1', 'no-cni', { computeType: 'hybrid' }),
    c.workloads[name] ??= { kind: 'DaemonSet', duty: 'cni' }]);
  expect(await withCni('aws-node')).toMatchObject(warning('no-cni', /^Hybrid nodes[^]*Cilium/));
  expect(await withCni('cilium')).toMatchObject(warning('unhealthy', /Lead: The kubelet of node-rack-1 says/));
});

test('a fix for some nodes does not change the CNI of those that work', async () => {
  const besideWorking = (edit) => after((c) => [c.addGroup('old'), c.addGroup('new', { state: 'no-cni' }), edit(c)]);
  const switchedOff = await besideWorking((c) => [c.workloads['aws-node'].on = [], c.workloads.cilium = { kind: 'DaemonSet', duty: 'cni', on: ['node-i-1', 'node-i-2'] }]);
  expect(switchedOff.says.match(/edit daemonset \S+/g)).toEqual(['edit daemonset cilium']);

  const unlabelled = await besideWorking((c) => {
    Object.assign(c.workloads['aws-node'], { trouble: 'crashing', on: ['node-i-3', 'node-i-4'], cni: { eniConfigKeys: { label: 'eni' } } });
    c.nodes.forEach((node) => node.eniConfig = node.ready === 'True' ? 'pods' : 'default');
    c.inKubernetes.eniConfigs = new Map([['pods', 'subnet-a']]);
  });
  expect(unlabelled).toMatchObject(warning('no-cni', /^(?![^]*for the CNI)[^]*give these the label eni/));
});

test('a missing add-on alone proves nothing', async () => {
  const found = await notReady((c) => [withoutCni(c), c.withoutKubernetes()]);
  expect(found).toMatchObject(warning('unhealthy', /Lead: .* most often lack a CNI\. EKS lists no vpc-cni/));
});

test('a CNI that crashes is no missing CNI, and its pod is quoted', async () => {
  const found = await notReady((c) => c.workloads['aws-node'].trouble = 'crashing');
  expect(found).toMatchObject({ ...warning('unhealthy', /Lead: The CNI's pod .*CrashLoopBackOff/), states: { 'pod-network': 'failing' } });
});

test('a CNI that was removed from Ready nodes shows in the pods that get no address', async () => {
  const found = await after((c) => [c.addGroup('main'), withoutCni(c), c.pendingPods.push(unreadyPod('web', 'no-sandbox', { nodeName: 'node-i-1' }))]);
  expect(found).toMatchObject({ ...warning('no-cni', /Pods get no address/), notOk: { 'pod-network': 'failing' } });
});
