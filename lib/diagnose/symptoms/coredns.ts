import { ADDRESS_SYMPTOM, COREDNS_SYMPTOM, nodeSymptom, profileSymptom, shortfallsOf, Symptom, SymptomRule } from './symptom';
import { ConditionId, fix, lead, Observation, remark, ruledOut, SymptomId } from '../../findings/finding';
import { namesOf } from '../../findings/phrases';
import { CoreDnsProblem, statementOf } from '../../kubernetes/coredns-problem';
import { conditionOf, hasNode, isReady, isStranded } from '../../kubernetes/coredns-state';
import { Pod } from '../../kubernetes/objects';
import { coreDnsPod, groupsFitting, isNewPod, isOf, lacksOnlySpares, profilesSelecting, RESTART_COREDNS, seemsToLackCoreDns } from '../coredns';
import { runsAndFails } from '../credentials';
import { isLeaving } from '../groups';
import { LiveCluster } from '../model';
import { quoted, sentence } from '../phrases';
import { POD_RECOVERY_MS } from '../workloads';

export const coreDnsSymptoms: SymptomRule = { id: 'unhealthy', check };

const COREDNS = { name: 'CoreDNS' };

const conditions: ConditionId[] = ['dns', 'system-pods'];

const READ_EVENTS = { next: fix('read the pods\' events', ['kubectl', '-n', 'kube-system', 'describe', 'pods', '-l', 'k8s-app=kube-dns']) };

function check(cluster: LiveCluster): (Symptom | Observation)[] {
  const { coreDns } = cluster.kubernetes;
  if (coreDns === undefined) return seemsToLackCoreDns(cluster) ? withoutKubernetes(cluster) : [];
  if (coreDns === null || coreDns.state.deployment.spec.replicas === 0) return [];
  const { state, problem } = coreDns;
  if (problem && lacksOnlySpares(state)) return [remark(`A spare pod of CoreDNS has no place. ${sentence(quoted(problem.account ?? ''))}`)];
  return problem ? [ofProblem(problem, cluster)] : ruledOut([COREDNS], `CoreDNS has ${state.allPods.filter(isReady).length} ready pods.`);
}

function ofProblem(problem: CoreDnsProblem, cluster: LiveCluster): Symptom {
  const { code, pod, account } = problem;
  const { groups, profiles = [] } = cluster;
  const details = account ? ` ${sentence(quoted(account))}` : '';
  const isStarting = pod && ((code !== 'image-pull' && isNewPod(pod, cluster)) || isRecovering(problem, cluster) || isLeaving(pod.spec.nodeName, cluster));
  const ifFault = pod && runsAndFails(problem) ? { next: fix('read the log of one pod', ['kubectl', '-n', 'kube-system', 'logs', pod.metadata.name]) } : READ_EVENTS;
  return {
    kind: 'symptom',
    id: COREDNS_SYMPTOM,
    about: [
      ...groups.filter(({ members }) => members.some(({ node }) => node && node.name === pod?.spec.nodeName)),
      ...profiles.filter((profile) => isOf(profile, pod)),
    ],
    conditions,
    seen: [statementOf(problem), ...account ? [details.trim()] : []],
    followsFrom: pod && [...awaitedBy(pod, cluster), ...code === 'no-sandbox' ? [ADDRESS_SYMPTOM] : []],
    outlook: isStarting ? { remark: `A CoreDNS pod is not ready yet.${details}`, isStarting: true } : ifFault,
  };
}

function isRecovering({ code, pod }: CoreDnsProblem, { now }: LiveCluster): boolean {
  return code === 'not-ready' && pod !== undefined && now - Date.parse(conditionOf(pod, 'Ready')?.lastTransitionTime ?? '') < POD_RECOVERY_MS;
}

/** What the pod waits for, if anything: its own node, any node that could take it, or a profile. */
function awaitedBy(pod: Pod, cluster: LiveCluster): SymptomId[] {
  const members = cluster.groups.flatMap((group) => group.members);
  const ownNodes = members.filter(({ node, state }) => node && node.name === pod.spec.nodeName && state !== 'ready');
  const groups = isStranded(pod) ? groupsFitting(coreDnsPod(pod), cluster) : [];
  const profiles = hasNode(pod) ? [] : profilesSelecting(coreDnsPod(pod), cluster).filter(({ status }) => status === 'CREATING');
  return [...ownNodes.map(nodeSymptom), ...groups.flatMap(shortfallsOf), ...profiles.map(profileSymptom)];
}

function withoutKubernetes(cluster: LiveCluster): (Symptom | Observation)[] {
  const profiles = profilesSelecting(coreDnsPod(), cluster);
  const symptom: Symptom = {
    kind: 'symptom',
    id: COREDNS_SYMPTOM,
    about: [COREDNS, ...cluster.groups, ...profiles],
    conditions,
    seen: ['EKS says that the coredns add-on lacks ready pods, which it can go on saying after a fault has gone.'],
    followsFrom: [...cluster.groups.flatMap(shortfallsOf), ...profiles.map(profileSymptom)],
    outlook: READ_EVENTS,
  };
  if (profiles.length === 0) return [symptom];
  const hint = `${namesOf(profiles)} selects CoreDNS. But Fargate ignores pods that are annotated for EC2, and those that are older than the profile. `
    + 'A restart replaces the older ones.';
  return [symptom, lead([COREDNS], hint, RESTART_COREDNS)];
}
