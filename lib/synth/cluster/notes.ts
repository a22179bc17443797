import { readHosts } from '.';
import { lacksKubeProxy } from './cni';
import { addonsWithUnknownSettings, isComputeTypeContested, lacksDns } from './coredns';
import { outsideKubectlUsers } from './functions';
import { installedIn } from './installed';
import { hasImageOfOldCdk } from './nodes';
import { lacksEniConfig } from './pod-network';
import { ClusterSite, kubectlMentioning, membersOf, setting } from './sites';
import { Note } from '../../cluster/assessment';
import { lacksAmazonLinux2 } from '../../cluster/dated-facts';
import { namesOf } from '../../findings/phrases';
import { Resource } from '../template/model';
import { isUnknown, known } from '../template/value';

const followsClusterOnAmazonLinux2 = (group: Resource) => group.text('AmiType')?.startsWith('AL2_') && group.get('Version') === undefined;

/** We know neither the tolerations of an add-on's pods, nor whether its creation waits for them. */
function addonsWithNoSureHost(site: ClusterSite): Resource[] {
  const addons = installedIn(site).filter(({ kind, software }) => kind === 'add-on' && !software?.needsNoHost && !software?.provides);
  if (!site.resource || addons.length === 0) return [];
  const isInDoubt = readHosts(site).every((host) => host.kind === 'nodes' && (host.isWindows === 'yes' || host.taints?.length));
  return isInDoubt ? addons.map(({ resource }) => resource) : [];
}

/** Says which parts of the cluster synth cannot read into the model, and so has not checked. */
export function notesOn(site: ClusterSite): Note[] {
  const { resource, members, template: { region } } = site;
  const [nodeClasses, outside] = [kubectlMentioning(site, /(?<!"nodeClassRef":\{[^}]*)"kind":"(EC2)?NodeClass"/), outsideKubectlUsers(site)];
  const unreadable = members.filter(({ isUnreadable }) => isUnreadable);
  const homeless = addonsWithNoSureHost(site);
  const unsettled = addonsWithUnknownSettings(site);
  const texts = [
    !resource && 'The app imports this cluster, so its own subnets, its API endpoint, its nodes and CoreDNS were not checked.',
    resource && isUnknown(setting(resource, 'Version')) && 'The Kubernetes version was not checked, because only the deployment will know it.',
    resource && lacksAmazonLinux2(known(setting(resource, 'Version'))) && membersOf(site, 'nodeGroup').some(hasImageOfOldCdk)
      && 'This version of aws-cdk-lib gives the default capacity Amazon Linux 2, which EKS no longer has for this Kubernetes version. '
        + 'Expect the node group to fail. To avoid that, set defaultCapacity: 0, and add a node group with an amiType of AL2023.',
    resource && setting(resource, 'Version') === undefined && membersOf(site, 'nodeGroup').some(followsClusterOnAmazonLinux2)
      && 'The cluster names no Kubernetes version, so it gets a recent one. Expect its node groups with Amazon Linux 2 to fail, '
        + 'because EKS has no such images for recent versions.',
    lacksDns(site) && 'The app installs no CoreDNS, and the cluster starts without it. Whether pods can resolve names was not checked.',
    unsettled.length > 0 && 'Whether CoreDNS will run was not checked in full, because synth cannot read all the configuration values of add-on '
      + `${namesOf(unsettled)}. They are not valid JSON or YAML, or only the deployment will know them.`,
    isComputeTypeContested(site) && readHosts(site).every(({ kind }) => kind === 'profile')
      && 'The coredns add-on has computeType ec2, and a patch, such as that of FargateCluster, sets the compute type too. The cluster has no nodes, '
        + 'so CoreDNS stays Pending whenever the add-on writes last. Set computeType to fargate, or add nodes.',
    lacksKubeProxy(site) && 'The app installs no kube-proxy, and the cluster starts without it. Whether pods can reach Services, as CoreDNS must, was not checked.',
    homeless.length > 0 && `Whether the pods of add-on ${namesOf(homeless)} have a place to run was not checked. Synth sees no untainted Linux node and no Fargate profile.`,
    lacksEniConfig(site) && 'The VPC CNI has custom networking on, and the app makes no ENIConfig. Unless something else makes one for each zone '
      + 'before the nodes start, they never become Ready.',
    nodeClasses.length > 0 && `The subnets and security groups that a NodeClass selects were not checked: ${namesOf(nodeClasses)}.`,
    outside.length > 0 && `The kubectl handler that applies ${namesOf(outside)} was not checked, because the app imports that handler.`,
    unreadable.length > 0 && `Synth could not render ${namesOf(unreadable)}, so nothing about that was checked.`,
    region.startsWith('us-gov-') && membersOf(site, 'profile').length > 0
      && `Whether EKS offers Fargate in ${region} was not checked. AWS's documentation has said that GovCloud lacks it.`,
  ];
  return texts.flatMap((text) => (text ? [{ text }] : []));
}
