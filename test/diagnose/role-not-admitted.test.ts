import { ABSENT, after, warning } from './diagnosis';
import { minutesAgo } from './plain-kubernetes';

const NO_ENTRY = { ...ABSENT, entry: null };
const mapping = (roleArn: string, groups = ['system:bootstrappers', 'system:nodes']) => ({ roleArn, username: 'system:node:{{EC2PrivateDNSName}}', groups });
const inConfigMap = (c) => c.facts.authenticationMode = 'CONFIG_MAP';

test.each<[string, RegExp, (c) => unknown]>([
  ['no entry', /no access entry, and the cluster has no aws-auth[^]*create-access-entry .*main-role --type EC2_LINUX/, (c) => c.addGroup('main', NO_ENTRY)],
  ['an entry of the wrong type', /has the type STANDARD[^]*delete-access-entry[^]*create-access-entry/, (c) =>
    c.awsAuth = [mapping(c.addGroup('main', { ...ABSENT, entry: 'STANDARD' }))]],
  ['a path in a mapping', /with its path.*\n.*"rolearn":"arn:aws:iam::\d+:role\/main-role"/, (c) =>
    [inConfigMap(c), c.awsAuth = [mapping(c.addGroup('main', { ...NO_ENTRY, path: '/eks/' }))]]],
  ['an instance profile in a mapping', /maps an instance profile/, (c) => c.awsAuth = [mapping(c.addGroup('main', NO_ENTRY).replace(':role', ':instance-profile'))]],
  ['the wrong groups', /lacks the group system:nodes/, (c) => c.awsAuth = [mapping(c.addGroup('main', NO_ENTRY), ['system:masters'])]],
  ['a later mapping', /maps it more than once/, (c) => {
    const role = c.addGroup('main', NO_ENTRY);
    c.awsAuth = [mapping(role), mapping(role, ['system:masters'])];
  }],
  ['broken YAML', /not a valid YAML list/, (c) => [c.addGroup('main', NO_ENTRY), c.awsAuth = 'invalid']],
  ['a group that EKS still creates', /have not joined[^]*--type EC2_LINUX/, (c) => [c.addGroup('main', { ...NO_ENTRY, age: 12 }), c.managedGroups[0].status = 'CREATING']],
  ['a role that is newer than its entry', /made anew/, (c) => c.roles[c.addGroup('main', ABSENT)].createdAt = minutesAgo(120)],
  ['a deleted role', /no longer exists/, (c) => c.roles[c.addGroup('main', ABSENT)].createdAt = null],
  ['instances with no role', /have no IAM role/, (c) =>
    [c.addGroup('own', { ...ABSENT, managed: false }), Object.assign(c.inspections.own, { roleArn: undefined, lacksRole: true })]],
  ['a deleted aws-auth', /stopped reporting[^]*no aws-auth[^]*create configmap aws-auth '--from-literal=mapRoles=\[{"rolearn"/, (c) =>
    [inConfigMap(c), c.addGroup('main', { state: 'silent', entry: null })]],
  ['the role of Auto Mode', /the nodes of Auto Mode[^]*--type EC2 [^]*arn:aws:eks::aws:cluster-access-policy\/AmazonEKSAutoNodePolicy/, (c) => c.useAutoMode(null)],
])('names %s', async (_, words, edit) => expect(await after(edit)).toMatchObject(warning('role-not-admitted', words)));

test('without Kubernetes it is proven only in mode API', async () => {
  const inMode = (mode) => after((c) => [c.facts.authenticationMode = mode, c.addGroup('main', NO_ENTRY), c.withoutKubernetes()]);
  expect(await inMode('API')).toMatchObject(warning('role-not-admitted', /EC2_LINUX/));
  expect(await inMode('API_AND_CONFIG_MAP'))
    .toMatchObject({ ...warning('unhealthy', /Lead: It is not known whether the cluster admits/), gaps: expect.stringContaining('aws-auth was not read') });
});

test('a mapping without the path admits a role that has one', async () => {
  const found = await after((c) => c.awsAuth = [mapping(c.addGroup('main', { ...NO_ENTRY, path: '/eks/' }).replace('/eks', ''))]);
  expect(found).toMatchObject(warning('unhealthy', /Ruled out: The cluster admits the role main-role/));
});

describe('of Fargate pods', () => {
  const MISCONFIGURED = 'Misconfigured Fargate Profile: fargate profile system blocked for new launches due to: Pod execution role is not found in auth config';
  const refused = (c, entry, event) => [c.addProfile('system', 'kube-system', { entry }), c.coreDns = { profile: 'system', event }];

  test.each<[string, RegExp, (c) => unknown]>([
    ['no entry', /Misconfigured[^]*--type FARGATE_LINUX/, (c) => refused(c, null, MISCONFIGURED)],
    ['Fargate\'s own word', /Fargate says that the role/, (c) => [refused(c, null, MISCONFIGURED), c.unread = ['awsAuth']]],
    ['a trust policy', /cannot assume the role.*\n.*trust policy/, (c) => refused(c, 'FARGATE_LINUX', 'Misconfigured Fargate Profile: Failed to assume PodExecutionRole')],
  ])('names %s', async (_, words, edit) => expect(await after(edit)).toMatchObject(warning('role-not-admitted', words)));
});

test('YAML that parsers disagree on is a lead', async () => {
  const found = await after((c) => [c.addGroup('main', NO_ENTRY), c.awsAuth = 'unsure']);
  expect([found, found.ruledOut.join()]).toMatchObject([warning('unhealthy', /Lead: .* parsers disagree/), expect.not.stringContaining('admits')]);
});
