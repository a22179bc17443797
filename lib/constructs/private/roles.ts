import { Validations } from 'aws-cdk-lib';
import * as iam from 'aws-cdk-lib/aws-iam';
import { ILogGroup } from 'aws-cdk-lib/aws-logs';
import { Construct } from 'constructs';

export interface Permission {
  readonly actions: string[];
  readonly resources: string[];
  /** Why AWS forces the resource `*`, for cdk-nag. */
  readonly unscopedBecause?: string;
}

/** https://docs.aws.amazon.com/lambda/latest/dg/configuration-vpc.html#configuration-vpc-permissions */
export const TO_RUN_IN_A_VPC: Permission = {
  actions: [
    'ec2:AssignPrivateIpAddresses',
    'ec2:CreateNetworkInterface',
    'ec2:DeleteNetworkInterface',
    'ec2:DescribeNetworkInterfaces',
    'ec2:DescribeSubnets',
    'ec2:UnassignPrivateIpAddresses',
  ],
  resources: ['*'],
  unscopedBecause: 'Lambda requires its permissions to manage network interfaces on all resources.',
};

export const statementsOf = (permissions: Permission[]): iam.PolicyStatement[] =>
  permissions.map(({ actions, resources }) => new iam.PolicyStatement({ actions, resources }));

export const toLogTo = ({ logGroupArn }: ILogGroup): Permission => ({ actions: ['logs:CreateLogStream', 'logs:PutLogEvents'], resources: [logGroupArn] });

/** Makes a role that may write to the given log group and to no other. Its policy is inline, so the stack needs no extra resource for it. */
export function functionRole(scope: Construct, id: string, logGroup: ILogGroup | undefined, permissions: Permission[]): iam.Role {
  const statements = statementsOf(logGroup ? [toLogTo(logGroup), ...permissions] : permissions);
  const role = new iam.Role(scope, id, {
    assumedBy: new iam.ServicePrincipal('lambda.amazonaws.com'),
    inlinePolicies: statements.length > 0 ? { Rights: new iam.PolicyDocument({ statements }) } : undefined,
  });
  explainWildcards(role, permissions);
  return role;
}

/** Gives the role permissions in a resource of their own, so that the role does not wait for what they name. */
export function attachPolicy(scope: Construct, id: string, role: iam.Role, permissions: Permission[]): iam.Policy {
  // The default name follows the construct path, and `cdk refactor` refuses to move a resource whose properties change.
  const policy = new iam.Policy(scope, id, { policyName: `${id}${scope.node.id}`, statements: statementsOf(permissions) });
  // A precreated role lists the policy in its report only if it is attached in this way. The template then holds no policy.
  role.attachInlinePolicy(policy);
  return policy;
}

/** Adds a permission that turns out to be needed only after the role has been made. */
export function addPermission(role: iam.Role, permission: Permission): void {
  statementsOf([permission]).forEach((statement) => role.addToPrincipalPolicy(statement));
  explainWildcards(role, [permission]);
}

function explainWildcards(role: iam.Role, permissions: Permission[]) {
  const reason = permissions.flatMap((permission) => permission.unscopedBecause ?? []).join(' ');
  if (reason) Validations.of(role).acknowledge({ id: 'AwsSolutions-IAM5[Resource::*]', reason });
}
