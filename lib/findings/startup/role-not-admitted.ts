import { groupsOf, ifNodesFail } from './node-groups';
import { Admission, ADMISSIONS, faultOfMapping, MappingFault } from '../../cluster/admission';
import { Cluster } from '../../cluster/model';
import { isSameRole, withoutPath } from '../../cluster/roles';
import { Admissions, NodeRole, Startup } from '../../cluster/startup';
import { Named } from '../../network/model';
import { isKnown } from '../../network/unknown-text';
import { groupBy } from '../../util/collections';
import { MAPPING_FAULTS, noEntry, wrongEntryType } from '../admission-faults';
import { acknowledgementId } from '../catalogue';
import { Finding, Fix, fix, notChecked, Result } from '../finding';
import { forCluster, forResource } from '../fixes/audience';
import { listed } from '../phrases';
import { Rule } from '../rule';

/** The role of nodes has an access entry of the wrong type, or the app admits other roles and not this one. */
export const roleNotAdmitted: Rule<Startup> = { id: 'role-not-admitted', check };

type WithRole = NodeRole & Required<Pick<NodeRole, 'role'>>;

const hasRole = (nodes: NodeRole): nodes is WithRole => nodes.role !== undefined;

function check(startup: Startup): Result[] {
  const all = startup.nodeRoles();
  if (all.length === 0) return [];
  const admissions = startup.admissions();
  const byRole = groupBy(all.filter(hasRole), ({ role }) => withoutPath(role.arn).toLowerCase());
  return [...withoutRole(all.filter((nodes) => !hasRole(nodes))), ...byRole.flatMap((alike) => judge(alike, admissions, startup.cluster))];
}

function judge(alike: WithRole[], { mode, entries, awsAuth, awsAuthManifest }: Admissions, cluster: Cluster): Result[] {
  const [{ role, isWindows }] = alike;
  const admission: Admission = isWindows ? ADMISSIONS.windows : ADMISSIONS.linux;
  // An entry overrides aws-auth for the same role.
  const own = entries.filter(({ roleArn }) => isSameRole(roleArn, role.arn));
  if (own.length > 0) {
    if (!own.every(({ type }) => admission.unfit.test(type))) return [];
    const [entry] = own;
    const retype = forResource(entry, {
      l2: `give the role no access but an AccessEntry of the type ${admission.type} with no access policies, in place of ${entry.name}`,
      template: `set Type: ${admission.type} on ${entry.name}, and remove any AccessPolicies, KubernetesGroups and Username there`,
    });
    return [rejection(alike, wrongEntryType(entry.type, admission), [retype], entry.id)];
  }
  // EKS admits the role of a managed group itself. The note on an imported cluster says that its nodes were not checked.
  if (alike.some(({ isManaged }) => isManaged) || !cluster.controlPlane) return [];

  const fault = awsAuth === undefined || awsAuth === 'unsure' ? undefined : faultOfMapping(role.arn, awsAuth);
  if (mode !== 'API' && Array.isArray(awsAuth) && !fault) return [];
  const isAdmissionTheAppsJob = mode === 'API' ? entries.length > 0 || alike.some(({ isLeftOutByCdk }) => isLeftOutByCdk) : fault !== undefined;
  const isAllKnown = mode !== undefined && isKnown(JSON.stringify([role.arn, entries.map(({ roleArn }) => roleArn), awsAuth]));
  if (!isAdmissionTheAppsJob || !isAllKnown || alike.some(({ mayBeAdmittedUnseen }) => mayBeAdmittedUnseen)) {
    return [notChecked(`Whether the cluster admits the role ${role.name} of ${groupsOf(alike)} was not checked. `
      + `Synth sees no access entry of the type ${admission.type} and no mapping in aws-auth for it, and its nodes cannot join without one.`)];
  }
  const addEntry = forCluster(cluster, {
    l2: `add a CfnAccessEntry with the clusterName, the role's ARN as its principalArn, and type: '${admission.type}'`,
    template: `add an AWS::EKS::AccessEntry for the role, with Type: ${admission.type}`,
  });
  const acknowledge = fix(`if something outside this app admits the role, acknowledge ${acknowledgementId('role-not-admitted')}`);
  if (mode === 'API') return [rejection(alike, noEntry(admission), [addEntry, acknowledge])];
  if (mode === 'CONFIG_MAP') return [rejection(alike, MAPPING_FAULTS[fault!], [mapInAwsAuth(admission, fault!, awsAuthManifest), acknowledge])];
  return [rejection(alike, `it has no access entry, and ${MAPPING_FAULTS[fault!]}`, [addEntry, acknowledge])];
}

/** `cluster.awsAuth` beside a manifest of the app's own would be a second writer, and each would erase the other's mappings. */
function mapInAwsAuth({ mapping }: Admission, fault: MappingFault, ownManifest?: Named): Fix {
  const how = `with the username ${mapping!.username} and the groups ${listed(mapping!.groups)}`;
  if (fault === 'not mapped' && !ownManifest) return fix(`map the role with cluster.awsAuth.addRoleMapping(), ${how}, as mapRole: true does`);
  return fix(`give the role one mapping in ${ownManifest ? `a valid mapRoles of ${ownManifest.name}` : 'aws-auth'}, by its ARN without any path, ${how}`);
}

function rejection(alike: WithRole[], cause: string, fixes: Fix[], entryId?: string): Finding {
  const [{ role }] = alike;
  return {
    rule: 'role-not-admitted',
    key: role.arn,
    headline: 'Nodes could not join, because the cluster would not admit their role.',
    causes: [{ text: `the nodes of ${groupsOf(alike)} have the role ${role.name}, and ${cause}` }],
    explanation: [ifNodesFail(alike)],
    fixes,
    resourceIds: entryId ? [entryId] : alike.map(({ group }) => group.id),
  };
}

/** Some accounts attach an instance profile to each instance that has none. */
const withoutRole = (alike: NodeRole[]): Result[] => (alike.length === 0 ? [] : [
  notChecked(`The app gives the instances of ${groupsOf(alike)} no instance profile. Unless something else does, they cannot join the cluster.`),
]);
