import { append, intersect, subtract } from 'multi-integer-range';
import { Addresses, addressesOf, INTERNET, nearlyAll, overlap, prefixLength } from './addresses';
import { Route, RouteTable, RouteTarget, Subnet } from './model';
import { Topology } from './topology';
import { latestBy } from '../util/collections';

/** The destinations that a table sends to one target, or to none. */
export interface Share {
  readonly addresses: Addresses;
  readonly target?: RouteTarget;
}

const isDefinite = (route: Route): route is Route & { cidr: string } => route.cidr !== undefined && !route.uncertain;

/** Divides `addresses` among the table's targets. The longest prefix wins. */
export function divideByRoute(table: RouteTable | undefined, addresses: Addresses): Share[] {
  const routes = (table?.routes ?? [])
    .filter(isDefinite)
    .sort((a, b) => prefixLength(b.cidr) - prefixLength(a.cidr) || a.cidr.localeCompare(b.cidr));
  const shares = new Map<string, Share>();
  let rest = addresses;
  for (const { cidr, target } of routes) {
    const taken = intersect(rest, addressesOf(cidr));
    if (taken.length === 0) continue;
    rest = subtract(rest, taken);
    shares.set(target.id, { target, addresses: append(shares.get(target.id)?.addresses ?? [], taken) });
  }
  return rest.length > 0 ? [...shares.values(), { addresses: rest }] : [...shares.values()];
}

/** The targets of routes that may or may not apply to `addresses`: to a prefix list, or under an unknown condition. */
export function possibleTargets(table: RouteTable | undefined, addresses: Addresses): RouteTarget[] {
  return (table?.routes ?? [])
    .filter((route) => !isDefinite(route) && (!route.cidr || overlap(addressesOf(route.cidr), addresses)))
    .map((route) => route.target);
}

export function seesAllRoutes(vpc: Topology, subnet: Subnet): boolean {
  const table = vpc.routeTable(subnet.routeTableId);
  return table !== undefined && !table.partial && !vpc.hides('routes');
}

/** Whether the subnet's default route leads straight to an internet gateway, which is what EKS means by public. */
export const isPublic = (vpc: Topology, subnet: Subnet): boolean => defaultTarget(vpc, subnet)?.kind === 'internet-gateway';

/** The target to which the subnet sends nearly all traffic for the internet, if there is one. */
export function defaultTarget(vpc: Topology, { routeTableId }: Subnet): RouteTarget | undefined {
  return vpc.remember(`default target ${routeTableId}`, () =>
    divideByRoute(vpc.routeTable(routeTableId), INTERNET).find((share) => nearlyAll(share.addresses, INTERNET))?.target);
}

/** The links from the subnet to other private networks. */
export function privateLinks(vpc: Topology, { routeTableId }: Subnet): RouteTarget[] {
  return vpc.remember(`links ${routeTableId}`, () => {
    const links = vpc.routeTable(routeTableId)?.routes.filter((route) => mayLeadToPrivateNetwork(vpc, route)) ?? [];
    return latestBy(links.map((route) => route.target), ({ id }) => id).sort((a, b) => a.name.localeCompare(b.name));
  });
}

function mayLeadToPrivateNetwork(vpc: Topology, { cidr, target: { kind, id } }: Route): boolean {
  if (kind !== 'nat') return kind === 'transit' || kind === 'peering' || kind === 'appliance';
  // EC2 shows a route to an instance and one to its network interface alike, so both count as an appliance, such as a VPN server.
  // Only the app can tell us more, when it defines the instance and sends it the traffic for the internet.
  if (vpc.nat(id)?.kind === 'instance') return cidr === undefined || !overlap(addressesOf(cidr), INTERNET);
  return /^(i|eni)-/.test(id) || leadsToTransit(vpc, id);
}

function leadsToTransit(vpc: Topology, natId: string): boolean {
  const subnetId = vpc.nat(natId)?.subnetId;
  const routes = subnetId === undefined ? [] : (vpc.routeTable(vpc.subnet(subnetId).routeTableId)?.routes ?? []);
  return vpc.nat(natId)?.kind === 'private' && routes.some((route) => route.target.kind === 'transit');
}
