import { AppIndex, Resource } from './model';
import { text, Value } from './value';
import { ANYTHING, replaceSymbols } from '../../network/unknown-text';

const itsId = (resource: Resource) => resource.id;
const itsProperty = (name: string) => (resource: Resource) => resource.get(name);

/**
 * In the ARN of a repository, the account has a symbol of its own. CDK cuts the host of an `ecr.Repository` out of that ARN, and the
 * repair must be able to tell such a host from one that the template spells out.
 */
const registryOf = (repository: Resource) => repository.attribute('RegistryId');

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
  'AWS::EC2::TransitGateway': { Id: itsId },
  'AWS::EC2::TransitGatewayAttachment': { Id: itsId },
  'AWS::EC2::TransitGatewayVpcAttachment': { Id: itsId },
  'AWS::EC2::Instance': { InstanceId: itsId },
  'AWS::EC2::LaunchTemplate': { LaunchTemplateId: itsId },
  'AWS::EC2::PrefixList': { PrefixListId: itsId },
  'AWS::EC2::DHCPOptions': { DhcpOptionsId: itsId },
  'AWS::Route53Resolver::ResolverRule': { ResolverRuleId: itsId },
  // We spell out these ARNs, so that an endpoint policy which names the app's own bucket or repository is known not to name AWS's.
  'AWS::S3::Bucket': { Arn: (bucket) => `arn:${ANYTHING}:s3:::${text(bucket.get('BucketName')) ?? `generated-${bucket.id}`}` },
  'AWS::ECR::Repository': {
    Arn(repository) {
      const { template, id } = repository;
      return `arn:${template.ref('AWS::Partition')}:ecr:${template.region}:${registryOf(repository)}:repository/${id}`;
    },
    RepositoryUri: ({ template, id }) => `${template.account}.dkr.ecr.${template.region}.${template.ref('AWS::URLSuffix')}/${id}`,
  },
};

export function attributeOf(resource: Resource, name: string): Value {
  return ATTRIBUTES[resource.type]?.[name]?.(resource) ?? resource.attribute(name);
}

/** The text with the account in the place of each repository's registry. */
export const withAccounts = (value: string, app: AppIndex): string => replaceSymbols(value, (symbol) => {
  const repository = app.resource(symbol, 'AWS::ECR::Repository');
  return repository && symbol === registryOf(repository) ? repository.template.account : symbol;
});
