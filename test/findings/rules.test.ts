// What holds for the rules as a whole.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { assess } from '../../lib/cluster/assessment';
import { LIVE_RULES } from '../../lib/diagnose/rules';
import { findingsOf } from '../../lib/findings';
import { RULES } from '../../lib/findings/rules';
import { plainNetwork } from '../diagnose/plain-network';

const LIB = join(__dirname, '..', '..', 'lib');

test.each([['findings/rules', RULES], ['diagnose/rules', LIVE_RULES], ['diagnose/symptoms', LIVE_RULES]])('every rule in %s is on its list', (folder, list) => {
  const modules = readdirSync(join(LIB, folder)).map((name) => jest.requireActual(join(LIB, folder, name)));
  const rules = modules.flatMap((module) => Object.values<any>(module).flat()).filter((exported) => exported.check);
  expect(rules).not.toEqual([]);
  expect(rules.filter((rule) => !(list as unknown[]).includes(rule))).toEqual([]);
});

const findingsIn = (network, rules = RULES) => findingsOf(assess({
  region: 'eu-west-1',
  account: '111122223333',
  callers: [{ kind: 'fargate-pods', subnetIds: ['subnet-a'], groupIds: ['sg-cluster'] }],
  controlPlane: { subnetIds: ['subnet-a'], clusterGroupId: 'sg-cluster', otherGroupIds: [], privateAccess: true, publicCidrs: [] },
}, network), rules);

function brokenNetwork() {
  const network = { ...plainNetwork(), dnsHostnames: false };
  network.routeTables[0].routes = [];
  return network;
}

test('a rule that throws costs only its own findings', () => {
  const rules = RULES.map((rule) => (rule.id === 'no-egress' ? { ...rule, check: () => { throw new Error('boom'); } } : rule));
  expect(findingsIn(brokenNetwork(), rules).map(({ rule }) => rule)).toEqual(['internal-error', 'subnet-unsuitable', 'vpc-dns']);
});

test('the key of a finding does not depend on its words', () => {
  const renamed = brokenNetwork();
  [renamed, ...renamed.subnets].forEach((thing) => thing.name += ' (renamed)');
  const [before, after] = [findingsIn(brokenNetwork()), findingsIn(renamed)];
  expect(after[0].headline).not.toEqual(before[0].headline);
  expect(after.map(({ rule, key }) => [rule, key])).toEqual(before.map(({ rule, key }) => [rule, key]));
});
