import { NodeGroup } from '../../cluster/contents';
import { Cluster } from '../../cluster/model';
import { canRun } from '../../cluster/placement';
import { Finding, fix, Fix } from '../../findings/finding';
import { allOf } from '../../findings/fixes/audience';
import { namesOf } from '../../findings/phrases';
import { coreDnsHasNoPlace, fixesByNodes, selectInProfile } from '../../findings/placement';
import { Rule } from '../../findings/rule';
import { annotationOf, COMPUTE_TYPE, isReady, isStranded } from '../../kubernetes/coredns-state';
import { Pod } from '../../kubernetes/objects';
import { latestBy } from '../../util/collections';
import { addonNamed } from '../addons';
import {
  coreDnsPod, groupsFitting, hostOf, isNewPod, isOfCondition, profilesSelecting, RESTART_COREDNS, seemsToLackCoreDns,
} from '../coredns';
import { lacksInstances } from '../groups';
import { Group, LiveCluster, FargateProfile } from '../model';
import { COREDNS_SYMPTOM } from '../symptoms/symptom';

/** CoreDNS is Pending, and has nowhere to run. If it only waits for nodes that are failing, that is the nodes' finding. */
export const coreDnsUnschedulable: Rule<LiveCluster> = { id: 'coredns-unschedulable', check };

type Explanation = Omit<Finding, 'rule'>;

function check(cluster: LiveCluster): Finding[] {
  const { pods = [], allPods = [] } = cluster.kubernetes.coreDns?.state ?? {};
  const stranded = pods.find(isStranded);
  if (stranded ? cluster.autoMode : !mayBeStranded(cluster)) return [];
  // While other pods serve, the one that has no place is only a spare.
  if (allPods.some(isReady)) return [];
  const explanation = explain(stranded, cluster);
  return explanation ? [{ ...explanation, rule: 'coredns-unschedulable', explains: [COREDNS_SYMPTOM] }] : [];
}

/** Without Kubernetes we go by AWS alone, and only if it shows all that could run CoreDNS and nothing says that CoreDNS runs. */
function mayBeStranded(cluster: LiveCluster): boolean {
  const { kubernetes, status, hasAllGroups, hasAllProfiles, addons, autoMode, hasHybridNodes, groups } = cluster;
  const addon = addonNamed(cluster, 'coredns');
  const isInDoubt = addon ? seemsToLackCoreDns(cluster) && !addon.setsTolerations : groups.length === 0 && !kubernetes.nodes?.length;
  const showsAll = hasAllGroups && hasAllProfiles && addons !== undefined && !autoMode && !hasHybridNodes;
  return kubernetes.coreDns === undefined && status === 'ACTIVE' && showsAll && isInDoubt;
}

const isAnnotated = (pod: Pod | undefined) => pod?.metadata.annotations?.[COMPUTE_TYPE] === 'ec2';

const lacksNodes = (group: Group) => lacksInstances(group) || (group.members.length === 0 && (group.lostInstances ?? group.pool) !== undefined)
  || group.members.some(({ state }) => state !== 'ready' && state !== 'presumed');

function explain(stranded: Pod | undefined, cluster: LiveCluster): Explanation | undefined {
  const pod = coreDnsPod(stranded);
  const profiles = profilesSelecting(pod, cluster);
  const active = profiles.filter(({ status }) => status === 'ACTIVE');
  if (stranded && active.length > 0 && !isAnnotated(stranded)) return missedByFargate(stranded, active);
  if (groupsFitting(pod, cluster).some(lacksNodes)) return undefined;
  if (stranded && active.length > 0) return keptOffFargate(active, cluster);

  // A profile that is still being created may take the next pods, and a call that failed may hide a profile or a group.
  if (profiles.some(({ status }) => status !== 'CREATE_FAILED') || !cluster.hasAllProfiles) return undefined;
  const hosts = hostsIn(cluster);
  if (hosts.length === 0 && !cluster.hasAllGroups) return undefined;
  if (hosts.every((host) => canRun(pod, host) === 'no')) return { ...coreDnsHasNoPlace(pod, hosts), fixes: waysToPlace(stranded, hosts, cluster) };
  return stranded && !isNewPod(stranded, cluster) && cluster.kubernetes.nodes ? NO_ROOM : undefined;
}

/** Fargate takes a pod only when the pod is created: https://docs.aws.amazon.com/eks/latest/userguide/fargate.html */
function missedByFargate({ metadata }: Pod, profiles: FargateProfile[]): Explanation {
  const isOlder = profiles.every(({ createdAt }) => createdAt > Date.parse(metadata.creationTimestamp));
  const timing = isOlder ? 'was created after them' : 'was probably not ready when they were created';
  return {
    key: 'older than profile',
    headline: `CoreDNS is Pending, because ${isOlder ? 'its pods are older than their Fargate profile' : 'Fargate did not take its pods'}.`,
    causes: [{ text: `${namesOf(profiles)} selects them, but ${timing}, and Fargate takes only new pods` }],
    fixes: [fix('replace the pods', RESTART_COREDNS)],
  };
}

function keptOffFargate(profiles: FargateProfile[], cluster: LiveCluster): Explanation {
  const { coreDns } = cluster.kubernetes;
  const patch = JSON.stringify({ spec: { template: { metadata: { annotations: { [COMPUTE_TYPE]: null } } } } });
  const cure = coreDns && annotationOf(coreDns.state.deployment, COMPUTE_TYPE) === 'ec2'
    ? fix('remove the annotation', ['kubectl', '-n', 'kube-system', 'patch', 'deployment', 'coredns', '-p', patch])
    : fix('replace the pods', RESTART_COREDNS);
  return {
    key: 'annotated',
    headline: 'CoreDNS is Pending, because an annotation keeps it off Fargate.',
    causes: [{ text: `${namesOf(profiles)} selects its pods, but they are annotated ${COMPUTE_TYPE}: ec2, and no node takes them` }],
    fixes: [cure],
    postscript: addonNamed(cluster, 'coredns')
      ? ['So that the coredns add-on does not put it back, set "computeType": "fargate" in its configuration values.']
      : [],
  };
}

const NO_ROOM: Explanation = {
  key: 'no room',
  headline: 'CoreDNS is Pending, although a ready node has no taint against it.',
  fixes: [
    fix('add a node, or free what the scheduler says is lacking'),
    fix('change the affinity or node selector of CoreDNS, if the scheduler\'s message names them'),
  ],
};

function waysToPlace(stranded: Pod | undefined, hosts: NodeGroup[], cluster: LiveCluster): Fix[] {
  const { region, account, groups, profiles = [] } = cluster;
  const pod = coreDnsPod(stranded);
  const live: Cluster = { region, account, audience: 'aws', callers: [] };
  const steps = [selectInProfile(pod.namespace, live)];
  if (isAnnotated(stranded)) steps.push(fix(`remove its annotation ${COMPUTE_TYPE}`));
  const useFargate = allOf([...steps, fix(`then make new pods, with ${RESTART_COREDNS.join(' ')}`)]);

  const byNodes: Fix[] = [];
  if (hosts.some(({ taints = [] }) => taints.some(({ key }) => key === 'node.kubernetes.io/unschedulable'))) byNodes.push(fix('uncordon a node'));
  const empty = groups.filter(({ desired }) => desired === 0);
  if (empty.length > 0) byNodes.push(fix(`raise the desired size of ${namesOf(empty)}, which is 0`));
  const where = `in the ${addonNamed(cluster, 'coredns') ? 'configuration values of the coredns add-on' : 'CoreDNS Deployment'}`;
  byNodes.push(...fixesByNodes(pod, hosts.filter(({ taints = [] }) => !taints.some(isOfCondition)), live, where));
  return groups.length === 0 && profiles.length > 0 ? [useFargate, ...byNodes] : [...byNodes, useFargate];
}

/** One host for each kind of node that works. Without Kubernetes, only a managed group shows its taints. */
function hostsIn({ groups }: LiveCluster): NodeGroup[] {
  return groups.flatMap((group) => {
    const hosts = group.members.filter(({ state }) => state === 'ready' || state === 'presumed' || state === 'unknown')
      .map(({ node }) => hostOf(group, node?.taints ?? group.taints, node?.isWindows ?? group.image === 'windows'));
    return latestBy(hosts, ({ taints }) => JSON.stringify(taints));
  });
}
