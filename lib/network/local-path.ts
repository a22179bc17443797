import { has, subtract } from 'multi-integer-range';
import { Addresses, addressesOf, overlap } from './addresses';
import { Client, Flow } from './flow';
import { Subnet } from './model';
import { Topology } from './topology';
import { filtersIn, Hop, oneOf, Trace } from './trace';
import { groupBy } from '../util/collections';

/** A server in the VPC, such as an endpoint or the control plane. It has a network interface in each of its subnets. */
export interface Server {
  readonly id: string;
  readonly hop: Hop;
  /** Absent if unknown. */
  readonly subnetIds?: string[];
  /** Absent if unknown. */
  readonly groupIds?: string[];
}

/** Subnets of a server that share an ACL, and so can be traced as one. */
interface Site {
  /** Absent for the client's own subnet. */
  readonly subnet?: Subnet;
  readonly count: number;
  readonly addresses: Addresses;
}

/** We stop after this many sites if one of them may work. The others could only turn open into unknown, and would make the work quadratic. */
const ENOUGH_SITES = 16;

/** Follows a connection to a server in the VPC, whose name resolves to all its sites. `finish` adds the server's own filters. */
export function traceLocal(vpc: Topology, client: Client, server: Server, finish = (flow: Flow) => flow): Trace {
  const own = vpc.addressesIn(client.subnet);
  const sites: Site[] = !server.subnetIds || server.subnetIds.includes(client.subnet.id) ? [{ addresses: own, count: 1 }] : [];
  sites.push(...sitesOf(vpc, server).filter(({ subnet, count }) => count > 1 || subnet?.id !== client.subnet.id));
  const traces = firstTraces(sites, ({ subnet, addresses, count }) => {
    const elsewhere = client.subnet.cidr && count > 1 ? subtract(addresses, own) : addresses;
    const flow = Flow.from(vpc, client, elsewhere.length > 0 ? elsewhere : addresses).via(server.hop);
    return finish(into(flow.outOfGroups(server.groupIds), subnet, server.groupIds)).arrives();
  });
  return oneOf(traces, { code: 'part-of-the-server', server: server.hop, filter: filtersIn(traces).at(0) });
}

/** Follows a connection to the network interfaces in one subnet that have these security groups. */
export const traceToSubnet = (vpc: Topology, client: Client, subnet: Subnet, groupIds: string[]): Trace =>
  into(startToward(vpc, client, subnet).outOfGroups(groupIds), ifAnother(subnet, client), groupIds).arrives();

/** Follows that connection only through the client's own security groups. */
export const traceOutOfGroups: typeof traceToSubnet = (vpc, client, subnet, groupIds) =>
  startToward(vpc, client, subnet).outOfGroups(groupIds).arrives();

/** Follows that connection from there on. */
export const traceBeyondGroups: typeof traceToSubnet = (vpc, client, subnet, groupIds) =>
  into(startToward(vpc, client, subnet), ifAnother(subnet, client), groupIds).arrives();

const startToward = (vpc: Topology, client: Client, subnet: Subnet) => Flow.from(vpc, client, vpc.addressesIn(subnet));

const ifAnother = (subnet: Subnet, client: Client) => (subnet.id === client.subnet.id ? undefined : subnet);

/** Traces the alternatives in turn, until there are enough and one of them may work. */
export function firstTraces<Alternative>(alternatives: Alternative[], trace: (alternative: Alternative) => Trace): Trace[] {
  const traces: Trace[] = [];
  for (const alternative of alternatives) {
    if (traces.length >= ENOUGH_SITES && traces.some(({ verdict }) => verdict !== 'blocked')) break;
    traces.push(trace(alternative));
  }
  return traces;
}

/** @param subnet Absent for a call within the client's own subnet. An ACL filters only at the edge of a subnet, and such a call crosses none. */
function into(flow: Flow, subnet: Subnet | undefined, groupIds: string[] | undefined): Flow {
  if (!subnet) return flow.intoGroups(groupIds);
  const crossed = flow.outOfSubnet().intoSubnet(subnet);
  return (isDiverted(flow.vpc, flow.client.subnet, flow.destinations) ? crossed.doubted({ code: 'diverted-locally' }) : crossed).intoGroups(groupIds);
}

function sitesOf(vpc: Topology, server: Server): Site[] {
  return vpc.remember(`sites ${server.id}`, () => {
    // A server whose subnets are unknown gets one subnet of which nothing is known.
    const subnetIds = server.subnetIds?.length ? [...server.subnetIds].sort() : [''];
    return groupBy(subnetIds.map((id) => vpc.subnet(id)), ({ aclId }) => aclId).map((subnets) => ({
      subnet: subnets[0],
      count: subnets.length,
      addresses: vpc.addressesInAll(subnets.map(({ id }) => id)),
    }));
  });
}

/** A route inside the VPC's own range is more specific than the local one, and wins. */
function isDiverted(vpc: Topology, from: Subnet, to: Addresses): boolean {
  const routes = vpc.routeTable(from.routeTableId)?.routes ?? [];
  return routes.some(({ cidr }) => cidr !== undefined && has(vpc.addresses, addressesOf(cidr)) && overlap(addressesOf(cidr), to));
}
