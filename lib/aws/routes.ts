// Route tables and NAT gateways: https://docs.aws.amazon.com/AWSEC2/latest/APIReference/API_Route.html
import * as ec2 from './describe-output';
import { named } from './naming';
import { Nat, Route, RouteTable, RouteTarget } from '../network/model';
import { sorted } from '../util/collections';

/** A NAT gateway that is being deleted counts as gone. It may still pass traffic, but it will not by the time the cluster is up. */
const isGone = (gateway?: ec2.NatGateway) => ['failed', 'deleting', 'deleted'].includes(gateway?.State ?? '');

export function toRouteTable(table: ec2.RouteTable, vpc: ec2.VpcDescription): RouteTable {
  const listed = (table.Routes ?? []).filter((route) => leavesByIpv4(route) && !isGatewayEndpointRoute(route, vpc));
  // For one destination a static route beats a propagated one: https://docs.aws.amazon.com/vpc/latest/userguide/route-tables-priority.html
  const staticCidrs = new Set(listed.filter((route) => !isPropagated(route)).map((route) => route.DestinationCidrBlock));
  const routes = listed
    .filter((route) => !isPropagated(route) || !staticCidrs.has(route.DestinationCidrBlock))
    .map((route): Route => ({ cidr: route.DestinationCidrBlock, target: targetOf(route, vpc) }));
  return { ...named(table.RouteTableId, table.Tags), routes: sorted(routes) };
}

const isPropagated = (route: ec2.Route) => route.Origin === 'EnableVgwRoutePropagation' || route.Origin === 'Advertisement';

function leavesByIpv4(route: ec2.Route): boolean {
  const ipv4 = Boolean(route.DestinationCidrBlock ?? route.DestinationPrefixListId) && !route.EgressOnlyInternetGatewayId;
  return ipv4 && route.GatewayId !== 'local' && route.State !== 'filtered';
}

/** A firewall's endpoint also shows as a gateway `vpce-`. If the endpoint is hidden we cannot tell which it is, and keep the route. */
function isGatewayEndpointRoute(route: ec2.Route, vpc: ec2.VpcDescription): boolean {
  return vpc.endpoints?.some((endpoint) => endpoint.VpcEndpointId === route.GatewayId && endpoint.VpcEndpointType === 'Gateway') ?? false;
}

function targetOf(route: ec2.Route, vpc: ec2.VpcDescription): RouteTarget {
  const id = route.NatGatewayId ?? route.GatewayId ?? route.InstanceId ?? route.NetworkInterfaceId ?? route.TransitGatewayId ?? route.CoreNetworkArn
    ?? route.VpcPeeringConnectionId ?? route.LocalGatewayId ?? route.CarrierGatewayId ?? route.OdbNetworkArn ?? 'an unknown target';
  const nat = vpc.natGateways?.find((gateway) => gateway.NatGatewayId === id);
  const dead = isGone(nat) || (route.State === 'blackhole' && nat?.State !== 'pending');
  return { ...named(id, nat?.Tags), kind: dead ? 'blackhole' : kindOf(route) };
}

function kindOf(route: ec2.Route): RouteTarget['kind'] {
  // A route to a network interface of no instance is an appliance, as it is in a template.
  if (route.NatGatewayId ?? route.InstanceId) return 'nat';
  if (route.TransitGatewayId ?? route.CoreNetworkArn ?? route.GatewayId?.startsWith('vgw-')) return 'transit';
  if (route.VpcPeeringConnectionId) return 'peering';
  // A firewall on the internet gateway may filter, and may also translate for clients with no public address.
  return route.GatewayId?.startsWith('igw-') && !route.IgwFirewall ? 'internet-gateway' : 'appliance';
}

/** The ID of the table in effect in each subnet. */
export function routeTableFinder(tables: ec2.RouteTable[]): (subnetId: string) => string | undefined {
  const inEffect = new Map(tables.flatMap((table) => (table.Associations ?? [])
    .filter((association) => ['associated', 'associating'].includes(association.AssociationState?.State ?? 'associated'))
    .map((association) => [association.Main ? 'main' : association.SubnetId, table.RouteTableId])));
  return (subnetId) => inEffect.get(subnetId) ?? inEffect.get('main');
}

export function toNats(vpc: ec2.VpcDescription): Nat[] {
  return (vpc.natGateways ?? []).filter((gateway) => !isGone(gateway)).flatMap((gateway): Nat[] => {
    const name = named(gateway.NatGatewayId, gateway.Tags);
    if (gateway.ConnectivityType === 'private') {
      return [{ ...name, kind: 'private', subnetId: gateway.SubnetId }];
    }
    if (gateway.AvailabilityMode === 'regional') {
      // A regional gateway gains and loses addresses with the load, so its public addresses are unknown.
      return isDiverted(gateway, vpc) ? [] : [{ ...name, kind: 'regional' }];
    }
    const publicIps = (gateway.NatGatewayAddresses ?? []).flatMap((address) => address.PublicIp ?? []).sort();
    return [{ ...name, kind: 'public', subnetId: gateway.SubnetId, publicIps: publicIps.length > 0 ? publicIps : undefined }];
  });
}

/** A regional gateway has a route table of its own, which may send the traffic to a firewall. We cannot follow it there. */
function isDiverted(gateway: ec2.NatGateway, vpc: ec2.VpcDescription): boolean {
  const routes = vpc.routeTables?.find((table) => table.RouteTableId === gateway.RouteTableId)?.Routes ?? [];
  return routes.some((route) => route.DestinationCidrBlock === '0.0.0.0/0' && kindOf(route) !== 'internet-gateway');
}
