import { lacksDns } from './coredns';
import { outsideKubectlUsers } from './functions';
import { hasImageOfOldCdk } from './nodes';
import { ClusterSite, kubectlMentioning, membersOf, setting } from './sites';
import { Note } from '../../cluster/assessment';
import { lacksAmazonLinux2 } from '../../cluster/dated-facts';
import { namesOf } from '../../findings/phrases';
import { Resource } from '../template/model';
import { isUnknown, known } from '../template/value';

const followsClusterOnAmazonLinux2 = (group: Resource) => group.text('AmiType')?.startsWith('AL2_') && group.get('Version') === undefined;

/** Says which parts of the cluster synth cannot read into the model, and so has not checked. */
export function notesOn(site: ClusterSite): Note[] {
  const { resource, members, template: { region } } = site;
  const [nodeClasses, outside] = [kubectlMentioning(site, /(?<!"nodeClassRef":\{[^}]*)"kind":"(EC2)?NodeClass"/), outsideKubectlUsers(site)];
  const unreadable = members.filter(({ isUnreadable }) => isUnreadable);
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
    nodeClasses.length > 0 && `The subnets and security groups that a NodeClass selects were not checked: ${namesOf(nodeClasses)}.`,
    outside.length > 0 && `The kubectl handler that applies ${namesOf(outside)} was not checked, because the app imports that handler.`,
    unreadable.length > 0 && `Synth could not render ${namesOf(unreadable)}, so nothing about that was checked.`,
    region.startsWith('us-gov-') && membersOf(site, 'profile').length > 0
      && `Whether EKS offers Fargate in ${region} was not checked. AWS's documentation has said that GovCloud lacks it.`,
  ];
  return texts.flatMap((text) => (text ? [{ text }] : []));
}
