// Whether a live cluster lets a role in as that of nodes or of Fargate pods, and how to make it.
import { Kubernetes } from './kubernetes-model';
import { LiveCluster } from './model';
import { Admission, faultOfMapping, isOfANode } from '../cluster/admission';
import { withoutPath } from '../cluster/roles';
import { MAPPING_FAULTS, noEntry, wrongEntryType } from '../findings/admission-faults';
import { Command, fix, Fix } from '../findings/finding';
import { groupBy } from '../util/collections';

/** The reason in the condition of a NodeClass whose role Auto Mode may not use. */
export const UNAUTHORIZED_ROLE = 'UnauthorizedNodeRole';

export interface Rejection {
  readonly code: string;
  /** A clause, in which "it" is the role. */
  readonly cause: string;
  readonly fix: Fix;
}

/** The result is absent if we cannot tell. An entry overrides aws-auth for the same role. */
export function judgeRole(roleArn: string, admission: Admission, cluster: LiveCluster): Rejection | 'admitted' | undefined {
  const { entry, createdAt } = cluster.roles.get(roleArn) ?? {};
  if (createdAt === null) {
    const cure = fix('create the role again and admit it anew, or make the group or profile again with another role');
    return { code: 'role deleted', cause: 'that role no longer exists', fix: cure };
  }
  if (entry) {
    const remove = ['aws', 'eks', 'delete-access-entry', '--cluster-name', cluster.name, '--principal-arn', entry.principalArn];
    const replace = fix('replace the entry, which ends any access that it now gives', remove, ...createEntry(roleArn, admission, cluster));
    if (admission.unfit.test(entry.type)) {
      // A role has only one entry, and one of a type for nodes may be what keeps other nodes in the cluster.
      const separate = fix('give these a role of their own, with its own access entry, because other nodes or pods may rely on this one');
      return { code: 'wrong type', cause: wrongEntryType(entry.type, admission), fix: entry.type === 'STANDARD' ? replace : separate };
    }
    // An entry holds the unique ID of its role, which a new role of the same name does not have.
    const isStale = createdAt !== undefined && entry.createdAt > 0 && createdAt > entry.createdAt;
    return isStale ? { code: 'stale entry', cause: 'the role was made anew after its access entry, which still names the old role', fix: replace } : 'admitted';
  }
  if (entry === undefined) return undefined;

  const cure = admit(roleArn, admission, cluster);
  if (cluster.authenticationMode === 'API' || !admission.mapping) {
    return { code: 'no entry', cause: noEntry(admission), fix: cure };
  }
  const { awsAuth } = cluster.kubernetes;
  if (!awsAuth || awsAuth === 'unsure') return undefined;
  const code = faultOfMapping(roleArn, awsAuth);
  if (!code) return 'admitted';
  return { code, cause: `${cluster.authenticationMode === 'CONFIG_MAP' ? '' : 'it has no access entry, and '}${MAPPING_FAULTS[code]}`, fix: cure };
}

/** An entry needs the role's path, which a NodeClass does not give. */
const entryOptions = (roleArn: string, { name, roles }: LiveCluster) => ['--cluster-name', name, '--principal-arn', roles.get(roleArn)?.arn ?? roleArn];

export function associatePolicy(principalArn: string, { policy }: Pick<Admission, 'policy'>, cluster: LiveCluster): Command {
  const policyArn = `arn:${cluster.partition}:eks::aws:cluster-access-policy/${policy}`;
  return ['aws', 'eks', 'associate-access-policy', ...entryOptions(principalArn, cluster), '--policy-arn', policyArn, '--access-scope', 'type=cluster'];
}

export function createEntry(principalArn: string, admission: Pick<Admission, 'type' | 'policy'>, cluster: LiveCluster): Command[] {
  const create = ['aws', 'eks', 'create-access-entry', ...entryOptions(principalArn, cluster), '--type', admission.type];
  return admission.policy ? [create, associatePolicy(principalArn, admission, cluster)] : [create];
}

/** The roles that aws-auth maps as those of nodes, and after that as something else. The last mapping is the one that counts. */
export function rolesMappedTwice({ awsAuth }: Kubernetes): string[] {
  const byRole = Array.isArray(awsAuth) ? groupBy(awsAuth, ({ roleArn }) => roleArn.toLowerCase()) : [];
  return byRole.filter((mappings) => mappings.some(isOfANode) && !isOfANode(mappings[mappings.length - 1])).map(([{ roleArn }]) => roleArn);
}

export function admit(roleArn: string, admission: Admission, cluster: LiveCluster): Fix {
  if (cluster.authenticationMode !== 'CONFIG_MAP') return fix('give it an access entry', ...createEntry(roleArn, admission, cluster));
  const item = JSON.stringify({ rolearn: withoutPath(roleArn), ...admission.mapping });
  const edit = ['kubectl', '-n', 'kube-system', 'edit', 'configmap', 'aws-auth'];
  if (cluster.kubernetes.awsAuth !== 'missing') return fix(`keep the items of mapRoles, as a valid list, and add ${item} at its end`, edit);
  return fix('create aws-auth with a mapping for it', ['kubectl', '-n', 'kube-system', 'create', 'configmap', 'aws-auth', `--from-literal=mapRoles=[${item}]`]);
}
