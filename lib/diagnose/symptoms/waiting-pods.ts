import { SymptomRule } from './symptom';
import { Observation, remark } from '../../findings/finding';
import { JOINING_MS } from '../groups';
import { LiveCluster } from '../model';
import { quoted } from '../phrases';
import { isUnplaced, workloadsIn } from '../workloads';

/** The user's own pods do not decide whether a cluster is up. But whoever reads "is up" should know that some have no place. */
export const waitingPods: SymptomRule = { id: 'unverified', check };

function check({ kubernetes, now }: LiveCluster): Observation[] {
  const ofSystem = new Set(workloadsIn(kubernetes).flatMap(({ unreadyPods = [] }) => unreadyPods).map(({ name }) => name));
  const pods = (kubernetes.pendingPods ?? [])
    .filter((pod) => isUnplaced(pod) && pod.namespace !== 'kube-system' && !ofSystem.has(pod.name) && now - pod.createdAt > JOINING_MS);
  const subject = pods.length === 1 ? 'One of your own pods has' : `${pods.length} of your own pods have`;
  return pods.length > 0 ? [remark(`${subject} waited over ten minutes for a node. ${quoted(pods[0].account)}.`)] : [];
}
