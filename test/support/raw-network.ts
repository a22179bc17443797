import * as ec2 from 'aws-cdk-lib/aws-ec2';
import { ANYWHERE, TestApp } from './app';

/** A VPC of L1 resources. `Edge` is public, and `DataA` and `DataB` have tables with no routes. */
export function rawNetwork(t: TestApp, vpcProps = {}) {
  const vpc = new ec2.CfnVPC(t.stack, 'Vpc', { cidrBlock: '10.0.0.0/16', enableDnsHostnames: true, ...vpcProps });
  const vpcId = vpc.ref;
  const gatewayId = new ec2.CfnInternetGateway(t.stack, 'Gateway').ref;
  new ec2.CfnVPCGatewayAttachment(t.stack, 'Attachment', { vpcId, internetGatewayId: gatewayId });

  let count = 0;
  function addSubnet(id: string, zone: string, hasTable = true) {
    const subnet = new ec2.CfnSubnet(t.stack, id, { vpcId, cidrBlock: `10.0.${count++}.0/24`, availabilityZone: `eu-west-1${zone}` });
    const addTable = () => {
      const routeTableId = new ec2.CfnRouteTable(t.stack, `${id}Table`, { vpcId }).ref;
      new ec2.CfnSubnetRouteTableAssociation(t.stack, `${id}Association`, { subnetId: subnet.ref, routeTableId });
      return routeTableId;
    };
    const routeTableId = hasTable ? addTable() : undefined;
    const routeTo = (target) => new ec2.CfnRoute(t.stack, `${id}Route`, { routeTableId: routeTableId ?? addTable(), destinationCidrBlock: ANYWHERE, ...target });
    return { subnet, subnetId: subnet.ref, routeTableId, addTable, routeTo };
  }

  const edge = addSubnet('Edge', 'a');
  edge.routeTo({ gatewayId });
  const data = [addSubnet('DataA', 'a'), addSubnet('DataB', 'b')];
  const addNat = (props = {}) => ({ natGatewayId: new ec2.CfnNatGateway(t.stack, 'Nat', { subnetId: edge.subnetId, ...props }).ref });
  const addGroup = (id: string, props = {}) => new ec2.CfnSecurityGroup(t.stack, id, { vpcId, groupDescription: id, ...props });
  const FROM_VPC = { securityGroupIngress: [{ ipProtocol: 'tcp', fromPort: 443, toPort: 443, cidrIp: '10.0.0.0/16' }] };

  function addEndpoint(service: string, props = {}, id = service) {
    const own = service === 's3' ? { routeTableIds: data.map(({ routeTableId }) => routeTableId as string) } : {
      vpcEndpointType: 'Interface',
      privateDnsEnabled: true,
      subnetIds: data.map(({ subnetId }) => subnetId),
      securityGroupIds: [addGroup(`${id}Group`, FROM_VPC).ref],
    };
    return new ec2.CfnVPCEndpoint(t.stack, id, { vpcId, serviceName: `com.amazonaws.eu-west-1.${service}`, ...own, ...props });
  }

  /** Gives the data subnets a default route. */
  const routeDataTo = (target) => data.map(({ routeTo }) => routeTo(target));
  return { vpc, gatewayId, edge, data, addSubnet, addNat, addGroup, addEndpoint, routeDataTo };
}
