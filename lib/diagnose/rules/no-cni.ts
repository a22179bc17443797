import { Finding, fix, lead, Observation, Result, ruledOut } from '../../findings/finding';
import { listed, namesOf } from '../../findings/phrases';
import { Rule } from '../../findings/rule';
import { isStranded } from '../../kubernetes/coredns-state';
import { unique } from '../../util/collections';
import { addonNamed, installAddon, onlyLacksPods } from '../addons';
import { isPlainLinux, memberOn, membersOf, waitsForCni } from '../groups';
import { Workload } from '../kubernetes-model';
import { Group, LiveCluster, Member } from '../model';
import { quoted } from '../phrases';
import { ADDRESS_SYMPTOM, addonSymptom, nodeSymptom, symptomsOfRunning } from '../symptoms/symptom';
import { cnisIn, podsWithoutAddress } from '../workloads';

/** Nodes have joined, and stay NotReady because nothing installs a CNI on them. A CNI that is there and fails has another cause. */
export const noCni: Rule<LiveCluster> = { id: 'no-cni', check };

const isNotReady = ({ state }: Member) => state === 'not-ready';

const isHybrid = ({ members }: Group) => members.some(({ node }) => node?.computeType === 'hybrid');

function check(cluster: LiveCluster): Result[] {
  const linux = cluster.groups.filter(({ kind, image }) => kind !== 'auto-mode' && image !== 'windows');
  const inAws = linux.filter((group) => !isHybrid(group));
  return [...linux.filter(isHybrid).flatMap((group) => checkHybrid(group, cluster)), ...checkInAws(inAws, cluster), ...withoutEniConfig(cluster)];
}

function checkInAws(groups: Group[], cluster: LiveCluster): Result[] {
  const { nodes, coreDns } = cluster.kubernetes;
  const cnis = cnisIn(cluster.kubernetes);
  const members = groups.flatMap((group) => group.members);
  const waiting = members.filter(waitsForCni);
  if (cnis?.length === 0 && !nodes) {
    // EKS or a Pending CoreDNS shows that the nodes are not ready, and a missing CNI is enough to cause that.
    const isPending = coreDns?.state.pods.some(isStranded);
    const unlisted = members.filter((member) => isNotReady(member) || (isPending && member.state === 'presumed'));
    return unlisted.length > 0 ? [noneInstalled(unlisted, cluster)] : [];
  }
  // A CNI need not be an add-on, and one Ready node shows that there is a CNI.
  const hasNone = cnis ? cnis.length === 0 : cluster.addons && !addonNamed(cluster, 'vpc-cni') && !members.some(({ state }) => state === 'ready');
  // A node stays Ready after its CNI has been removed, and only new pods show that.
  const showsLack = waiting.length > 0 || (cnis && members.some(isPlainLinux) && podsWithoutAddress(cluster.kubernetes, cluster.now).length > 0);
  if (showsLack && hasNone) return [noneInstalled(waiting, cluster)];
  const passedBy = cnis ? waiting.filter(isPassedBy(cnis, members)) : [];
  if (cnis && passedBy.length > 0) return [noPod(passedBy, cnis)];

  const notReady = groups.filter((group) => group.members.some(isNotReady));
  return [...notReady.flatMap((group) => leadsFor(group, cluster)), ...ruledOut(cnis?.length ? notReady : [], `A CNI is installed: ${namesOf(cnis ?? [])}.`)];
}

/** A node that waits for a CNI has no ready pod of one. If every DaemonSet has all the pods that it wants, the node has none at all. */
function isPassedBy(cnis: Workload[], members: Member[]): (member: Member) => boolean {
  const areComplete = cnis.every(({ unreadyPods, ready, desired }) => unreadyPods && ready + unreadyPods.length >= desired);
  const withUnreadyPod = new Set(cnis.flatMap(({ unreadyPods = [] }) => unreadyPods).map(({ nodeName }) => nodeName));
  const coversAll = cnis.reduce((sum, { desired }) => sum + desired, 0) >= members.filter(({ node }) => node).length;
  return ({ node }) => areComplete && !coversAll && !withUnreadyPod.has(node?.name);
}

const BY_ZONE = fix('set ENI_CONFIG_LABEL_DEF to topology.kubernetes.io/zone for the CNI, and have an ENIConfig named after each zone, with a subnet in it');

const TURN_OFF = fix('if the pods should use the subnets of their nodes, set AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG to false for the CNI');

/** Under custom networking the VPC CNI does not start on a node whose ENIConfig is missing, and gives no addresses once that is gone. */
function withoutEniConfig(cluster: LiveCluster): Finding[] {
  const { kubernetes, kubernetes: { eniConfigs }, now } = cluster;
  const vpcCni = cnisIn(kubernetes)?.find(({ cni }) => cni?.eniConfigKeys);
  if (!vpcCni || !eniConfigs) return [];
  const hosts = [...vpcCni.unreadyPods ?? [], ...podsWithoutAddress(kubernetes, now)].flatMap(({ nodeName }) => memberOn(nodeName, cluster) ?? []);
  const lacking = unique(hosts).filter(({ node }) => node?.eniConfig && !eniConfigs.has(node.eniConfig));
  if (lacking.length === 0) return [];
  const names = unique(lacking.flatMap(({ node }) => node?.eniConfig ?? [])).sort();
  const named = listed(names.map((name) => `"${name}"`));
  const create = fix(`create an ENIConfig named ${named}, with a subnet in the zone of those nodes`);
  // A setting of the CNI is one for every node, so it is offered only if none works.
  const fixes = membersOf(cluster).some(({ state, node }) => state === 'ready' && eniConfigs.has(node?.eniConfig ?? ''))
    ? [fix(`as on the nodes that work, give these the label ${vpcCni.cni?.eniConfigKeys?.label} with the name of an ENIConfig of their zone`), create]
    : [...names.includes('default') ? [BY_ZONE] : [], create, TURN_OFF];
  return [{
    rule: 'no-cni',
    key: 'no eniconfig',
    headline: 'The VPC CNI does not work, because custom networking is on and nodes have no ENIConfig.',
    causes: [{ text: `${listed(lacking.map(({ id }) => id), 3)} would use the ENIConfig ${named}, which does not exist` }],
    fixes,
    explains: symptomsOfRunning(vpcCni, cluster),
    // The ENIConfigs may be on their way, as they are when one tool applies them after the nodes.
    unlessNeeded: [],
  }];
}

/** The VPC CNI does not run on hybrid nodes: https://docs.aws.amazon.com/eks/latest/userguide/hybrid-nodes-cni.html */
function checkHybrid(group: Group, { kubernetes }: LiveCluster): Result[] {
  const waiting = group.members.filter(waitsForCni);
  if (waiting.length === 0 || !cnisIn(kubernetes)?.every(({ cni }) => cni)) return wordsOfKubelet(group);
  return [{
    rule: 'no-cni',
    key: 'hybrid',
    headline: 'Hybrid nodes do not become Ready, because they have no CNI.',
    causes: [{ text: 'no DaemonSet of the cluster installs one that runs on hybrid nodes, which the VPC CNI does not' }],
    fixes: [fix('install a CNI for hybrid nodes, such as Cilium, and limit it to nodes with the label eks.amazonaws.com/compute-type=hybrid')],
    explains: waiting.map(nodeSymptom),
  }];
}

function noneInstalled(members: Member[], cluster: LiveCluster): Finding {
  const addon = addonNamed(cluster, 'vpc-cni');
  const cause = cluster.kubernetes.daemonSets
    ? 'no DaemonSet of the cluster installs one'
    : 'their kubelet says that no CNI is initialized, and the cluster has no vpc-cni add-on';
  return {
    rule: 'no-cni',
    key: 'none installed',
    headline: members.length > 0 ? 'Nodes do not become Ready, because they have no CNI.' : 'Pods get no address, because the nodes have no CNI.',
    causes: [{ text: cause }],
    fixes: [installAddon('vpc-cni', cluster), fix('if you mean to use another CNI, install that. Do not make its installation wait for Ready nodes')],
    explains: [...members.map(nodeSymptom), ADDRESS_SYMPTOM, ...addon && onlyLacksPods(addon) ? [addonSymptom(addon)] : []],
    breaks: ['pod-network'],
  };
}

/** A CNI that runs nowhere may have been switched off for another, and a node must not get both. */
function noPod(members: Member[], all: Workload[]): Finding {
  const active = all.filter(({ desired }) => desired > 0);
  const cnis = active.length > 0 ? active : all;
  const edits = cnis.map(({ id, pod }) => ['kubectl', '-n', pod.namespace, 'edit', 'daemonset', id]);
  return {
    rule: 'no-cni',
    key: 'no pod',
    headline: 'Nodes do not become Ready, because the CNI does not run on them.',
    causes: [{ text: `${namesOf(cnis)} has no pod on such a node` }],
    fixes: [cnis.length === 1
      ? fix('make its node selector, affinity and tolerations fit these nodes', ...edits)
      : fix('make the node selector, affinity and tolerations of only one of them fit these nodes')],
    explains: members.map(nodeSymptom),
  };
}

function wordsOfKubelet(group: Group): Observation[] {
  const node = group.members.find(isNotReady)?.node;
  return node ? [lead([group], `The kubelet of ${node.name} says: ${quoted(node.message)}.`)] : [];
}

function leadsFor(group: Group, cluster: LiveCluster): Observation[] {
  const leads = wordsOfKubelet(group);
  if (leads.length === 0) {
    const addons = cluster.addons && !addonNamed(cluster, 'vpc-cni') ? ' EKS lists no vpc-cni add-on, though a CNI may be installed without one.' : '';
    leads.push(lead([group], `Nodes that join and stay NotReady most often lack a CNI.${addons}`));
  }
  const nodeNames = new Set(group.members.filter(isNotReady).map(({ node }) => node?.name));
  for (const { unreadyPods = [] } of cnisIn(cluster.kubernetes) ?? []) {
    const pod = unreadyPods.find(({ nodeName }) => nodeNames.has(nodeName));
    if (pod) leads.push(lead([group], `The CNI's pod is not ready, and its log may say why. ${quoted(pod.account)}.`, ['kubectl', '-n', pod.namespace, 'logs', pod.name]));
  }
  return leads;
}
