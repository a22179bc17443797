import { Toleration } from './taints';
import { all, Answer, any } from '../network/answer';
import { matches } from '../network/wildcards';

export interface Selector {
  readonly namespace: string;
  readonly labels: Record<string, string>;
}

export interface PodTraits {
  readonly namespace: string;
  /** Absent if unknown. */
  readonly labels?: Record<string, string>;
  /** Absent if unknown. */
  readonly tolerations?: Toleration[];
  /** Whether the pod is known to run only on Linux. */
  readonly needsLinux: boolean;
  /** Whether a node selector or an affinity, which we do not weigh, may keep the pod off some nodes. The default is false. */
  readonly mayAvoidNodes?: boolean;
  /** Whether the pod has the compute type `ec2`, so that no profile takes it. The default is false. */
  readonly isKeptOffFargate?: boolean;
}

/**
 * A profile takes a pod if any selector matches its namespace and all the listed labels, with wildcards in all three:
 * https://docs.aws.amazon.com/eks/latest/userguide/fargate-profile.html
 */
export function selects(selectors: Selector[], pod: PodTraits): Answer {
  const hasLabel = ([key, value]: [string, string]): Answer => (pod.labels
    ? any(Object.entries(pod.labels).map(([podKey, podValue]) => all([matches(key, podKey), matches(value, podValue)])))
    : 'maybe');
  return any(
    selectors.map(({ namespace, labels }) => all([matches(namespace, pod.namespace), ...Object.entries(labels).map(hasLabel)])),
  );
}
