// The names of IAM roles, and the calls that a node makes with its own.

/** What every node calls with its own role, and what the VPC CNI calls with it unless that has a role of its own. */
export const NODE_ACTIONS = ['ec2:DescribeInstances', 'ecr:GetAuthorizationToken'];
export const CNI_ACTIONS = ['ec2:DescribeNetworkInterfaces'];

export const cniPolicyOf = ({ isIpv6 }: { readonly isIpv6?: boolean }): string =>
  (isIpv6 ? 'the VPC CNI\'s policy for IPv6 from the EKS user guide' : 'AmazonEKS_CNI_Policy');

/** The last part of an ARN, which follows any path. */
export const nameIn = (arn: string): string => arn.slice(arn.lastIndexOf('/') + 1);

/** STS leaves a role's path out of a caller's identity, and the names of IAM do not depend on case. */
export const withoutPath = (roleArn: string): string => roleArn.replace(/:role\/.*\//, ':role/');
export const isSameRole = (a: string, b: string): boolean => withoutPath(a).toLowerCase() === withoutPath(b).toLowerCase();
