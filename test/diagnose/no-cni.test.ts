import { after, warning } from './diagnosis';

const notReady = (more: (c) => unknown) => after((c) => [c.addGroup('main', { state: 'no-cni' }), more(c)]);
const withoutCni = (c) => [c.cnis = [], delete c.addons['vpc-cni']];

test.each<[string, RegExp, (c) => unknown]>([
  ['no CNI', /no DaemonSet[^]*create-addon --cluster-name lab --addon-name vpc-cni/, withoutCni],
  ['no CNI, where the nodes cannot be listed', /no DaemonSet/, (c) => [withoutCni(c), c.unread = ['nodes']]],
  ['an add-on whose DaemonSet is gone', /update-addon .* --resolve-conflicts OVERWRITE/, (c) => c.cnis = []],
  ['a CNI that passes these nodes by', /DaemonSet agent has no pod on such a node/, (c) => c.cnis = [{ name: 'agent', namespace: 'net', pod: null }]],
])('names %s', async (_, words, edit) => expect(await notReady(edit)).toMatchObject(warning('no-cni', words)));

test('where the DaemonSets cannot be listed, a Ready node shows that there is a CNI', async () => {
  const unlisted = (c) => [withoutCni(c), c.unread = ['cnis']];
  expect((await notReady(unlisted)).warns).toEqual(['no-cni']);
  expect((await notReady((c) => [unlisted(c), c.addGroup('old')])).warns).toEqual(['unhealthy']);
});

test('the VPC CNI does not serve hybrid nodes', async () => {
  const withCni = (name) => after((c) => [c.addGroup('main'), c.addNode('rack-1', 'no-cni', { computeType: 'hybrid' }), c.cnis = [{ name }]]);
  expect(await withCni('aws-node')).toMatchObject(warning('no-cni', /^Hybrid nodes[^]*Cilium/));
  expect(await withCni('cilium')).toMatchObject(warning('unhealthy', /Lead: The kubelet of node-rack-1 says/));
});

test('a missing add-on alone proves nothing', async () => {
  const found = await notReady((c) => [withoutCni(c), c.withoutKubernetes()]);
  expect(found).toMatchObject(warning('unhealthy', /Lead: .* most often lack a CNI\. EKS lists no vpc-cni/));
});

test.each([[false, true], [true, false]])('a CNI that crashes, with a role of its own: %s, is blamed on the nodes\' role: %s', async (hasOwnRole, isBlamed) => {
  const { warns, says } = await notReady((c) => {
    c.cnis[0].pod = { hasOwnRole, problem: { pod: { metadata: { name: 'aws-node-1' } }, account: 'Pod aws-node-1: CrashLoopBackOff' } };
    Object.values<any>(c.roles)[0].actions.refused = ['ec2:DescribeNetworkInterfaces'];
  });
  expect([warns, says.includes('CrashLoopBackOff'), says.includes('Attach AmazonEKS_CNI_Policy')]).toEqual([['unhealthy'], true, isBlamed]);
});
