// Reads what only Kubernetes knows. Its API is often out of a laptop's reach, and each part may be forbidden on its own.
import { readAggregatedApis, readWebhooks } from './backends';
import { connect } from './connect';
import { gapsOfErrors, KubernetesReading, unanswered, unreached, withoutKubernetes } from './gaps';
import { listNodes, readEniConfigs, withEniConfig } from './nodes';
import { readFargateDnsClients, readPendingPods } from './pods';
import { readPools } from './pools';
import { KubernetesReader } from './reader';
import { readDnsService } from './services';
import { listWorkloads, withPods } from './workloads';
import { AwsAccess } from '../../../aws/access';
import { readMapRoles } from '../../../cluster/aws-auth';
import { apiTarget } from '../../../kubernetes/connection';
import { coreDnsProblemOf } from '../../../kubernetes/coredns-problem';
import { isReady, observe } from '../../../kubernetes/coredns-state';
import { ConfigMap, Pod } from '../../../kubernetes/objects';
import { Kubernetes, LiveNode, Workload } from '../../kubernetes-model';
import { ClusterFacts } from '../../model';
import { isSystemWorkload } from '../../workloads';

export async function readKubernetes(cluster: ClusterFacts, access: AwsAccess): Promise<KubernetesReading> {
  const { api, status } = cluster;
  if (!api) return withoutKubernetes(`the cluster is ${status} and has no API endpoint`);
  const { client, failure } = await connect(cluster, apiTarget(api.endpoint, api.certificateAuthority), access);
  try {
    if (failure) return unreached(failure.fault, cluster);
    const reader = new KubernetesReader(client, access.now());
    const { kubernetes, gaps } = await readThrough(reader, cluster);
    const hasLostCalls = reader.errors.some((error) => error.isOverload || (error.status === undefined && client.hasAdmitted));
    return { kubernetes: { ...kubernetes, hasLostCalls }, gaps };
  } finally {
    client.close();
  }
}

async function readThrough(reader: KubernetesReader, cluster: ClusterFacts): Promise<KubernetesReading> {
  const { authenticationMode, autoMode } = cluster;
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
  if (!reader.client.hasAdmitted) return unanswered(errors, cluster);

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
    gaps: gapsOfErrors(errors),
  };
}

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
