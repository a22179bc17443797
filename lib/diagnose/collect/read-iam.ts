// Reads the roles of nodes and of pods.
import {
  EvaluationResult, GetInstanceProfileCommand, GetOpenIDConnectProviderCommand, GetRoleCommand, SimulatePrincipalPolicyCommand,
} from '@aws-sdk/client-iam';
import { GetCallerIdentityCommand } from '@aws-sdk/client-sts';
import { Calls } from './calls';
import { ClusterFacts, Role } from '../model';
import { readAccessEntry, timeOf } from './read-eks';
import { isSameRole, nameIn } from '../../cluster/roles';
import { providerArnOf, readTrustPolicy } from '../trust';

/** The result is null if the instance has no profile, or the profile is gone or has no role. */
export async function readRoleOfProfile(calls: Calls, profileArn: string | undefined): Promise<string | null | undefined> {
  return profileArn === undefined ? null : calls.ask('iam:GetInstanceProfile', async () => {
    const { InstanceProfile } = await calls.iam.send(new GetInstanceProfileCommand({ InstanceProfileName: nameIn(profileArn) }));
    return InstanceProfile?.Roles?.[0]?.Arn ?? null;
  });
}

export interface RoleQuestion {
  readonly roleArn: string;
  /** Whether the cluster must admit the role, as it must that of nodes and of a Fargate profile. */
  readonly mustBeAdmitted: boolean;
  /** The calls to ask IAM's simulator about. */
  readonly actions: string[];
}

const getRole = (calls: Calls, RoleName: string) => calls.ask('iam:GetRole', async () => (await calls.iam.send(new GetRoleCommand({ RoleName }))).Role);

/** @param entryArns The ARNs that have an access entry. They are absent if they could not be listed. */
export async function readRole(calls: Calls, cluster: ClusterFacts, question: RoleQuestion, entryArns: string[] | undefined): Promise<Role> {
  const { roleArn, mustBeAdmitted } = question;
  // An entry may name the role with its path or without.
  const principalArn = entryArns ? entryArns.find((arn) => isSameRole(arn, roleArn)) : roleArn;
  const [role, entry] = await Promise.all([
    getRole(calls, nameIn(roleArn)),
    principalArn && mustBeAdmitted ? readAccessEntry(calls, cluster.name, principalArn) : null,
  ]);
  const actions = role !== null && question.actions.length > 0 ? await simulate(calls, role?.Arn ?? roleArn, question.actions) : undefined;
  const trust = role?.AssumeRolePolicyDocument ? readTrustPolicy(role.AssumeRolePolicyDocument) : undefined;
  return { createdAt: role && timeOf(role.CreateDate), arn: role?.Arn, trust, entry, actions: actions ?? undefined };
}

export async function hasOidcProvider(calls: Calls, cluster: ClusterFacts): Promise<boolean | undefined> {
  const provider = await calls.ask('iam:GetOpenIDConnectProvider', () =>
    calls.iam.send(new GetOpenIDConnectProviderCommand({ OpenIDConnectProviderArn: providerArnOf(cluster) })));
  return provider === undefined ? undefined : provider !== null;
}

/** An access entry needs the ARN of the role with its path, which STS leaves out of that of a session. */
export async function readCallerArn(calls: Calls): Promise<string | undefined> {
  const arn = (await calls.ask('sts:GetCallerIdentity', () => calls.sts.send(new GetCallerIdentityCommand())))?.Arn;
  const [, partition, account, roleName] = /^arn:([^:]+):sts::(\d+):assumed-role\/([^/]+)\//.exec(arn ?? '') ?? [];
  if (!roleName) return arn;
  return (await getRole(calls, roleName))?.Arn ?? `arn:${partition}:iam::${account}:role/${roleName}`;
}

/**
 * The simulator weighs inline and managed policies alike. It is not given the keys that conditions test, so we count no refusal that
 * depends on one. Nor do we count one by the organisation, whose policies often test the region, and whose keys it does not list.
 */
function simulate(calls: Calls, PolicySourceArn: string, ActionNames: string[]) {
  return calls.ask('iam:SimulatePrincipalPolicy', async () => {
    const { EvaluationResults = [] } = await calls.iam.send(new SimulatePrincipalPolicyCommand({ PolicySourceArn, ActionNames }));
    const namesWith = (verdict: ReturnType<typeof verdictOf>) =>
      ActionNames.filter((name) => verdictOf(EvaluationResults.find(({ EvalActionName }) => EvalActionName === name)) === verdict);
    return { refused: namesWith('refused'), undecided: namesWith('undecided') };
  });
}

function verdictOf(result: EvaluationResult | undefined): 'allowed' | 'refused' | 'undecided' {
  if (result?.EvalDecision === 'allowed') return 'allowed';
  const isCertain = result && !result.MissingContextValues?.length && result.OrganizationsDecisionDetail?.AllowedByOrganizations !== false;
  return isCertain ? 'refused' : 'undecided';
}
