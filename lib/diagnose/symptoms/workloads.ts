// The symptoms of every system workload, whatever it is.
import {
  ADDRESS_SYMPTOM, backendSymptom, COREDNS_SYMPTOM, LACKS, nodeSymptom, profileSymptom, shortfallsOf, Symptom, SymptomRule, workloadSymptom,
} from './symptom';
import { ConditionId, fix, Fix, obscuring, Observation, remark, SymptomId } from '../../findings/finding';
import { isReady } from '../../kubernetes/coredns-state';
import { PodProblemCode } from '../../kubernetes/pod-problem';
import { indexBy } from '../../util/collections';
import { groupsFitting } from '../coredns';
import { runsAndFails } from '../credentials';
import { isFailing, isLeaving, memberOn } from '../groups';
import { Duty, UnreadyPod, Workload } from '../kubernetes-model';
import { LiveCluster } from '../model';
import { quoted, sentence } from '../phrases';
import { isUnplaced, POD_RECOVERY_MS, POD_START_MS, webhookRefusing, workloadsIn } from '../workloads';

export const workloadSymptoms: SymptomRule = {
  id: 'unhealthy',
  check: (cluster) => workloadsIn(cluster.kubernetes).flatMap((workload) => ofWorkload(workload, cluster)),
};

const CONDITIONS: Partial<Record<Duty, ConditionId>> = { 'cni': 'pod-network', 'service-proxy': 'pod-network', 'dns-cache': 'dns' };

const conditionsOf = ({ duty }: Workload): ConditionId[] => ['system-pods', ...[(duty && CONDITIONS[duty]) ?? []].flat()];

/** With these a pod is at fault whatever the state of its node. */
const OF_ITS_OWN: PodProblemCode[] = ['crashing', 'image-pull', 'unschedulable', 'fargate-cannot-assume-role', 'fargate-role-not-admitted'];

type PodLack = typeof LACKS[number];

function lackOf(pod: UnreadyPod, { kind, ready }: Workload, cluster: LiveCluster): PodLack | 'uncounted' | 'spare' | 'unsure' {
  const { now, kubernetes: { nodes } } = cluster;
  const member = memberOn(pod.nodeName, cluster);
  if (member?.state === 'starting' || isLeaving(pod.nodeName, cluster)) return 'uncounted';
  if (member && isFailing(member)) return 'on-failing-nodes';
  if (isUnplaced(pod) && kind === 'Deployment' && ready > 0) return 'spare';
  if (now - pod.placedAt < POD_START_MS || (pod.code === 'not-ready' && now - pod.changedAt < POD_RECOVERY_MS)) return 'starting';
  if ((!nodes || member?.state === 'unknown') && !OF_ITS_OWN.includes(pod.code)) return 'unsure';
  return isUnplaced(pod) ? 'unplaced' : 'broken';
}

function ofWorkload(workload: Workload, cluster: LiveCluster): (Symptom | Observation)[] {
  const { name, ready, desired, unreadyPods } = workload;
  const conditions = conditionsOf(workload);
  const tally = `${name} has ${ready} of ${desired} pods ready.`;
  const symptomOf = (lack: PodLack, details: string[], next: Fix, followsFrom: SymptomId[] = []): Symptom =>
    ({ kind: 'symptom', id: workloadSymptom(workload, lack), about: [workload], conditions, seen: [tally, ...details], followsFrom, outlook: { next } });
  const byLack = indexBy(unreadyPods ?? [], (pod) => lackOf(pod, workload, cluster));
  const results: (Symptom | Observation)[] = [];

  for (const lack of ['broken', 'on-failing-nodes', 'unplaced'] as const) {
    const pods = byLack.get(lack);
    if (pods) results.push(symptomOf(lack, [accountOf(pods)], lookAt(pods[0]), causesOf(lack, pods, workload, cluster)));
  }
  const isNew = cluster.now - workload.createdAt < POD_START_MS;
  if (workload.refusal && !isNew) {
    results.push(symptomOf('refused', [`Kubernetes cannot create them: ${quoted(workload.refusal)}.`], describe(workload), causesOfRefusal(workload, cluster)));
  } else if (!unreadyPods && ready === 0 && cluster.now - (workload.unavailableSince ?? cluster.now) > POD_START_MS) {
    results.push(symptomOf('broken', [], describe(workload), cluster.groups.flatMap(shortfallsOf)));
  } else if (!unreadyPods || byLack.has('unsure')) {
    results.push(obscuring(conditions, `Could not check why ${name} has ${ready} of ${desired} pods ready.`));
  } else if (workload.rejection && !isNew && awaitsPods(workload, cluster)) {
    results.push(symptomOf('refused', [`A kubelet turns them away: ${quoted(workload.rejection)}.`], describe(workload)));
  } else if (byLack.has('starting') || (results.length === 0 && awaitsPods(workload, cluster))) {
    const outlook = { remark: `${tally} Its pods are still starting.`, isStarting: true };
    results.push({ kind: 'symptom', id: workloadSymptom(workload, 'starting'), about: [workload], conditions, seen: [tally], outlook });
  }
  const spares = byLack.get('spare');
  return spares ? [...results, remark(`A spare pod of ${name} has no place. ${accountOf(spares)}`)] : results;
}

/** A DaemonSet also counts the nodes that come and go. */
function awaitsPods({ kind, ready, desired, unreadyPods = [] }: Workload, cluster: LiveCluster): boolean {
  const passing = kind === 'DaemonSet' ? cluster.kubernetes.nodes?.filter((node) => node.ready !== 'True' || isLeaving(node.name, cluster)).length ?? 0 : 0;
  return ready < desired && (ready === 0 || desired - ready - unreadyPods.length > passing);
}

const accountOf = ([{ account }]: UnreadyPod[]) => sentence(quoted(account));

const describe = ({ kind, id, pod }: Workload) => fix('read its events', ['kubectl', '-n', pod.namespace, 'describe', kind.toLowerCase(), id]);

function lookAt(pod: UnreadyPod): Fix {
  const { name, namespace, code } = pod;
  return runsAndFails(pod)
    ? fix('read the log of one pod', ['kubectl', '-n', namespace, 'logs', name, ...code === 'crashing' ? ['--previous'] : ['--all-containers']])
    : fix('read the events of one pod', ['kubectl', '-n', namespace, 'describe', 'pod', name]);
}

function causesOf(lack: PodLack, pods: UnreadyPod[], workload: Workload, cluster: LiveCluster): SymptomId[] {
  const { profiles = [], kubernetes: { coreDns } } = cluster;
  if (lack === 'on-failing-nodes') return pods.flatMap(({ nodeName }) => memberOn(nodeName, cluster) ?? []).map(nodeSymptom);
  if (lack === 'unplaced') {
    // Karpenter refuses the nodes that it makes itself, and a new node makes no room on another for a pod of a DaemonSet.
    const hosts = groupsFitting(workload.pod, cluster).filter(({ kind }) => kind !== 'karpenter' || workload.duty !== 'karpenter');
    // In a cluster with no nodes at all, the finding about CoreDNS says so.
    const lacksAllNodes = cluster.kubernetes.nodes?.length === 0 && coreDns?.problem?.code === 'unschedulable';
    return workload.kind === 'Deployment' ? [...hosts.flatMap(shortfallsOf), ...lacksAllNodes ? [COREDNS_SYMPTOM] : []] : [];
  }
  if (pods.every(({ lacksAddress }) => lacksAddress)) return [ADDRESS_SYMPTOM];
  if (pods.every(runsAndFails)) return workload.usesClusterDns && coreDns && !coreDns.state.allPods.some(isReady) ? [COREDNS_SYMPTOM] : [];
  return profiles.filter(({ id }) => pods.every(({ fargateProfile }) => fargateProfile === id)).map(profileSymptom);
}

/** If a webhook with no pod refuses those of the CNI, each waits for the other, and the refusal is where to break that circle. */
function causesOfRefusal(workload: Workload, { kubernetes: { webhooks = [] } }: LiveCluster): SymptomId[] {
  const backend = webhooks.find(({ webhookNames }) => webhookNames.includes(webhookRefusing(workload) ?? ''));
  return backend && (workload.duty !== 'cni' || backend.service?.endpoints.length) ? [backendSymptom(backend)] : [];
}
