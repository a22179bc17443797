// Small random networks for the property tests. The pools are small, so that parts often meet.
import fc from 'fast-check';
import { Caller, Cluster } from '../../lib/cluster/model';
import { Network } from '../../lib/network/model';
import { clusterGroup } from '../../lib/network/security-groups';

export const SEEDED = { seed: 26613, numRuns: 300 };

const SUBNETS = ['s0', 's1', 's2'];
const named = (id) => ({ id, name: id });
const often = (usual, rare) => fc.oneof({ arbitrary: usual, weight: 3 }, rare);

export const cidrs = fc.constantFrom('0.0.0.0/0', '0.0.0.0/0', '0.0.0.0/1', '128.0.0.0/1', '52.0.0.0/8', '8.8.8.8/32', '10.0.0.0/16', '10.0.1.0/24', '10.0.0.0/25');
export const portRanges = fc.constantFrom(
  [0, 65535], [443, 443], [1024, 65535], [32768, 65535], [3389, 3389], [1024, 2000], [53, 53], [10250, 10250]);
const protocols = fc.constantFrom(undefined, undefined, 'tcp', 'tcp', 'udp');

export const aclRules = fc.uniqueArray(fc.record({
  number: fc.integer({ min: 1, max: 20 }),
  allow: often(fc.constant(true), fc.constant(false)),
  cidr: cidrs,
  protocol: protocols,
  ports: portRanges,
}), { maxLength: 5, selector: (rule) => rule.number });

export const routes = fc.uniqueArray(fc.record({
  cidr: fc.constantFrom('0.0.0.0/0', '0.0.0.0/0', '0.0.0.0/1', '128.0.0.0/1', '52.0.0.0/8', '172.16.0.0/12'),
  target: fc.constantFrom(...[['nat', 'nat'], ['nat', 'nat'], ['igw', 'internet-gateway'], ['igw', 'internet-gateway'], ['tgw', 'transit'], ['pcx', 'peering'], ['gone', 'blackhole']]
    .map(([id, kind]) => ({ ...named(id), kind }))),
}), { maxLength: 3, selector: (route) => route.cidr });

const ALLOW_ALL = { number: 100, allow: true, cidr: '0.0.0.0/0', ports: [0, 65535] };
const aclSide = fc.tuple(aclRules, often(fc.constant([ALLOW_ALL]), fc.constant([]))).map((parts) => parts.flat());
const scope = { protocol: often(fc.constant(undefined), protocols), ports: often(fc.constant([0, 65535]), portRanges) };
const peers = fc.array(fc.oneof(fc.record({ cidr: cidrs, ...scope }), fc.record({ groupId: fc.constantFrom('cluster', 'own', 'ends'), ...scope })), { maxLength: 3 });

const endpoints = fc.uniqueArray(fc.record({
  service: fc.constantFrom('s3', 'sts', 'eks', 'ecr.api'),
  privateDns: often(fc.constant(true), fc.constant(false)),
  subnetIds: fc.subarray(SUBNETS, { minLength: 1 }),
}), { selector: (endpoint) => endpoint.service }).map((all) => all.map(({ service, privateDns, subnetIds }) => ({
  ...named(`to-${service}`),
  service,
  ...service === 's3' ? { kind: 'gateway', routeTableIds: subnetIds.map((id) => `table-${id}`) } : { kind: 'interface', privateDns, subnetIds, groupIds: ['ends'] },
})));

export const networks = fc.record({
  id: fc.constant('vpc'),
  name: fc.constant('vpc'),
  hidden: fc.constant([]),
  cidrs: fc.constant(['10.0.0.0/16']),
  dnsZones: fc.constant([]),
  subnets: fc.tuple(...SUBNETS.map((id, i) => fc.constantFrom('open', 'open', 'acl0', 'acl1')
    .map((aclId) => ({ ...named(id), cidr: `10.0.${i}.0/24`, zone: id, routeTableId: `table-${id}`, aclId, assignsPublicIp: i === 2 })))),
  routeTables: fc.tuple(...SUBNETS.map((id) => routes.map((own) => ({ ...named(`table-${id}`), routes: own })))),
  acls: fc.tuple(fc.constant({ ...named('open'), inbound: [ALLOW_ALL], outbound: [ALLOW_ALL] }),
    ...['acl0', 'acl1'].map((id) => fc.record({ inbound: aclSide, outbound: aclSide }).map((sides) => ({ ...named(id), ...sides })))),
  securityGroups: fc.tuple(fc.constant(clusterGroup('cluster')), ...['own', 'ends'].map((id) => fc.record({ inbound: peers, outbound: peers }).map((sides) => ({ ...named(id), ...sides })))),
  nats: fc.tuple(often(fc.constant('public'), fc.constant('private')), often(fc.constant('s2'), fc.constantFrom(...SUBNETS))).map(([kind, subnetId]) => [{ ...named('nat'), kind, subnetId }]),
  endpoints,
  transitAttachments: fc.array(fc.record({
    state: often(fc.constantFrom('available', 'unsettled'), fc.constantFrom('not-accepted', 'failed')),
    subnetIds: often(fc.constant(SUBNETS), fc.subarray(SUBNETS, { minLength: 1 })),
  }).map((attachment) => ({ ...named('attachment'), gateway: named('tgw'), ...attachment })), { maxLength: 1 }),
}) as fc.Arbitrary<Network>;

const callers: Caller[] = [
  { kind: 'kubectl-handler', subnetIds: ['s0', 's1'], groupIds: ['cluster'] },
  { kind: 'fargate-pods', groupIds: ['cluster'] },
  { kind: 'self-managed-nodes', subnetIds: SUBNETS, groupIds: ['own'], publicIp: 'subnet-default' },
];

export const clusters = fc.boolean().map((privateAccess): Cluster => ({
  region: 'eu-west-1',
  account: '111122223333',
  controlPlane: { subnetIds: ['s0', 's1'], clusterGroupId: 'cluster', otherGroupIds: [], privateAccess, publicCidrs: ['0.0.0.0/0'] },
  callers,
}));
