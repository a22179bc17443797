// Sorts the instances and the nodes into groups, and gives each its state.
import { withLostInstances } from './lost-instances';
import { AUTO_MODE_TAG, Compute, JOINED_TAG, TaggedGroup } from './read-compute';
import { ManagedGroup } from './read-eks';
import { byId, groupBy, indexBy, unique } from '../../util/collections';
import { JOINING_MS, publicIpOf } from '../groups';
import { LiveNode, NodePool } from '../kubernetes-model';
import { ClusterFacts, Group, Instance, Member, MemberState } from '../model';

/** A node is not Ready for a moment when its kubelet or its CNI restarts. */
const RECOVERING_MS = 2 * 60_000;

const SCALING_GROUP_TAG = 'aws:autoscaling:groupName';

export interface GroupSources extends Compute {
  readonly managedGroups?: ManagedGroup[];
  readonly nodes?: LiveNode[];
  readonly pools?: NodePool[];
}

export function assembleGroups(cluster: ClusterFacts, parts: GroupSources, now: number): Group[] {
  const { managedGroups = [], scalingGroups, instances, ended = [], nodes, pools = [] } = parts;
  const instanceWith = byId(instances ?? []);
  const ownNodes = (nodes ?? []).filter(({ computeType }) => computeType !== 'fargate');
  const nodeWith = new Map(ownNodes.map((node) => [node.instanceId ?? node.name, node]));
  // A node that is on its way out, as in a scale-in or when Spot reclaims it, is no fault and joins no group.
  const beingDeleted = [...nodeWith].filter(([, { isBeingDeleted, ready }]) => isBeingDeleted && ready !== 'True').map(([id]) => id);
  const taken = new Set([...ended.map(({ id }) => id), ...beingDeleted]);

  function membersOf(ids: string[], group?: ManagedGroup): Member[] {
    const fresh = unique(ids).filter((id) => !taken.has(id));
    fresh.forEach((id) => taken.add(id));
    return fresh.map((id) => {
      const [instance, node] = [instanceWith.get(id), nodeWith.get(id)];
      const state = nodes ? stateByKubernetes(instance, node, instances !== undefined, now) : stateByAws(cluster, id, instance, group, now);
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

  const inPools = indexBy([
    ...unlisted.map(({ id, tags }) => ({ id, pool: poolOf(tags) })),
    ...[...nodeWith].map(([id, { pool }]) => ({ id, pool })),
  ], ({ pool }) => pool);
  const ofPools = pools.map((pool) => groupOfPool(pool, membersOf(inPools.get(pool.id)?.map(({ id }) => id) ?? []), cluster));

  const restOfAutoMode = membersOf(cluster.autoMode ? [
    // A Karpenter that the user runs gives its instances the same tag.
    ...unlisted.filter(({ tags }) => tags[AUTO_MODE_TAG] === cluster.name && !tags['karpenter.k8s.aws/ec2nodeclass']).map(({ id }) => id),
    ...[...nodeWith].filter(([, { computeType }]) => computeType === 'auto').map(([id]) => id),
  ] : []);
  const autoMode = cluster.autoMode && (restOfAutoMode.length > 0 || !pools.some(({ isOfAutoMode }) => isOfAutoMode)) && {
    ...looseGroup('auto-mode', 'the nodes of Auto Mode', restOfAutoMode),
    roleArn: cluster.autoMode.roleArn,
    // The built-in pools use the subnets and the security group of the cluster. Other pools have a NodeClass that only Kubernetes shows.
    subnetIds: cluster.autoMode.pools.length > 0 ? cluster.controlPlane.subnetIds : [],
    launch: { groupIds: [cluster.controlPlane.clusterGroupId], publicIp: 'subnet-default' as const },
  };

  // The node of an instance that is leaving its group is no fault.
  const leaving = new Set((instances ?? []).filter(({ tags }) => listedNames.has(tags[SCALING_GROUP_TAG] ?? '')).map(({ id }) => id));
  const rest = membersOf([...unlisted.map(({ id }) => id), ...[...nodeWith.keys()].filter((id) => !leaving.has(id))]);
  const settingsOf = ({ instance }: Member) => (instance?.tags[POOL_TAG] ? '' : `${instance?.profileArn} ${instance?.imageId}`);
  const others = groupBy(rest, (member) => `${originOf(member)} ${settingsOf(member)}`).map((members) => otherGroup(members[0], members));
  const groups = [...managed, ...selfManaged, ...ofPools, ...autoMode ? [autoMode] : [], ...others];
  return withEnded(groups, ended, parts, now).filter(({ status }) => status !== 'DELETING');
}

/** A group that has been deleted, as by a rollback, or a pool that we cannot list, may have left only instances that have ended. */
function withEnded(groups: Group[], ended: Instance[], { scalingGroups }: GroupSources, now: number): Group[] {
  const keyOfGroup = ({ kind, id, scalingGroup }: Group) => (kind === 'karpenter' || kind === 'auto-mode' ? `pool ${id}` : scalingGroup?.name);
  const endedOf = indexBy(ended, ({ tags }) => (poolOf(tags) ? `pool ${poolOf(tags)}` : tags[SCALING_GROUP_TAG]));
  const keys = new Set([undefined, ...groups.map(keyOfGroup)]);
  const gone = [...endedOf].filter(([key, [{ tags }]]) => !keys.has(key) && (tags[POOL_TAG] || (scalingGroups && !poolOf(tags))))
    .map(([, own]) => withLostInstances(otherGroup({ instance: own[0] }, []), own, now));
  const ownEnded = (group: Group) => (keyOfGroup(group) && endedOf.get(keyOfGroup(group))) || [];
  return [...groups.map((group) => withLostInstances(group, ownEnded(group), now)), ...gone.filter(({ lostInstances }) => lostInstances)];
}

const POOL_TAG = 'karpenter.sh/nodepool';

const poolOf = (tags: Instance['tags']) => tags[POOL_TAG] ?? tags['eks:kubernetes-node-pool-name'];

function groupOfPool(pool: NodePool, members: Member[], { partition, account, autoMode }: ClusterFacts): Group {
  const { id, createdAt, replicas, taints, nodeClass } = pool;
  // Where only Auto Mode runs, a pool that names the wrong kind of class was still meant for it.
  const isOfAutoMode = pool.isOfAutoMode || (autoMode !== undefined && !pool.hasStatus);
  const { subnetIds = [], groupIds = [], roleName, associatesPublicIp } = nodeClass ?? {};
  return {
    ...looseGroup(isOfAutoMode ? 'auto-mode' : 'karpenter', `${isOfAutoMode ? 'Auto Mode' : 'Karpenter'}'s node pool "${id}"`, members),
    id,
    createdAt,
    desired: replicas,
    taints,
    pool,
    subnetIds,
    roleArn: roleName && `arn:${partition}:iam::${account}:role/${roleName}`,
    launch: { groupIds, publicIp: publicIpOf(associatesPublicIp) },
  };
}

function otherGroup(sample: Partial<Member>, members: Member[]): Group {
  const pool = sample.instance?.tags[POOL_TAG];
  return pool ? { ...looseGroup('karpenter', originOf(sample), members), id: pool } : looseGroup('other', originOf(sample), members);
}

const looseGroup = (kind: Group['kind'], name: string, members: Member[]): Group => ({ kind, id: name, name, issues: [], subnetIds: [], members });

function originOf({ instance, node }: Partial<Member>): string {
  const tags = instance?.tags ?? {};
  const nodeGroup = tags['eks:nodegroup-name'] ?? node?.nodeGroup;
  if (tags[POOL_TAG]) return `Karpenter's node pool "${tags[POOL_TAG]}"`;
  if (nodeGroup) return `node group "${nodeGroup}"`;
  if (tags[SCALING_GROUP_TAG]) return `Auto Scaling group "${tags[SCALING_GROUP_TAG]}"`;
  return node?.computeType === 'hybrid' ? 'the hybrid nodes' : 'the set of ungrouped instances';
}

const isNew = (since: number | undefined, now: number) => since !== undefined && now - since < JOINING_MS;

function stateByKubernetes(instance: Instance | undefined, node: LiveNode | undefined, seesInstances: boolean, now: number): MemberState {
  if (node?.ready === 'True') return 'ready';
  // An instance that is started again, as from a warm pool, keeps its old node.
  if (isNew(node?.createdAt, now) || isNew(instance?.launchedAt, now) || (node && now - node.changedAt < RECOVERING_MS)) return 'starting';
  // Without EC2's answer we cannot tell how long the instance has had.
  if (!node) return instance ? 'absent' : 'unknown';
  if (node.ready === 'False') return 'not-ready';
  // The node of an instance that has ended is silent too.
  return seesInstances || !node.instanceId ? 'silent' : 'unknown';
}

/** The message of NodeCreationFailure tells nodes that never joined from nodes that are not ready. It holds only for the instances that it names. */
function stateByAws({ name }: ClusterFacts, id: string, instance: Instance | undefined, group: ManagedGroup | undefined, now: number): MemberState {
  const failure = group?.issues.find(({ code, resourceIds = [] }) => {
    const named = resourceIds.filter((one) => one.startsWith('i-'));
    return code === 'NodeCreationFailure' && (named.length === 0 || named.includes(id));
  });
  if (failure) return /unhealthy/i.test(failure.message) ? 'not-ready' : 'absent';
  if (instance?.tags[JOINED_TAG] === name) return 'presumed';
  return isNew(instance?.launchedAt, now) ? 'starting' : 'unknown';
}
