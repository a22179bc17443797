import { dnsAddressIn } from '../../cluster/boot/dns-address';
import { Finding, fix, obscuring, Result } from '../../findings/finding';
import { listed, namesOf } from '../../findings/phrases';
import { Rule } from '../../findings/rule';
import { groupBy, unique } from '../../util/collections';
import { Group, LiveCluster } from '../model';
import { isIn } from '../paths/interfaces';
import { sourceOf } from '../phrases';

/** The nodes have joined, and their kubelet sends pods to an address at which nothing serves DNS. */
export const wrongDnsAddress: Rule<LiveCluster> = { id: 'bad-bootstrap', check };

function check(cluster: LiveCluster): Result[] {
  const { serviceCidr } = cluster;
  if (!serviceCidr) return [];
  // EKS writes the right address itself.
  const groups = cluster.groups.filter(({ kind, isBootedByEks, members }) => kind !== 'auto-mode' && !isBootedByEks
    && members.some(({ state, instance }) => instance && (state === 'ready' || state === 'presumed')));
  const unread = groups.filter(({ userData, image }) => !userData || !image);
  const unusual = groups.filter(({ userData: { dnsAddress: given } = {} }) =>
    typeof given === 'object' && given.address !== dnsAddressIn(serviceCidr) && isIn([serviceCidr], given.address));
  const wrong = groups.filter((group) => isWrong(group, serviceCidr, cluster));
  return [
    ...groupBy(wrong, settingOf).map((alike) => describe(alike, serviceCidr)),
    ...unusual.map(({ name }) => obscuring(['dns'], `Could not check DNS for the pods on ${name}, whose user data names another Service than that at ${dnsAddressIn(serviceCidr)}.`)),
    ...unread.length > 0 ? [obscuring(['dns'], `Could not check which DNS address ${namesOf(unread)} gives to pods, because its user data or its image was not read.`)] : [],
  ];
}

/** Any address that does not look like CoreDNS's in another range may be that of a resolver of the user's own. */
function isWrong({ userData }: Group, serviceCidr: string, { network }: LiveCluster): boolean {
  const given = userData?.dnsAddress;
  if (given === 'guessed') {
    const guesses = network ? [network.cidrs.some((cidr) => cidr.startsWith('10.')) ? '172.20.0.10' : '10.100.0.10'] : ['172.20.0.10', '10.100.0.10'];
    return !guesses.includes(dnsAddressIn(serviceCidr));
  }
  return given !== undefined && network !== undefined && given.address.endsWith('.0.10') && !isIn([serviceCidr, '169.254.0.0/16', ...network.cidrs], given.address);
}

function settingOf({ kind, image }: Group): string {
  if (kind === 'karpenter') return 'kubelet.clusterDNS';
  if (image === 'bottlerocket') return 'cluster-dns-ip under [settings.kubernetes]';
  return image === 'al2023' ? 'clusterDNS under spec.kubelet.config of the NodeConfig, if it has one,' : '--dns-cluster-ip of bootstrap.sh';
}

function describe(groups: Group[], serviceCidr: string): Finding {
  const [first] = groups;
  const cause = first.userData?.dnsAddress === 'guessed'
    ? 'bootstrap.sh is given the endpoint and the CA, and no DNS address, so it takes that of a default range'
    : 'the user data gives a DNS address or a range of Services that is not this cluster\'s';
  const isOfClass = first.kind === 'karpenter';
  const range = first.image === 'al2023' && !isOfClass ? `set spec.cluster.cidr to ${serviceCidr}, and ` : '';
  return {
    rule: 'bad-bootstrap',
    key: `dns address ${settingOf(first)}`,
    headline: `Pods on ${namesOf(groups)} ask for DNS at an address that nothing serves.`,
    causes: [{ text: `on ${listed(groups.flatMap(({ sampleId }) => sampleId ?? []))}, ${cause}. The Services of the cluster are in ${serviceCidr}` }],
    fixes: [fix(`in ${isOfClass ? '' : 'the user data of '}its ${listed(unique(groups.map(sourceOf)))}, ${range}set ${settingOf(first)} to ${dnsAddressIn(serviceCidr)}; and replace the instances`)],
    breaks: ['dns'],
  };
}
