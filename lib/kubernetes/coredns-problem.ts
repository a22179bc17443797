// Says why CoreDNS is not ready. The worker and `diagnose` each add the fix that suits their reader.
import { KubernetesClient } from './client';
import { conditionOf, failedPull, hasNode, isOnFargate, isReady, isStranded, State } from './coredns-state';
import { Pod } from './objects';
import { PodProblem, PodProblemCode, quote, whyNotReady } from './pod-problem';

export type CoreDnsProblemCode = PodProblemCode | 'paused' | 'pods-refused' | 'unfinished';

/** Only a problem of a pod has `pod`. */
export interface CoreDnsProblem extends Partial<Omit<PodProblem, 'code'>> {
  readonly code: CoreDnsProblemCode;
}

export type EventSource = Pick<KubernetesClient, 'listWarnings'>;

const awaitsFargate = (pod: Pod) => isOnFargate(pod) && !hasNode(pod);

export async function coreDnsProblemOf({ deployment, pods }: State, events: EventSource): Promise<CoreDnsProblem> {
  if (deployment.spec.paused) return { code: 'paused' };
  const waiting = pods.filter((pod) => !isReady(pod));
  const pod = waiting.find(failedPull) ?? waiting.find(isStranded) ?? waiting.find(awaitsFargate) ?? waiting.at(0);
  // The stage is known without the events, so a failure to list them must not hide it.
  if (pod) return whyNotReady(pod, await events.listWarnings(pod).catch(() => []));
  const refusal = conditionOf(deployment, 'ReplicaFailure');
  return refusal ? { code: 'pods-refused', account: quote(refusal) } : { code: 'unfinished' };
}

const STATEMENTS: Record<Exclude<CoreDnsProblemCode, 'image-pull'>, string> = {
  'paused': 'CoreDNS cannot roll out, because its Deployment is paused.',
  'pods-refused': 'Kubernetes cannot create the CoreDNS pods.',
  'unfinished': 'The CoreDNS rollout did not finish.',
  'not-scheduled': 'No scheduler has placed CoreDNS.',
  'unschedulable': 'CoreDNS is Pending.',
  'fargate-cannot-assume-role': 'Fargate did not start CoreDNS, because it cannot assume the pod execution role.',
  'fargate-role-not-admitted': 'Fargate did not start CoreDNS, because the cluster does not admit the pod execution role.',
  'fargate-not-started': 'Fargate did not start CoreDNS in time.',
  'no-sandbox': 'CoreDNS was given a node, which could not set up the network of its pod.',
  'crashing': 'CoreDNS was given a node, but keeps crashing.',
  'not-ready': 'CoreDNS was given a node, but did not become ready.',
};

export const statementOf = ({ code, pod }: CoreDnsProblem): string =>
  (code === 'image-pull' ? `CoreDNS cannot pull its image ${pod && failedPull(pod)?.image}.` : STATEMENTS[code]);
