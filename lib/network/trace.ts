// The result of following one connection: immutable data, which the findings and the report put into words.
import { Doubt, Filter, Obstacle } from './obstacle';

export type Verdict = 'open' | 'blocked' | 'unknown';

/** Something that the packets pass after they leave the caller's subnet. */
export interface Hop {
  readonly kind: 'endpoint' | 'nat' | 'internet-gateway' | 'transit' | 'peering' | 'appliance' | 'blackhole' | 'proxy' | 'api';
  readonly name: string;
  /** Present on an endpoint, because the endpoints of two stacks can have the same name. */
  readonly id?: string;
}

export interface Trace {
  readonly verdict: Verdict;
  /** The hops to which the routes lead, until they end or we can no longer follow them. */
  readonly hops: Hop[];
  /** Present if a filter drops the packets before they have passed all the hops. */
  readonly hopsPassed?: number;
  /** The obstacle is present unless the verdict is `open`. */
  readonly obstacle?: Obstacle;
}

export const open = (hops: Hop[]): Trace => ({ verdict: 'open', hops });

export function stopped(obstacle: Obstacle, hops: Hop[] = []): Trace {
  const known = obstacle.kind !== 'unseen' && obstacle.kind !== 'maybe-no-route';
  return { verdict: known ? 'blocked' : 'unknown', hops, obstacle };
}

export const unseen = (cause: Doubt, hops: Hop[] = []): Trace => stopped({ kind: 'unseen', cause }, hops);

/** The filters that stop these traces, or would once the others are opened. */
export const filtersIn = (traces: Trace[]): Filter[] =>
  traces.flatMap(({ obstacle }) => (obstacle?.kind === 'filter' ? [obstacle.cause, ...obstacle.further] : []));

/** The packets take one of these paths and we cannot tell which, so only a verdict that all share is certain. */
export function oneOf(traces: Trace[], doubt: Doubt): Trace {
  const [first] = traces;
  if (traces.every((trace) => trace.verdict === first.verdict && trace.verdict !== 'unknown')) {
    return traces.find((trace) => trace.obstacle?.kind === 'filter') ?? first;
  }
  const hopeful = traces.filter((trace) => trace.verdict !== 'blocked');
  const working = hopeful.find((trace) => trace.verdict === 'open');
  return hopeful.find((trace) => trace.obstacle?.kind === 'unseen') ?? (working ? unseen(doubt, working.hops) : hopeful[0]);
}
