// Reads the Deployments and DaemonSets, and the pods of those system workloads that lack ready ones.
import { cniSettingsOf, dutyOf } from './duties';
import { explainPods, isLivePod, trimmed } from './pods';
import { KubernetesReader, lastTimeOf, timeAt } from './reader';
import { conditionOf, isReady } from '../../../kubernetes/coredns-state';
import { Condition, Event, labelTermsOf, Metadata, Pod, PodSpec, Requirement } from '../../../kubernetes/objects';
import { unique } from '../../../util/collections';
import { PodCredentials, Workload } from '../../kubernetes-model';

/** What a Deployment and a DaemonSet have in common. A count of zero may be left out. */
interface Controller {
  readonly metadata: Metadata;
  readonly spec: {
    readonly replicas?: number;
    readonly selector: { readonly matchLabels?: Record<string, string>; readonly matchExpressions?: Requirement[] };
    readonly template: { readonly metadata?: Pick<Metadata, 'labels'>; readonly spec: PodSpec };
  };
  readonly status?: {
    readonly readyReplicas?: number;
    readonly desiredNumberScheduled?: number;
    readonly numberReady?: number;
    readonly conditions?: Condition[];
  };
}

export function listWorkloads(reader: KubernetesReader, kind: Workload['kind']): Promise<Workload[] | undefined> {
  const resource = `${kind.toLowerCase()}s`;
  return reader.list(`list ${resource} in all namespaces`, `/apis/apps/v1/${resource}`, (item: Controller) => [toWorkload(kind, item)]);
}

const NAME_LABELS = ['app.kubernetes.io/name', 'app.kubernetes.io/instance', 'k8s-app', 'app'];

function toWorkload(kind: Workload['kind'], controller: Controller): Workload {
  const { metadata: { name, namespace = '', labels = {}, managedFields = [], creationTimestamp }, spec: { replicas = 1, selector, template }, status = {} } = controller;
  const { tolerations = [], serviceAccountName = 'default', hostNetwork = false, dnsPolicy = 'ClusterFirst' } = template.spec;
  const aliases = unique([name, ...NAME_LABELS.flatMap((key) => labels[key] ?? template.metadata?.labels?.[key] ?? [])]);
  const [available, failure] = ['Available', 'ReplicaFailure'].map((type) => conditionOf(controller, type));
  const duty = dutyOf(kind, aliases, template.spec);
  return {
    kind,
    id: name,
    name: `${kind} ${namespace}/${name}`,
    duty,
    // EKS applies the objects of an add-on under this name: https://docs.aws.amazon.com/eks/latest/userguide/kubernetes-field-management.html
    isOfAddon: managedFields.some(({ manager }) => manager === 'eks') || labels['app.kubernetes.io/managed-by']?.toLowerCase() === 'eks',
    aliases,
    createdAt: timeAt(creationTimestamp),
    desired: kind === 'Deployment' ? replicas : status.desiredNumberScheduled ?? 0,
    ready: status.readyReplicas ?? status.numberReady ?? 0,
    unavailableSince: available?.status === 'False' ? timeAt(available.lastTransitionTime) : undefined,
    pod: { namespace, labels: template.metadata?.labels ?? {}, tolerations, needsLinux: false },
    labelSelector: selectorText(selector),
    serviceAccount: serviceAccountName,
    usesHostNetwork: hostNetwork,
    usesClusterDns: dnsPolicy === (hostNetwork ? 'ClusterFirstWithHostNet' : 'ClusterFirst'),
    cni: duty === 'cni' && aliases.includes('aws-node') ? cniSettingsOf(template.spec) : undefined,
    refusal: failure?.status === 'True' ? failure.message : undefined,
  };
}

function selectorText({ matchLabels = {}, matchExpressions = [] }: Controller['spec']['selector']): string {
  const termOf = ({ key, operator, values }: Requirement) =>
    (values?.length ? `${key} ${operator.toLowerCase()} (${values})` : `${operator === 'Exists' ? '' : '!'}${key}`);
  return [...labelTermsOf(matchLabels), ...matchExpressions.map(termOf)].join();
}

/** A controller repeats a refusal at least every 17 minutes, while it lasts. */
const RECENT_MS = 20 * 60_000;

/** @param isSuspect Whether to read the pods although they are all ready. */
export async function withPods(reader: KubernetesReader, workload: Workload, isSuspect: boolean): Promise<Workload> {
  const { kind, id, name, desired, ready, labelSelector, pod: { namespace } } = workload;
  if (ready >= desired && !isSuspect) return { ...workload, unreadyPods: [], refusal: undefined };
  let rejection: string | undefined;
  const pickLive = (pod: Pod) =>
    (isLivePod(pod) ? [{ name: pod.metadata.name, unready: isReady(pod) ? undefined : trimmed(pod), credentials: credentialsOf(pod) }] : []);
  const pick = (pod: Pod) => {
    if (kind === 'DaemonSet' && pod.status.phase === 'Failed') rejection ??= pod.status.message;
    return pickLive(pod);
  };
  const [pods, events = []] = await Promise.all([
    reader.list(`list the pods of ${name}`, `/api/v1/namespaces/${namespace}/pods`, pick, { labelSelector }),
    reader.warningsIn(namespace),
  ]);
  const recent = events.filter((event) => reader.now - lastTimeOf(event) < RECENT_MS).sort((a, b) => lastTimeOf(b) - lastTimeOf(a));
  const isOwnRefusal = ({ reason, involvedObject }: Event) => reason === 'FailedCreate' && involvedObject?.kind === kind && involvedObject.name === id;
  const refusal = workload.refusal ?? recent.find(isOwnRefusal)?.message;
  if (!pods) return { ...workload, refusal };

  const unready = pods.flatMap((pod) => pod.unready ?? []);
  const podNames = new Set<string | undefined>(pods.map((pod) => pod.name));
  const denials = recent.filter(({ reason, involvedObject }) => reason === 'MissingIAMPermissions' && podNames.has(involvedObject?.name));
  return {
    ...workload,
    ready: pods.length - unready.length,
    unreadyPods: explainPods(unready, events, reader.now),
    refusal: pods.length < desired ? refusal : undefined,
    rejection,
    credentials: (pods.find((pod) => pod.unready) ?? pods.at(0))?.credentials,
    deniedActions: unique(denials.flatMap(({ message = '' }) => message.match(/\b[a-z\d-]+:[A-Z]\w+/g) ?? [])),
  };
}

/** The order is that of the SDKs. EKS sets the variables of IRSA and of Pod Identity when it admits the pod. */
function credentialsOf({ spec: { containers = [] } }: Pod): PodCredentials {
  const variables = new Map(containers.flatMap(({ env = [] }) => env).map(({ name, value }) => [name, value]));
  const roleArn = variables.get('AWS_ROLE_ARN')?.match(/^arn:[\w-]+:iam::\d{12}:role\/[\w+=,.@/-]+$/)?.[0];
  if (roleArn) return { source: 'irsa', roleArn };
  if (variables.has('AWS_CONTAINER_CREDENTIALS_FULL_URI')) return { source: 'pod-identity' };
  const mayHaveKeys = ['AWS_ACCESS_KEY_ID', 'AWS_SHARED_CREDENTIALS_FILE', 'AWS_ROLE_ARN'].some((name) => variables.has(name));
  return { source: mayHaveKeys || containers.some(({ envFrom }) => envFrom?.length) ? 'own' : 'node' };
}
