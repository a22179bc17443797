// Finds the role of each group of nodes, and what the app lets it do.
import { imageOf, isMadeByCluster, isMeantForNodes, nodeGroupsOf } from './boots';
import { arnOf, arnOfName, isGivenToUnseenCode, mayTrust, mentionsRole, refusedTo, roleAt, withRolesSpelled } from './iam';
import { named } from './named';
import { CNI_ACTIONS, nameIn, NODE_ACTIONS } from '../../cluster/roles';
import { SOFTWARE } from '../../cluster/software';
import { NodeRole } from '../../cluster/startup';
import { matches } from '../../network/wildcards';
import { startsWithDefaultAddons } from '../cluster/cni';
import { installedIn } from '../cluster/installed';
import { isManaged, Launch, readLaunch } from '../cluster/launch';
import { hasKey } from '../cluster/settings';
import { ClusterSite, membersOf, unseenUsersOf } from '../cluster/sites';
import { Resource } from '../template/model';
import { text } from '../template/value';

export function readNodeRoles(site: ClusterSite): NodeRole[] {
  return nodeGroupsOf(site).flatMap((group): NodeRole[] => {
    const launch = readLaunch(group);
    if (!isMeantForNodes(group, launch)) return [];
    const isWindows = imageOf(group, launch).image === 'windows';
    const isLeftOutByCdk = site.resource?.type === 'AWS::EKS::Cluster' && isMadeByCluster(group, site);
    const nodes = { group: named(group), isManaged: isManaged(group), isWindows, isLeftOutByCdk };
    const withoutRole = { ...nodes, mayBeAdmittedUnseen: false, refusedActions: [], isUntrusted: false };
    if (!isManaged(group) && launch.instanceProfile === undefined) return [withoutRole];
    const given = roleGivenTo(group, launch);
    return given === undefined ? [] : [{ ...withoutRole, ...describeRole(given, nodes, site) }];
  });
}

/** A managed group has the ARN of its role, and an instance profile has the name. */
function roleGivenTo(group: Resource, { instanceProfile }: Launch): string | undefined {
  if (isManaged(group)) return group.text('NodeRole');
  const { app } = group.template;
  const type = 'AWS::IAM::InstanceProfile';
  const profile = app.resource(instanceProfile, type) ?? app.where(type, 'InstanceProfileName', text(instanceProfile) ?? '')[0];
  return profile?.text('Roles', 0);
}

function describeRole(given: string, nodes: Pick<NodeRole, 'isManaged' | 'isWindows'>, site: ClusterSite): Partial<NodeRole> {
  const { app } = site.template;
  const role = roleAt(given, app);
  const outsideArn = nodes.isManaged ? withRolesSpelled(given, app) : arnOfName(given, app);
  const arn = role ? arnOf(role) : outsideArn;
  const mayBeAdmittedUnseen = !nodes.isManaged && isSeenByOthers(arn, site);
  if (!role) return { role: { id: given, name: nameIn(arn), arn }, mayBeAdmittedUnseen };
  const actions = nodes.isWindows || !cniUsesNodeRole(site) ? NODE_ACTIONS : [...NODE_ACTIONS, ...CNI_ACTIONS];
  return {
    role: { ...named(role), arn },
    mayBeAdmittedUnseen,
    refusedActions: refusedTo(role, actions),
    isUntrusted: !mayTrust(role, 'Service', (service) => matches('ec2.*', service) !== 'no'),
  };
}

/** The JSON of all that a manifest, a patch or a chart is given. */
const textsOf = (resource: Resource) => ['Manifest', 'ApplyPatchJson', 'ResourceName', 'Chart', 'Values'].map((name) => resource.text(name)).join();

/** A patch, a chart or a controller's own object can admit a role too. */
function isSeenByOthers(roleArn: string, site: ClusterSite): boolean {
  const { app } = site.template;
  const others = membersOf(site, 'kubectl').map(textsOf).filter((json) => !json.includes('"name":"aws-auth"'));
  return others.some((json) => json.includes('aws-auth') || mentionsRole(json, roleArn, app))
    || unseenUsersOf(site).length > 0 || isGivenToUnseenCode(roleArn, app);
}

/** Whether the VPC CNI is sure to run, and nothing in the app may give it a role of its own or replace it. */
function cniUsesNodeRole(site: ClusterSite): boolean {
  const cnis = installedIn(site).filter(({ software }) => software?.provides === 'cni');
  const mayHaveOwnRole = cnis.some(({ software, resource, settings }) => software !== SOFTWARE.vpcCni || !settings
    || resource.get('ServiceAccountRoleArn') || resource.get('PodIdentityAssociations') || hasKey(settings, /role-arn|^serviceAccount$/));
  const mentionsItsAccount = membersOf(site, 'kubectl').some((resource) => textsOf(resource).includes('aws-node"'))
    || membersOf(site, 'access').some((association) => matches('aws-node', association.text('ServiceAccount') ?? '') !== 'no');
  const runs = site.resource !== undefined && (cnis.length > 0 || startsWithDefaultAddons(site) === true);
  return runs && !mayHaveOwnRole && !mentionsItsAccount && unseenUsersOf(site).length === 0;
}
