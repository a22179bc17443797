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
 * Puts before the edit those that open each filter which, after the change, would stop one of these paths or one that no filter stops now.
 * @param mended The paths that the edit is for.
 */
export function withItsPrerequisites(edit: Fix, change: Change, mended: Path[], assessment: Assessment): Fix {
  const { cluster } = assessment;
  const callers = [...cluster.callers, ...cluster.bystanders ?? []];
  const numbers = new Map(callers.map((caller, index) => [caller, index]));
  const keyOf = ({ caller, subnet, need }: Path) => `${numbers.get(caller)} ${subnet.id} ${destinationName(need.destination)}`;
  const filteredIn = (state: Required<Change>) => assess({ ...state.cluster, callers }, state.network).paths.filter(({ trace }) => trace.obstacle?.kind === 'filter');
  const ownKeys = new Set(mended.map(keyOf));
  const filteredBefore = new Set(filteredIn(assessment).map(keyOf));
  const harmed = filteredIn({ ...assessment, ...change }).filter((path) => ownKeys.has(keyOf(path)) || !filteredBefore.has(keyOf(path)));
  const filters = filtersIn(harmed.map(({ trace }) => trace));
  if (filters.length === 0) return edit;
  const opening = openFilters(filters, cluster);
  const mendedCallers = new Set(mended.map(({ caller }) => caller));
  const bystanders = unique(harmed.filter(({ caller }) => !mendedCallers.has(caller)).map(({ caller }) => callerName(caller)));
  return allOf([bystanders.length > 0 ? { ...opening, text: `${opening.text} (without which the next edit cuts off ${listed(bystanders)})` } : opening, edit]);
}
