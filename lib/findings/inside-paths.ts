// The words about paths inside the cluster that the findings, the notes and the report share.
import { listed } from './phrases';
import { reasonOfPath } from './reasons';
import { FindingPart } from '../cluster/acknowledgements';
import { Callee, InsidePath } from '../cluster/inside/model';
import { groupBy, latestBy } from '../util/collections';

export const insideSubjectOf = ({ subnet, callee }: InsidePath): FindingPart => ({ subnet, callee: callee.id });

export const calleesIn = (paths: InsidePath[]): Callee[] => latestBy(paths.map(({ callee }) => callee), ({ name }) => name);

/** One sentence for each kind of reason why some of the paths are unknown. */
export function insideGaps(paths: InsidePath[]): string[] {
  return groupBy(paths.filter(({ trace }) => trace.verdict === 'unknown'), ({ trace }) => trace.obstacle?.cause.code).map((alike) =>
    `Whether traffic inside the cluster reaches ${listed(calleesIn(alike).map(({ name }) => name))} was not checked, because ${reasonOfPath(alike[0])}.`);
}
