// Which workloads the cluster needs in order to be up.
import { Backend, Duty, Kubernetes, ServiceEndpoint, UnreadyPod, Workload } from './kubernetes-model';

/** Fargate starts a pod, and an autoscaler a node for one, in a minute or two. */
export const POD_START_MS = 5 * 60_000;

/** A pod is not ready for a moment when its container restarts. */
export const POD_RECOVERY_MS = 2 * 60_000;

export const workloadsIn = ({ daemonSets = [], deployments = [] }: Kubernetes): Workload[] => [...daemonSets, ...deployments];

export const backendsIn = ({ webhooks = [], aggregatedApis = [] }: Kubernetes): Backend[] => [...webhooks, ...aggregatedApis];

/** Kubernetes' word that an API is available overrules whatever we would make of its pods. */
export const endpointsToJudge = ({ service, availability }: Backend): ServiceEndpoint[] =>
  (availability?.isAvailable ? [] : service?.endpoints ?? []);

export const workloadsWith = (duty: Duty, kubernetes: Kubernetes): Workload[] => workloadsIn(kubernetes).filter((workload) => workload.duty === duty);

/** The result is absent if the DaemonSets could not be listed. */
export const cnisIn = (kubernetes: Kubernetes): Workload[] | undefined => kubernetes.daemonSets && workloadsWith('cni', kubernetes);

export function serves({ pod: { namespace, labels = {} } }: Workload, { target, service }: Backend): boolean {
  const selector = Object.entries(service?.selector ?? {});
  return target?.namespace === namespace && selector.length > 0 && selector.every(([key, value]) => labels[key] === value);
}

/** The Deployment of CoreDNS is left out, because it is read by itself. */
export function isSystemWorkload(workload: Workload, backends: Backend[]): boolean {
  const { kind, id, pod: { namespace }, isOfAddon, duty } = workload;
  if (namespace === 'kube-system') return kind !== 'Deployment' || id !== 'coredns';
  return isOfAddon || duty !== undefined || backends.some((backend) => serves(workload, backend));
}

/** The API server names a webhook in these words, whether that fails or denies. */
export const webhookRefusing = ({ refusal = '' }: Workload): string | undefined => /(?:failed calling|admission) webhook "([^"]+)"/.exec(refusal)?.[1];

/** The workload whose pods Kubernetes cannot create, because its call to this webhook fails. */
export const failingCallTo = ({ webhookNames }: Backend, kubernetes: Kubernetes): Workload | undefined =>
  workloadsIn(kubernetes).find((workload) => workload.refusal?.includes('failed calling webhook') && webhookNames.includes(webhookRefusing(workload) ?? ''));

/** The pods that have been on a node for a while, and have no address. */
export const podsWithoutAddress = ({ pendingPods = [] }: Kubernetes, now: number): UnreadyPod[] =>
  pendingPods.filter(({ lacksAddress, placedAt }) => lacksAddress && now - placedAt > POD_START_MS);

/** The scheduler has found no node for it. */
export const isUnplaced = ({ code }: UnreadyPod): boolean => code === 'unschedulable';
