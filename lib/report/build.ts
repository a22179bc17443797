import { PathReport } from './model';
import { Path } from '../cluster/assessment';
import { callerName } from '../cluster/callers';
import { destinationName } from '../cluster/need';
import { readable } from '../network/unknown-text';
import { groupBy, unique } from '../util/collections';

/** Merges the paths that differ only in their caller. */
export function reportPaths(paths: Path[]): PathReport[] {
  return groupBy(paths, ({ subnet, need, trace }) =>
    JSON.stringify([subnet.id, destinationName(need.destination), trace.verdict, trace.hops, trace.obstacle?.reason]),
  ).map((alike) => {
    const [{ subnet, need, trace }] = alike;
    return {
      subnet: readable(subnet.name),
      destination: readable(destinationName(need.destination)),
      callers: unique(alike.map((path) => readable(callerName(path.caller)))),
      verdict: trace.verdict,
      hops: trace.hops.map((hop) => ({ kind: hop.kind, name: readable(hop.name) })),
      reason: trace.obstacle && readable(trace.obstacle.reason),
    };
  });
}
