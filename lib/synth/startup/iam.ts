// Reads the roles that the app defines. It asks only whether anything could allow a call, so it ignores resources, conditions and denials.
import { isSameRole, nameIn } from '../../cluster/roles';
import { isKnown, replaceSymbols } from '../../network/unknown-text';
import { matches } from '../../network/wildcards';
import { AppIndex, Resource } from '../template/model';
import { field, items, text, texts, Value } from '../template/value';
import { inputsOf, unseenCode } from '../vpc/unseen-changes';

const ROLE = 'AWS::IAM::Role';
const ROLE_ARN = 'arn:aws:iam::account:role';

/** CloudFormation makes up a name that nothing else has. */
const nameOf = (role: Resource) => role.text('RoleName') ?? `generated-${role.id.replace(/\D/g, '')}`;

export const arnOf = (role: Resource): string => `${ROLE_ARN}${role.text('Path') ?? '/'}${nameOf(role)}`;

export const arnOfName = (name: string, app: AppIndex): string => `${ROLE_ARN}/${withRolesSpelled(name, app)}`;

/** Spells out each role of the app, and gives every ARN of IAM one partition and account, so that two ways to name a role compare as equal. */
export function withRolesSpelled(value: string, app: AppIndex): string {
  const spelled = replaceSymbols(value, (symbol) => {
    const role = app.resource(symbol, ROLE);
    if (!role) return symbol;
    return symbol === role.id ? nameOf(role) : arnOf(role);
  });
  return spelled.replace(/arn:[^:\s"]*:iam::[^:\s"]*:/g, 'arn:aws:iam::account:');
}

export const mayBeSameRole = (a: string, b: string): boolean => isSameRole(a, b) || !isKnown(a + b);

/** Whether the JSON refers to the role, or holds its name as a whole word. */
export const mentionsRole = (json: string, roleArn: string, app: AppIndex): boolean =>
  withRolesSpelled(json, app).split(/[\s"'\\/:;[\]{}]+/).includes(nameIn(roleArn));

export const isGivenToUnseenCode = (roleArn: string, app: AppIndex): boolean =>
  unseenCode(app).some((user) => mentionsRole(inputsOf(user), roleArn, app));

/** The statements of a policy that may allow something. One that is unknown stays as it is. */
const allowingIn = (document: Value) => items(field(document, 'Statement')).filter((statement) => field(statement, 'Effect') !== 'Deny');

/** Whether the trust policy may let in one of the principals of this type that `isWanted` accepts. */
export function mayTrust(role: Resource, type: 'AWS' | 'Service', isWanted: (principal: string) => boolean): boolean {
  return allowingIn(role.get('AssumeRolePolicyDocument')).some((statement) => {
    const principals = field(statement, 'Principal');
    // Anything but a map is a wildcard, an unknown value, or the absence that goes with NotPrincipal.
    if (typeof principals !== 'object' || texts(field(principals, 'AWS')).includes('*')) return true;
    return texts(field(principals, type)).some(isWanted);
  });
}

/** Of the calls that we ask about, those that AWS's own policies allow. A role that has any other policy of AWS is not judged. */
const AWS_POLICIES: Record<string, string[] | undefined> = {
  AmazonEKSWorkerNodePolicy: ['ec2:DescribeInstances'],
  AmazonEKSWorkerNodeMinimalPolicy: [],
  AmazonEKSClusterPolicy: ['ec2:DescribeInstances', 'ec2:DescribeNetworkInterfaces'],
  AmazonEKS_CNI_Policy: ['ec2:DescribeInstances', 'ec2:DescribeNetworkInterfaces'],
  AmazonEC2ContainerRegistryReadOnly: ['ecr:GetAuthorizationToken'],
  AmazonEC2ContainerRegistryPullOnly: ['ecr:GetAuthorizationToken'],
  AmazonEC2ContainerRegistryPowerUser: ['ecr:GetAuthorizationToken'],
  AmazonEBSCSIDriverPolicy: ['ec2:DescribeInstances'],
  AmazonEFSCSIDriverPolicy: [],
  AmazonSSMManagedInstanceCore: [],
  AmazonS3ReadOnlyAccess: [],
  AmazonS3FullAccess: [],
  AWSXRayDaemonWriteAccess: [],
  CloudWatchAgentServerPolicy: [],
};

const awsPolicyAt = (arn: string) => AWS_POLICIES[/:iam::aws:policy\/(?:.*\/)?([A-Z]\w+)$/.exec(arn)?.[1] ?? ''];

/** Patterns for all the calls that the role may be allowed. What synth cannot see counts as `*`. */
function allowedTo(role: Resource): string[] {
  const { app } = role.template;
  const inDocument = (document: Value) => allowingIn(document).flatMap((statement) => texts(field(statement, 'Action') ?? '*'));
  const inManagedPolicy = (arn: string) => {
    const own = app.resource(arn, 'AWS::IAM::ManagedPolicy');
    return own ? inDocument(own.get('PolicyDocument')) : awsPolicyAt(arn) ?? ['*'];
  };
  const mayName = (name: string) => {
    if (role.get('RoleName') !== undefined) return mayBeSameRole(arnOfName(name, app), arnOf(role));
    // Nobody can know a name that CloudFormation makes up, so only a value that is made from the role can be its name.
    return app.symbols.ignoringConditions(name).includes(role.construct.node.path) || isSameRole(arnOfName(name, app), arnOf(role));
  };
  const mayBeAttached = (policy: Resource) => texts(policy.get('Roles') ?? policy.get('RoleName')).some(mayName);
  // A policy in another stack need not be deployed in time, but it may be.
  const attached = app.ofType('AWS::IAM::Policy', 'AWS::IAM::RolePolicy', 'AWS::IAM::ManagedPolicy').filter(mayBeAttached);
  return [
    ...items(role.get('Policies')).flatMap((policy) => inDocument(field(policy, 'PolicyDocument'))),
    ...attached.flatMap((policy) => inDocument(policy.get('PolicyDocument'))),
    ...isGivenToUnseenCode(arnOf(role), app) ? ['*'] : [],
    ...texts(role.get('ManagedPolicyArns')).flatMap(inManagedPolicy),
  ];
}

/** Those of the calls that no policy of the role could allow. */
export function refusedTo(role: Resource, actions: string[]): string[] {
  // Most roles have AWS's own policies, and then the app's other policies need not be rendered.
  const byAws = texts(role.get('ManagedPolicyArns')).flatMap((arn) => awsPolicyAt(arn) ?? []);
  if (actions.every((action) => byAws.includes(action))) return [];
  const patterns = allowedTo(role).map((pattern) => pattern.toLowerCase());
  return actions.filter((action) => patterns.every((pattern) => matches(pattern, action.toLowerCase()) === 'no'));
}

export const roleAt = (value: Value, app: AppIndex): Resource | undefined => app.resource(value, ROLE) ?? app.where(ROLE, 'RoleName', text(value) ?? '')[0];
