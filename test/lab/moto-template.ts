// Makes the network of a synthesized template in moto, through the EC2 API: moto's own CloudFormation leaves out
// routes, rules and attributes. Resources of other types only get a made-up ID.
import { EC2 } from '@aws-sdk/client-ec2';
import { Provisioned, Stack } from './cloudformation/stack';
import { MOTO_ACCOUNT } from './moto';

type Maker = (ec2: EC2, properties: any) => Promise<string | Provisioned | unknown>;

const permission = (rule: any, GroupId = rule.SourceSecurityGroupId ?? rule.DestinationSecurityGroupId) => ({
  IpProtocol: String(rule.IpProtocol),
  FromPort: rule.FromPort,
  ToPort: rule.ToPort,
  IpRanges: rule.CidrIp && [{ CidrIp: rule.CidrIp }],
  UserIdGroupPairs: GroupId && [{ GroupId }],
});

const allowIn: Maker = (ec2, rule) => ec2.authorizeSecurityGroupIngress({ GroupId: rule.GroupId, IpPermissions: [permission(rule)] });

const withDefaultEgress = new Set<string>();

/** CloudFormation removes EC2's rule for all outbound traffic when a group gets its first one. */
const allowOut: Maker = async (ec2, { GroupId, ...rule }) => {
  if (withDefaultEgress.delete(GroupId)) {
    await ec2.revokeSecurityGroupEgress({ GroupId, IpPermissions: [permission({ IpProtocol: '-1', CidrIp: '0.0.0.0/0' })] });
  }
  return ec2.authorizeSecurityGroupEgress({ GroupId, IpPermissions: [permission(rule)] });
};

let groups = 0;

const MAKERS: Record<string, Maker> = {
  async VPC(ec2, { CidrBlock, EnableDnsSupport = true, EnableDnsHostnames = false }) {
    const VpcId = (await ec2.createVpc({ CidrBlock })).Vpc!.VpcId!;
    await ec2.modifyVpcAttribute({ VpcId, EnableDnsSupport: { Value: EnableDnsSupport } });
    await ec2.modifyVpcAttribute({ VpcId, EnableDnsHostnames: { Value: EnableDnsHostnames } });
    return { physicalId: VpcId, attributes: { CidrBlock, VpcId } };
  },
  VPCCidrBlock: (ec2, properties) => ec2.associateVpcCidrBlock(properties),
  async Subnet(ec2, properties) {
    const TagSpecifications = properties.Tags && [{ ResourceType: 'subnet', Tags: properties.Tags }];
    const { SubnetId } = (await ec2.createSubnet({ ...properties, TagSpecifications })).Subnet!;
    if (properties.MapPublicIpOnLaunch) await ec2.modifySubnetAttribute({ SubnetId, MapPublicIpOnLaunch: { Value: true } });
    return SubnetId;
  },
  RouteTable: async (ec2, properties) => (await ec2.createRouteTable(properties)).RouteTable!.RouteTableId,
  SubnetRouteTableAssociation: (ec2, properties) => ec2.associateRouteTable(properties),
  Route: (ec2, properties) => ec2.createRoute(properties),
  InternetGateway: async (ec2) => (await ec2.createInternetGateway({})).InternetGateway!.InternetGatewayId,
  VPCGatewayAttachment: (ec2, properties) => ec2.attachInternetGateway(properties),
  TransitGateway: async (ec2) => (await ec2.createTransitGateway({})).TransitGateway!.TransitGatewayId,
  async TransitGatewayVpcAttachment(ec2, properties) {
    return (await ec2.createTransitGatewayVpcAttachment(properties)).TransitGatewayVpcAttachment!.TransitGatewayAttachmentId;
  },
  async EIP(ec2) {
    const { PublicIp, AllocationId } = await ec2.allocateAddress({ Domain: 'vpc' });
    return { physicalId: PublicIp, attributes: { AllocationId, PublicIp } };
  },
  NatGateway: async (ec2, properties) => (await ec2.createNatGateway(properties)).NatGateway!.NatGatewayId,
  NetworkInterface: async (ec2, properties) => (await ec2.createNetworkInterface(properties)).NetworkInterface!.NetworkInterfaceId,
  NetworkAcl: async (ec2, properties) => (await ec2.createNetworkAcl(properties)).NetworkAcl!.NetworkAclId,
  NetworkAclEntry: (ec2, properties) => ec2.createNetworkAclEntry({ Egress: false, ...properties, Protocol: String(properties.Protocol) }),
  async SubnetNetworkAclAssociation(ec2, { SubnetId, NetworkAclId }) {
    const { NetworkAcls } = await ec2.describeNetworkAcls({ Filters: [{ Name: 'association.subnet-id', Values: [SubnetId] }] });
    const AssociationId = NetworkAcls![0].Associations!.find((association) => association.SubnetId === SubnetId)!.NetworkAclAssociationId;
    await ec2.replaceNetworkAclAssociation({ AssociationId, NetworkAclId });
  },
  async SecurityGroup(ec2, { VpcId, GroupDescription, SecurityGroupIngress = [], SecurityGroupEgress = [] }) {
    const { GroupId } = await ec2.createSecurityGroup({ VpcId, GroupName: `group-${++groups}`, Description: GroupDescription });
    withDefaultEgress.add(GroupId!);
    for (const rule of SecurityGroupIngress) await allowIn(ec2, { ...rule, GroupId });
    for (const rule of SecurityGroupEgress) await allowOut(ec2, { ...rule, GroupId });
    return { physicalId: GroupId, attributes: { GroupId } };
  },
  SecurityGroupIngress: allowIn,
  SecurityGroupEgress: allowOut,
  async VPCEndpoint(ec2, properties) {
    const made = await ec2.createVpcEndpoint({ PrivateDnsEnabled: false, ...properties, PolicyDocument: JSON.stringify(properties.PolicyDocument) });
    return made.VpcEndpoint!.VpcEndpointId;
  },
};

/** The deployed stack: its `resources` hold the physical ID and the resolved properties of each logical ID. */
export async function deployNetwork(ec2: EC2, template: any): Promise<Stack> {
  const region = await ec2.config.region();
  const parameters = { 'AWS::Partition': 'aws', 'AWS::Region': region, 'AWS::AccountId': MOTO_ACCOUNT, 'AWS::URLSuffix': 'amazonaws.com' };
  let queue = Promise.resolve<unknown>(undefined); // moto's state is not safe to change from several threads
  const stack = new Stack(`arn:aws:cloudformation:${region}:${MOTO_ACCOUNT}:stack/App/0`, async ({ ResourceType, LogicalResourceId, ResourceProperties }) => {
    const made: any = await (queue = queue.then(() => MAKERS[ResourceType.replace('AWS::EC2::', '')]?.(ec2, ResourceProperties)));
    return made?.physicalId ? made : { physicalId: typeof made === 'string' ? made : LogicalResourceId, isPlaceholder: true };
  }, parameters);
  await stack.deploy(template);
  return stack;
}
