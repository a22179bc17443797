import { Assessment } from '../../cluster/assessment';
import { servicesIn, subnetsIn } from '../../cluster/paths';
import { latestBy } from '../../util/collections';
import { Finding } from '../finding';
import { gapsIn } from '../gaps';
import { insideGaps, insideSubjectOf } from '../inside-paths';
import { subjectOf } from '../path-rule';
import { indented, OUR_COMMAND, subnetsPhrase } from '../phrases';
import { byObstacle, reasonOfPath } from '../reasons';
import { Rule } from '../rule';

const MOST_CAUSES = 5;

/** Names what the checks could not verify. A cluster gets at most one of these notes. */
export const unverified: Rule<Assessment, Finding> = { id: 'unverified', check };

function check(assessment: Assessment): Finding[] {
  const { paths: allPaths, insidePaths = [], notes = [], acknowledgements } = assessment;
  const paths = allPaths.filter((path) => path.trace.obstacle?.kind === 'unseen' && !acknowledgements?.acceptsNarrowly('unverified', subjectOf(path)));
  const causes = byObstacle(paths).map((alike) => `from ${subnetsPhrase(subnetsIn(alike))}: ${reasonOfPath(alike[0])}`);
  const lines = [...notes.map(({ text }) => text), ...gapsIn(assessment)];
  if (causes.length > 0) {
    lines.push('The checks could not follow some paths that the cluster needs to their end. These paths may work.', ...indented(causes.slice(0, MOST_CAUSES)));
  }
  if (causes.length > MOST_CAUSES) lines.push(`To see the other paths, run: ${OUR_COMMAND} report`);
  lines.push(...insideGaps(insidePaths.filter((path) => !acknowledgements?.acceptsNarrowly('unverified', insideSubjectOf(path)))));
  if (lines.length === 0) return [];
  return [{
    rule: 'unverified',
    key: 'all',
    headline: lines[0],
    explanation: lines.slice(1),
    subnets: latestBy([...subnetsIn(paths), ...notes.flatMap((note) => note.subnets ?? [])], ({ id }) => id),
    services: servicesIn(paths),
  }];
}

/** The same note for `report`, whose tables give each unknown path with its reason. */
export function besideTheTables(note: Finding, assessment: Assessment): Finding {
  const { paths, insidePaths = [], notes = [] } = assessment;
  const lines = [...notes.map(({ text }) => text), ...gapsIn(assessment)];
  if ([...paths, ...insidePaths].some(({ trace }) => trace.verdict === 'unknown')) lines.push('The paths that are marked unknown were not followed to their end. They may work.');
  return { ...note, headline: lines[0], explanation: lines.slice(1) };
}
