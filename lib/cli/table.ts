// The table of subnets against destinations, before it is put into text or Markdown.
import { listed } from '../findings/phrases';
import { InsidePathReport, PathReport, SubnetReport } from '../formats/report/model';
import { Hop } from '../network/trace';
import { groupBy, unique } from '../util/collections';

/** One distinct path. Cells refer to it by number, which keeps the table narrow. */
export interface Footnote extends Pick<PathReport, 'verdict' | 'reason'> {
  readonly number: number;
  readonly hops: Hop[];
  /** The callers are named only if the callers in one subnet get different results. */
  readonly callers?: string[];
}

export interface SubnetRow {
  readonly subnet: string;
  /** There is one cell for each destination. A cell is empty if nothing in the subnet needs that destination. */
  readonly cells: Footnote[][];
}

export interface PathTable {
  readonly destinations: string[];
  readonly rows: SubnetRow[];
  readonly notes: Footnote[];
}

export function tabulate(paths: PathReport[]): PathTable {
  const destinations = unique(paths.map((path) => path.destination)).sort();
  const notes = new Map<string, Footnote>();
  const noteFor = ({ verdict, hops, reason, callers }: PathReport, _index: number, cell: PathReport[]) => {
    const note = { verdict, hops, reason, callers: cell.length > 1 ? callers : undefined };
    const key = JSON.stringify(note);
    if (!notes.has(key)) notes.set(key, { number: notes.size + 1, ...note });
    return notes.get(key)!;
  };
  const rows = groupBy(paths, (path) => path.subnet).map((own) => ({
    subnet: own[0].subnet,
    cells: destinations.map((destination) => own.filter((path) => path.destination === destination).map(noteFor)),
  }));
  return { destinations, rows, notes: [...notes.values()] };
}

/** Returns the kind of the hop in words, followed by the hop's name if it has one. */
export function hopWords({ kind, name }: Hop): string[] {
  switch (kind) {
    case 'api': return ['the cluster\'s private endpoint'];
    case 'proxy': return ['a proxy'];
    case 'nat': return ['NAT', name];
    default: return [kind.replaceAll('-', ' '), name];
  }
}

/** Describes a path, as in "via NAT Vpc/Nat, then internet gateway Vpc/IGW". */
export function describeNote({ hops, reason, callers }: Footnote): string {
  const via = hops.length > 0 && `via ${hops.map((hop) => hopWords(hop).join(' ')).join(', then ')}`;
  return [callers && `for ${callers.join(', ')}`, via, reason].filter(Boolean).join(': ') || 'within the VPC';
}

const MOST_NAMES = 5;

export const portOf = ({ protocol, port }: Pick<InsidePathReport, 'protocol' | 'port'>): string => `${protocol.toUpperCase()} ${port ?? '(any)'}`;

/** Describes a path inside the cluster, as in "the control plane to kubelet on Nodes". The rule of an ACL needs the ranges of both ends too. */
export function describeInside(path: InsidePathReport, subnets: SubnetReport[]): string {
  const { callers, callerSubnets, destination, hosts, hostSubnets, reason, stoppedBy } = path;
  const rangeOf = (name: string) => subnets.find((subnet) => subnet.name === name)?.range ?? name;
  const end = (names: string[], subnetNames: string[]) =>
    listed(names, MOST_NAMES) + (stoppedBy?.kind === 'network-acl' ? ` in ${listed(subnetNames.map(rangeOf), MOST_NAMES)}` : '');
  return `${end(callers, callerSubnets)} to ${destination} on ${end(hosts, hostSubnets)}${reason ? `: ${reason}` : ''}`;
}
