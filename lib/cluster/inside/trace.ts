// Traces the connections between parties, for synth and for `diagnose`. Parties that the filters cannot tell apart are traced once.
import { has } from 'multi-integer-range';
import { Callee, COREDNS, InsidePath, Party } from './model';
import { firstTraces, traceToSubnet } from '../../network/local-path';
import { Traffic } from '../../network/model';
import { Doubt } from '../../network/obstacle';
import { LINUX_EPHEMERAL } from '../../network/ports';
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

const spotsOf = (parties: Party[]): Spot[] => parties.flatMap((party) => party.subnetIds.map((subnetId) => ({ party, subnetId })));

const partiesAt = (spots: Spot[]) => unique(spots.map(({ party }) => party));

function traceBetween(vpc: Topology, from: Spot, to: Spot, traffic: Traffic): Trace {
  const client = { subnet: vpc.subnet(from.subnetId), groupIds: from.party.groupIds, returnPorts: LINUX_EPHEMERAL, traffic };
  return traceToSubnet(vpc, client, vpc.subnet(to.subnetId), to.party.groupIds);
}

/**
 * The control plane calls from two to four of the cluster's subnets, and EKS chooses which. They are in at least two zones, so some of its
 * calls always come from another subnet than the server's: https://docs.aws.amazon.com/eks/latest/userguide/network-reqs.html
 */
export function traceFromControlPlane(vpc: Topology, controlPlane: ControlPlane, callee: Callee, traffic: Traffic, servers: Party[]): InsidePath[] {
  const { subnetIds, clusterGroupId, otherGroupIds } = controlPlane;
  const party: Party = { name: 'the control plane', subnetIds, groupIds: unique([...otherGroupIds, clusterGroupId]) };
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
    return { callee, traffic, from: [party], to: partiesAt(alike), subnet: vpc.subnet(subnetId), trace };
  });
}

/** A query may go to any pod of CoreDNS, so every caller must reach every server. */
export function traceToCoreDns(vpc: Topology, callers: Party[], servers: Party[], traffic: Traffic): InsidePath[] {
  const callerSpots = spotsOf(callers);
  const restrictions = outboundRestrictions(vpc, callers, servers, traffic);
  return groupBy(spotsOf(servers), ({ party }) => `${party.groupIds}`).flatMap((inGroups) => {
    const likeness = likenessUnder(vpc, inGroups[0].party.groupIds);
    const keys = new Map(callers.map((caller) => [caller, `${restrictions.get(caller)} ${likeness(caller.groupIds)}`]));
    const classes = groupBy(callerSpots, ({ party, subnetId }) => `${keys.get(party)} ${subnetId}`);
    const bySubnet = groupBy(inGroups, ({ subnetId }) => subnetId).map((spots) => ({ spot: spots[0], to: partiesAt(spots) }));
    return classes.flatMap((alike, index) => shareOf(bySubnet, index, classes.length).flatMap(({ spot, to }): InsidePath[] => {
      const from = alike.filter(({ party: { onlyNode } }) => onlyNode === undefined || to.some((server) => server.onlyNode !== onlyNode));
      if (from.length === 0) return [];
      const trace = traceBetween(vpc, from[0], spot, traffic);
      return [{ callee: COREDNS, traffic, from: from.map(({ party }) => party), to, subnet: vpc.subnet(from[0].subnetId), trace }];
    }));
  });
}

/** Deals the subnets of CoreDNS out among so many callers, if there are too many for each to get all. Every subnet goes to some caller. */
function shareOf<Target>(targets: Target[], index: number, callerCount: number): Target[] {
  const size = Math.max(MOST_SUBNETS, Math.ceil(targets.length / callerCount));
  return size >= targets.length ? targets : Array.from({ length: size }, (_, offset) => targets[(index * size + offset) % targets.length]);
}

/** Callers whose outbound rules let them reach every server get the same text. Each of the others gets a text of its own groups. */
function outboundRestrictions(vpc: Topology, callers: Party[], servers: Party[], traffic: Traffic): Map<Party, string> {
  const sharedGroupIds = servers[0]?.groupIds.filter((id) => servers.every(({ groupIds }) => groupIds.includes(id)));
  const addresses = vpc.addressesInAll(unique(servers.flatMap(({ subnetIds }) => subnetIds)));
  const isFree = ({ groupIds }: Party) => has(admittedByGroups(vpc, groupIds, 'outbound', sharedGroupIds, traffic).certain, addresses);
  return new Map(callers.map((caller) => [caller, isFree(caller) ? '' : `${caller.groupIds}`]));
}

/** Makes a path unknown unless it is open. */
export const unlessOpen = (path: InsidePath, doubt: Doubt): InsidePath => (path.trace.verdict === 'open' ? path : { ...path, trace: unseen(doubt) });

/** For a pod that runs on one of so many hosts, and we do not know which. A block counts only if the pod would meet one on each. */
export function unlessEveryHostIsBlocked(paths: InsidePath[], hostCount: number): InsidePath[] {
  const blocked = new Set(paths.filter(({ trace }) => trace.verdict === 'blocked').flatMap(({ to }) => to));
  if (blocked.size === hostCount) return paths;
  return paths.map((path) => (path.trace.verdict === 'blocked' ? unlessOpen(path, { code: 'unknown-placement', filter: filtersIn([path.trace])[0] }) : path));
}
