import { lead, Observation } from '../../findings/finding';
import { listed } from '../../findings/phrases';
import { Rule } from '../../findings/rule';
import { ConsoleSign, Group, LiveCluster } from '../model';

/** A line in the console of an instance falls short of proof, because the node may have got past it. */
export const consoleSigns: Rule<LiveCluster> = { id: 'unhealthy', check: ({ groups }) => groups.flatMap(leadsIn) };

const WORDS: Partial<Record<ConsoleSign, string>> = {
  'waits-for-ec2': 'that its calls to EC2 get no answer',
  'ec2-denies': 'that EC2 denies a call of the node',
  'unauthorized': 'that Kubernetes refuses its kubelet',
  'untrusted-api': 'a certificate that the node does not trust',
  'no-such-host': 'a name that does not resolve',
  'no-node-config': 'that nodeadm found no complete NodeConfig at boot',
};

function leadsIn(group: Group): Observation[] {
  const signs = (group.consoleSigns ?? []).flatMap((sign) => WORDS[sign] ?? []);
  return signs.length > 0 ? [lead([group], `The console of ${group.sampleId} shows ${listed(signs)}.`)] : [];
}
