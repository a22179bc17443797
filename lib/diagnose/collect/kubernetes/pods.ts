// Reads the pods that are not ready, and says why each is not.
import { KubernetesReader, lastTimeOf, timeAt } from './reader';
import { conditionOf, failedPull, hasNode, isOnFargate } from '../../../kubernetes/coredns-state';
import { Event, Pod } from '../../../kubernetes/objects';
import { whyNotReady } from '../../../kubernetes/pod-problem';
import { indexBy } from '../../../util/collections';
import { UnreadyPod } from '../../kubernetes-model';

/** A pod that is being deleted, or was evicted, has been replaced. */
export const isLivePod = ({ metadata, status }: Pod): boolean => !metadata.deletionTimestamp && !['Failed', 'Succeeded'].includes(status.phase);

/** Leaves out most of the size of a pod, and its variables, which may hold secrets. */
export function trimmed({ metadata: { managedFields, annotations, ...metadata }, spec, status }: Pod): Pod {
  const { schedulerName, nodeName, tolerations, affinity } = spec;
  return { metadata, spec: { schedulerName, nodeName, tolerations, affinity }, status };
}

export function explainPods(pods: Pod[], events: Event[], now: number): UnreadyPod[] {
  const eventsOf = indexBy(events, ({ involvedObject }) => involvedObject?.uid);
  return pods.map((pod) => {
    const { metadata: { name, namespace = '', uid, labels, creationTimestamp, ownerReferences = [] }, spec, status } = pod;
    const own = eventsOf.get(uid) ?? [];
    const { code, account } = whyNotReady(pod, own);
    return {
      name,
      namespace,
      code,
      account,
      nodeName: spec.nodeName ?? pinnedNodeOf(pod),
      fargateProfile: labels?.['eks.amazonaws.com/fargate-profile'],
      isOfDaemonSet: ownerReferences.some(({ kind }) => kind === 'DaemonSet'),
      tolerations: spec.tolerations ?? [],
      createdAt: timeAt(creationTimestamp),
      placedAt: timeAt((hasNode(pod) && conditionOf(pod, 'PodScheduled')?.lastTransitionTime) || creationTimestamp),
      changedAt: timeAt(conditionOf(pod, 'Ready')?.lastTransitionTime ?? creationTimestamp),
      image: failedPull(pod)?.image,
      lacksAddress: code === 'no-sandbox' && !status.podIP && own.some((event) => isOfPodNetwork(event) && isRepeating(event, now)),
    };
  });
}

/** A sandbox can also fail for a runtime class or a limit of the user's own. */
const isOfPodNetwork = ({ reason, message = '' }: Event) => reason === 'FailedCreatePodSandBox' && /network|cni|IP address/i.test(message);

/** A kubelet posts an event that keeps recurring at least every five minutes. */
const REPEATING_MS = 6 * 60_000;

/** A pod shows no address while it pulls its image, so a failure that has stopped is one that it got past. */
const isRepeating = (event: Event, now: number) => (event.series?.count ?? event.count) !== 1 && now - lastTimeOf(event) < REPEATING_MS;

/** The controller of a DaemonSet ties each pod to its node by an affinity. */
function pinnedNodeOf({ spec: { affinity } }: Pod): string | undefined {
  const [term] = affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [];
  return term?.matchFields?.find(({ key }) => key === 'metadata.name')?.values?.[0];
}

/** Anyone's pods are evidence: that they wait for a node, get no address, or are not started by Fargate. Only events tell the last two. */
export async function readPendingPods(reader: KubernetesReader): Promise<UnreadyPod[] | undefined> {
  const pick = (pod: Pod) => (pod.status.phase === 'Pending' && !pod.status.podIP && isLivePod(pod) && !isGated(pod) ? [trimmed(pod)] : []);
  const pods = await reader.list('list the Pending pods in all namespaces', '/api/v1/pods', pick, { fieldSelector: 'status.phase=Pending' });
  const events = pods?.some((pod) => hasNode(pod) || isOnFargate(pod)) ? await reader.warningsIn() : [];
  return pods && events && explainPods(pods, events, reader.now);
}

const isGated = (pod: Pod) => conditionOf(pod, 'PodScheduled')?.reason === 'SchedulingGated';

/** A pod with the policy `Default` asks the VPC's resolver, and one with `None` asks whom it likes. */
export function readFargateDnsClients(reader: KubernetesReader): Promise<string[] | undefined> {
  const nodeIfClient = ({ spec: { nodeName, dnsPolicy = 'ClusterFirst' } }: Pod) => (nodeName && dnsPolicy.startsWith('ClusterFirst') ? [nodeName] : []);
  return reader.list('list the pods on Fargate in all namespaces', '/api/v1/pods', nodeIfClient, { labelSelector: 'eks.amazonaws.com/fargate-profile' });
}
