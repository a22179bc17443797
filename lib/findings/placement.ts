// Says why a pod has nowhere to run, and how to give it a place. The rules about CoreDNS and about charts share these words.
import { Finding, fix, Fix } from './finding';
import { forCluster, forResource, forResources } from './fixes/audience';
import { indented, listed, namesOf } from './phrases';
import { CoreDns, Host, NodeGroup } from '../cluster/contents';
import { Cluster } from '../cluster/model';
import { isTolerated, placesOfCoreDns } from '../cluster/placement';
import { PodTraits } from '../cluster/selectors';
import { Taint } from '../cluster/taints';

const groupsIn = (hosts: Host[]) => hosts.filter((host) => host.kind === 'nodes');

const repelling = (pod: PodTraits, { taints = [] }: NodeGroup) => taints.filter((taint) => isTolerated(taint, pod) === 'no');

const taintsPhrase = (taints: Taint[]) => listed(taints.map(({ key, value, effect }) => `${key}${value && `=${value}`}:${effect}`));

/** One line for each group of nodes that cannot take the pod. */
export function whyNodesRefuse(pod: PodTraits, hosts: Host[]): string[] {
  return groupsIn(hosts).flatMap((group) => {
    if (group.isWindows === 'yes' && pod.needsLinux) return [`${group.name} runs Windows.`];
    const taints = repelling(pod, group);
    return taints.length > 0 ? [`${group.name} has the taint ${taintsPhrase(taints)}, which the pods do not tolerate.`] : [];
  });
}

/** Neither a profile nor a node takes CoreDNS. The caller adds the fixes. */
export function coreDnsHasNoPlace(pod: PodTraits, hosts: Host[]): Finding & Required<Pick<Finding, 'explanation'>> {
  const whyNotFargate = pod.isKeptOffFargate ? 'its add-on has computeType ec2' : 'no Fargate profile selects it';
  const whyNotNodes = hosts.some(({ kind }) => kind !== 'profile') ? 'no node can take it' : 'the cluster has no nodes';
  return {
    rule: 'coredns-unschedulable',
    key: 'no place',
    headline: `CoreDNS has nowhere to run: ${whyNotFargate}, and ${whyNotNodes}.`,
    explanation: indented(whyNodesRefuse(pod, hosts)),
  };
}

/**
 * The fixes that let nodes take the pod.
 * @param where Says where the pod's tolerations are set, as in "in the values of the chart".
 */
export function fixesByNodes(pod: PodTraits, hosts: Host[], cluster: Cluster, where: string | undefined): Fix[] {
  const addGroup = forCluster(cluster, {
    l2: 'add a Linux node group with no taints, with addNodegroupCapacity()',
    template: 'add an AWS::EKS::Nodegroup that runs Linux and has no Taints',
    aws: 'create a Linux node group with no taints',
  });
  const [tainted] = groupsIn(hosts).filter((group) => group.isWindows !== 'yes' && repelling(pod, group).length > 0);
  if (!tainted) return [addGroup];
  const taints = repelling(pod, tainted);
  const tolerations = JSON.stringify(taints.map(({ key }) => ({ key, operator: 'Exists' })));
  const removeTaints = tainted.isManaged && !taints.some(({ isFromUserData }) => isFromUserData)
    ? forResources([tainted], (groups) => {
      const from = (setting: string) => `remove ${taintsPhrase(taints)} from the ${setting} of ${namesOf(groups)}`;
      return { l2: from('taints'), template: from('Taints'), aws: from('taints') };
    })
    : fix(`remove ${taintsPhrase(taints)} from the user data of ${tainted.name}`);
  return where ? [fix(`add ${tolerations} to the tolerations ${where}`), removeTaints, addGroup] : [removeTaints, addGroup];
}

export const selectInProfile = (namespace: string, cluster: Cluster): Fix => forCluster(cluster, {
  l2: `give a Fargate profile the selector { namespace: '${namespace}' }`,
  template: `add Namespace: ${namespace} to the Selectors of an AWS::EKS::FargateProfile`,
  aws: `create a Fargate profile that selects the namespace ${namespace}`,
});

/** The edits that put CoreDNS on Fargate, in a cluster where no profile takes it. */
export function moveCoreDnsToFargate(coreDns: CoreDns, hosts: Host[], cluster: Cluster): Fix[] {
  const { pod, addon, isRestarted } = coreDns;
  const isSelected = placesOfCoreDns({ ...pod, isKeptOffFargate: false }, hosts).onFargate !== 'no';
  const edits = isSelected ? [] : [selectInProfile(pod.namespace, cluster)];
  if (isRestarted === 'no') edits.push(restartCoreDns(coreDns, isSelected ? 'its Fargate profile' : 'that profile', cluster));
  else if (addon && pod.isKeptOffFargate) edits.push(fix(`set computeType to fargate in the configuration values of add-on ${addon.name}`));
  return edits;
}

export function restartCoreDns({ addon }: CoreDns, profile: string, cluster: Cluster): Fix {
  const configuration = '\'{"computeType":"fargate"}\'';
  if (addon) {
    const dependOn = (how: string) =>
      `make add-on ${addon.name} depend on ${profile}${how}, and not the other way, and put ${configuration} in its configuration values`;
    return forResource(addon, { l2: dependOn(' with node.addDependency()'), template: dependOn(' with DependsOn or addDependency()') });
  }
  return forCluster(cluster, {
    l2: `add a CfnAddon for coredns that depends on ${profile}, with configurationValues ${configuration} and resolveConflicts 'OVERWRITE'`,
    template: `add an AWS::EKS::Addon for coredns that DependsOn ${profile}, with ConfigurationValues ${configuration} and ResolveConflicts OVERWRITE`,
  });
}
