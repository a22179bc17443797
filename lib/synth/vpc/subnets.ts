import { withInternetBlocks } from './public-access';
import { VpcReading } from './reading';
import { unseenChangers } from './unseen-changes';
import { MAIN_TABLE, NetworkPart, Subnet } from '../../network/model';
import { latestBy } from '../../util/collections';
import { zoneIndexOf } from '../template/intrinsics';
import { Resource } from '../template/model';
import { cidr, flag, known } from '../template/value';

/** `usedIds` may name subnets that the app neither defines nor imports as a construct. Those are listed with only a name. */
export function readSubnets(reading: VpcReading, usedIds: string[]): Subnet[] {
  const { app, base } = reading;
  const seen = [...base.subnets, ...app.where('AWS::EC2::Subnet', 'VpcId', base.id).map((subnet) => readSubnet(reading, subnet))];
  const seenIds = new Set(seen.map(({ id }) => id));
  const unseen = usedIds.filter((id) => !seenIds.has(id)).map((id): Subnet => ({ ...reading.named(id), path: app.symbols.label(id) }));

  const associated = ({ id }: Subnet, type: string, property: string, part: NetworkPart, otherwise: string | undefined) => {
    const associations = reading.attachedTo(id, type, 'SubnetId', part);
    const certain = associations.filter(({ uncertain }) => !uncertain);
    if (associations.length === 0) return otherwise;
    return certain.length === 1 ? certain[0].resource.text(property) : undefined;
  };
  return withInternetBlocks(reading, latestBy([...seen, ...unseen], ({ id }) => id).map((subnet) => ({
    ...subnet,
    routeTableId: associated(subnet, 'AWS::EC2::SubnetRouteTableAssociation', 'RouteTableId', 'routes', subnet.routeTableId),
    aclId: associated(subnet, 'AWS::EC2::SubnetNetworkAclAssociation', 'NetworkAclId', 'acls', subnet.aclId),
    hasIpv6: app.attachedTo(subnet.id, 'AWS::EC2::SubnetCidrBlock', 'SubnetId').length > 0 || subnet.hasIpv6,
  })));
}

function readSubnet(reading: VpcReading, subnet: Resource): Subnet {
  const { app, owner } = reading;
  const zone = subnet.text('AvailabilityZone');
  const ipv6Range = subnet.get('Ipv6CidrBlock') ?? subnet.get('Ipv6IpamPoolId');
  // CloudFormation once could not set the IPv6 attribute, so many templates set it with a custom resource.
  const mayChange = unseenChangers(app, subnet.id).length > 0;
  const unlessChanged = (value: boolean | undefined) => (mayChange && !value ? undefined : value);
  return {
    ...reading.named(subnet.id),
    path: subnet.path,
    cidr: cidr(subnet.get('CidrBlock')),
    zone,
    zoneIndex: zoneIndexOf(zone, subnet.template),
    zoneId: known(subnet.get('AvailabilityZoneId')),
    assignsPublicIp: flag(subnet.get('MapPublicIpOnLaunch'), false),
    hasIpv6: unlessChanged(ipv6Range !== undefined),
    assignsIpv6: unlessChanged(flag(subnet.get('AssignIpv6AddressOnCreation'), false)),
    routeTableId: owner && MAIN_TABLE,
    aclId: owner?.attribute('DefaultNetworkAcl'),
  };
}
