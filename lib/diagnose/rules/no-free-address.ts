import { fix, lead, Result } from '../../findings/finding';
import { listed, namesOf, subnetsPhrase } from '../../findings/phrases';
import { Rule } from '../../findings/rule';
import { unique } from '../../util/collections';
import { runsAndFails } from '../credentials';
import { memberOn } from '../groups';
import { LiveCluster, Member } from '../model';
import { POD_NETWORK } from '../symptoms/addresses';
import { ADDRESS_SYMPTOM, symptomsOfRunning } from '../symptoms/symptom';
import { podsWithoutAddress, workloadsWith } from '../workloads';

/** Pods get no address, or the VPC CNI does not start, and the subnets from which it takes addresses are full. */
export const noFreeAddress: Rule<LiveCluster> = { id: 'subnet-unsuitable', check };

/** A new interface takes an address of its own, and other nodes compete for the last few. */
const FEWEST_ADDRESSES = 4;

const PREFIX_SIZE = 16;

function check(cluster: LiveCluster): Result[] {
  const { kubernetes, network, now } = cluster;
  // The pods of an IPv6 cluster take no IPv4 address.
  if (cluster.isIpv6) return [];
  const vpcCni = workloadsWith('cni', kubernetes).find(({ cni }) => cni);
  const hostsOf = (pods: { nodeName?: string }[]) => unique(pods.flatMap(({ nodeName }) => memberOn(nodeName, cluster) ?? []));
  const hosts = hostsOf(podsWithoutAddress(kubernetes, now));
  const crashing = hostsOf(vpcCni?.unreadyPods?.filter(runsAndFails) ?? []);
  // Auto Mode asks for prefixes, and takes single addresses where there are none.
  const usesPrefixes = vpcCni?.cni?.usesPrefixes === true && [...hosts, ...crashing].some(({ node }) => node?.computeType !== 'auto');
  const subnetIdOf = ({ node, instance }: Member) => (node?.eniConfig ? kubernetes.eniConfigs?.get(node.eniConfig) : instance?.subnetId);
  const subnetsOf = (members: Member[]) => network?.subnets.filter(({ id }) => members.some((member) => subnetIdOf(member) === id)) ?? [];
  const isFull = ({ freeAddresses = Infinity }) => freeAddresses < (usesPrefixes ? PREFIX_SIZE : FEWEST_ADDRESSES);

  const subnets = subnetsOf([...hosts, ...crashing]).filter(isFull);
  if (subnets.length === 0) {
    const used = subnetsOf([...hosts, ...crashing]);
    const hint = `Prefix delegation needs a whole free /28 in ${subnetsPhrase(used)}, which its count of free addresses does not show.`;
    return usesPrefixes && used.length > 0 ? [lead([POD_NETWORK, ...vpcCni ? [vpcCni] : []], hint)] : [];
  }
  const counts = listed(subnets.map(({ name, freeAddresses }) => `${freeAddresses} in ${name}`));
  const fixes = [fix(`free addresses in ${namesOf(subnets)}`), fix('put the nodes in larger subnets, or the pods alone by custom networking, if need be in a second range of the VPC')];
  if (usesPrefixes) fixes.push(fix('set ENABLE_PREFIX_DELEGATION to false for the CNI, lower the nodes\' maxPods to match, and replace the nodes'));
  const stopsCni = vpcCni && crashing.length > 0 && subnetsOf(crashing).every(isFull);
  return [{
    rule: 'subnet-unsuitable',
    key: 'no free address',
    headline: `There is no free ${usesPrefixes ? 'prefix' : 'address'} for pods in ${subnetsPhrase(subnets)}.`,
    causes: [{ text: `${usesPrefixes ? `a prefix takes ${PREFIX_SIZE} addresses, and ` : ''}the free addresses number ${counts}` }],
    fixes,
    subnets,
    explains: stopsCni ? symptomsOfRunning(vpcCni, cluster) : [ADDRESS_SYMPTOM],
    unlessNeeded: [],
  }];
}
