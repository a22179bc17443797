// Traces the connections between parties, for synth and for `diagnose`. Parties that the filters cannot tell apart are traced once.
import { has } from 'multi-integer-range';
import { Callee, COREDNS, InsidePath, Party } from './model';
import { firstTraces, traceBeyondGroups, traceOutOfGroups, traceToSubnet } from '../../network/local-path';
import { Traffic } from '../../network/model';
import { Doubt } from '../../network/obstacle';
import { LINUX_EPHEMERAL, tcp, udp } from '../../network/ports';
import { admittedByGroups, likenessUnder } from '../../network/security-groups';
import { Topology } from '../../network/topology';
import { filtersIn, oneOf, stopped, Trace, unseen } from '../../network/trace';
import { groupBy, unique } from '../../util/collections';
import { ControlPlane } from '../model';

/** A party in one of its subnets. */
interface Spot {
  readonly party: Party;
  readonly subnetId: string;
}

/** A caller is traced to about this many subnets of CoreDNS at most, because to trace each pair would make the work quadratic. */
const MOST_SUBNETS = 16;

const DNS_PORT = 53;

const spotsOf = (parties: Party[]): Spot[] => parties.flatMap((party) => party.subnetIds.map((subnetId) => ({ party, subnetId })));

const partiesAt = (spots: Spot[]) => unique(spots.map(({ party }) => party));

type Tracer = typeof traceToSubnet;

function traceBetween(vpc: Topology, from: Spot, to: Spot, traffic: Traffic, trace: Tracer = traceToSubnet): Trace {
  const client = { subnet: vpc.subnet(from.subnetId), groupIds: from.party.groupIds, returnPorts: LINUX_EPHEMERAL, traffic };
  return trace(vpc, client, vpc.subnet(to.subnetId), to.party.groupIds);
}

/**
 * The control plane calls from two to four of the cluster's subnets, and EKS chooses which. They are in at least two zones, so some of its
 * calls always come from another subnet than the server's: https://docs.aws.amazon.com/eks/latest/userguide/network-reqs.html
 */
export function traceFromControlPlane(vpc: Topology, controlPlane: ControlPlane, callee: Callee, traffic: Traffic, servers: Party[]): InsidePath[] {
  const { subnetIds, clusterGroupId, otherGroupIds } = controlPlane;
  const party: Party = { name: 'the control plane', subnetIds, groupIds: unique([clusterGroupId, ...otherGroupIds]) };
  const sources = spotsOf([party]);
  if (sources.length === 0) return [];
  return groupBy(spotsOf(servers), (spot) => `${spot.party.groupIds} ${spot.subnetId}`).map((alike) => {
    const [{ subnetId, party: { groupIds } }] = alike;
    const trace = vpc.remember(`control plane ${clusterGroupId} ${groupIds} ${subnetId} ${traffic.protocol} ${traffic.ports}`, () => {
      const elsewhere = sources.filter((source) => source.subnetId !== subnetId);
      const traces = firstTraces(elsewhere.length > 0 ? elsewhere : sources, (source) => traceBetween(vpc, source, alike[0], traffic));
      const [cause, ...further] = filtersIn(traces);
      const isBlocked = traces.every(({ verdict }) => verdict === 'blocked');
      return isBlocked ? stopped({ kind: 'filter', cause, further }) : oneOf(traces, { code: 'part-of-the-control-plane', filter: cause });
    });
    const subnets = { subnet: vpc.subnet(subnetId), fromSubnetIds: subnetIds, toSubnetId: subnetId };
    return { callee, traffic, from: [party], to: partiesAt(alike), ...subnets, trace };
  });
}

/** A resolver asks again over TCP if an answer is too long for UDP. NodeLocal DNSCache asks over TCP alone, and Fargate cannot run it. */
export function traceDns(vpc: Topology, callers: Party[], servers: Party[], hasNodeLocalDns = false): InsidePath[] {
  const overUdp = callers.filter(({ isFargate }) => isFargate || !hasNodeLocalDns);
  return [...traceToCoreDns(vpc, overUdp, servers, udp(DNS_PORT)), ...traceToCoreDns(vpc, callers, servers, tcp(DNS_PORT))];
}

/**
 * A query may go to any pod of CoreDNS, so every caller must reach every server. A caller's outbound rules tell few servers apart, and a server's
 * inbound rules few callers. So the two halves of the path are traced apart, and no trace is made for each pair.
 */
export function traceToCoreDns(vpc: Topology, callers: Party[], servers: Party[], traffic: Traffic): InsidePath[] {
  const mayCallAll = mayCall(vpc, servers, traffic);
  const restricted = callers.filter((caller) => !mayCallAll(caller));
  return [...outOfCallers(vpc, restricted, servers, traffic), ...intoServers(vpc, callers, new Set(restricted), servers, traffic)];
}

/** Returns a function that says whether a caller's outbound rules are sure to let it reach all of these servers. */
function mayCall(vpc: Topology, servers: Party[], traffic: Traffic): (caller: Party) => boolean {
  const sharedGroupIds = servers[0]?.groupIds.filter((id) => servers.every(({ groupIds }) => groupIds.includes(id)));
  const addresses = vpc.addressesInAll(unique(servers.flatMap(({ subnetIds }) => subnetIds)));
  return ({ groupIds }) => has(admittedByGroups(vpc, groupIds, 'outbound', sharedGroupIds, traffic).certain, addresses);
}

const byGroups = (spots: Spot[]) => groupBy(spots, ({ party }) => `${party.groupIds}`);

/** The result is empty if the callers are on the only node of the servers. */
function pathBetween(vpc: Topology, callers: Spot[], servers: Spot[], traffic: Traffic, trace: Tracer): InsidePath[] {
  const to = partiesAt(servers);
  const from = callers.filter(({ party: { onlyNode } }) => onlyNode === undefined || to.some((server) => server.onlyNode !== onlyNode));
  if (from.length === 0) return [];
  const [{ subnetId }] = from;
  const subnets = { subnet: vpc.subnet(subnetId), fromSubnetIds: [subnetId], toSubnetId: servers[0].subnetId };
  return [{ callee: COREDNS, traffic, from: partiesAt(from), to, ...subnets, trace: traceBetween(vpc, from[0], servers[0], traffic, trace) }];
}

/** The paths that the callers' outbound rules stop, or may stop. */
function outOfCallers(vpc: Topology, callers: Party[], servers: Party[], traffic: Traffic): InsidePath[] {
  const serverSpots = spotsOf(servers);
  return byGroups(spotsOf(callers)).flatMap((inGroups) => {
    const likeness = likenessUnder(vpc, inGroups[0].party.groupIds, 'outbound');
    const keys = new Map(servers.map((server) => [server, likeness(server.groupIds)]));
    const targets = groupBy(serverSpots, ({ party, subnetId }) => `${keys.get(party)} ${subnetId}`);
    const classes = groupBy(inGroups, ({ subnetId }) => subnetId);
    return classes.flatMap((alike, index) => shareOf(targets, index, classes.length)
      .flatMap((to) => pathBetween(vpc, alike, to, traffic, traceOutOfGroups)));
  }).filter(({ trace }) => trace.verdict !== 'open');
}

/** The rest of each path. It is called open only for callers whose outbound rules let them out. */
function intoServers(vpc: Topology, callers: Party[], restricted: Set<Party>, servers: Party[], traffic: Traffic): InsidePath[] {
  const callerSpots = spotsOf(callers);
  return byGroups(spotsOf(servers)).flatMap((inGroups) => {
    const likeness = likenessUnder(vpc, inGroups[0].party.groupIds, 'inbound');
    const mayCallThese = mayCall(vpc, partiesAt(inGroups), traffic);
    const isHeld = (caller: Party) => restricted.has(caller) && !mayCallThese(caller);
    const keys = new Map(callers.map((caller) => [caller, `${isHeld(caller)} ${likeness(caller.groupIds)}`]));
    const classes = groupBy(callerSpots, ({ party, subnetId }) => `${keys.get(party)} ${subnetId}`);
    const targets = groupBy(inGroups, ({ subnetId }) => subnetId);
    return classes.flatMap((alike, index) => shareOf(targets, index, classes.length)
      .flatMap((to) => pathBetween(vpc, alike, to, traffic, traceBeyondGroups))
      .filter(({ trace }) => trace.verdict !== 'open' || !isHeld(alike[0].party)));
  });
}

/** Deals the subnets of CoreDNS out among so many callers, if there are too many for each to get all. Every subnet goes to some caller. */
function shareOf<Target>(targets: Target[], index: number, callerCount: number): Target[] {
  const size = Math.max(MOST_SUBNETS, Math.ceil(targets.length / callerCount));
  return size >= targets.length ? targets : Array.from({ length: size }, (_, offset) => targets[(index * size + offset) % targets.length]);
}

/** Makes a path unknown unless it is open. */
export const unlessOpen = (path: InsidePath, doubt: Doubt): InsidePath => (path.trace.verdict === 'open' ? path : { ...path, trace: unseen(doubt) });

/** For a pod that runs on one of so many hosts, and we do not know which. A block counts only if the pod would meet one on each. */
export function unlessEveryHostIsBlocked(paths: InsidePath[], hostCount: number): InsidePath[] {
  const blocked = new Set(paths.filter(({ trace }) => trace.verdict === 'blocked').flatMap(({ to }) => to));
  if (blocked.size === hostCount) return paths;
  return paths.map((path) => (path.trace.verdict === 'blocked' ? unlessOpen(path, { code: 'unknown-placement', filter: filtersIn([path.trace])[0] }) : path));
}
