import { REGION } from './cluster';
import { VpcDescription } from '../../lib/aws/describe-output';
import { MOTO_ACCOUNT } from '../lab/moto';

const name = (Value: string) => [{ Key: 'Name', Value }];
const local = { DestinationCidrBlock: '10.0.0.0/16', GatewayId: 'local' };
const open = (Egress: boolean) => [
  { Egress, RuleNumber: 100, Protocol: '-1', RuleAction: 'allow' as const, CidrBlock: '0.0.0.0/0' },
  { Egress, RuleNumber: 32767, Protocol: '-1', RuleAction: 'deny' as const, CidrBlock: '0.0.0.0/0' },
];

/** A VPC with something of each kind. `subnet-a` is behind a NAT, and `subnet-b` has only endpoints for S3 and STS. */
export const DESCRIPTION: VpcDescription = {
  region: REGION,
  account: MOTO_ACCOUNT,
  vpc: { VpcId: 'vpc-1', OwnerId: MOTO_ACCOUNT, CidrBlock: '10.0.0.0/16', Tags: name('main') },
  dnsSupport: true,
  dnsHostnames: true,
  dhcpOptions: [{ DhcpConfigurations: [{ Key: 'domain-name-servers', Values: [{ Value: 'AmazonProvidedDNS' }] }] }],
  internetGateways: [{ InternetGatewayId: 'igw-1' }],
  subnets: ['a', 'b', 'c'].map((zone, index) => ({
    SubnetId: `subnet-${zone}`,
    CidrBlock: `10.0.${index}.0/24`,
    AvailabilityZone: REGION + zone,
    AvailabilityZoneId: `euw1-az${index + 1}`,
    AvailableIpAddressCount: [251, 9, 250][index],
    MapPublicIpOnLaunch: zone === 'c',
    Tags: name(['app-a', 'app-b', 'public'][index]),
  })),
  routeTables: [
    { RouteTableId: 'rtb-a', Associations: [{ SubnetId: 'subnet-a' }], Routes: [local, { DestinationCidrBlock: '0.0.0.0/0', NatGatewayId: 'nat-1' }] },
    { RouteTableId: 'rtb-c', Associations: [{ SubnetId: 'subnet-c' }], Routes: [local, { DestinationCidrBlock: '0.0.0.0/0', GatewayId: 'igw-1' }] },
    { RouteTableId: 'rtb-main', Associations: [{ Main: true }], Routes: [local, { DestinationPrefixListId: 'pl-s3', GatewayId: 'vpce-s3' }] },
  ],
  acls: [{ NetworkAclId: 'acl-1', IsDefault: true, Entries: [...open(false), ...open(true)] }],
  securityGroups: [{
    GroupId: 'sg-1',
    GroupName: 'endpoints',
    IpPermissions: [{ IpProtocol: 'tcp', FromPort: 443, ToPort: 443, IpRanges: [{ CidrIp: '10.0.0.0/16' }], UserIdGroupPairs: [{ GroupId: 'sg-1' }] }],
  }],
  natGateways: [{ NatGatewayId: 'nat-1', State: 'available', SubnetId: 'subnet-c', NatGatewayAddresses: [{ PublicIp: '198.51.100.7' }] }],
  endpoints: [
    {
      VpcEndpointId: 'vpce-s3',
      VpcEndpointType: 'Gateway',
      State: 'Available',
      ServiceName: `com.amazonaws.${REGION}.s3`,
      RouteTableIds: ['rtb-main'],
      PolicyDocument: JSON.stringify({
        Statement: [{ Effect: 'Allow', Principal: '*', Action: 's3:*', Resource: '*', Condition: { Bool: { 'aws:SecureTransport': 'true' } } }],
      }),
    },
    {
      VpcEndpointId: 'vpce-sts',
      VpcEndpointType: 'Interface',
      State: 'Available',
      ServiceName: `com.amazonaws.${REGION}.sts`,
      PrivateDnsEnabled: true,
      SubnetIds: ['subnet-a', 'subnet-b'],
      Groups: [{ GroupId: 'sg-1' }],
      Tags: [{ Key: 'aws:cloudformation:stack-name', Value: 'Network' }],
    },
  ],
};
