// A group or a pool lacks the instances that it should have.
import { healthOf, namesNoOtherCause, readConsole, stillStarting } from './nodes';
import { allSymptomsOf, launchSymptom, nodeSymptom, Symptom, SymptomRule } from './symptom';
import { fix, obscuring, Observation } from '../../findings/finding';
import { listed } from '../../findings/phrases';
import { endedAtLaunch, isFailing, JOINING_MS, lacksInstances, membersOf } from '../groups';
import { NodePool } from '../kubernetes-model';
import { Group, LiveCluster } from '../model';
import { quoted, sentence } from '../phrases';
import { longestWaitFor, obstacleOf, SETTLING_MS } from '../pools';
import { POD_START_MS, workloadsWith } from '../workloads';

export const launchSymptoms: SymptomRule = {
  id: 'unhealthy',
  check: (cluster) => cluster.groups.flatMap((group) => {
    if (group.pool) return ofPool(group, group.pool, cluster);
    return lacksInstances(group) && group.scalingGroup ? ofScalingGroup(group, cluster) : ofLostInstances(group, cluster);
  }),
};

const symptomOf = (group: Group, seen: string[], outlook: Symptom['outlook']): Symptom => ({
  kind: 'symptom', id: launchSymptom(group), about: [group], conditions: ['nodes'], seen, outlook,
});

const starting = (group: Group, seen: string[]) => symptomOf(group, seen, { remark: `${seen.join(' ')} That may pass in a few minutes.`, isStarting: true });

function lossesOf({ name, lostInstances }: Group): string[] {
  if (!lostInstances) return [];
  const how = lostInstances.every(endedAtLaunch) ? 'as they launched' : 'without having joined';
  return [`${lostInstances.length} instances of ${name} have ended ${how} (${listed(lostInstances.map(({ id }) => id), 3)}).`];
}

function ofScalingGroup(group: Group, cluster: LiveCluster): Symptom[] {
  const { name, members, desired, createdAt = 0, scalingGroup, launchError, lostInstances } = group;
  const health = namesNoOtherCause(group) ? healthOf(group) : [];
  // Where AWS would not list the instances, we do not know how many there are.
  const count = cluster.hasAllInstances ? [sentence(`${name} has ${members.length || 'none'} of its ${desired} instances`)] : [];
  const seen = [...count, ...lossesOf(group), ...health];
  if (cluster.now - createdAt < JOINING_MS && health.length === 0) return [symptomOf(group, seen, stillStarting(group))];
  if (!cluster.hasAllInstances) return [];
  // An autoscaler may have asked for instances a moment ago, and nothing says when. A pod that has waited long shows that it was not just now.
  const hasWaited = members.length === 0 && longestWaitFor(group, cluster) > JOINING_MS;
  const worksWithout = members.length > 0 && members.every(({ state }) => state === 'ready');
  if (!launchError && !hasWaited && !lostInstances && (health.length === 0 || worksWithout)) return [{ ...starting(group, seen), mayBeOld: true }];
  const activities = ['aws', 'autoscaling', 'describe-scaling-activities', `--auto-scaling-group-name=${scalingGroup?.name}`];
  return [symptomOf(group, seen, { next: fix('read what Auto Scaling has tried', activities) })];
}

/** Karpenter tries again within this time for as long as a pod waits. */
const RETRYING_MS = 20 * 60_000;

const isStillLosing = ({ lostInstances = [] }: Group, { now }: LiveCluster) =>
  lostInstances.some(({ launchedAt, ending }) => now - (ending?.at ?? launchedAt) < RETRYING_MS);

function lossAsFault(group: Group, seen: string[]): Symptom {
  const [latest] = group.lostInstances ?? [];
  const next = latest
    ? fix('read the console output of one instance, which EC2 keeps for about an hour', readConsole(latest.id, group))
    : fix('read the conditions of its claims', ['kubectl', 'describe', 'nodeclaims']);
  const followsFrom = latest && endedAtLaunch(latest) ? [] : group.members.filter(isFailing).map(nodeSymptom);
  return { ...symptomOf(group, seen, { next }), followsFrom };
}

/** The group has been deleted, as by a rollback, or is a pool that Kubernetes did not show. */
function ofLostInstances(group: Group, cluster: LiveCluster): Symptom[] {
  const seen = lossesOf(group);
  if (seen.length === 0) return [];
  const hasOtherCompute = membersOf(cluster).length > 0 || Boolean(cluster.profiles?.length) || cluster.autoMode !== undefined;
  const isFault = group.kind === 'other' ? !hasOtherCompute : group.members.some(isFailing) || (group.kind === 'karpenter' && isStillLosing(group, cluster));
  return [isFault ? lossAsFault(group, seen) : symptomOf(group, seen, { remark: seen[0] })];
}

/** A pool should have nodes only while something asks for one. */
function ofPool(group: Group, pool: NodePool, cluster: LiveCluster): (Symptom | Observation)[] {
  const { now, kubernetes } = cluster;
  const { name, members } = group;
  const { unlaunched, registration, nodeClass } = pool;
  const waited = longestWaitFor(group, cluster);
  // Another pool may be about to serve a pod that has not waited for long.
  const isAsked = waited > POD_START_MS || lacksInstances(group) || Boolean(unlaunched?.length)
    || isStillLosing(group, cluster) || members.some(isFailing);
  const seen = [sentence(`${name} does not get the nodes that are asked of it`), ...lossesOf(group)];
  const obstacle = obstacleOf(group, pool, cluster);
  const trouble = obstacle?.clause ?? (typeof registration === 'object' || group.lostInstances ? 'its latest instances did not join' : undefined);

  if (trouble && !isAsked) {
    const text = sentence(`${name} may not be able to add nodes: ${trouble}`);
    if (waited > 0) return [starting(group, [text])];
    return [kubernetes.pendingPods ? symptomOf(group, [], { remark: `${text} No pod waits for one.` }) : obscuring(['nodes'], text)];
  }
  if (obstacle) {
    if (now - obstacle.since < SETTLING_MS) return [starting(group, [sentence(`${name} launches nothing yet: ${obstacle.clause}`)])];
    const next = fix('read the conditions of the pool', ['kubectl', 'describe', 'nodepool', pool.id]);
    const controllers = obstacle.awaitsController ? workloadsWith('karpenter', kubernetes) : [];
    return [{ ...symptomOf(group, seen, { next }), followsFrom: controllers.flatMap(allSymptomsOf) }];
  }
  if (trouble) return [lossAsFault(group, typeof registration === 'object' ? [...seen, `Its controller says: ${quoted(registration.message)}.`] : seen)];
  if (nodeClass === undefined || !unlaunched) return [obscuring(['nodes'], `Could not check that ${name} can launch nodes, because its class or its claims were not read.`)];
  const awaitsLaunch = starting(group, [sentence(`${name} has not yet launched the nodes that are asked of it`)]);
  if (unlaunched.length > 0 || lacksInstances(group)) return [awaitsLaunch];
  // A node that is not Ready has a symptom of its own.
  const stuck = pool.uninitialized?.find(({ reason, since }) => reason !== 'NodeNotReady' && now - since > JOINING_MS);
  if (stuck && waited > POD_START_MS) {
    const words = `One of its nodes has joined, and is not initialized, for ${stuck.reason}: ${quoted(stuck.message)}.`;
    return [symptomOf(group, [...seen, words], { next: fix('read the conditions of its claims', ['kubectl', 'describe', 'nodeclaims']) })];
  }

  // A pod may ask for what no pool offers, or meet a limit that the user has set.
  const hasNodes = cluster.groups.some((other) => other.pool && other.members.length > 0);
  if (hasNodes || waited === 0) return [];
  return [waited < POD_START_MS ? awaitsLaunch : obscuring(['nodes'],
    `Could not tell why ${name} launches nothing while a pod waits for a node. The events of that pod say whether it fits the pool and its limits.`)];
}
