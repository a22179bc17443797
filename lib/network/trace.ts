// The result of following one connection: immutable data, which the findings and the report put into words.
import { Doubt, Obstacle } from './obstacle';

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
  /** The hops that the packets pass, until they are stopped or we can no longer follow them. */
  readonly hops: Hop[];
  /** The obstacle is present unless the verdict is `open`. */
  readonly obstacle?: Obstacle;
}

export const open = (hops: Hop[]): Trace => ({ verdict: 'open', hops });

export function stopped(obstacle: Obstacle, hops: Hop[] = []): Trace {
  const known = obstacle.kind !== 'unseen' && obstacle.kind !== 'maybe-no-route';
  return { verdict: known ? 'blocked' : 'unknown', hops, obstacle };
}

export const unseen = (cause: Doubt, hops: Hop[] = []): Trace => stopped({ kind: 'unseen', cause }, hops);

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
