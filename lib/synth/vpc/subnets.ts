import { VpcReading } from './reading';
import { MAIN_TABLE, NetworkPart, Subnet } from '../../network/model';
import { latestBy } from '../../util/collections';
import { cidr, flag, known } from '../template/value';

export function readSubnets(reading: VpcReading): Subnet[] {
  const { app, base, owner } = reading;
  const defined = app.where('AWS::EC2::Subnet', 'VpcId', base.id).map((subnet): Subnet => ({
    ...reading.named(subnet.id),
    path: subnet.path,
    cidr: cidr(subnet.get('CidrBlock')),
    zone: subnet.text('AvailabilityZone'),
    zoneId: known(subnet.get('AvailabilityZoneId')),
    assignsPublicIp: flag(subnet.get('MapPublicIpOnLaunch'), false),
    routeTableId: owner && MAIN_TABLE,
    aclId: owner?.attribute('DefaultNetworkAcl'),
  }));
  return latestBy([...base.subnets, ...defined], (subnet) => subnet.id).map((subnet) => ({
    ...subnet,
    routeTableId: associated(
      reading,
      subnet.id,
      'AWS::EC2::SubnetRouteTableAssociation',
      'RouteTableId',
      'routes',
      subnet.routeTableId,
    ),
    aclId: associated(reading, subnet.id, 'AWS::EC2::SubnetNetworkAclAssociation', 'NetworkAclId', 'acls', subnet.aclId),
  }));
}

function associated(
  reading: VpcReading,
  subnetId: string,
  type: string,
  property: string,
  part: NetworkPart,
  otherwise?: string,
): string | undefined {
  const associations = reading.attachedTo(subnetId, type, 'SubnetId', part);
  const certain = associations.filter(({ uncertain }) => !uncertain);
  if (associations.length === 0) return otherwise;
  return certain.length === 1 ? certain[0].resource.text(property) : undefined;
}
