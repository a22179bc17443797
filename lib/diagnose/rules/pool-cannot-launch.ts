import { Finding, fix, Fix } from '../../findings/finding';
import { allOf } from '../../findings/fixes/audience';
import { namesOf } from '../../findings/phrases';
import { Rule } from '../../findings/rule';
import { groupBy } from '../../util/collections';
import { endedAtLaunch } from '../groups';
import { Group, LiveCluster } from '../model';
import { quoted, sentence, sourceOf } from '../phrases';
import { obstacleOf, PoolObstacle } from '../pools';
import { launchSymptom } from '../symptoms/symptom';

/** A pool of Karpenter or Auto Mode is asked for nodes and launches none, for the reason that its objects or EC2 give. */
export const poolCannotLaunch: Rule<LiveCluster> = { id: 'launch-failed', check };

type Edit = (nodeClass: string, group: Group) => string | Fix;

const launcherOf = ({ kind }: Group) => (kind === 'auto-mode' ? 'the role of the cluster' : 'the role of Karpenter\'s controller');

const RIGHT_CLASS: Edit = (_, { kind }) => `point the nodeClassRef of the pool to a class that exists, of the ${
  kind === 'auto-mode' ? 'group eks.amazonaws.com and the kind NodeClass' : 'group karpenter.k8s.aws and the kind EC2NodeClass'}`;

/** The first row whose pattern matches the reason, or else its message, gives the edit. The controller owns the launch templates, so no edit is of those. */
const EDITS: [RegExp, Edit][] = [
  [/ControllerStopped/, () => 'scale the controller up'],
  [/NodeClassNotFound|NoStatus/, RIGHT_CLASS],
  [/SubnetsNotFound/, (nodeClass, { pool }) => {
    const terms = pool?.nodeClass?.subnetTerms;
    return `give the nodes' subnets the tags that the subnetSelectorTerms of ${nodeClass} ask for${terms ? ` (${quoted(terms)})` : ''}, or correct those terms`;
  }],
  [/SecurityGroupsNotFound|SecurityGroupSubnetVPCMismatch/, (nodeClass) =>
    `make the securityGroupSelectorTerms of ${nodeClass} select the nodes' groups, and only those in the cluster's VPC`],
  [/AMI(NotFound|Auth)|InvalidAMI|UnsupportedAlias/, (nodeClass) => `make the amiSelectorTerms of ${nodeClass} select an image that this account may use`],
  [/SpotSLR/, () => fix('create the service-linked role for Spot', ['aws', 'iam', 'create-service-linked-role', '--aws-service-name', 'spot.amazonaws.com'])],
  [/InstanceProfile/, (nodeClass, group) => `see that the role or instanceProfile of ${nodeClass} exists, and that ${launcherOf(group)} may create and pass instance profiles`],
  [/KMS|Client\.InternalError/, (nodeClass, group) =>
    `enable the KMS key of the volumes in ${nodeClass}, or the account's default key, and let ${launcherOf(group)} use it and create grants on it`],
  [/FreeAddresses/, (nodeClass) => `free some addresses in its subnets, or make the subnetSelectorTerms of ${nodeClass} select larger ones`],
  [/LimitExceeded|Quota/i, () => 'in Service Quotas, ask for more of the EC2 quota that the reason names'],
  [/AuthCheckFailed|Unauthorized/, (_, group) => `let ${launcherOf(group)} make the call that is named, also in its boundary and in the organisation's policies`],
  [/Capacity|InstanceTypes/i, () => 'widen the requirements of the pool to more instance types, zones or capacity types'],
];

function editFor({ reason, message }: PoolObstacle, group: Group): Fix {
  // Karpenter calls a quota and a full subnet a lack of capacity too, and only its message tells them apart.
  const texts = reason === 'InsufficientCapacityError' ? [`${message} ${reason}`] : [reason, message];
  const [, edit] = texts.flatMap((text) => EDITS.filter(([pattern]) => pattern.test(text))).at(0) ?? [];
  const made = edit?.(sourceOf(group), group) ?? `correct what that reason names, in the pool or in ${sourceOf(group)}`;
  return typeof made === 'string' ? fix(made) : made;
}

/** Without Kubernetes, only the instances that have ended show why. */
function obstacleIn(group: Group, cluster: LiveCluster): PoolObstacle | undefined {
  if (group.pool) return obstacleOf(group, group.pool, cluster);
  const ending = group.kind === 'karpenter' ? group.lostInstances?.find(endedAtLaunch)?.ending : undefined;
  return ending && { reason: ending.code, message: ending.message, clause: `EC2 ends its instances with ${quoted(ending.message)}`, since: 0 };
}

function check(cluster: LiveCluster): Finding[] {
  const failures = cluster.groups.flatMap((group) => [obstacleIn(group, cluster) ?? []].flat().map((obstacle) => ({ group, obstacle })));
  return groupBy(failures, ({ obstacle }) => obstacle.reason).map((alike) => ({
    rule: 'launch-failed',
    key: `pool ${alike[0].obstacle.reason}`,
    headline: sentence(`${namesOf(alike.map(({ group }) => group))} cannot launch instances`),
    causes: groupBy(alike, ({ obstacle }) => obstacle.clause).map(([{ obstacle }]) => ({ text: obstacle.clause })),
    fixes: [allOf(alike.map(({ obstacle, group }) => editFor(obstacle, group)))],
    explains: alike.map(({ group }) => launchSymptom(group)),
    unlessNeeded: [],
  }));
}
