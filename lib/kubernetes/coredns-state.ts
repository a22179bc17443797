// What CoreDNS looks like at one moment. Every judgement reads fields, never the text of an event or condition, which
// changes between Kubernetes versions.
import { KubernetesClient } from './client';
import { Condition, ContainerStatus, Deployment, FIELD_MANAGER, Pod } from './objects';

/** If this annotation of a pod is `ec2`, Fargate does not take the pod, even if a profile selects it. */
export const COMPUTE_TYPE = 'eks.amazonaws.com/compute-type';

export interface State {
  readonly deployment: Deployment;
  /** The live pods of the current template. The rollout is already replacing any others. */
  readonly pods: Pod[];
  /** The live pods of every template. */
  readonly allPods: Pod[];
}

/** Reads the state of CoreDNS. Returns nothing if there is no Deployment. */
export async function observe(client: KubernetesClient): Promise<State | undefined> {
  const deployment = await client.getDeployment();
  if (!deployment) return undefined;
  const { selector, template: { metadata: template } } = deployment.spec;
  const listed = await client.listPods(selector.matchLabels ?? template.labels);
  const allPods = listed.filter(({ metadata, status }) => !metadata.deletionTimestamp && !['Failed', 'Succeeded'].includes(status.phase));
  const isCurrent = ({ metadata }: Pod) => Object.entries(template.annotations ?? {}).every(([key, value]) => metadata.annotations?.[key] === value);
  return { deployment, pods: allPods.filter(isCurrent), allPods };
}

/** Makes the same test as `kubectl rollout status`, which counts only the pods that are ready. */
export function isRolledOut({ metadata, spec, status }: Deployment): boolean {
  const { observedGeneration = 0, replicas = 0, updatedReplicas = 0, availableReplicas = 0 } = status;
  return observedGeneration >= metadata.generation
    && updatedReplicas >= spec.replicas
    && replicas <= updatedReplicas
    && availableReplicas >= updatedReplicas;
}

export const annotationOf = (deployment: Deployment, key: string) => deployment.spec.template.metadata.annotations?.[key];

/**
 * What stock CDK's patch leaves on CoreDNS.
 * - `kubectl-patch`: `kubectl patch` has set the compute type to `fargate`.
 * - `annotation`: something else has. A patch that finds that value there changes nothing, and so leaves no trace of its own.
 */
export const STOCK_TRACES = ['kubectl-patch', 'annotation'] as const;
export type StockTrace = (typeof STOCK_TRACES)[number];

export function stockTraceOn(deployment: Deployment): StockTrace | undefined {
  if (annotationOf(deployment, COMPUTE_TYPE) !== 'fargate') return undefined;
  const managers = (deployment.metadata.managedFields ?? [])
    .filter(({ fieldsV1 }) => fieldsV1?.['f:spec']?.['f:template']?.['f:metadata']?.['f:annotations']?.[`f:${COMPUTE_TYPE}`])
    .map(({ manager }) => manager);
  if (managers.includes('kubectl-patch')) return 'kubectl-patch';
  return managers.includes(FIELD_MANAGER) ? undefined : 'annotation';
}

export const conditionOf = ({ status }: { readonly status?: { readonly conditions?: Condition[] } }, type: string) =>
  status?.conditions?.find((condition) => condition.type === type);

export const isReady = (pod: Pod) => conditionOf(pod, 'Ready')?.status === 'True';

/** Fargate's webhook sets this scheduler when a pod is created, and never afterwards. */
export const isOnFargate = (pod: Pod) => pod.spec.schedulerName === 'fargate-scheduler';

export const isReadyOnEc2 = (pod: Pod) => isReady(pod) && !isOnFargate(pod);

export const hasNode = (pod: Pod) => Boolean(pod.spec.nodeName);

/** Fargate has taken the pod, or it has a node. */
export const isPlaced = (pod: Pod) => isOnFargate(pod) || hasNode(pod);

/** Fargate did not take the pod, and the scheduler has found no node for it. */
export const isStranded = (pod: Pod) => !isPlaced(pod) && conditionOf(pod, 'PodScheduled')?.status === 'False';

export const containersOf = ({ status }: Pod): ContainerStatus[] => [...status.initContainerStatuses ?? [], ...status.containerStatuses ?? []];

/** The container whose image does not arrive, if any. */
export function failedPull(pod: Pod): ContainerStatus | undefined {
  return containersOf(pod).find(({ state }) => ['ErrImagePull', 'ImagePullBackOff'].includes(state?.waiting?.reason ?? ''));
}
