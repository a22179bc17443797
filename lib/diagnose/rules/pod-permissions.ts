import { cniPolicyOf, nameIn } from '../../cluster/roles';
import { Finding, fix, Fix, lead, Result, ruledOut } from '../../findings/finding';
import { listed, namesOf } from '../../findings/phrases';
import { Rule } from '../../findings/rule';
import { groupBy, unique } from '../../util/collections';
import { associationOf, awsNeedsOf, groupsHosting, rolesOf, runsAndFails, troubledWorkloads } from '../credentials';
import { memberOn } from '../groups';
import { Workload } from '../kubernetes-model';
import { LiveCluster } from '../model';
import { symptomsOfRunning } from '../symptoms/symptom';
import { providerArnOf, mayTrust } from '../trust';

/** A system pod fails, and gets no credentials, or a role that lacks what it needs. The role is the one that the pod really uses. */
export const podPermissions: Rule<LiveCluster> = { id: 'missing-permissions', check };

interface IamFault {
  /** Workloads with the same key have one cause. */
  readonly key: string;
  readonly what: 'cannot get credentials' | 'lacks a permission';
  readonly cause: string;
  readonly fixes: Fix[];
}

function check(cluster: LiveCluster): Result[] {
  const judged = troubledWorkloads(cluster.kubernetes).map((workload) =>
    ({ workload, lack: withoutCredentials(workload, cluster) ?? deniedByEvent(workload, cluster) ?? refusedBySimulator(workload, cluster) }));
  const lacking = judged.flatMap(({ workload, lack }) => (lack ? [{ workload, lack }] : []));
  const findings = groupBy(lacking, ({ lack }) => lack.key).map((alike): Finding => {
    const [{ lack: { key, what, cause, fixes } }] = alike;
    const workloads = alike.map(({ workload }) => workload);
    return {
      rule: 'missing-permissions',
      key,
      headline: `${namesOf(workloads)} ${what}.`,
      causes: [{ text: cause }],
      fixes,
      explains: workloads.flatMap((workload) => symptomsOfRunning(workload, cluster)),
      unlessNeeded: [],
    };
  });
  return [...findings, ...judged.filter(({ lack }) => !lack).flatMap(({ workload }) => observationsOn(workload, cluster))];
}

const policyOf = (workload: Workload, cluster: LiveCluster) => (workload.cni ? cniPolicyOf(cluster) : awsNeedsOf(workload)?.policy ?? 'the permissions that it needs');

const accountOf = ({ pod, serviceAccount }: Workload) => `the service account ${pod.namespace}/${serviceAccount}`;

const giveRole = (workload: Workload, cluster: LiveCluster) =>
  fix(`give ${accountOf(workload)} a role with ${policyOf(workload, cluster)}, by a Pod Identity association or by IRSA, and then restart the pods`);

function lackOf(workload: Workload, roleArns: string[], actions: string[], witness: string, cluster: LiveCluster): IamFault {
  const isBorrowed = workload.credentials?.source === 'node';
  const roles = roleArns.length > 0 ? `the role ${listed(roleArns.map(nameIn))}` : 'its role';
  const attach = fix(`let ${roles} call ${listed(actions)}, as ${policyOf(workload, cluster)} does, and remove any Deny of that`);
  return {
    key: `${workload.name} ${actions}`,
    what: 'lacks a permission',
    cause: `${witness} that ${roles}${isBorrowed ? ', which it borrows from its node,' : ''} may not call ${listed(actions)}`,
    // Every pod that can reach the metadata service gets what the node's role may do.
    fixes: isBorrowed ? [giveRole(workload, cluster), attach] : [attach],
  };
}

/** The VPC CNI posts an event when EC2 denies one of its calls. */
function deniedByEvent(workload: Workload, cluster: LiveCluster): IamFault | undefined {
  return workload.deniedActions?.length ? lackOf(workload, rolesOf(workload, cluster), workload.deniedActions, 'its events say', cluster) : undefined;
}

function refusedBySimulator(workload: Workload, cluster: LiveCluster): IamFault | undefined {
  // The pod may have used the role only to assume another.
  if (associationOf(workload, cluster)?.hasTargetRole) return undefined;
  const refusedTo = (roleArn: string) =>
    awsNeedsOf(workload)?.actions.filter((action) => cluster.roles.get(roleArn)?.actions?.refused.includes(action)) ?? [];
  const roleArns = rolesOf(workload, cluster).filter((roleArn) => refusedTo(roleArn).length > 0);
  return roleArns.length > 0 ? lackOf(workload, roleArns, unique(roleArns.flatMap(refusedTo)), 'IAM\'s simulator says', cluster) : undefined;
}

function withoutCredentials(workload: Workload, cluster: LiveCluster): IamFault | undefined {
  const { source } = workload.credentials ?? {};
  const [roleArn] = source === 'node' ? [] : rolesOf(workload, cluster);
  const lack = (key: string, cause: string, ...fixes: Fix[]): IamFault => ({ key, what: 'cannot get credentials', cause, fixes });
  if (source === 'node') return withoutMetadata(workload, cluster, (cause, ...fixes) => lack(`metadata ${workload.name}`, cause, ...fixes));
  // We cannot see the roles and the providers of another account.
  const role = roleArn ? cluster.roles.get(roleArn) : undefined;
  if (!roleArn || !role) return undefined;

  if (source === 'irsa' && cluster.hasOidcProvider === false) {
    const create = ['aws', 'iam', 'create-open-id-connect-provider', '--url', `https://${cluster.issuer}`, '--client-id-list', 'sts.amazonaws.com'];
    return lack('no provider', 'its service account has a role by IRSA, and IAM has no OIDC provider for this cluster', fix('create that provider, and then restart the pods', create));
  }
  if (role.createdAt === null) {
    return lack(`no role ${roleArn}`, `the role ${nameIn(roleArn)} of ${accountOf(workload)} does not exist`, fix('create that role'), giveRole(workload, cluster));
  }
  const subject = `system:serviceaccount:${workload.pod.namespace}:${workload.serviceAccount}`;
  const [principal, actions, condition] = source === 'irsa'
    ? [providerArnOf(cluster), ['sts:AssumeRoleWithWebIdentity'], `, for the subject ${subject}`]
    : ['pods.eks.amazonaws.com', ['sts:AssumeRole', 'sts:TagSession'], ''];
  const { trust } = role;
  // An association can do without session tags, so only the first action is sure to be needed.
  if (!trust || (source === 'irsa' && !cluster.issuer) || mayTrust(trust, principal, actions[0], subject)) return undefined;
  return lack(`no trust ${roleArn}`, `the role ${nameIn(roleArn)} does not trust ${accountOf(workload)} of this cluster`,
    fix(`in the trust policy of that role, allow ${listed(actions)} to ${principal}${condition}`));
}

/** A pod with a network of its own is one hop further from the metadata service than its node is. Fargate has no such service. */
function withoutMetadata(workload: Workload, cluster: LiveCluster, lack: (cause: string, ...fixes: Fix[]) => IamFault): IamFault | undefined {
  const pods = workload.unreadyPods?.filter(runsAndFails) ?? [];
  const isCutOff = pods.every(({ nodeName, fargateProfile }) =>
    fargateProfile !== undefined || (memberOn(nodeName, cluster)?.instance?.metadataHops ?? Infinity) < (workload.usesHostNetwork ? 1 : 2));
  if (pods.length > 0 && associationOf(workload, cluster) && !pods[0].fargateProfile) {
    const restart = ['kubectl', '-n', workload.pod.namespace, 'rollout', 'restart', `${workload.kind.toLowerCase()}/${workload.id}`];
    return lack('its pods are older than their Pod Identity association, which only new pods get', fix('replace the pods', restart));
  }
  if (!awsNeedsOf(workload) || pods.length === 0 || !isCutOff) return undefined;
  const hosts = groupsHosting(workload, cluster.groups);
  if (hosts.length === 0) {
    const irsa = fix(`give ${accountOf(workload)} a role with ${policyOf(workload, cluster)} by IRSA, and then restart the pods`);
    return lack('its pods have no role of their own, and on Fargate there is no node\'s role to borrow', irsa);
  }
  return lack(`its pods have no role of their own, and the hop limit of the metadata service on ${namesOf(hosts)} keeps them from the node's`, giveRole(workload, cluster));
}

function observationsOn(workload: Workload, cluster: LiveCluster): Result[] {
  const needed = awsNeedsOf(workload)?.actions ?? [];
  const subjects = [workload, ...workload.cni ? groupsHosting(workload, cluster.groups) : []];
  return rolesOf(workload, cluster).flatMap((roleArn) => {
    const actions = cluster.roles.get(roleArn)?.actions;
    if (!actions || needed.length === 0) return [];
    const call = `the role ${nameIn(roleArn)} of ${workload.name} may call ${listed(needed)}`;
    const isAllowed = needed.every((action) => !actions.refused.includes(action) && !actions.undecided.includes(action));
    return isAllowed ? ruledOut(subjects, `IAM's simulator says that ${call}.`) : [lead(subjects, `IAM's simulator cannot decide whether ${call}.`)];
  });
}
