import { Finding, fix, lead, Observation, Result, ruledOut } from '../../findings/finding';
import { namesOf } from '../../findings/phrases';
import { Rule } from '../../findings/rule';
import { isStranded } from '../../kubernetes/coredns-state';
import { addonNamed } from '../coredns';
import { Cni, Group, LiveCluster, Member } from '../model';
import { quoted } from '../phrases';
import { nodeSymptom } from '../symptoms/symptom';

/** Nodes have joined, and stay NotReady because nothing installs a CNI on them. A CNI that is there and fails has another cause. */
export const noCni: Rule<LiveCluster> = { id: 'no-cni', check };

const isNotReady = ({ state }: Member) => state === 'not-ready';

const waitsForCni = (member: Member) => isNotReady(member) && /cni|network ?plugin/i.test(member.node?.message ?? '');

const isHybrid = ({ members }: Group) => members.some(({ node }) => node?.computeType === 'hybrid');

function check(cluster: LiveCluster): Result[] {
  const linux = cluster.groups.filter(({ kind, image }) => kind !== 'auto-mode' && image !== 'windows');
  const inAws = linux.filter((group) => !isHybrid(group));
  return [...linux.filter(isHybrid).flatMap((group) => checkHybrid(group, cluster)), ...checkInAws(inAws, cluster)];
}

function checkInAws(groups: Group[], cluster: LiveCluster): Result[] {
  const { cnis, nodes, coreDns } = cluster.kubernetes;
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
  if (waiting.length > 0 && hasNone) return [noneInstalled(waiting, cluster)];
  if (waiting.length > 0 && cnis?.every(({ pod }) => pod === null)) return [noPod(waiting, cnis)];

  const notReady = groups.filter((group) => group.members.some(isNotReady));
  return [...notReady.flatMap((group) => leadsFor(group, cluster)), ...ruledOut(cnis?.length ? notReady : [], `A CNI is installed: ${namesOf(cnis ?? [])}.`)];
}

/** The VPC CNI does not run on hybrid nodes: https://docs.aws.amazon.com/eks/latest/userguide/hybrid-nodes-cni.html */
function checkHybrid(group: Group, { kubernetes: { cnis } }: LiveCluster): Result[] {
  const waiting = group.members.filter(waitsForCni);
  if (waiting.length === 0 || !cnis?.every(({ name }) => name === 'aws-node')) return wordsOfKubelet(group);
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
  const which = ['--cluster-name', cluster.name, '--addon-name', 'vpc-cni'];
  const useVpcCni = addonNamed(cluster, 'vpc-cni')
    ? fix('have EKS restore the vpc-cni add-on', ['aws', 'eks', 'update-addon', ...which, '--resolve-conflicts', 'OVERWRITE'])
    : fix('install the vpc-cni add-on', ['aws', 'eks', 'create-addon', ...which]);
  const cause = cluster.kubernetes.cnis
    ? 'no DaemonSet of the cluster installs one'
    : 'their kubelet says that no CNI is initialized, and the cluster has no vpc-cni add-on';
  return {
    rule: 'no-cni',
    key: 'none installed',
    headline: 'Nodes do not become Ready, because they have no CNI.',
    causes: [{ text: cause }],
    fixes: [useVpcCni, fix('if you mean to use another CNI, install that. Do not make its installation wait for Ready nodes')],
    explains: members.map(nodeSymptom),
  };
}

function noPod(members: Member[], cnis: Cni[]): Finding {
  const [{ name, namespace }] = cnis;
  return {
    rule: 'no-cni',
    key: 'no pod',
    headline: 'Nodes do not become Ready, because the CNI does not run on them.',
    causes: [{ text: `DaemonSet ${namesOf(cnis)} has no pod on such a node` }],
    fixes: [fix('make its node selector, affinity and tolerations fit these nodes', ['kubectl', '-n', namespace, 'edit', 'daemonset', name])],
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
  for (const { namespace, pod } of cluster.kubernetes.cnis ?? []) {
    if (!pod?.problem) continue;
    const readLog = ['kubectl', '-n', namespace, 'logs', pod.problem.pod.metadata.name];
    leads.push(lead([group], `The CNI's pod is not ready, and its log may say why. ${quoted(pod.problem.account)}.`, readLog));
  }
  return leads;
}
