// What keeps a pool of Karpenter or Auto Mode from launching, and whether any pod waits for it.
import { endedAtLaunch } from './groups';
import { NodePool, Trouble } from './kubernetes-model';
import { Group, LiveCluster } from './model';
import { quoted } from './phrases';
import { isUnplaced, POD_START_MS, workloadsWith } from './workloads';
import { tolerates } from '../cluster/taints';

/** A controller needs a moment for a new object, and IAM for a new instance profile. */
export const SETTLING_MS = 2 * 60_000;

/** Karpenter tries an instance type that had no capacity again after three minutes. */
const EVENT_MS = 10 * 60_000;

/** With these words the scheduler says that no node would help. */
const LACKS_VOLUME = /unbound immediate PersistentVolumeClaims|persistentvolumeclaim .* not found/;

/** For how long the oldest pod has waited that the group's taints would let in. It is 0 if none waits. */
export function longestWaitFor({ taints = [] }: Group, { kubernetes, now }: LiveCluster): number {
  // Karpenter refuses the nodes that it makes itself.
  const ofKarpenter = new Set(workloadsWith('karpenter', kubernetes).flatMap(({ unreadyPods = [] }) => unreadyPods).map(({ name }) => name));
  return (kubernetes.pendingPods ?? [])
    .filter((pod) => isUnplaced(pod) && !pod.isOfDaemonSet && !ofKarpenter.has(pod.name) && !LACKS_VOLUME.test(pod.account))
    .filter((pod) => taints.every((taint) => tolerates(pod.tolerations ?? [], taint) === 'yes'))
    .reduce((longest, { createdAt }) => Math.max(longest, now - createdAt, 1), 0);
}

export interface PoolObstacle {
  /** Kubernetes' or EC2's reason, or one of ours for an object that is missing. */
  readonly reason: string;
  /** What the controller or EC2 adds to the reason. */
  readonly message: string;
  /** In this clause, "it" is the pool. */
  readonly clause: string;
  readonly since: number;
  /** Whether nothing is known to be wrong, except that the controller has not acted. */
  readonly awaitsController?: boolean;
}

function from(subject: string, { type, reason, message, since }: Trouble): PoolObstacle {
  const clause = `${subject} reports ${reason}${type === 'Event' ? '' : ` for the condition ${type}`}${message ? `: ${quoted(message)}` : ''}`;
  return { reason, message, since, clause, awaitsController: reason === 'AwaitingReconciliation' };
}

/** The first thing on the way from the pool's objects to a running instance that fails. */
export function obstacleOf(group: Group, pool: NodePool, cluster: LiveCluster): PoolObstacle | undefined {
  const { kind, members, lostInstances = [] } = group;
  const { now, kubernetes, groups } = cluster;
  const { className, nodeClass, createdAt: since, hasStatus, troubles, unlaunched = [], registration, launchEvent } = pool;
  const controllers = kind === 'karpenter' ? workloadsWith('karpenter', kubernetes) : [];
  if (controllers.length > 0 && controllers.every(({ desired }) => desired === 0)) {
    return { reason: 'ControllerStopped', message: '', clause: `its controller, ${controllers[0].name}, is scaled to zero`, since: 0 };
  }
  if (nodeClass === null) return { reason: 'NodeClassNotFound', message: '', clause: `its ${className} does not exist`, since };
  if (!hasStatus) return { reason: 'NoStatus', message: '', clause: 'it has no status, so no controller has taken it up', since, awaitsController: true };
  const [ofClass] = nodeClass?.troubles ?? [];
  if (ofClass) return from(`its ${className}`, ofClass);
  if (troubles.length > 0) return from('it', troubles[0]);

  const [lost] = lostInstances.filter(endedAtLaunch);
  if (lost?.ending) return { reason: lost.ending.code, message: lost.ending.message, clause: `EC2 ends its instances with ${quoted(lost.ending.message)}`, since: 0 };
  // The condition of the pool takes two failures, so it needs no time to settle.
  const hasFailedTwice = typeof registration === 'object' && registration.reason !== 'RegistrationFailed';
  const [claim] = unlaunched.filter(({ reason }) => reason !== 'AwaitingReconciliation').sort((a, b) => a.since - b.since);
  if (claim) return from('one of its claims', hasFailedTwice ? { ...claim, since: 0 } : claim);
  const launchedSince = (time: number, some = members) => some.some(({ instance, node }) => (instance?.launchedAt ?? node?.createdAt ?? 0) > time);
  if (hasFailedTwice && !launchedSince(registration.since)) return from('it', { ...registration, since: 0 });
  // One launch that finds no capacity is no fault, because the next tries other types, or another pool.
  const ofAllPools = groups.flatMap((one) => (one.pool ? one.members : []));
  const isStarved = longestWaitFor(group, cluster) > POD_START_MS && !launchedSince(now - EVENT_MS, ofAllPools);
  if (launchEvent && now - launchEvent.since < EVENT_MS && isStarved) return from('its controller', { ...launchEvent, since: 0 });
  const [waiting] = unlaunched.filter((one) => now - one.since > SETTLING_MS);
  return waiting && from('one of its claims', waiting);
}
