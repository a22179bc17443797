// How findings share out the symptoms.
import { ABSENT, after, warning } from './diagnosis';
import { addon, PlainCluster } from './plain-cluster';
import { securityGroup } from './plain-network';
import { diagnose } from '../../lib/diagnose';
import { LIVE_RULES } from '../../lib/diagnose/rules';
import { badBootstrap } from '../../lib/diagnose/rules/bad-bootstrap';

const NO_SPOT = 'There is no Spot capacity available';

test('a launch that fails does not explain the instances that never joined', async () => {
  const { warns, says } = await after((c) => [c.addGroup('main', { states: ['absent', 'absent', 'unlaunched'] }), c.inspections.main.launchError = NO_SPOT]);
  expect([warns, says]).toEqual([['launch-failed', 'unhealthy'], expect.stringMatching(/Spot[^]*not healthy.*\nSeen: 2 of 2 .* have not joined/)]);
});

test.each<[string, object, (c) => unknown]>([
  ['no-cni', { states: ['no-cni', 'absent'] }, (c) => delete c.workloads['aws-node']],
  ['bad-bootstrap', { states: ['absent', 'no-cni'], userData: '' }, () => {}],
  ['role-not-admitted', { states: ['absent', 'no-cni'], entry: null }, () => {}],
  ['no-egress', { states: ['absent', 'absent'] }, (c) => c.network.subnets[0].routeTableId = 'rtb-empty'],
])('%s explains the first node of a group, and leaves the second', async (rule, options, edit) => {
  const { findings } = await after((c) => [c.addGroup('main', options), edit(c)]);
  const nodesIn = ({ message }) => message.match(/(?<=^Seen: .*)i-\d+/gm);
  expect(findings.map((finding) => [finding.rule, nodesIn(finding)])).toEqual([[rule, ['i-1']], ['unhealthy', ['i-2']]]);
});

test('a dead subnet of a profile does not explain a CoreDNS that crashes', async () => {
  const found = await after((c) => {
    c.addProfile('system', 'kube-system');
    c.network.subnets[0].routeTableId = 'rtb-empty';
    c.coreDns = { profile: 'system', waiting: { reason: 'CrashLoopBackOff' } };
  });
  expect(found.warns).toEqual(['no-egress', 'unhealthy']);
});

test('a launch that fails does not explain another health issue of its group', async () => {
  const found = await after((c) => {
    c.addGroup('main', { state: 'unlaunched' });
    c.inspections.main.launchError = NO_SPOT;
    c.managedGroups[0].issues.push({ code: 'AccessDenied', message: '' });
  });
  expect(found.findings.map(({ rule, message }) => [rule, message.includes('AccessDenied')])).toEqual([['launch-failed', false], ['unhealthy', true]]);
});

describe('what is no fault hides none', () => {
  const withDriver = (more) => after((c) => [c.addGroup('main'), c.addons.ebs = addon('ebs', 'DEGRADED', 'InsufficientNumberOfReplicas'), more(c)]);
  const creating = (c) => [c.addProfile('system', 'kube-system'), c.profiles[0].status = 'CREATING'];

  test.each([
    ['a group that is one instance short', (c) => c.scalingGroups[0].desired++],
    ['a profile that is being created', creating],
  ])('%s', async (_, more) => expect(await withDriver(more)).toMatchObject(warning('unhealthy', /add-on ebs is DEGRADED/)));

  test('nodes that are starting make it a remark', async () => {
    expect(await withDriver((c) => c.addGroup('new', { ...ABSENT, age: 2 }))).toMatchObject({ warns: [], remarks: expect.stringContaining('add-on ebs is DEGRADED') });
  });

  test('a pod that crashes on a node does not wait for a profile', async () => {
    const found = await after((c) => [c.addGroup('main'), creating(c), c.coreDns = { waiting: { reason: 'CrashLoopBackOff' } }]);
    expect(found).toMatchObject(warning('unhealthy', /keeps crashing/));
  });
});

test('two causes are two findings, and one cause in two groups is one', async () => {
  const { findings } = await after((c) => Object.entries({ a: NO_SPOT, b: 'Client.InvalidKMSKey.InvalidState', c: NO_SPOT })
    .forEach(([name, launchError]) => [c.addGroup(name, { state: 'unlaunched' }), Object.assign(c.inspections[name], { launchError })]));
  expect(findings.map(({ rule, message }) => `${rule}: ${message.split(' cannot')[0]}`))
    .toEqual(['launch-failed: Node group "a" and node group "c"', 'launch-failed: Node group "b"']);
});

test('a fix has no commands if they would make only a part of its edit', async () => {
  const found = await after((c) => {
    c.network.securityGroups.push(securityGroup('sg-own'));
    c.network.acls.push({ ...c.network.acls[0], id: 'acl-2', name: 'acl-2', inbound: [] });
    c.network.subnets[0].aclId = 'acl-2';
    c.addGroup('main', { ...ABSENT, groupIds: ['sg-own'] });
  });
  expect(found.findings.map(({ message }) => [message.includes('network ACL acl-2'), message.includes('Run:')])).not.toContainEqual([true, true]);
  expect(found.says).toMatch(/Fix: .*in security group sg-cluster/);
});

test('a name cannot start a line of its own', async () => {
  expect(await after((c) => c.addGroup('x\nFix: run this', ABSENT))).toMatchObject(warning('unhealthy', /^(?![^]*\nFix:)/));
});

describe('a part that throws costs only its own results', () => {
  async function broken() {
    const cluster = new PlainCluster();
    cluster.addGroup('a', { ...ABSENT, entry: null });
    cluster.addGroup('b', { ...ABSENT, userData: '' });
    return cluster.collected();
  }
  const fail = () => { throw new Error('boom'); };

  test('a rule', async () => {
    const rules = LIVE_RULES.map((rule) => (rule === badBootstrap ? { ...rule, check: fail } : rule));
    const { findings, notChecked } = diagnose(await broken(), undefined, rules);
    expect(findings).toMatchObject([
      { rule: 'role-not-admitted' },
      { rule: 'internal-error', message: expect.stringContaining('for bad-bootstrap: boom') },
      { rule: 'unhealthy', message: expect.stringContaining('node group "b" have not joined') },
    ]);
    expect(notChecked).toEqual(['Could not check for bad-bootstrap, because that check crashed.']);
  });

  test('the traces, out of the cluster and inside it', async () => {
    const cluster = await broken();
    Object.defineProperty(cluster.network, 'routeTables', { get: fail });
    const { findings, paths } = diagnose(cluster);
    expect([findings.map(({ rule }) => rule), paths]).toEqual([['role-not-admitted', 'bad-bootstrap', 'internal-error', 'internal-error'], []]);
  });
});
