// The engine traces sets of addresses, and parties that are alike only once. Here each packet between two interfaces is tried on its own.
import { BlockList } from 'node:net';
import fc from 'fast-check';
import { KUBELET } from '../../lib/cluster/inside/model';
import { traceFromControlPlane, traceToCoreDns } from '../../lib/cluster/inside/trace';
import { tcp, udp } from '../../lib/network/ports';
import { Topology } from '../../lib/network/topology';
import { networks, SEEDED } from '../support/random-network';

const TRAFFIC = [udp(53), tcp(53), tcp(9443), tcp(10250), udp(10250)];
/** No random range ends among Linux's source ports, so one stands for all. */
const SOURCE_PORT = 40000;

const blockLists = new Map<string, BlockList>();
function contains(cidr, address) {
  if (!blockLists.has(cidr)) blockLists.set(cidr, new BlockList()).get(cidr)!.addSubnet(cidr.split('/')[0], Number(cidr.split('/')[1]));
  return blockLists.get(cidr)!.check(address);
}

/** Whether a request and its reply pass, as AWS would decide it. */
function passes(network, from, to, { protocol, ports: [port] }) {
  const applies = (rule, toPort) => (rule.protocol ?? protocol) === protocol && rule.ports[0] <= toPort && toPort <= rule.ports[1];
  const groupsAllow = (end, direction, peer) => network.securityGroups.filter(({ id }) => end.groupIds.includes(id))
    .flatMap((group) => group[direction])
    .some((rule) => applies(rule, port) && (rule.cidr ? contains(rule.cidr, peer.address) : peer.groupIds.includes(rule.groupId)));
  const aclAllows = (end, direction, peer, toPort) => [...network.acls.find(({ id }) => id === end.subnet.aclId)[direction]]
    .sort((a, b) => a.number - b.number).find((rule) => applies(rule, toPort) && contains(rule.cidr, peer.address))?.allow ?? false;
  const crosses = (source, target, toPort) => aclAllows(source, 'outbound', target, toPort) && aclAllows(target, 'inbound', source, toPort);
  const aclsAllow = from.subnet === to.subnet || (crosses(from, to, port) && crosses(to, from, SOURCE_PORT));
  return groupsAllow(from, 'outbound', to) && groupsAllow(to, 'inbound', from) && aclsAllow;
}

/** An interface in each half of each subnet, since no random range is narrower. */
const interfacesOf = (network, { groupIds }, subnetIds) => network.subnets.filter(({ id }) => subnetIds.includes(id))
  .flatMap((subnet) => [10, 200].map((host) => ({ subnet, groupIds, address: subnet.cidr.replace('0/24', host) })));

function verdictOfPackets(network, sources, targets, traffic) {
  const results = sources.flatMap((from) => targets.map((to) => passes(network, from, to, traffic)));
  if (results.every(Boolean)) return 'open';
  return results.some(Boolean) ? 'unknown' : 'blocked';
}

const parties = fc.array(fc.record({
  subnetIds: fc.subarray(['s0', 's1', 's2'], { minLength: 1 }),
  groupIds: fc.subarray(['cluster', 'own', 'ends'], { minLength: 1 }),
}), { minLength: 1, maxLength: 4 }).map((all) => all.map((party, index) => ({ ...party, name: `party ${index}` })));

test('every caller gets the verdict of its own packets to each subnet of CoreDNS, on any port and on UDP', () => {
  const seen = new Set<string>();
  fc.assert(fc.property(networks, parties, parties, fc.constantFrom(...TRAFFIC), (network, callers, servers, traffic) => {
    const paths = traceToCoreDns(Topology.of(network), callers, servers, traffic);
    for (const [caller, server] of callers.flatMap((one) => servers.map((other) => [one, other]))) {
      for (const subnetId of caller.subnetIds) {
        const own = paths.filter(({ from, to, subnet }) => from.includes(caller) && to.includes(server) && subnet.id === subnetId);
        for (const toId of server.subnetIds) {
          const traced = own.filter(({ toSubnetId }) => toSubnetId === toId).map(({ trace }) => trace.verdict);
          const tried = verdictOfPackets(network, interfacesOf(network, caller, [subnetId]), interfacesOf(network, server, [toId]), traffic);
          // Each half of a path may have an entry, and only a path that is open all the way may be called so.
          expect(['blocked', 'unknown'].find((verdict) => traced.includes(verdict as any)) ?? 'open').toBe(tried);
          expect(traced.includes('open') && tried !== 'open').toBe(false);
          seen.add(`${traffic.protocol} ${tried}`);
        }
      }
    }
  }), SEEDED);
  expect(seen.size).toBe(6);
});

test('the control plane gets the verdict of its packets from the other subnets', () => {
  const controlPlane = { subnetIds: ['s0', 's1'], clusterGroupId: 'cluster', otherGroupIds: ['ends'], publicCidrs: [] };
  fc.assert(fc.property(networks, parties, fc.constantFrom(...TRAFFIC), (network, servers, traffic) => {
    const paths = traceFromControlPlane(Topology.of(network), controlPlane, KUBELET, traffic, servers);
    for (const server of servers) {
      for (const subnetId of server.subnetIds) {
        const sources = interfacesOf(network, { groupIds: ['cluster', 'ends'] }, controlPlane.subnetIds.filter((id) => id !== subnetId));
        expect(paths.filter(({ to, subnet }) => to.includes(server) && subnet.id === subnetId).map(({ trace }) => trace.verdict))
          .toEqual([verdictOfPackets(network, sources, interfacesOf(network, server, [subnetId]), traffic)]);
      }
    }
  }), SEEDED);
});

test.each([
  ['admit the whole VPC', () => ({ cidr: '10.0.0.0/16' }), () => ({ cidr: '0.0.0.0/0' })],
  ['admit only themselves', (id) => ({ groupId: id }), () => ({ cidr: '0.0.0.0/0' })],
  ['admit and call only themselves', (id) => ({ groupId: id }), (id) => ({ groupId: id })],
])('node groups whose security groups %s take traces in proportion to their number', (_, peerOf, targetOf) => {
  const [base] = fc.sample(networks, { seed: 1, numRuns: 1 });
  const countFor = (count: number) => {
    const ids = Array.from({ length: count }, (_none, index) => `sg-${index}`);
    const securityGroups = ids.map((id) => ({ id, name: id, inbound: [{ ...peerOf(id), ...udp(53) }], outbound: [{ ...targetOf(id), ...udp(53) }] }));
    const groups = ids.map((id) => ({ name: id, subnetIds: ['s0', 's1'], groupIds: [id] }));
    return traceToCoreDns(Topology.of({ ...base, securityGroups }), groups, groups, udp(53)).length;
  };
  expect(countFor(100)).toBe(10 * countFor(10));
});
