// Reads what only Kubernetes knows. Its API is often out of a laptop's reach, and each part may be forbidden on its own.
import { readMapRoles } from '../../kubernetes/aws-auth';
import { ApiError, HttpsClient } from '../../kubernetes/client';
import { apiTarget, ConnectionFault } from '../../kubernetes/connection';
import { coreDnsProblemOf, EventSource } from '../../kubernetes/coredns-problem';
import { conditionOf, isReady, observe } from '../../kubernetes/coredns-state';
import { ConfigMap, DaemonSet, Node, Pod } from '../../kubernetes/objects';
import { whyNotReady } from '../../kubernetes/pod-problem';
import { Signer, signToken } from '../../kubernetes/token';
import { isCidr } from '../../network/addresses';
import { Deadline, SYSTEM_CLOCK } from '../../util/clock';
import { ClusterFacts, Cni, Kubernetes, LiveNode } from '../model';

/** This is enough for two lost packets. An API that drops them all must not hold up the rest of the diagnosis for long. */
const CONNECT_MS = 4_000;
const READ_MS = 60_000;

const FAULTS: Record<ConnectionFault, string> = {
  dns: 'its name does not resolve from here',
  timeout: 'it does not answer from here',
  refused: 'the connection was refused',
  tls: 'the TLS handshake stalled or was cut',
  certificate: 'its certificate is not from the cluster\'s CA',
};

export interface KubernetesReading {
  readonly kubernetes: Kubernetes;
  readonly gaps: string[];
}

export const withoutKubernetes = (why: string): KubernetesReading =>
  ({ kubernetes: {}, gaps: [`Could not check the nodes, CoreDNS, the CNI or aws-auth in Kubernetes, because ${why}.`] });

export async function readKubernetes(cluster: ClusterFacts, signer: Signer): Promise<KubernetesReading> {
  const { api, name, status, controlPlane: { publicAccess } } = cluster;
  if (!api) return withoutKubernetes(`the cluster is ${status} and has no API endpoint`);
  const client = new HttpsClient({
    target: apiTarget(api.endpoint, api.certificateAuthority),
    deadline: Deadline.after(READ_MS, SYSTEM_CLOCK),
    signToken: () => signToken(name, signer),
  });
  try {
    const connection = await client.connect(CONNECT_MS);
    if (connection.ok) return await readThrough(client, cluster);
    const where = publicAccess === false ? 'The API is private, so run this from inside the VPC' : 'Run this from an address that may reach it';
    return withoutKubernetes(`its API was not reached: ${FAULTS[connection.fault]}. ${where}`);
  } finally {
    client.close();
  }
}

async function readThrough(client: HttpsClient, { authenticationMode }: ClusterFacts): Promise<KubernetesReading> {
  const errors: ApiError[] = [];
  const attempt = <T>(read: Promise<T>) => read.catch((error) => (error instanceof ApiError ? void errors.push(error) : Promise.reject(error)));
  const events: EventSource = { listWarnings: async (pod) => await attempt(client.listWarnings(pod)) ?? [] };
  const [nodes, coreDns, daemonSets, awsAuth] = await Promise.all([
    attempt(client.list('list nodes', '/api/v1/nodes', {}, toNode)),
    attempt(readCoreDns(client, events)),
    attempt(client.list('list daemonsets in all namespaces', '/apis/apps/v1/daemonsets', {}, (one: DaemonSet) => (isCni(one) || isNodeLocalDns(one) ? [one] : []))),
    authenticationMode === 'API' ? [] : attempt(readAwsAuth(client)),
  ]);
  if (errors.length > 0 && errors.every(({ status }) => status === 401)) {
    return withoutKubernetes('its API does not know your IAM identity. That needs an access entry, or a mapping in aws-auth');
  }
  const notReady = nodes?.find((node) => node.ready === 'False' && !node.isWindows && !node.computeType);
  const readCni = async (daemonSet: DaemonSet): Promise<Cni> => {
    const { name, namespace = '' } = daemonSet.metadata;
    return { name, namespace, pod: notReady && await attempt(readCniPod(client, events, daemonSet, notReady)) };
  };
  const hostsCoreDns = ({ name }: LiveNode) => coreDns?.state.allPods.some(({ spec }) => spec.nodeName === name);
  const [cnis, fargateDnsClients] = await Promise.all([
    daemonSets && Promise.all(daemonSets.flat().filter(isCni).map(readCni)),
    nodes?.some((node) => node.computeType === 'fargate' && !hostsCoreDns(node)) ? attempt(readFargateDnsClients(client)) : [],
  ]);
  const hasNodeLocalDns = daemonSets?.flat().some(isNodeLocalDns);
  return { kubernetes: { nodes, coreDns, cnis, hasNodeLocalDns, fargateDnsClients, awsAuth }, gaps: errors.map(gapOf) };
}

const gapOf = ({ action, status, message }: ApiError) =>
  `Could not ${action} in Kubernetes, because ${status === 403 ? 'your identity lacks that RBAC permission' : `the call failed (${message})`}.`;

function toNode(node: Node): LiveNode {
  const { metadata: { name, labels = {}, creationTimestamp, deletionTimestamp }, spec: { providerID = '', taints = [] } } = node;
  const ready = conditionOf(node, 'Ready');
  return {
    name,
    instanceId: /\/(i-[\da-f]+)$/.exec(providerID)?.[1],
    computeType: labels['eks.amazonaws.com/compute-type']?.replace(/^ec2$/, '') || undefined,
    nodeGroup: labels['eks.amazonaws.com/nodegroup'],
    isWindows: labels['kubernetes.io/os'] === 'windows',
    taints: taints.filter(({ effect }) => effect !== 'PreferNoSchedule').map(({ key, value = '', effect }) => ({ key, value, effect })),
    ready: ready?.status ?? 'Unknown',
    message: ready?.message ?? '',
    createdAt: Date.parse(creationTimestamp),
    changedAt: Date.parse(ready?.lastTransitionTime ?? creationTimestamp),
    isBeingDeleted: Boolean(deletionTimestamp),
    address: node.status.addresses?.find(({ type, address }) => type === 'InternalIP' && isCidr(`${address}/32`))?.address,
    kubeletPort: node.status.daemonEndpoints?.kubeletEndpoint?.Port || undefined,
  };
}

async function readCoreDns(client: HttpsClient, events: EventSource): Promise<Kubernetes['coreDns']> {
  const state = await observe(client);
  if (!state) return null;
  const isSound = state.pods.every(isReady) && state.allPods.filter(isReady).length >= state.deployment.spec.replicas;
  return { state, problem: isSound ? undefined : await coreDnsProblemOf(state, events) };
}

/** A pod with the policy `Default` asks the VPC's resolver, and one with `None` asks whom it likes. */
async function readFargateDnsClients(client: HttpsClient): Promise<string[]> {
  const nodeIfClient = ({ spec: { nodeName, dnsPolicy = 'ClusterFirst' } }: Pod) => (nodeName && dnsPolicy.startsWith('ClusterFirst') ? [nodeName] : []);
  const query = { labelSelector: 'eks.amazonaws.com/fargate-profile' };
  return (await client.list('list the pods on Fargate in all namespaces', '/api/v1/pods', query, nodeIfClient)).flat();
}

const isNodeLocalDns = ({ metadata: { name } }: DaemonSet) => /node-?local-?dns/.test(name);

const KNOWN_CNIS = /^(aws-node|cilium|calico-node|canal|antrea-agent|weave-net|kube-(flannel.*|ovn-cni|router))$/;

/** These only add to a CNI, and make no node Ready without one. */
const CHAINED_PLUGINS = /istio|linkerd|multus|whereabouts|consul|kuma/;

/** A CNI that we do not know by name still has to write its configuration or its program to the node. */
const isCni = ({ metadata: { name }, spec }: DaemonSet) => KNOWN_CNIS.test(name)
  || (!CHAINED_PLUGINS.test(name) && (spec.template.spec.volumes ?? []).some(({ hostPath }) => /^\/(etc|opt)\/cni(\/|$)/.test(hostPath?.path ?? '')));

/** The variables by which IRSA and Pod Identity give a pod a role of its own. */
const ROLE_VARIABLES = ['AWS_ROLE_ARN', 'AWS_CONTAINER_CREDENTIALS_FULL_URI'];

async function readCniPod(client: HttpsClient, events: EventSource, daemonSet: DaemonSet, node: LiveNode): Promise<Cni['pod']> {
  const { metadata: { namespace }, spec } = daemonSet;
  const labelSelector = Object.entries(spec.selector.matchLabels ?? {}).map((label) => label.join('=')).join(',');
  const query = { labelSelector, fieldSelector: `spec.nodeName=${node.name}` };
  const [pod] = await client.list('list the pods of the CNI', `/api/v1/namespaces/${namespace}/pods`, query, (item: Pod) => item);
  if (!pod) return null;
  const hasOwnRole = (pod.spec.containers ?? []).some(({ env = [] }) => env.some(({ name }) => ROLE_VARIABLES.includes(name)));
  return { hasOwnRole, problem: isReady(pod) ? undefined : whyNotReady(pod, await events.listWarnings(pod)) };
}

async function readAwsAuth(client: HttpsClient): Promise<Kubernetes['awsAuth']> {
  const configMap = await client.get<ConfigMap>('get the configmap aws-auth', '/api/v1/namespaces/kube-system/configmaps/aws-auth');
  return configMap ? readMapRoles(configMap.data?.mapRoles ?? '') : 'missing';
}
