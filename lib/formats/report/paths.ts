import { PathReport } from './model';
import { Path } from '../../cluster/assessment';
import { callerName } from '../../cluster/callers';
import { destinationName } from '../../cluster/need';
import { obstacleKeyOf, reasonOfPath } from '../../findings/reasons';
import { readable } from '../../network/unknown-text';
import { groupBy, unique } from '../../util/collections';

/** Merges the paths that differ only in their caller. */
export function reportPaths(paths: Path[]): PathReport[] {
  const keyOf = (path: Path) => JSON.stringify([path.subnet.id, destinationName(path.need.destination), path.trace.hops, obstacleKeyOf(path)]);
  return groupBy(paths, keyOf).map((alike) => {
    const [{ subnet, need, trace }] = alike;
    const reason = reasonOfPath(alike[0]);
    return {
      subnet: readable(subnet.name),
      destination: readable(destinationName(need.destination)),
      callers: unique(alike.map((path) => readable(callerName(path.caller)))),
      verdict: trace.verdict,
      hops: trace.hops.map((hop) => ({ kind: hop.kind, name: readable(hop.name) })),
      reason: reason && readable(reason),
    };
  });
}
