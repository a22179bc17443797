// The words about paths inside the cluster that the findings, the notes and the report share.
import { groupPhrase, listed } from './phrases';
import { reasonOfPath } from './reasons';
import { FindingPart } from '../cluster/acknowledgements';
import { Callee, InsidePath, Party } from '../cluster/inside/model';
import { Topology } from '../network/topology';
import { groupBy, latestBy, unique } from '../util/collections';

const MOST_NAMES = 5;

export const insideSubjectOf = ({ subnet, callee }: InsidePath): FindingPart => ({ subnet, callee: callee.id });

export const calleesIn = (paths: InsidePath[]): Callee[] => latestBy(paths.map(({ callee }) => callee), ({ name }) => name);

/** Such as "Workers and Batch (security group Nodes)". */
export function partiesPhrase(parties: Party[], vpc: Topology): string {
  const distinct = unique(parties);
  const groups = unique(distinct.flatMap(({ groupIds }) => groupIds)).map((id) => groupPhrase(vpc.securityGroup(id) ?? { name: id }));
  return `${listed(unique(distinct.map(({ name }) => name)), MOST_NAMES)} (${listed(groups, MOST_NAMES)})`;
}

/** One sentence for each kind of reason why some of the paths are unknown. */
export function insideGaps(paths: InsidePath[]): string[] {
  return groupBy(paths.filter(({ trace }) => trace.verdict === 'unknown'), ({ trace }) => trace.obstacle?.cause.code).map((alike) =>
    `Whether traffic inside the cluster reaches ${listed(calleesIn(alike).map(({ name }) => name))} was not checked, because ${reasonOfPath(alike[0])}.`);
}
