import { isPlainInstance } from './nats';
import { VpcReading } from './reading';
import { offerOf, scriptsMentioning } from './unseen-changes';
import { MAIN_TABLE, Named, Route, RouteTable, RouteTarget, Subnet } from '../../network/model';
import { isKnown } from '../../network/unknown-text';
import { byId, unique } from '../../util/collections';
import { Resource } from '../template/model';
import { cidr, field, items, texts } from '../template/value';

/** The kind of target that each property of a route names. A property that is not listed names an appliance. */
const TARGET_KINDS: Record<string, RouteTarget['kind']> = {
  NatGatewayId: 'nat',
  TransitGatewayId: 'transit',
  CoreNetworkArn: 'transit',
  VpcPeeringConnectionId: 'peering',
};
const NOT_TARGETS = /^(RouteTableId|Destination)/;

export function readRouteTables(reading: VpcReading, subnets: Subnet[]): RouteTable[] {
  const { app, base } = reading;
  const before = byId(base.routeTables);
  const defined = app.where('AWS::EC2::RouteTable', 'VpcId', base.id).map((table) => table.id);
  return unique([...before.keys(), ...defined, ...subnets.flatMap((subnet) => subnet.routeTableId ?? [])]).map((id) => {
    const added = reading
      .attachedTo(id, 'AWS::EC2::Route', 'RouteTableId', 'routes')
      .flatMap(({ resource, uncertain }) => readRoute(reading, resource).map((route) => ({ ...route, uncertain })));
    const kept = before
      .get(id)
      ?.routes.filter((old) => !added.some((route) => !route.uncertain && route.cidr !== undefined && route.cidr === old.cidr));
    const isWhole = before.has(id)
      ? !before.get(id)?.partial
      : id === MAIN_TABLE || app.resource(id, 'AWS::EC2::RouteTable') !== undefined;
    const routes = [...(kept ?? []), ...added, ...propagated(reading, id)];
    const filledBy = routes.some((route) => route.cidr === '0.0.0.0/0' && !route.uncertain) ? undefined : fillerOf(reading, id);
    const partial = reading.mayChangeUnseen(id, 'routes') || !isWhole || filledBy !== undefined;
    return { ...before.get(id) ?? reading.named(id), partial, filledBy, routes };
  });
}

/** A table that has no default route may get one from an instance when that boots, or from another app. */
function fillerOf(reading: VpcReading, tableId: string): Named | undefined {
  const [instance] = scriptsMentioning(reading.app, tableId);
  if (instance) return { id: instance.id, name: `the user data of ${instance.name}` };
  return reading.app.resource(tableId) && offerOf(reading.app, tableId);
}

function readRoute(reading: VpcReading, route: Resource): Route[] {
  if (route.isUnreadable) return [{ target: { ...reading.named(route.id), kind: 'appliance' } }];
  const targets = Object.keys(route.definition.Properties ?? {}).filter(
    (name) => !NOT_TARGETS.test(name) && route.get(name) !== undefined,
  );
  if (targets.length === 0) return [];
  const id = route.text(targets[0]) ?? route.id;
  // Conditions can leave a route with several possible targets.
  const kind = targets.length > 1 ? 'appliance' : targetKind(reading, targets[0], id);
  return destinationsOf(reading, route).map((destination) => ({ cidr: destination, target: { ...reading.named(id), kind } }));
}

function targetKind(reading: VpcReading, property: string, id: string): RouteTarget['kind'] {
  if (property === 'GatewayId') return gatewayKind(reading, id);
  // An instance that we cannot read may be a VPN server or a firewall, which is also what the live reader assumes of every instance.
  if (property === 'InstanceId') return isKnown(id) || isPlainInstance(reading.app, id) ? 'nat' : 'appliance';
  return TARGET_KINDS[property] ?? 'appliance';
}

function destinationsOf({ app }: VpcReading, route: Resource): (string | undefined)[] {
  const [block, prefixListId] = [route.get('DestinationCidrBlock'), route.get('DestinationPrefixListId')];
  if (block !== undefined) return [cidr(block)];
  if (prefixListId === undefined) return [];
  const prefixList = app.resource(prefixListId, 'AWS::EC2::PrefixList');
  if (prefixList?.get('AddressFamily') === 'IPv6') return [];
  return prefixList ? items(prefixList.get('Entries')).map((entry) => cidr(field(entry, 'Cidr'))) : [undefined];
}

function gatewayKind(reading: VpcReading, id: string): RouteTarget['kind'] {
  const type = reading.app.resource(id)?.type;
  if (type === 'AWS::EC2::InternetGateway') {
    return reading.attachedTo(id, 'AWS::EC2::VPCGatewayAttachment', 'InternetGatewayId', 'routes').length > 0
      ? 'internet-gateway'
      : 'blackhole';
  }
  if (id.startsWith('igw-')) return 'internet-gateway';
  return type === 'AWS::EC2::VPNGateway' || id.startsWith('vgw-') ? 'transit' : 'appliance';
}

/** The routes that a virtual private gateway propagates come from outside AWS, and may include a default route. */
function propagated(reading: VpcReading, tableId: string): Route[] {
  return reading.app
    .ofType('AWS::EC2::VPNGatewayRoutePropagation')
    .filter((propagation) => texts(propagation.get('RouteTableIds')).includes(tableId))
    .map((propagation) => {
      reading.sources.set(propagation, 'routes');
      return { target: { ...reading.named(propagation.text('VpnGatewayId') ?? propagation.id), kind: 'transit' } };
    });
}
