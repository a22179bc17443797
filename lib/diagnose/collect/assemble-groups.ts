// Sorts the instances and the nodes into groups, and gives each its state.
import { AUTO_MODE_TAG, Compute, JOINED_TAG, TaggedGroup } from './read-compute';
import { ManagedGroup } from './read-eks';
import { byId, groupBy, unique } from '../../util/collections';
import { JOINING_MS } from '../groups';
import { ClusterFacts, Group, Instance, LiveNode, Member, MemberState } from '../model';

/** A node is not Ready for a moment when its kubelet or its CNI restarts. */
const RECOVERING_MS = 2 * 60_000;

const SCALING_GROUP_TAG = 'aws:autoscaling:groupName';

export interface GroupSources extends Compute {
  readonly managedGroups?: ManagedGroup[];
  readonly nodes?: LiveNode[];
}

export function assembleGroups(cluster: ClusterFacts, parts: GroupSources, now: number): Group[] {
  const { managedGroups = [], scalingGroups, instances, endedIds = [], nodes } = parts;
  const instanceWith = byId(instances ?? []);
  const ownNodes = (nodes ?? []).filter(({ computeType }) => computeType !== 'fargate');
  const nodeWith = new Map(ownNodes.map((node) => [node.instanceId ?? node.name, node]));
  // A node that is on its way out, as in a scale-in or when Spot reclaims it, is no fault and joins no group.
  const beingDeleted = [...nodeWith].filter(([, { isBeingDeleted, ready }]) => isBeingDeleted && ready !== 'True').map(([id]) => id);
  const taken = new Set([...endedIds, ...beingDeleted]);

  function membersOf(ids: string[], group?: ManagedGroup): Member[] {
    const fresh = unique(ids).filter((id) => !taken.has(id));
    fresh.forEach((id) => taken.add(id));
    return fresh.map((id) => {
      const [instance, node] = [instanceWith.get(id), nodeWith.get(id)];
      const state = nodes ? stateByKubernetes(instance, node, now) : stateByAws(cluster, instance, group, now);
      return { id, instance, node, state };
    });
  }
  // A group may still list an instance that has just ended.
  const runningIn = ({ instanceIds }: TaggedGroup) => instanceIds.filter((id) => !instances || instanceWith.has(id));
  const listedNames = new Set(scalingGroups?.map(({ name }) => name));
  const unlisted = (instances ?? []).filter(({ tags }) => !listedNames.has(tags[SCALING_GROUP_TAG] ?? ''));

  const managed = managedGroups.map((group): Group => {
    const { scalingGroupNames, hasOwnTemplate, ...facts } = group;
    const own = (scalingGroups ?? []).filter(({ name }) => scalingGroupNames.includes(name));
    const ids = [
      ...own.flatMap(runningIn),
      ...unlisted.filter(({ tags }) => tags['eks:nodegroup-name'] === group.id).map(({ id }) => id),
      ...own.length > 0 ? [] : [...nodeWith].filter(([, { nodeGroup }]) => nodeGroup === group.id).map(([id]) => id),
    ];
    return {
      ...facts,
      // An autoscaler changes the Auto Scaling group, and EKS learns of that only later.
      desired: own.length > 0 ? own.reduce((sum, { desired }) => sum + desired, 0) : group.desired,
      scalingGroup: own.at(0) ?? scalingGroupNames.map((name) => ({ name, isLaunchSuspended: false })).at(0),
      launch: hasOwnTemplate ? undefined : { groupIds: [cluster.controlPlane.clusterGroupId], publicIp: 'subnet-default' },
      members: membersOf(ids, group),
    };
  });

  const managedNames = new Set(managedGroups.flatMap(({ scalingGroupNames }) => scalingGroupNames));
  const selfManaged = (scalingGroups ?? []).filter(({ name }) => !managedNames.has(name)).map((scalingGroup): Group => {
    const { name, createdAt, desired, subnetIds } = scalingGroup;
    const members = membersOf(runningIn(scalingGroup));
    return { kind: 'self-managed', id: name, name: `Auto Scaling group "${name}"`, issues: [], createdAt, desired, subnetIds, scalingGroup, members };
  });

  const autoMode = cluster.autoMode && {
    ...looseGroup('auto-mode', 'the nodes of Auto Mode', membersOf([
      // A Karpenter that the user runs gives its instances the same tag.
      ...unlisted.filter(({ tags }) => tags[AUTO_MODE_TAG] === cluster.name && !tags['karpenter.k8s.aws/ec2nodeclass']).map(({ id }) => id),
      ...[...nodeWith].filter(([, { computeType }]) => computeType === 'auto').map(([id]) => id),
    ])),
    roleArn: cluster.autoMode.roleArn,
    // The built-in pools use the subnets and the security group of the cluster. Other pools have a NodeClass that we do not read.
    subnetIds: cluster.autoMode.pools.length > 0 ? cluster.controlPlane.subnetIds : [],
    launch: { groupIds: [cluster.controlPlane.clusterGroupId], publicIp: 'subnet-default' as const },
  };

  // The node of an instance that is leaving its group is no fault.
  const leaving = new Set((instances ?? []).filter(({ tags }) => listedNames.has(tags[SCALING_GROUP_TAG] ?? '')).map(({ id }) => id));
  const rest = membersOf([...unlisted.map(({ id }) => id), ...[...nodeWith.keys()].filter((id) => !leaving.has(id))]);
  const others = groupBy(rest, (member) => `${originOf(member)} ${member.instance?.profileArn} ${member.instance?.imageId}`)
    .map((members) => looseGroup('other', originOf(members[0]), members));
  return [...managed, ...selfManaged, ...autoMode ? [autoMode] : [], ...others].filter(({ status }) => status !== 'DELETING');
}

const looseGroup = (kind: Group['kind'], name: string, members: Member[]): Group => ({ kind, id: name, name, issues: [], subnetIds: [], members });

function originOf({ instance, node }: Member): string {
  const tags = instance?.tags ?? {};
  if (tags['karpenter.sh/nodepool']) return `Karpenter's node pool "${tags['karpenter.sh/nodepool']}"`;
  if (tags[SCALING_GROUP_TAG]) return `Auto Scaling group "${tags[SCALING_GROUP_TAG]}"`;
  return node?.computeType === 'hybrid' ? 'the hybrid nodes' : 'the set of ungrouped instances';
}

const isNew = (since: number | undefined, now: number) => since !== undefined && now - since < JOINING_MS;

function stateByKubernetes(instance: Instance | undefined, node: LiveNode | undefined, now: number): MemberState {
  if (node?.ready === 'True') return 'ready';
  // An instance that is started again, as from a warm pool, keeps its old node.
  if (isNew(node?.createdAt, now) || isNew(instance?.launchedAt, now) || (node && now - node.changedAt < RECOVERING_MS)) return 'starting';
  // Without EC2's answer we cannot tell how long the instance has had.
  if (!node) return instance ? 'absent' : 'unknown';
  return node.ready === 'False' ? 'not-ready' : 'silent';
}

/** The message of NodeCreationFailure tells nodes that never joined from nodes that are not ready. */
function stateByAws({ name }: ClusterFacts, instance: Instance | undefined, group: ManagedGroup | undefined, now: number): MemberState {
  const failure = group?.issues.find(({ code }) => code === 'NodeCreationFailure');
  if (failure) return /unhealthy/i.test(failure.message) ? 'not-ready' : 'absent';
  if (instance?.tags[JOINED_TAG] === name) return 'presumed';
  return isNew(instance?.launchedAt, now) ? 'starting' : 'unknown';
}
