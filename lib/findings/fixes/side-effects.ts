// A fix is a promise, so a change to the network is made in the model, and every caller is traced again, before it is offered.
import { allOf } from './audience';
import { openFilters } from './filters';
import { assess, Assessment, Path } from '../../cluster/assessment';
import { callerName } from '../../cluster/callers';
import { destinationName } from '../../cluster/need';
import { filtersIn } from '../../network/trace';
import { unique } from '../../util/collections';
import { Fix } from '../finding';
import { listed } from '../phrases';

export type Change = Partial<Pick<Assessment, 'cluster' | 'network'>>;

/**
 * Puts before the edit those that open each filter which, after the change, would stop one of these paths or one that is not stopped now.
 * @param mended The paths that the edit is for.
 */
export function withItsPrerequisites(edit: Fix, change: Change, mended: Path[], assessment: Assessment): Fix {
  const { cluster, network } = { ...assessment, ...change };
  const keyOf = ({ caller, subnet, need }: Path) => `${cluster.callers.indexOf(caller)} ${subnet.id} ${destinationName(need.destination)}`;
  const ownKeys = new Set(mended.map(keyOf));
  const blockedBefore = new Set(assess(assessment.cluster, assessment.network).paths.filter(({ trace }) => trace.verdict === 'blocked').map(keyOf));
  const harmed = assess(cluster, network).paths.filter((path) => path.trace.verdict === 'blocked' && (ownKeys.has(keyOf(path)) || !blockedBefore.has(keyOf(path))));
  const filters = filtersIn(harmed.map(({ trace }) => trace));
  if (filters.length === 0) return edit;
  const opening = openFilters(filters, cluster);
  const mendedCallers = new Set(mended.map(({ caller }) => caller));
  const bystanders = unique(harmed.filter(({ caller }) => !mendedCallers.has(caller)).map(({ caller }) => callerName(caller)));
  return allOf([bystanders.length > 0 ? { ...opening, text: `${opening.text} (without which the next edit cuts off ${listed(bystanders)})` } : opening, edit]);
}
