export const DESCRIBE_ATTACHMENTS = 'ec2:DescribeTransitGatewayVpcAttachments';

/** The read-only permissions with which a live VPC is read. */
export const DESCRIBE_ACTIONS = [
  'ec2:DescribeDhcpOptions',
  'ec2:DescribeInternetGateways',
  'ec2:DescribeNatGateways',
  'ec2:DescribeNetworkAcls',
  'ec2:DescribeRouteTables',
  'ec2:DescribeSecurityGroups',
  'ec2:DescribeSubnets',
  DESCRIBE_ATTACHMENTS,
  'ec2:DescribeVpcAttribute',
  'ec2:DescribeVpcBlockPublicAccessExclusions',
  'ec2:DescribeVpcBlockPublicAccessOptions',
  'ec2:DescribeVpcEndpoints',
  'ec2:DescribeVpcs',
];

/** The read-only permissions with which the VPC's private hosted zones and resolver rules are read. */
export const ROUTE_53_ACTIONS = ['route53:ListHostedZonesByVPC', 'route53resolver:ListResolverRuleAssociations', 'route53resolver:ListResolverRules'];
