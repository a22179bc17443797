import fc from 'fast-check';
import { assess } from '../../lib/cluster/assessment';
import { destinationName } from '../../lib/cluster/need';
import { findingsOf } from '../../lib/findings';
import { recordOf } from '../../lib/findings/render';
import { hide } from '../../lib/network/hide';
import { cidrs, clusters, networks, portRanges, SEEDED } from '../support/random-network';

const verdicts = (cluster, network) =>
  new Map(assess(cluster, network).paths.map(({ caller, need, subnet, trace }) => [`${caller.kind} ${subnet.id} ${destinationName(need.destination)}`, trace.verdict]));

/** Fails if a path whose verdict was one of `from` now has one of `to`. */
function expectNoChange(cluster, before, after, from, to) {
  const now = verdicts(cluster, after);
  expect([...verdicts(cluster, before)].filter(([path, verdict]) => from.includes(verdict) && to.includes(now.get(path)))).toEqual([]);
}

const messagesFor = (cluster, network) => findingsOf(assess(cluster, network)).map((finding) => recordOf(finding));

test('the random networks give every verdict often', () => {
  const all = fc.sample(fc.tuple(clusters, networks), SEEDED).flatMap(([cluster, network]) => [...verdicts(cluster, network).values()]);
  for (const verdict of ['open', 'blocked', 'unknown']) expect(all.filter((one) => one === verdict).length / all.length).toBeGreaterThan(0.1);
});

/** Ways in which a reader comes to see less. */
const BLINDFOLDS = [
  (n) => hide({ ...n, endpoints: [] }, ['endpoints']),
  (n) => hide({ ...n, endpoints: n.endpoints.slice(1) }, ['endpoints']),
  (n) => hide({ ...n, routeTables: [] }, ['routes']),
  (n) => ({ ...n, routeTables: n.routeTables.map((table) => ({ ...table, partial: true, routes: table.routes.slice(1) })) }),
  (n) => ({ ...n, routeTables: n.routeTables.map((table) => ({ ...table, routes: table.routes.map((route) => ({ ...route, uncertain: true })) })) }),
  (n) => ({ ...n, endpoints: n.endpoints.map((endpoint) => ({ ...endpoint, uncertain: true })) }),
  (n) => ({ ...n, nats: [] }),
  (n) => ({ ...n, transitAttachments: undefined }),
  (n) => ({ ...n, acls: [] }),
  (n) => ({ ...n, acls: n.acls.map((acl) => ({ ...acl, partial: true, inbound: acl.inbound.slice(1) })) }),
  (n) => ({ ...n, securityGroups: n.securityGroups.slice(0, 2) }),
  (n) => hide({ ...n, securityGroups: n.securityGroups.map((group) => ({ ...group, inbound: [] })) }, ['security-groups']),
  (n) => ({ ...n, subnets: n.subnets.map((subnet) => ({ ...subnet, cidr: undefined })) }),
  (n) => ({ ...n, subnets: n.subnets.slice(1) }),
];

test('hiding part of a network never turns open into blocked', () => {
  fc.assert(fc.property(clusters, networks, fc.subarray(BLINDFOLDS, { minLength: 1, maxLength: 3 }), (cluster, network, blindfolds) =>
    expectNoChange(cluster, network, blindfolds.reduce((seen, blindfold) => blindfold(seen), network), ['open'], ['blocked'])), { ...SEEDED, numRuns: 600 });
});

test('the order of resources never matters', () => {
  const reversed = (value, key = '') => {
    if (Array.isArray(value)) return key === 'ports' ? value : value.map((item) => reversed(item)).reverse();
    return typeof value === 'object' ? Object.fromEntries(Object.entries(value).map(([name, item]) => [name, reversed(item, name)])) : value;
  };
  fc.assert(fc.property(clusters, networks, (cluster, network) =>
    expect(messagesFor(cluster, reversed(network))).toEqual(messagesFor(cluster, network))), SEEDED);
});

test('opening a rule never closes a path', () => {
  fc.assert(fc.property(clusters, networks, fc.constantFrom('inbound', 'outbound'), cidrs, portRanges, (cluster, network, direction, cidr, ports) => {
    const opened = {
      ...network,
      acls: network.acls.map((acl) => ({ ...acl, [direction]: [{ number: 0, allow: true, cidr, ports }, ...acl[direction]] })),
      securityGroups: network.securityGroups.map((group) => ({ ...group, [direction]: [{ cidr, ports }, ...group[direction]] })),
    };
    expectNoChange(cluster, network, opened, ['open'], ['blocked', 'unknown']);
    expectNoChange(cluster, network, opened, ['unknown'], ['blocked']);
  }), SEEDED);
});
