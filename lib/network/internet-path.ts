import { nearlyAll, unionOf } from './addresses';
import { Client, Flow, keyOf } from './flow';
import { Nat, RouteTarget } from './model';
import { Obstacle, Routing } from './obstacle';
import { ALL_EPHEMERAL, LINUX_EPHEMERAL } from './ports';
import { divideByRoute, possibleTargets, seesAllRoutes } from './routes';
import { Topology } from './topology';
import { oneOf, stopped, Trace, unseen } from './trace';
import { entryTo } from './transit';

/** Returns the server's own objection to a client, if it has one. It is given the client's public addresses, if they are known. */
export type Gate = (publicIps: string[] | undefined) => Obstacle | undefined;

interface Journey {
  /** The NATs that the packets have passed so far, the latest first. */
  readonly nats: Nat[];
  readonly gate?: Gate;
}

/** Follows a connection to a public address. */
export function traceInternet(vpc: Topology, client: Client, gate?: Gate): Trace {
  const trace = () => route(Flow.from(vpc, client, vpc.internet), { nats: [], gate });
  return gate ? trace() : vpc.remember(`internet ${keyOf(client)}`, trace);
}

const routingOf = ({ vpc, client: { subnet } }: Flow, { nats: [nat] }: Journey): Routing =>
  ({ subnet, routeTable: vpc.routeTable(subnet.routeTableId), nat });

/** Takes the flow through the route table of the subnet that it is in. */
function route(flow: Flow, journey: Journey): Trace {
  const { subnet, routeTable } = routingOf(flow, journey);
  const shares = divideByRoute(routeTable, flow.destinations).map(({ addresses, target }) => {
    const part = flow.toward(addresses);
    return { addresses, trace: target ? follow(part, target, journey) : unrouted(part, journey) };
  });
  const working = shares.filter((share) => share.trace.verdict === 'open');
  if (nearlyAll(unionOf(working.map((share) => share.addresses)), flow.destinations)) return working[0].trace;

  // `oneOf` prefers the first trace, and the route that takes nearly all of the addresses explains the most.
  const isWide = (share: (typeof shares)[number]) => Number(nearlyAll(share.addresses, flow.destinations));
  const widestFirst = shares.sort((a, b) => isWide(b) - isWide(a)).map((share) => share.trace);
  const alternatives = possibleTargets(routeTable, flow.destinations).map((target) => follow(flow, target, journey));
  const trace = oneOf([...widestFirst, ...alternatives], { code: 'part-of-the-internet' });
  return trace.verdict === 'open' || seesAllRoutes(flow.vpc, subnet) ? trace : allowForHiddenRoutes(flow, trace, journey);
}

function allowForHiddenRoutes(flow: Flow, trace: Trace, journey: Journey): Trace {
  if (trace.verdict === 'unknown') return trace;
  const routing = routingOf(flow, journey);
  const startsIsolated = !routing.nat && routing.subnet.lookedUpAs === 'isolated';
  if (startsIsolated && trace.obstacle?.kind === 'no-route') {
    return stopped({ kind: 'maybe-no-route', cause: { code: 'looked-up-isolated', ...routing } });
  }
  return unseen({ code: 'hidden-routes', filledBy: routing.routeTable?.filledBy }, flow.hops);
}

/** A NAT gateway has no security groups. */
const outOfGroups = (flow: Flow, [nat]: Nat[]): Flow => (nat && nat.kind !== 'instance' ? flow : flow.outOfGroups([]));

/** Applies the filters on the way out of the current subnet. */
const leave = (flow: Flow, nats: Nat[]): Flow => outOfGroups(flow, nats).outOfSubnet();

function unrouted(flow: Flow, journey: Journey): Trace {
  const { nat, ...routing } = routingOf(flow, journey);
  return flow.endsNowhere(nat ? { code: 'stranded-nat', ...routing, nat } : { code: 'no-internet-route', ...routing });
}

function follow(arriving: Flow, target: RouteTarget, journey: Journey): Trace {
  const flow = arriving.via({ kind: target.kind, name: target.name });
  switch (target.kind) {
    case 'internet-gateway':
      return throughInternetGateway(leave(flow, journey.nats), journey);
    case 'nat':
      return throughNat(flow, target, journey);
    case 'blackhole':
      // The state of an attachment says why its route is a blackhole.
      return flow.endsNowhere(entryTo(flow.vpc, target, flow.client.subnet).fault ?? { code: 'blackhole', ...routingOf(flow, journey), target });
    // A peering connection carries no internet traffic: https://docs.aws.amazon.com/vpc/latest/peering/vpc-peering-basics.html
    case 'peering':
      return flow.endsNowhere({ code: 'peering', ...routingOf(flow, journey), target });
    case 'transit':
      return intoTransitGateway(flow, target, journey);
    case 'appliance':
      return leave(flow, journey.nats).cannotBeFollowed({ code: 'forwarder', target });
  }
}

/** The gateway's route tables, and all that lies behind it, are out of a spoke's sight. */
function intoTransitGateway(flow: Flow, target: RouteTarget, { nats }: Journey): Trace {
  const { subnet, fault } = entryTo(flow.vpc, target, flow.client.subnet);
  if (fault) return flow.endsNowhere(fault);
  const leaving = subnet ? outOfGroups(flow, nats).outThroughAttachment(subnet, target) : leave(flow, nats);
  return leaving.cannotBeFollowed({ code: 'forwarder', target });
}

function throughInternetGateway(flow: Flow, { nats: [nat], gate }: Journey): Trace {
  const { subnet, hasPublicIp } = flow.client;
  if (nat?.kind === 'private') return flow.endsNowhere({ code: 'private-nat', nat });
  if (hasPublicIp === false) return flow.endsNowhere(nat ? { code: 'nat-without-address', nat } : { code: 'no-public-address', subnet });
  // In ingress-only mode, only NAT gateways may call out: https://docs.aws.amazon.com/vpc/latest/userguide/security-vpc-bpa.html
  const isSpared = subnet.internetBlock === 'ingress' && nat?.kind === 'public';
  if (subnet.internetBlock && !isSpared) return flow.endsNowhere({ code: 'public-access-blocked', subnet });
  return arrive(hasPublicIp ? flow : flow.doubted({ code: 'unsure-public-address' }), nat, gate);
}

function arrive(flow: Flow, nat: Nat | undefined, gate: Gate | undefined): Trace {
  const trace = flow.arrives();
  const objection = trace.verdict === 'blocked' ? undefined : gate?.(nat?.publicIps);
  return objection ? stopped(objection, flow.hops) : trace;
}

function throughNat(arriving: Flow, target: RouteTarget, journey: Journey): Trace {
  const { vpc, client } = arriving;
  const nat = vpc.nat(target.id);
  // The packets have come back to a NAT that they have passed before, so they go round in a loop.
  if (nat && journey.nats.includes(nat)) return unrouted(arriving, journey);

  let flow = leave(arriving, journey.nats);
  if (nat?.kind === 'regional') return throughRegionalNat(flow, nat, journey);
  if (nat?.subnetId === undefined) return flow.cannotBeFollowed({ code: 'hidden-nat', target });

  const subnet = vpc.subnet(nat.subnetId);
  // An ACL filters only at the edge of a subnet. The packets cross no edge if the NAT is in the client's own subnet.
  flow = subnet.id === client.subnet.id ? arriving : flow.intoSubnet(subnet);
  const onward = { ...journey, nats: [nat, ...journey.nats] };
  if (nat.kind !== 'instance') return route(flow.translatedTo({ subnet, hasPublicIp: true, returnPorts: ALL_EPHEMERAL }), onward);

  if (nat.sourceDestCheck) return flow.endsNowhere({ code: 'source-check', nat });
  const instance = { subnet, groupIds: nat.groupIds, hasPublicIp: nat.hasPublicIp, returnPorts: LINUX_EPHEMERAL };
  return route(flow.intoGroups(nat.groupIds).doubted({ code: 'nat-software', nat }).translatedTo(instance), onward);
}

/** A regional NAT gateway has no subnet, and AWS makes its route: https://docs.aws.amazon.com/vpc/latest/userguide/nat-gateways-regional.html */
function throughRegionalNat(flow: Flow, nat: Nat, { gate }: Journey): Trace {
  if (!flow.vpc.network.hasInternetGateway) return flow.cannotBeFollowed({ code: 'hidden-internet-gateway', nat });
  if (flow.client.subnet.internetBlock === 'bidirectional') return flow.cannotBeFollowed({ code: 'regional-nat-under-block', nat });
  return arrive(flow, nat, gate);
}
