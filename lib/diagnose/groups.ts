// Says how the members of a group fare.
import { LiveNode } from './kubernetes-model';
import { Group, Instance, Issue, LaunchNetworking, LiveCluster, Member, MemberState } from './model';

/** A Linux node is ready in two or three minutes, and a Windows node takes longer. EKS itself waits for 15. */
export const JOINING_MS = 10 * 60_000;

const FAILING: MemberState[] = ['not-ready', 'silent', 'absent'];

/** The states in which nothing shows that the kubelet reaches Kubernetes and is let in. */
const OUT_OF_TOUCH: MemberState[] = ['silent', 'absent', 'starting', 'unknown', 'presumed'];

export const isFailing = ({ state }: Member): boolean => FAILING.includes(state);

export const isOutOfTouch = ({ state, node }: Member): boolean => OUT_OF_TOUCH.includes(state) && node?.ready !== 'False';

/** Whether nothing shows that the instance has ever joined. */
export const hasNeverJoined = ({ state, node, instance }: Member): boolean =>
  instance !== undefined && node === undefined && ['absent', 'starting', 'unknown'].includes(state);

export const membersOf = ({ groups }: Pick<LiveCluster, 'groups'>): Member[] => groups.flatMap(({ members }) => members);

const nodeIndexes = new WeakMap<LiveCluster, Map<string | undefined, Member | LiveNode>>();

/** A node that is in no group is one of Fargate, or is on its way out. */
function placeOf(nodeName: string | undefined, cluster: LiveCluster): Member | LiveNode | undefined {
  if (!nodeIndexes.has(cluster)) {
    const nodes = (cluster.kubernetes.nodes ?? []).map((node) => [node.name, node] as const);
    const members = membersOf(cluster).flatMap((member) => (member.node ? [[member.node.name, member] as const] : []));
    nodeIndexes.set(cluster, new Map<string, Member | LiveNode>([...nodes, ...members]));
  }
  return nodeIndexes.get(cluster)?.get(nodeName);
}

export function memberOn(nodeName: string | undefined, cluster: LiveCluster): Member | undefined {
  const place = placeOf(nodeName, cluster);
  return place && 'state' in place ? place : undefined;
}

export function isLeaving(nodeName: string | undefined, cluster: LiveCluster): boolean {
  const place = placeOf(nodeName, cluster);
  if (!place) return false;
  return 'state' in place ? place.node?.isBeingDeleted === true : place.computeType !== 'fargate';
}

/** Auto Mode serves DNS on each of its own nodes, and on no others. */
export const needsCoreDns = (cluster: LiveCluster): boolean =>
  !cluster.autoMode || (cluster.kubernetes.nodes ?? []).some(({ computeType }) => computeType !== 'auto');

export const lacksInstances = ({ desired = 0, members }: Group): boolean => members.length < desired;

/** EC2 itself ended the instance as it launched, as it does if the key of a volume may not be used. */
export const endedAtLaunch = ({ ending }: Instance): boolean =>
  /^(Client\.(InternalError|Invalid|VolumeLimitExceeded)|Server\.(InternalError|InsufficientInstanceCapacity))/.test(ending?.code ?? '');

/** Whether instances of the group have run, and have ended without joining. */
export const hasLostRunning = ({ lostInstances = [] }: Group): boolean => lostInstances.some((instance) => !endedAtLaunch(instance));

export function publicIpOf(isAssociated: boolean | undefined): LaunchNetworking['publicIp'] {
  if (isAssociated === undefined) return 'subnet-default';
  return isAssociated ? 'yes' : 'no';
}

/** Whether its nodes run the cluster's own CNI and kube-proxy, which those of Auto Mode, Windows and hybrid nodes do not. */
export const isPlainLinux = ({ node }: Member): boolean => node !== undefined && !node.computeType && !node.isWindows;

export const waitsForCni = ({ state, node }: Member): boolean => state === 'not-ready' && /cni|network ?plugin/i.test(node?.message ?? '');

/** The health codes of a managed group that say why it launches nothing. */
const LAUNCH_CODES = new RegExp(`^(${[
  'AmiIdNotFound', 'AsgInstanceLaunchFailures', 'AutoScalingGroup(InvalidConfiguration|NotFound|OptInRequired)', 'Ec2InstanceTypeDoesNotExist',
  '(Source)?Ec2LaunchTemplate(NotFound|InvalidConfiguration|MaxLimitExceeded)', 'Ec2SecurityGroupNotFound', 'Ec2Subnet\\w+',
  'Iam(InstanceProfile|NodeRole)NotFound', '(Iam|Instance)?LimitExceeded', 'InsufficientFreeAddresses',
].join('|')})$`);

export const launchIssuesOf = (group: Group): Issue[] => (lacksInstances(group) ? group.issues.filter(({ code }) => LAUNCH_CODES.test(code)) : []);
