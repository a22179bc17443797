// What must have been read for a condition to hold where it has no symptom. A rule that could not check something says so itself.
import { ADMISSIONS } from '../../cluster/admission';
import { ConditionId } from '../../findings/finding';
import { counted, listed, namesOf } from '../../findings/phrases';
import { isReady } from '../../kubernetes/coredns-state';
import { judgeRole } from '../admission';
import { stateOf } from '../coredns';
import { isPlainLinux, membersOf, needsCoreDns } from '../groups';
import { FargateProfile, Group } from '../model';
import { TracedCluster } from '../paths/trace';
import { backendsIn, workloadsIn, workloadsWith } from '../workloads';

export type ConditionEvidence =
  | { readonly seen: string; readonly unseen?: undefined }
  | { readonly unseen: string; readonly lacksAws?: boolean };

/** The result is absent if each of these parts was read. */
function unread(parts: Record<string, unknown>): ConditionEvidence | undefined {
  const names = Object.keys(parts).filter((name) => parts[name] === undefined);
  return names.length > 0 ? { unseen: `Could not read ${listed(names)}` } : undefined;
}

function ofNodes(cluster: TracedCluster): ConditionEvidence {
  const { groups, profiles = [], hasAllGroups, hasAllProfiles, kubernetes: { nodes, pools } } = cluster;
  if (!hasAllGroups || !hasAllProfiles) return { unseen: `AWS did not show all the ${hasAllGroups ? 'Fargate profiles' : 'groups and instances'}`, lacksAws: true };
  const unproven = groups.filter((group) => !isSeenToWork(group, cluster));
  if (unproven.length > 0) return { unseen: `Could not see Ready nodes in ${namesOf(unproven)}` };
  if (nodes && !pools) return { unseen: 'Could not read the pools of Karpenter or Auto Mode' };
  if (!nodes && cluster.hasHybridNodes) return { unseen: 'Could not read the hybrid nodes' };

  const inUse = profiles.filter(({ status }) => status !== 'DELETING');
  const doubted = inUse.filter((profile) => !canStartPods(profile, cluster));
  if (doubted.length > 0) {
    const lacksAws = !cluster.network || doubted.some(({ roleArn }) => cluster.roles.get(roleArn)?.entry === undefined);
    return { unseen: `Could not see that ${namesOf(doubted)} can start pods`, lacksAws };
  }
  const { length } = membersOf(cluster);
  const seen: string[] = [];
  if (length > 0) seen.push(nodes ? `${length} of ${length} are Ready` : `EKS calls ${counted(groups.length, 'node group')} ACTIVE, and Kubernetes did not show the nodes`);
  else if (pools?.length) seen.push(`${counted(pools.length, 'pool')} can launch nodes, and no pod waits for one`);
  if (inUse.length > 0) seen.push(`${counted(inUse.length, 'Fargate profile')} can start pods`);
  return seen.length > 0 ? { seen: seen.join('; ') } : { unseen: 'The cluster has no nodes, no pool and no Fargate profile' };
}

/** Where Kubernetes cannot be asked, we take EKS's word for a managed group whose instances have all joined. */
function isSeenToWork({ kind, status, members, pool }: Group, { kubernetes: { nodes } }: TracedCluster): boolean {
  if (kind === 'auto-mode' && !pool && members.length === 0) return false;
  return members.every(({ state }) => state === 'ready' || (!nodes && status === 'ACTIVE' && state === 'presumed'));
}

function canStartPods(profile: FargateProfile, cluster: TracedCluster): boolean {
  if (profile.status !== 'ACTIVE') return false;
  if (stateOf(profile, cluster) === 'working') return true;
  const paths = cluster.assessment?.paths.filter(({ live, need }) => live.subject === profile && need.certain);
  const hasPaths = paths?.every(({ trace, isOverruled }) => trace.verdict === 'open' || isOverruled);
  return hasPaths === true && judgeRole(profile.roleArn, ADMISSIONS.fargate, cluster) === 'admitted';
}

function ofPodNetwork(cluster: TracedCluster): ConditionEvidence {
  const { kubernetes, kubernetes: { nodes, daemonSets, pendingPods } } = cluster;
  const gap = unread({ 'the nodes': nodes, 'the DaemonSets': daemonSets, 'the Pending pods': pendingPods });
  if (gap) return gap;
  const hosts = membersOf(cluster).filter(({ node }) => node && node.computeType !== 'auto' && !node.isWindows);
  if (hosts.length === 0) {
    const isBuiltIn = cluster.autoMode !== undefined || Boolean(cluster.profiles?.length);
    return isBuiltIn ? { seen: `${cluster.autoMode ? 'Auto Mode' : 'Fargate'} brings its own, and there are no other nodes` } : { unseen: 'There is no node for it to run on' };
  }
  const agents = [...workloadsWith('cni', kubernetes), ...workloadsWith('service-proxy', kubernetes)].filter(({ desired }) => desired > 0);
  const counts = agents.filter(({ duty }) => duty === 'cni').map(({ desired }) => desired);
  const cniPods = counts.reduce((sum, count) => sum + count, 0);
  const needed = hosts.filter((host) => isPlainLinux(host) && host.state === 'ready').length;
  // Several CNIs either share the nodes out, or all run on each, as when one only enforces policy.
  const areSharedOut = cniPods <= (nodes ?? []).filter(({ computeType, isWindows }) => !isWindows && (computeType ?? 'hybrid') === 'hybrid').length;
  if (cniPods < needed || !(areSharedOut || counts.every((count) => count >= needed))) return { unseen: 'Could not see that a CNI runs on every node' };
  return { seen: `${listed(agents.map(({ id }) => id))} ${agents.length === 1 ? 'runs' : 'run'} on ${counted(hosts.length, 'node')}` };
}

function ofDns(cluster: TracedCluster): ConditionEvidence {
  const { kubernetes: { nodes, coreDns, dnsService, fargateDnsClients }, inside } = cluster;
  const gap = unread({ 'the nodes': nodes, 'CoreDNS': coreDns });
  if (gap) return gap;
  const ready = coreDns?.state.allPods.filter(isReady).length || dnsService?.endpoints.length;
  if (!ready) return needsCoreDns(cluster) ? { unseen: 'Found no pod that serves DNS' } : { seen: 'Auto Mode serves it on each node' };
  return unread({ 'the VPC': inside, 'its Service': dnsService, 'the pods on Fargate': fargateDnsClients }) ?? { seen: `${counted(ready, 'pod')} ready, and every group of nodes can reach them` };
}

function ofApiToNodes(cluster: TracedCluster): ConditionEvidence {
  const { kubernetes: { nodes, webhooks, aggregatedApis, awsAuth }, inside } = cluster;
  if (nodes?.length === 0 && membersOf(cluster).length > 0) return { unseen: 'No node has joined' };
  const callees = Object.entries({ 'kubelet': nodes, 'webhook Service': webhooks, 'aggregated API': aggregatedApis })
    .flatMap(([noun, some]) => (some?.length ? [counted(some.length, noun)] : []));
  return unread({ 'the nodes': nodes, 'the webhooks': webhooks, 'the aggregated APIs': aggregatedApis, 'aws-auth': awsAuth, 'the VPC': inside })
    ?? { seen: callees.length > 0 ? `The paths are open to ${listed(callees)}` : 'There is no kubelet, webhook or aggregated API to reach' };
}

function ofSystemPods({ kubernetes, addons }: TracedCluster): ConditionEvidence {
  const { deployments, daemonSets, coreDns, webhooks, aggregatedApis } = kubernetes;
  const gap = unread({
    'the workloads': deployments && daemonSets,
    'CoreDNS': coreDns,
    'the add-ons': addons?.every(({ status }) => status) || undefined,
    'which workloads serve webhooks': webhooks && aggregatedApis && (backendsIn(kubernetes).every(({ target, service }) => !target || service !== undefined) || undefined),
  });
  const count = workloadsIn(kubernetes).length + (coreDns ? 1 : 0);
  return gap ?? { seen: count > 0 ? `${count} of ${count} workloads are ready` : 'There is no system workload' };
}

export const EVIDENCE: Record<ConditionId, (cluster: TracedCluster) => ConditionEvidence> = {
  'control-plane': ({ status }) => (status === 'ACTIVE' ? { seen: status } : { unseen: `The cluster is ${status}` }),
  'nodes': ofNodes,
  'pod-network': ofPodNetwork,
  'dns': ofDns,
  'api-to-nodes': ofApiToNodes,
  'system-pods': ofSystemPods,
};
