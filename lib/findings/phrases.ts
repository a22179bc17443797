// Small pieces of text that the reasons, the fixes and the rules share.
import { Named, RuleScope, SecurityGroup, Subnet } from '../network/model';
import { unique } from '../util/collections';

const LONGEST_LIST = 16;

/** A terminal of 100 columns shows the first line of a warning whole. */
export const LONGEST_HEADLINE = 100;

export function listed(items: string[], most = LONGEST_LIST): string {
  const shown = items.length > most ? [...items.slice(0, most), `${items.length - most} more`] : items;
  return shown.length > 1 ? `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}` : shown.join('');
}

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

export const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const namesOf = (things: Pick<Named, 'name'>[]): string => listed(unique(things.map(({ name }) => name)));

export const subnetsPhrase = (subnets: Subnet[]): string => `${subnets.length === 1 ? 'subnet' : 'subnets'} ${namesOf(subnets)}`;

/** Such as "UDP 53", "TCP 1024-65535" or "all traffic". */
export const trafficPhrase = ({ protocol, ports: [from, to] }: RuleScope): string =>
  (protocol ? `${protocol.toUpperCase()} ${from === to ? from : `${from}-${to}`}` : 'all traffic');

export const groupPhrase = ({ name, madeByEks }: Pick<SecurityGroup, 'name' | 'madeByEks'>): string => (madeByEks === 'planned' ? name : `security group ${name}`);

export const groupsPhrase = (groups: SecurityGroup[] | undefined): string =>
  groups?.map(groupPhrase).join(' or ') || 'a security group that the checks cannot see';

/**
 * The headline of a finding about some subnets. If their names do not fit in it, it counts them.
 * @param sentence Gets a phrase such as "subnets A and B" or "4 subnets".
 */
export function headlineAbout(subnets: Subnet[], sentence: (subnets: string) => string): { headline: string; listsSubnets?: boolean } {
  const headline = capitalized(sentence(subnetsPhrase(subnets)));
  // No character takes more columns than it has bytes.
  if (Buffer.byteLength(headline) <= LONGEST_HEADLINE) return { headline };
  return { headline: capitalized(sentence(subnets.length === 1 ? 'one subnet' : `${subnets.length} subnets`)), listsSubnets: true };
}

export const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`);

/** Without `--no`, npx would fetch a package of this name from the registry where ours is not installed, and run it with the user's credentials. */
export const OUR_COMMAND = 'npx --no cdk-eks-preflight';

export const snapshotCommand = (vpcId: string, region: string): string => `${OUR_COMMAND} snapshot --vpc-id ${vpcId} --region ${region}`;
