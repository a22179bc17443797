import { InsidePathReport, PathReport, PathsReport, Stop } from './model';
import { Assessment, Path } from '../../cluster/assessment';
import { callerName } from '../../cluster/callers';
import { InsidePath } from '../../cluster/inside/model';
import { destinationName } from '../../cluster/need';
import { obstacleKeyOf, reasonOfPath } from '../../findings/reasons';
import { Named } from '../../network/model';
import { DeadEnd, Filter } from '../../network/obstacle';
import { HTTPS } from '../../network/ports';
import { Topology } from '../../network/topology';
import { Trace } from '../../network/trace';
import { isKnown, readable } from '../../network/unknown-text';
import { groupBy, unique } from '../../util/collections';

export function reportPaths({ network, paths, insidePaths = [] }: Pick<Assessment, 'network' | 'paths' | 'insidePaths'>): PathsReport {
  const vpc = Topology.of(network);
  const fromIds = unique(insidePaths.map(({ fromSubnetIds }) => fromSubnetIds)).flat();
  const insideIds = unique([...fromIds, ...insidePaths.map(({ toSubnetId }) => toSubnetId)]);
  const ends: Pick<Path, 'subnet' | 'otherVpc'>[] = [...paths, ...insideIds.map((id) => ({ subnet: vpc.subnet(id) }))];
  const subnets = groupBy(ends, ({ subnet }) => subnet.id).map(([{ subnet: { name, cidr, zone, routeTableId }, otherVpc }]) => {
    const table = Topology.of(otherVpc ?? network).routeTable(routeTableId);
    return { name: readable(name), range: cidr, zone: zone && isKnown(zone) ? zone : undefined, routeTable: table && readable(table.name) };
  });
  return { subnets, paths: mergedOutward(paths), insidePaths: groupBy(insidePaths, callOf).flatMap((own) => mergedInside(own, vpc)) };
}

const callOf = ({ callee, traffic }: InsidePath) => `${callee.name} ${traffic.protocol} ${traffic.ports}`;

/** Merges the paths that differ only in their caller. */
function mergedOutward(paths: Path[]): PathReport[] {
  const keyOf = (path: Path) => JSON.stringify([path.subnet.id, destinationName(path.need.destination), path.trace.hops, obstacleKeyOf(path)]);
  return groupBy(paths, keyOf).map((alike) => {
    const [{ subnet, need: { destination }, trace }] = alike;
    return {
      subnet: readable(subnet.name),
      destination: readable(destinationName(destination)),
      port: destination.kind === 'internet' ? destination.port : HTTPS,
      callers: unique(alike.map((path) => readable(callerName(path.caller)))),
      hops: trace.hops.map((hop) => ({ kind: hop.kind, name: readable(hop.name) })),
      ...outcomeOf(trace),
    };
  });
}

/** Merges the paths of one call that differ only in their ends. Ends that have a broken path are not also listed as open, as they are within a subnet. */
function mergedInside(paths: InsidePath[], vpc: Topology): InsidePathReport[] {
  const namesOf = (things: { name: string }[]) => unique(unique(things).map(({ name }) => readable(name)));
  const subnetNames = (ids: string[]) => namesOf(unique(ids).map((id) => vpc.subnet(id)));
  const broken = paths.filter(({ trace }) => trace.verdict !== 'open');
  const [brokenFrom, brokenTo] = [broken.flatMap(({ from }) => from), broken.flatMap(({ to }) => to)].map((parties) =>
    new Set(parties.map(({ name }) => name)));
  const isListed = ({ trace, from, to }: InsidePath) =>
    trace.verdict !== 'open' || from.some(({ name }) => !brokenFrom.has(name)) || to.some(({ name }) => !brokenTo.has(name));
  return groupBy(paths.filter(isListed), obstacleKeyOf).map((alike) => {
    const [{ callee, traffic: { protocol, ports: [first, last] }, trace }] = alike;
    return {
      destination: callee.id,
      protocol,
      port: first === last ? first : undefined,
      callers: namesOf(alike.flatMap(({ from }) => from)),
      callerSubnets: subnetNames(unique(alike.map(({ fromSubnetIds }) => fromSubnetIds)).flat()),
      hosts: namesOf(alike.flatMap(({ to }) => to)),
      hostSubnets: subnetNames(alike.map(({ toSubnetId }) => toSubnetId)),
      ...outcomeOf(trace),
    };
  });
}

function outcomeOf(trace: Trace): Pick<PathReport, 'verdict' | 'reason' | 'stoppedBy'> {
  const reason = reasonOfPath({ trace });
  return { verdict: trace.verdict, reason: reason && readable(reason), stoppedBy: stopOf(trace) };
}

function stopOf({ obstacle, hops, hopsPassed = hops.length }: Trace): Stop | undefined {
  if (obstacle?.kind !== 'filter' && obstacle?.kind !== 'no-route') return undefined;
  const [kind, things = []] = culpritOf(obstacle.cause) ?? [];
  if (!kind) return undefined;
  // A route leads to a transit gateway, but the packets that its attachment stops never get there.
  return { kind, name: readable(things.map(({ name }) => name).join(', ')), afterHops: kind === 'attachment' ? Math.max(0, hopsPassed - 1) : hopsPassed };
}

/** The result is absent if the last hop is itself at fault, as a deleted NAT gateway is. */
function culpritOf(cause: Filter | DeadEnd): [Stop['kind'], Named[] | undefined] | undefined {
  if ('attachment' in cause) return ['attachment', [cause.attachment]];
  switch (cause.code) {
    case 'group-egress':
    case 'group-ingress':
      return ['security-group', cause.groups];
    case 'acl':
      return ['network-acl', [cause.acl]];
    case 'endpoint-policy':
      return ['endpoint-policy', [cause.endpoint]];
    case 'no-internet-route':
    case 'no-route-to-central':
    case 'stranded-nat':
      return cause.routeTable && ['route-table', [cause.routeTable]];
    default:
      return undefined;
  }
}
