import { has, subtract } from 'multi-integer-range';
import { Addresses, addressesOf, overlap, unionOf } from './addresses';
import { Client, Flow } from './flow';
import { Subnet } from './model';
import { Topology } from './topology';
import { Hop, oneOf, Trace } from './trace';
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
  readonly subnet: Subnet;
  readonly count: number;
  readonly addresses: Addresses;
}

/** We stop after this many sites if one of them may work. The others could only turn open into unknown, and would make the work quadratic. */
const ENOUGH_SITES = 16;

/** Follows a connection to a server in the VPC, whose name resolves to all its sites. `finish` adds the server's own filters. */
export function traceLocal(vpc: Topology, client: Client, server: Server, finish = (flow: Flow) => flow): Trace {
  const own = vpc.addressesIn(client.subnet);
  const start = (addresses: Addresses) => Flow.from(vpc, client, addresses).via(server.hop).outOfGroups(server.groupIds);
  const arrive = (flow: Flow) => finish(flow.intoGroups(server.groupIds)).arrives();

  // An ACL filters only at the edge of a subnet, and a call within one subnet crosses no edge.
  const traces = !server.subnetIds || server.subnetIds.includes(client.subnet.id) ? [arrive(start(own))] : [];
  for (const { subnet, addresses, count } of sitesOf(vpc, server)) {
    if (traces.length >= ENOUGH_SITES && traces.some((trace) => trace.verdict !== 'blocked')) break;
    if (count === 1 && subnet.id === client.subnet.id) continue;
    const elsewhere = client.subnet.cidr && count > 1 ? subtract(addresses, own) : addresses;
    const flow = start(elsewhere.length > 0 ? elsewhere : addresses)
      .outOfSubnet()
      .intoSubnet(subnet);
    traces.push(arrive(isDiverted(vpc, client.subnet, addresses) ? flow.doubted({ code: 'diverted-locally' }) : flow));
  }
  const [filter] = traces.flatMap(({ obstacle }) => (obstacle?.kind === 'filter' ? [obstacle.cause] : []));
  return oneOf(traces, { code: 'part-of-the-server', server: server.hop, filter });
}

function sitesOf(vpc: Topology, server: Server): Site[] {
  return vpc.remember(`sites ${server.id}`, () => {
    // A server whose subnets are unknown gets one subnet of which nothing is known.
    const subnetIds = server.subnetIds?.length ? [...server.subnetIds].sort() : [''];
    return groupBy(subnetIds.map((id) => vpc.subnet(id)), ({ aclId }) => aclId).map((subnets) => ({
      subnet: subnets[0],
      count: subnets.length,
      addresses: unionOf(subnets.map((subnet) => vpc.addressesIn(subnet))),
    }));
  });
}

/** A route inside the VPC's own range is more specific than the local one, and wins. */
function isDiverted(vpc: Topology, from: Subnet, to: Addresses): boolean {
  const routes = vpc.routeTable(from.routeTableId)?.routes ?? [];
  return routes.some(({ cidr }) => cidr !== undefined && has(vpc.addresses, addressesOf(cidr)) && overlap(addressesOf(cidr), to));
}
