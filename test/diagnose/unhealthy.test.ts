import { ABSENT, after, warning } from './diagnosis';
import { addon, SECRET } from './plain-cluster';
import { minutesAgo } from './plain-kubernetes';

test('finds nothing in a sound cluster, and leaves nothing unchecked', async () => {
  const found = await after((c) => [c.addGroup('main'), c.addGroup('own', { managed: false })]);
  expect(found).toMatchObject({ findings: [], notChecked: [] });
  expect(found.ruledOut).toContain('Every node is Ready in node group "main" and Auto Scaling group "own".');
});

test.each<[string, (c) => unknown]>([
  ['a group that is scaled to zero', (c) => c.addGroup('spare', { size: 0 })],
  ['instances that are still joining', (c) => c.addGroup('new', { ...ABSENT, age: 3 })],
  ['the node of an instance that is shutting down', (c) => [c.instances[1].hasEnded = true, c.nodes[1].ready = 'Unknown']],
  ['a node that is being deleted', (c) => Object.assign(c.nodes[1], { isBeingDeleted: true, ready: 'Unknown' })],
  ['the old node of an instance that was just started', (c) => [c.instances[1].launchedAt = minutesAgo(1), c.nodes[1].ready = 'Unknown']],
  ['a node that has only just stopped being Ready', (c) => Object.assign(c.nodes[1], { ready: 'False', changedAt: minutesAgo(1) })],
  ['a new instance beside Ready nodes, whatever its user data', (c) => [c.nodes.pop(), c.instances[1].launchedAt = minutesAgo(1), c.inspections.main.userData = '']],
  ['a status that has outlived its fault', (c) => Object.assign(c.managedGroups[0], { status: 'CREATE_FAILED', issues: [{ code: 'NodeCreationFailure' }] })],
  ['a group that is growing', (c) => c.scalingGroups[0].desired++],
  ['a CNI that is no add-on', (c) => [delete c.addons['vpc-cni'], c.workloads.cilium = { kind: 'DaemonSet', duty: 'cni' }, delete c.workloads['aws-node']]],
])('does not warn of %s', async (_, edit) => {
  expect((await after((c) => [c.addGroup('main'), edit(c)])).warns).toEqual([]);
});

test('gives the symptom, what was ruled out, what the console hints at, and the next step', async () => {
  const found = await after((c) => c.addGroup('own', { ...ABSENT, managed: false, console: `dial tcp: lookup ${SECRET}: no such host` }));
  expect(found).toMatchObject(warning('unhealthy', /Seen: 2 of 2 .* have not joined.*\nLead: .* a name that does not resolve\.\n(Ruled out: .*\n){6}Next: [^]*get-console-output/));
});

test('blames a permission that the role lacks, but not one that the simulator cannot decide', async () => {
  const simulated = (verdict) => after((c) => c.roles[c.addGroup('main', ABSENT)].actions[verdict] = ['ec2:DescribeInstances']);
  expect(await simulated('refused')).toMatchObject(warning('missing-permissions', /call ec2:DescribeInstances\.\nFix: attach AmazonEKSWorkerNodePolicy/));
  expect(await simulated('undecided')).toMatchObject({ ...warning('unhealthy', /^(?![^]*simulator)/), gaps: expect.stringContaining('may call ec2:DescribeInstances') });
});

test.each<[string, RegExp, (c) => unknown]>([
  ['the health of the cluster', /EKS reports KmsKeyDisabled for the cluster/, (c) => c.facts.issues = [{ code: 'KmsKeyDisabled', message: 'The key is off.' }]],
  ['the status of the cluster', /The cluster is FAILED/, (c) => c.facts.status = 'FAILED'],
  ['the health of an add-on', /ConfigurationConflict[^]*--resolve-conflicts OVERWRITE/, (c) => c.addons.coredns = addon('coredns', 'CREATE_FAILED', 'ConfigurationConflict')],
  ['a node of no group', /1 of 1 in the set of ungrouped instances has stopped reporting/, (c) => c.addNode('i-ffff', 'silent')],
])('shows %s', async (_, words, edit) => expect(await after((c) => [c.addGroup('main'), edit(c)])).toMatchObject(warning('unhealthy', words)));

test('each cause is reported once, however many groups have it', async () => {
  const found = await after((c) => ['a', 'b'].forEach((name) => [c.addGroup(name, { ...ABSENT, entry: null }), c.addGroup(`${name}2`, { ...ABSENT, userData: '' })]));
  expect(found.warns).toEqual(['bad-bootstrap', 'role-not-admitted']);
});
