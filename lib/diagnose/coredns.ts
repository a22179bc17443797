// What the symptoms and the rules both need to know of CoreDNS, and of the places where it could run.
import { addonNamed, isUnwell, onlyLacksPods } from './addons';
import { UnreadyPod } from './kubernetes-model';
import { Group, LiveCluster, FargateProfile } from './model';
import { POD_START_MS } from './workloads';
import { NodeGroup } from '../cluster/contents';
import { canRun } from '../cluster/placement';
import { PodTraits, selects } from '../cluster/selectors';
import { SOFTWARE } from '../cluster/software';
import { Taint } from '../cluster/taints';
import { CoreDnsProblemCode } from '../kubernetes/coredns-problem';
import { isReady, isStranded, State } from '../kubernetes/coredns-state';
import { Pod } from '../kubernetes/objects';

export const RESTART_COREDNS = ['kubectl', '-n', 'kube-system', 'rollout', 'restart', 'deployment/coredns'];

/** Whether EKS says that CoreDNS lacks pods, and Kubernetes cannot say otherwise. */
export function seemsToLackCoreDns(cluster: LiveCluster): boolean {
  const addon = addonNamed(cluster, 'coredns');
  return cluster.kubernetes.coreDns === undefined && addon !== undefined && isUnwell(addon) && onlyLacksPods(addon);
}

/** The labels and tolerations of a CoreDNS pod: those of the pod given, or else EKS's defaults. */
export const coreDnsPod = (pod?: Pod): PodTraits => ({
  namespace: 'kube-system',
  needsLinux: true,
  ...pod ? { labels: pod.metadata.labels ?? {}, tolerations: pod.spec.tolerations ?? [] } : SOFTWARE.coreDns.pod,
});

export const lacksOnlySpares = ({ allPods }: State): boolean =>
  allPods.some(isReady) && allPods.some(isStranded) && allPods.every((pod) => isReady(pod) || isStranded(pod));

export const isNewPod = ({ metadata }: Pod, { now }: LiveCluster): boolean => now - Date.parse(metadata.creationTimestamp) < POD_START_MS;

export const profilesSelecting = (pod: PodTraits, { profiles = [] }: LiveCluster): FargateProfile[] =>
  profiles.filter(({ status, selectors }) => status !== 'DELETING' && selects(selectors, pod) === 'yes');

/** Fargate labels each pod that it takes with the name of the profile. */
export const isOf = (profile: FargateProfile, pod: Pod | undefined): boolean => pod?.metadata.labels?.['eks.amazonaws.com/fargate-profile'] === profile.id;

const FAILS_TO_START: CoreDnsProblemCode[] = ['fargate-cannot-assume-role', 'fargate-role-not-admitted', 'fargate-not-started', 'image-pull'];

export function stopsCoreDns(profile: FargateProfile, { kubernetes: { coreDns } }: LiveCluster): boolean {
  return coreDns?.problem !== undefined && isOf(profile, coreDns.problem.pod) && FAILS_TO_START.includes(coreDns.problem.code);
}

/** Anyone's pods that Fargate does not start for the profile's role. It refuses others for what their own specification asks. */
export const podsStuckIn = ({ id }: FargateProfile, { kubernetes: { pendingPods = [] }, now }: LiveCluster): UnreadyPod[] =>
  pendingPods.filter(({ fargateProfile, code, createdAt }) =>
    fargateProfile === id && (code === 'fargate-cannot-assume-role' || code === 'fargate-role-not-admitted') && now - createdAt > POD_START_MS);

/** How a profile fares, as far as CoreDNS and the Pending pods show it. */
export function stateOf(profile: FargateProfile, cluster: LiveCluster): 'working' | 'failing' | 'unknown' {
  const { coreDns } = cluster.kubernetes;
  if (stopsCoreDns(profile, cluster) || podsStuckIn(profile, cluster).length > 0) return 'failing';
  if (coreDns?.state.allPods.some((pod) => isOf(profile, pod) && isReady(pod))) return 'working';
  const hasNoNodes = coreDns === undefined && cluster.hasAllGroups && cluster.groups.length === 0 && !cluster.hasHybridNodes;
  const [only, ...others] = profilesSelecting(coreDnsPod(), cluster);
  return hasNoNodes && only === profile && others.length === 0 && addonNamed(cluster, 'coredns')?.status === 'ACTIVE' ? 'working' : 'unknown';
}

/** Kubernetes sets and removes these taints itself, as a node's condition changes. */
export const isOfCondition = ({ key }: Taint): boolean =>
  /^node\.kubernetes\.io\/(not-ready|unreachable|unschedulable|network-unavailable|out-of-service|\w+-pressure)$|^node\.cloudprovider\.kubernetes\.io\//.test(key);

export function hostOf({ id, name, kind }: Group, taints: Taint[] | undefined, isWindows: boolean): NodeGroup {
  return { kind: 'nodes', id, name, exists: 'yes', isManaged: kind === 'managed', isWindows: isWindows ? 'yes' : 'no', taints, hasCni: 'yes', lateCnis: [] };
}

/** The groups whose nodes could take the pod once they are Ready. */
export const groupsFitting = (pod: PodTraits, { groups }: LiveCluster): Group[] => groups.filter((group) => {
  const taints = group.taints ?? group.members.find(({ node }) => node)?.node?.taints.filter((taint) => !isOfCondition(taint));
  return canRun(pod, hostOf(group, taints, group.image === 'windows')) !== 'no';
});
