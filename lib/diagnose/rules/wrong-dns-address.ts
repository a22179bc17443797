import { dnsAddressIn, isWrongDnsAddress } from '../../cluster/boot/dns-address';
import { dnsSettingOf, wordsForDnsAddress } from '../../findings/boot-faults';
import { Finding, fix, obscuring, Result } from '../../findings/finding';
import { listed, namesOf } from '../../findings/phrases';
import { Rule } from '../../findings/rule';
import { isIn } from '../../network/addresses';
import { groupBy, unique } from '../../util/collections';
import { Group, LiveCluster } from '../model';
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
  const wrong = groups.filter((group) => isWrongDnsAddress(group.userData?.dnsAddress, serviceCidr, cluster.network?.cidrs));
  return [
    ...groupBy(wrong, settingOf).map((alike) => describe(alike, serviceCidr)),
    ...unusual.map(({ name }) => obscuring(['dns'], `Could not check DNS for the pods on ${name}, whose user data names another Service than that at ${dnsAddressIn(serviceCidr)}.`)),
    ...unread.length > 0 ? [obscuring(['dns'], `Could not check which DNS address ${namesOf(unread)} gives to pods, because its user data or its image was not read.`)] : [],
  ];
}

const settingOf = ({ kind, image }: Group) => (kind === 'karpenter' ? 'kubelet.clusterDNS' : dnsSettingOf(image));

function describe(groups: Group[], serviceCidr: string): Finding {
  const [first] = groups;
  const [cause, edit] = wordsForDnsAddress(first.userData!.dnsAddress!, first.image, serviceCidr);
  const sources = listed(unique(groups.map(sourceOf)));
  const cure = first.kind === 'karpenter' ? `in its ${sources}, set ${settingOf(first)} to ${dnsAddressIn(serviceCidr)}` : `in the user data of its ${sources}, ${edit}`;
  return {
    rule: 'bad-bootstrap',
    key: `dns address ${settingOf(first)}`,
    headline: `Pods on ${namesOf(groups)} ask for DNS at an address that nothing serves.`,
    causes: [{ text: `on ${listed(groups.flatMap(({ sampleId }) => sampleId ?? []))}, ${cause}` }],
    fixes: [fix(`${cure}; and replace the instances`)],
    breaks: ['dns'],
  };
}
