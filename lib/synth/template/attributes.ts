import { Resource } from './model';
import { text, Value } from './value';
import { ANYTHING } from '../../network/unknown-text';

const itsId = (resource: Resource) => resource.id;
const itsProperty = (name: string) => (resource: Resource) => resource.get(name);

/** The attributes whose values follow from the template. Any other attribute is unknown, and becomes a symbol. */
const ATTRIBUTES: Record<string, Record<string, (resource: Resource) => Value>> = {
  'AWS::EC2::VPC': { VpcId: itsId, CidrBlock: itsProperty('CidrBlock') },
  'AWS::EC2::Subnet': {
    SubnetId: itsId,
    VpcId: itsProperty('VpcId'),
    CidrBlock: itsProperty('CidrBlock'),
    AvailabilityZone: itsProperty('AvailabilityZone'),
  },
  'AWS::EC2::SecurityGroup': { GroupId: itsId, Id: itsId, VpcId: itsProperty('VpcId') },
  'AWS::EC2::RouteTable': { RouteTableId: itsId },
  'AWS::EC2::NetworkAcl': { Id: itsId },
  'AWS::EC2::NatGateway': { NatGatewayId: itsId },
  'AWS::EC2::InternetGateway': { InternetGatewayId: itsId },
  'AWS::EC2::VPNGateway': { VPNGatewayId: itsId },
  'AWS::EC2::Instance': { InstanceId: itsId },
  'AWS::EC2::LaunchTemplate': { LaunchTemplateId: itsId },
  'AWS::EC2::PrefixList': { PrefixListId: itsId },
  'AWS::EC2::DHCPOptions': { DhcpOptionsId: itsId },
  'AWS::Route53Resolver::ResolverRule': { ResolverRuleId: itsId },
  // We spell out these ARNs, so that an endpoint policy which names the app's own bucket or repository is known not to name AWS's.
  'AWS::S3::Bucket': { Arn: (bucket) => `arn:${ANYTHING}:s3:::${text(bucket.get('BucketName')) ?? `generated-${bucket.id}`}` },
  'AWS::ECR::Repository': {
    Arn: ({ template, id }) => `arn:${ANYTHING}:ecr:${template.region}:${template.account}:repository/${id}`,
    RepositoryUri: ({ template, id }) => `${template.account}.dkr.ecr.${template.region}.${template.ref('AWS::URLSuffix')}/${id}`,
  },
};

export function attributeOf(resource: Resource, name: string): Value {
  return ATTRIBUTES[resource.type]?.[name]?.(resource) ?? resource.attribute(name);
}
