// Reads the roles of nodes and of Fargate pods.
import { EvaluationResult, GetInstanceProfileCommand, GetRoleCommand, SimulatePrincipalPolicyCommand } from '@aws-sdk/client-iam';
import { Calls } from './calls';
import { ClusterFacts, Role } from '../model';
import { readAccessEntry, timeOf } from './read-eks';
import { CNI_ACTIONS, isSameRole, nameIn, NODE_ACTIONS } from '../roles';

/** The result is null if the instance has no profile, or the profile is gone or has no role. */
export async function readRoleOfProfile(calls: Calls, profileArn: string | undefined): Promise<string | null | undefined> {
  return profileArn === undefined ? null : calls.ask('iam:GetInstanceProfile', async (limit) => {
    const { InstanceProfile } = await calls.iam.send(new GetInstanceProfileCommand({ InstanceProfileName: nameIn(profileArn) }), limit);
    return InstanceProfile?.Roles?.[0]?.Arn ?? null;
  });
}

export interface RoleQuestion {
  readonly roleArn: string;
  /** Whether to ask what the role may do. */
  readonly isOfFailingNodes: boolean;
}

/** @param entryArns The ARNs that have an access entry. They are absent if they could not be listed. */
export async function readRole(calls: Calls, cluster: ClusterFacts, question: RoleQuestion, entryArns: string[] | undefined): Promise<Role> {
  const { roleArn, isOfFailingNodes } = question;
  // An entry may name the role with its path or without.
  const principalArn = entryArns ? entryArns.find((arn) => isSameRole(arn, roleArn)) : roleArn;
  const [createdAt, entry, actions] = await Promise.all([
    calls.ask('iam:GetRole', async (limit) => timeOf((await calls.iam.send(new GetRoleCommand({ RoleName: nameIn(roleArn) }), limit)).Role?.CreateDate)),
    principalArn ? readAccessEntry(calls, cluster.name, principalArn) : null,
    isOfFailingNodes ? simulate(calls, roleArn) : undefined,
  ]);
  return { createdAt, entry, actions: actions ?? undefined };
}

/**
 * The simulator weighs inline and managed policies alike. It is not given the keys that conditions test, so we count no refusal that
 * depends on one. Nor do we count one by the organisation, whose policies often test the region, and whose keys it does not list.
 */
function simulate(calls: Calls, PolicySourceArn: string) {
  return calls.ask('iam:SimulatePrincipalPolicy', async (limit) => {
    const ActionNames = [...NODE_ACTIONS, ...CNI_ACTIONS];
    const { EvaluationResults = [] } = await calls.iam.send(new SimulatePrincipalPolicyCommand({ PolicySourceArn, ActionNames }), limit);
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
