// Turns the groups and profiles of a live cluster into the callers that synth's engine traces, and says what is known to work.
import { Caller, CallerKind } from '../../cluster/model';
import { ecrRegionOf } from '../../cluster/services';
import { SymptomId } from '../../findings/finding';
import { listed } from '../../findings/phrases';
import { addressesOf, overlap } from '../../network/addresses';
import { Subnet } from '../../network/model';
import { ANYTHING } from '../../network/unknown-text';
import { groupBy, unique } from '../../util/collections';
import { seemsToLackCoreDns, stateOf } from '../coredns';
import { hasLostRunning, membersOf } from '../groups';
import { Group, LiveCluster, Member, FargateProfile } from '../model';
import { sourceOf } from '../phrases';
import { COREDNS_SYMPTOM, workloadSymptom } from '../symptoms/symptom';
import { workloadsIn } from '../workloads';

export interface LiveCaller {
  readonly caller: Caller;
  readonly subject: Group | FargateProfile;
  /** The instances that the caller stands for. A profile has none, and neither has a group that is traced by its settings. */
  readonly members: Member[];
}

const KINDS: Record<Group['kind'], CallerKind> = {
  'managed': 'managed-nodes',
  'self-managed': 'self-managed-nodes',
  'karpenter': 'self-managed-nodes',
  'auto-mode': 'auto-mode-nodes',
  'other': 'self-managed-nodes',
};

export function callersOf(cluster: LiveCluster): LiveCaller[] {
  const profiles = (cluster.profiles ?? []).filter(({ status }) => status !== 'DELETING').map((subject): LiveCaller => ({
    subject,
    members: [],
    caller: {
      kind: 'fargate-pods',
      detail: `profile "${subject.id}"`,
      subnetIds: subject.subnetIds.length > 0 ? subject.subnetIds : undefined,
      groupIds: [cluster.controlPlane.clusterGroupId],
      audience: 'aws',
    },
  }));
  return [...cluster.groups.flatMap((group) => callersOfGroup(group, cluster)), ...profiles];
}

/** Under custom networking, pods reach a VPC endpoint from subnets and security groups of their own. A fix must not cut them off. */
export function podCallersOf(cluster: LiveCluster): Caller[] {
  const ownInterfaces = membersOf(cluster).flatMap(({ instance }) =>
    instance?.podInterfaces.filter(({ subnetId, groupIds }) => subnetId !== instance.subnetId || `${groupIds}` !== `${instance.groupIds}`) ?? []);
  const services = unique(cluster.network?.endpoints.flatMap(({ kind, service }) => (kind === 'interface' && service ? [service] : [])) ?? []);
  return groupBy([...ownInterfaces, ...cluster.podInterfaces ?? []], ({ groupIds }) => `${groupIds}`).map((alike) => ({
    kind: 'workload',
    detail: `in security group ${listed(alike[0].groupIds)}`,
    subnetIds: unique(alike.map(({ subnetId }) => subnetId)),
    groupIds: alike[0].groupIds,
    features: services.map((service) => ({ kind: 'call', service, action: `${service.split('.')[0]}:${ANYTHING}` })),
    audience: 'aws',
  }));
}

/** An instance is judged by its own subnet, security groups and address, which need not be those that its group would give today. */
function callersOfGroup(subject: Group, { vpcId }: LiveCluster): LiveCaller[] {
  const { kind, name, userData, launch, subnetIds, pool } = subject;
  const common = {
    kind: KINDS[kind],
    detail: kind === 'auto-mode' && !pool ? undefined : name,
    nodeClass: kind === 'karpenter' || pool ? sourceOf(subject) : undefined,
    ...userData?.proxy,
    features: userData?.describesCluster ? [{ kind: 'describes-cluster' as const }] : [],
    audience: 'aws' as const,
  };
  const placed = subject.members.filter(({ instance }) => instance?.subnetId && instance.vpcId === vpcId);
  if (placed.length === 0) {
    // A launch template with no security group gets the VPC's default one, which we do not tell from the others.
    const groupIds = launch?.groupIds.length ? launch.groupIds : [ANYTHING];
    const caller = { ...common, subnetIds, groupIds, publicIp: launch?.publicIp ?? 'maybe' };
    return subnetIds.length > 0 ? [{ subject, members: subject.members, caller }] : [];
  }
  return groupBy(placed, ({ instance }) => `${instance?.groupIds} ${instance?.hasPublicIp}`).map((members) => {
    const instances = members.flatMap(({ instance }) => instance ?? []);
    const [{ groupIds, hasPublicIp }] = instances;
    const used = unique(instances.flatMap(({ subnetId }) => subnetId ?? []));
    return { subject, members, caller: { ...common, subnetIds: used, groupIds, publicIp: hasPublicIp ? 'yes' : 'no' } };
  });
}

/**
 * What the callers in one subnet show of its paths.
 * - `failing`: something there is seen to fail.
 * - `lapsed`: all that fails there is a node that once worked and has gone silent, as an overloaded one does.
 * - `unproven`: something runs there, or will be put there, and nothing shows that it works.
 * - `working`: all that runs there works, or has joined.
 * - `idle`: the group has no instances, and so shows nothing.
 */
export type Standing = 'failing' | 'lapsed' | 'unproven' | 'working' | 'idle';

export const membersIn = (subnetId: string, { members }: LiveCaller): Member[] =>
  members.filter(({ instance }) => (instance?.subnetId ?? subnetId) === subnetId);

/** Each Fargate pod is a node. Those of all profiles have the same security group, so any of them speaks for its subnet. */
export function hasReadyNodeIn({ id, cidr }: Subnet, live: LiveCaller, { kubernetes: { nodes = [] } }: LiveCluster): boolean {
  if ('members' in live.subject) return membersIn(id, live).some(({ state }) => state === 'ready');
  return nodes.some(({ computeType, ready, address }) =>
    computeType === 'fargate' && ready === 'True' && cidr && address && overlap(addressesOf(cidr), addressesOf(`${address}/32`)));
}

/** The symptoms of the system pods on these nodes that cannot pull from ECR. No other registry is among the paths that we trace. */
export function failedPullsOn(members: Member[], { kubernetes }: LiveCluster): SymptomId[] {
  const nodeNames = new Set<string | undefined>(members.flatMap(({ node }) => node?.name ?? []));
  const isHere = (nodeName: string | undefined) => nodeNames.has(nodeName);
  const { code, pod } = kubernetes.coreDns?.problem ?? {};
  const stopped = workloadsIn(kubernetes)
    .filter(({ unreadyPods = [] }) => unreadyPods.some(({ image, nodeName }) => image && ecrRegionOf(image) && isHere(nodeName)));
  return [...code === 'image-pull' && isHere(pod?.spec.nodeName) ? [COREDNS_SYMPTOM] : [], ...stopped.map((workload) => workloadSymptom(workload, 'broken'))];
}

export function standingOf(subnetId: string, live: LiveCaller, cluster: LiveCluster): Standing {
  const { subject } = live;
  if (!('members' in subject)) {
    const state = stateOf(subject, cluster);
    return state === 'unknown' ? 'unproven' : state;
  }
  const members = membersIn(subnetId, live);
  const has = (...states: Member['state'][]) => members.some(({ state }) => states.includes(state));
  if (has('absent', 'not-ready') || failedPullsOn(members, cluster).length > 0 || (members.length === 0 && hasLostRunning(subject))) return 'failing';
  if (has('silent')) return 'lapsed';
  // Auto Mode launches a node as soon as a pod needs one.
  if (members.length === 0) return subject.kind === 'auto-mode' && !subject.pool?.taints.length ? 'unproven' : 'idle';
  if (has('ready')) return 'working';
  return has('starting', 'unknown') || seemsToLackCoreDns(cluster) ? 'unproven' : 'working';
}
