// Reads what only Kubernetes knows. Its API is often out of a laptop's reach, and each part may be forbidden on its own.
import { readAggregatedApis, readWebhooks } from './backends';
import { listNodes, readEniConfigs, withEniConfig } from './nodes';
import { readFargateDnsClients, readPendingPods } from './pods';
import { readPools } from './pools';
import { KubernetesReader } from './reader';
import { readDnsService } from './services';
import { listWorkloads, withPods } from './workloads';
import { readMapRoles } from '../../../kubernetes/aws-auth';
import { ApiError, HttpsClient } from '../../../kubernetes/client';
import { apiTarget, ConnectionFault } from '../../../kubernetes/connection';
import { coreDnsProblemOf } from '../../../kubernetes/coredns-problem';
import { isReady, observe } from '../../../kubernetes/coredns-state';
import { ConfigMap, Pod } from '../../../kubernetes/objects';
import { Signer, signToken } from '../../../kubernetes/token';
import { Deadline, SYSTEM_CLOCK } from '../../../util/clock';
import { unique } from '../../../util/collections';
import { Kubernetes, LiveNode, Workload } from '../../kubernetes-model';
import { ClusterFacts } from '../../model';
import { isSystemWorkload } from '../../workloads';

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

/** @param advice A sentence. */
export function withoutKubernetes(whyUnread: string, advice?: string): KubernetesReading {
  const gap = `Could not check the nodes, the system pods, the webhooks or aws-auth in Kubernetes, because ${whyUnread}.`;
  return { kubernetes: { whyUnread }, gaps: [advice ? `${gap} ${advice}` : gap] };
}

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
    if (connection.ok) return await readThrough(new KubernetesReader(client, Date.now()), cluster);
    const where = publicAccess === false ? 'The API is private, so run this from inside the VPC' : 'Run this from an address that may reach it';
    return withoutKubernetes(`its API was not reached: ${FAULTS[connection.fault]}`, `${where}.`);
  } finally {
    client.close();
  }
}

async function readThrough(reader: KubernetesReader, { authenticationMode, autoMode }: ClusterFacts): Promise<KubernetesReading> {
  const [listedNodes, coreDns, dnsService, allDaemonSets, allDeployments, webhooks, aggregatedApis, pendingPods, awsAuth] = await Promise.all([
    listNodes(reader),
    reader.attempt(() => readCoreDns(reader)),
    readDnsService(reader),
    listWorkloads(reader, 'DaemonSet'),
    listWorkloads(reader, 'Deployment'),
    readWebhooks(reader),
    readAggregatedApis(reader),
    readPendingPods(reader),
    authenticationMode === 'API' ? [] : readAwsAuth(reader),
  ]);
  const { errors } = reader;
  if (errors.length > 0 && errors.every(({ status }) => status === 401)) {
    return { kubernetes: { refusesCaller: true, whyUnread: 'its API does not know your IAM identity' }, gaps: [] };
  }

  const eniConfigKeys = allDaemonSets?.find(({ cni }) => cni)?.cni?.eniConfigKeys;
  const nodes = listedNodes?.map((node) => withEniConfig(node, eniConfigKeys));
  const backends = [...webhooks ?? [], ...aggregatedApis ?? []];
  // The CNI can be ready and still lack the permission to get more addresses.
  const isSuspect = ({ duty }: Workload) => duty === 'cni' && Boolean(pendingPods?.some(({ lacksAddress }) => lacksAddress));
  const inspect = (workloads: Workload[] | undefined) => workloads && Promise.all(workloads
    .filter((workload) => isSystemWorkload(workload, backends)).map((workload) => withPods(reader, workload, isSuspect(workload))));
  // Karpenter may also run outside the cluster whose nodes it makes.
  const hasKarpenter = Boolean(allDeployments?.some(({ duty }) => duty === 'karpenter') || nodes?.some(({ pool, computeType }) => pool && computeType !== 'auto'));
  const hostsCoreDns = ({ name }: LiveNode) => coreDns?.state.allPods.some(({ spec }) => spec.nodeName === name);
  const [daemonSets, deployments, pools, eniConfigs, ciliumReplacesProxy, fargateDnsClients] = await Promise.all([
    inspect(allDaemonSets),
    inspect(allDeployments),
    hasKarpenter || autoMode ? readPools(reader, hasKarpenter || !allDeployments) : allDeployments && [],
    eniConfigKeys && readEniConfigs(reader),
    readCiliumSetting(reader, allDaemonSets?.find(({ id }) => id === 'cilium')),
    nodes?.some((node) => node.computeType === 'fargate' && !hostsCoreDns(node)) ? readFargateDnsClients(reader) : [],
  ]);
  return {
    kubernetes: {
      nodes,
      coreDns,
      dnsService,
      daemonSets,
      deployments,
      webhooks,
      aggregatedApis,
      pendingPods,
      pools,
      eniConfigs,
      ciliumReplacesProxy,
      fargateDnsClients,
      awsAuth,
    },
    gaps: [...unique(errors.map(gapOf)).sort(), ...errors.some(({ status }) => status === 403) ? [WHERE_TO_FIND_RBAC] : []],
  };
}

const WHERE_TO_FIND_RBAC = 'The package\'s docs/diagnose.md has a ClusterRole with every RBAC permission that this command uses.';

const gapOf = ({ action, status, message }: ApiError) =>
  `Could not ${action} in Kubernetes, because ${status === 403 ? 'your identity lacks that RBAC permission' : `the call failed (${message})`}.`;

async function readCoreDns(reader: KubernetesReader): Promise<Kubernetes['coreDns']> {
  const state = await observe(reader.client);
  if (!state) return null;
  const isSound = state.pods.every(isReady) && state.allPods.filter(isReady).length >= state.deployment.spec.replicas;
  const listWarnings = async (pod: Pod) => await reader.attempt(() => reader.client.listWarnings(pod)) ?? [];
  return { state, problem: isSound ? undefined : await coreDnsProblemOf(state, { listWarnings }) };
}

async function readAwsAuth(reader: KubernetesReader): Promise<Kubernetes['awsAuth']> {
  const configMap = await reader.get<ConfigMap>('get the configmap aws-auth', '/api/v1/namespaces/kube-system/configmaps/aws-auth');
  if (configMap === null) return 'missing';
  return configMap && readMapRoles(configMap.data?.mapRoles ?? '');
}

/** Older releases of Cilium say `strict` for `true`: https://docs.cilium.io/en/stable/network/kubernetes/kubeproxy-free/ */
async function readCiliumSetting(reader: KubernetesReader, cilium: Workload | undefined): Promise<boolean | undefined> {
  const configMap = cilium && await reader.get<ConfigMap>('get the configmap cilium-config', `/api/v1/namespaces/${cilium.pod.namespace}/configmaps/cilium-config`);
  return { true: true, strict: true, false: false, disabled: false }[configMap?.data?.['kube-proxy-replacement'] ?? ''];
}
