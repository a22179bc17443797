import { gzipSync } from 'node:zlib';
import { ABSENT, after, warning } from './diagnosis';
import { nodeConfig, SECRET } from './plain-cluster';

const script = (line: string) => `#!/bin/bash\nexport KEY=${SECRET}\n${line}\n`;
const booting = (options: object) => after((c) => c.addGroup('main', { ...ABSENT, ...options }));

test.each<[string, RegExp, object]>([
  ['the old script', /bootstrap\.sh, which Amazon Linux 2023 does not have/, { userData: script('/etc/eks/bootstrap.sh lab') }],
  ['no user data', /has no NodeConfig/, { userData: '' }],
  ['a missing field', /lacks cidr/, { userData: nodeConfig({ cidr: '' }) }],
  ['broken YAML', /not valid YAML/, { userData: nodeConfig({ cidr: `[${SECRET}` }) }],
  ['another name, in gzip', /gives the name of another cluster/, { userData: gzipSync(nodeConfig({ name: SECRET }).replaceAll('\n', '\r\n')) }],
  ['another API', /gives the API endpoint and certificate authority of/, {
    userData: nodeConfig({ apiServerEndpoint: 'https://old.example.com', certificateAuthority: 'b2xk' }),
  }],
  ['another name in a script', /gives the name of another/, { image: 'al2', userData: script('sudo /etc/eks/bootstrap.sh \\\n  \'other\' --use-max-pods false') }],
  ['a NodeConfig on Amazon Linux 2', /only a NodeConfig for nodeadm/, { image: 'al2', userData: nodeConfig() }],
  ['a script on Bottlerocket', /not the TOML/, { image: 'bottlerocket', userData: script('true') }],
  ['another name in TOML', /gives the name of another/, { image: 'bottlerocket', userData: '[settings.kubernetes]\n"cluster-name" = "other"\n' }],
  ['what the console shows', /the console shows that it runs bootstrap\.sh/, {
    image: 'other', userData: script('/etc/eks/bootstrap.sh lab'), console: 'bootstrap.sh: No such file or directory',
  }],
])('names %s', async (_, words, options) => expect(await booting(options)).toMatchObject(warning('bad-bootstrap', words)));

test.each<[string, object]>([
  ['a name in a variable', { image: 'al2', userData: script('/etc/eks/bootstrap.sh $NAME --apiserver-endpoint "$URL"') }],
  ['a script that is only edited', { image: 'al2', userData: script('sed -i s/a/b/ /etc/eks/bootstrap.sh other\n/etc/eks/bootstrap.sh lab') }],
  ['a call in a comment', { userData: nodeConfig().replace('export', '# /etc/eks/bootstrap.sh other\nexport') }],
  ['a NodeConfig that a script writes', { userData: script('cat >config <<END\nkind: NodeConfig\nspec: $SPEC\nEND\nnodeadm init') }],
  ['a script that fetches the rest', { userData: script('curl https://setup.example.com | bash') }],
  ['nodeadm\'s complaint where a script fetches the rest', { userData: script('curl https://setup.example.com | bash'), console: 'no config in chain' }],
  ['a node label that looks like a setting', { image: 'al2', userData: script('/etc/eks/bootstrap.sh $NAME --node-labels=example.com/cluster-name=prod') }],
  ['an image that we do not know', { image: 'other', userData: script('/etc/eks/bootstrap.sh lab') }],
])('does not blame %s', async (_, options) => expect((await booting(options)).warns).toEqual(['unhealthy']));

test('asks for the IPv6 range of an IPv6 cluster', async () => {
  expect(await after((c) => [c.facts.isIpv6 = true, c.addGroup('main', { ...ABSENT, userData: '' })])).toMatchObject(warning('bad-bootstrap', /serviceIpv6Cidr/));
});

test('an instance that joined another cluster is not presumed to be a node of this one', async () => {
  const found = await after((c) => {
    c.addGroup('own', { managed: false, userData: nodeConfig({ name: 'other' }) });
    c.instances.forEach(({ tags }) => tags['aws:eks:cluster-name'] = 'other');
    c.withoutKubernetes();
  });
  expect(found).toMatchObject(warning('bad-bootstrap', /the name of another cluster/));
});

test('Karpenter\'s instances are not taken for those of Auto Mode', async () => {
  const found = await after((c) => {
    c.useAutoMode();
    c.addGroup('own', { ...ABSENT, managed: false, userData: '' });
    c.scalingGroups.pop();
    c.inspections.web = c.inspections.own;
    c.instances.forEach((one) => one.tags = { 'eks:eks-cluster-name': 'lab', 'karpenter.sh/nodepool': 'web', 'karpenter.k8s.aws/ec2nodeclass': 'web' });
  });
  expect(found).toMatchObject(warning('bad-bootstrap', /Karpenter's node pool "web"[^]*its EC2NodeClass/));
});

test('YAML that parsers disagree on is a lead, until the console shows that nodeadm refused it', async () => {
  const userData = nodeConfig().replace('spec:', 'spec:\n  kubelet:\n    flags: [\n    "--v=2"\n    ]');
  const found = await booting({ userData });
  expect([found, found.ruledOut.join()]).toMatchObject([warning('unhealthy', /Lead: The user data .* parsers disagree/), expect.not.stringContaining('user data')]);
  expect(await booting({ userData, console: 'no config in chain' })).toMatchObject(warning('bad-bootstrap', /the console shows that nodeadm/));
});
