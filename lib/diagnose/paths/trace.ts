// Traces the paths of a live cluster with synth's engine. What works is evidence too, and can overrule a trace.
import { callersOf, hasReadyNodeIn, LiveCaller, membersIn, podCallersOf, Standing, standingOf } from './callers';
import { TracedInside } from './inside';
import { assess, Assessment, Path } from '../../cluster/assessment';
import { destinationName } from '../../cluster/need';
import { groupBy } from '../../util/collections';
import { isOutOfTouch } from '../groups';
import { LiveCluster } from '../model';

interface ObservedPath extends Path {
  readonly live: LiveCaller;
  readonly standing: Standing;
}

export interface LivePath extends ObservedPath {
  /** Set on a blocked or unknown path that does no harm now, as far as what runs there shows. */
  readonly isOverruled: boolean;
}

/** A path that only may be missing matters where something fails. */
export const mayBeAtFault = ({ trace, standing, isOverruled }: LivePath): boolean =>
  !isOverruled && (trace.verdict === 'blocked' || standing === 'failing');

export interface TracedCluster extends LiveCluster {
  /** Absent if the VPC could not be read. */
  readonly assessment?: Omit<Assessment, 'paths'> & { readonly paths: LivePath[] };
  readonly inside?: TracedInside;
}

export function tracePaths(cluster: LiveCluster): TracedCluster['assessment'] {
  const { name, network, region, account, controlPlane } = cluster;
  if (!network) return undefined;
  const callers = new Map(callersOf(cluster).map((live) => [live.caller, live]));
  const bystanders = podCallersOf(cluster);
  const assessment = assess({ name, region, account, audience: 'aws', controlPlane, callers: [...callers.keys()], bystanders }, network);
  const observed = assessment.paths.map((path): ObservedPath => {
    const live = callers.get(path.caller)!;
    return { ...path, live, standing: standingOf(path.subnet.id, live, cluster) };
  });

  const waysOf = (paths: ObservedPath[]) => new Set(paths.map(wayOf));
  const usedByNodes = waysOf(observed.filter(({ subnet, live }) => hasReadyNodeIn(subnet, live, cluster)));
  const ofProfiles = observed.filter(({ caller, standing }) => caller.kind === 'fargate-pods' && standing === 'working');
  const usedByProfiles = waysOf(ofProfiles);
  // A working profile shows that one of its subnets works. If all of them look blocked, then it is the trace that is wrong.
  const byNeed = groupBy(ofProfiles, ({ live, need }) => `${live.subject.id} ${destinationName(need.destination)}`);
  const misjudged = waysOf(byNeed.filter((own) => own.every(({ trace }) => trace.verdict === 'blocked')).flat());

  const paths = observed.map((path): LivePath => {
    const way = wayOf(path);
    if (path.trace.verdict === 'blocked') return { ...path, isOverruled: !isFault(path, usedByNodes.has(way) || misjudged.has(way)) };
    return { ...path, isOverruled: path.trace.verdict === 'unknown' && (usedByNodes.has(way) || usedByProfiles.has(way)) };
  });
  return { ...assessment, paths };
}

/** Paths go the same way if the same kind of caller takes them through the same route table and network ACL. */
const wayOf = ({ caller, subnet, need }: Path) =>
  [caller.kind, caller.groupIds, caller.publicIp, subnet.routeTableId, subnet.aclId, destinationName(need.destination)].join(' ');

function isFault({ need, trace, standing, live, subnet, caller }: ObservedPath, isShownToWork: boolean): boolean {
  if (standing === 'failing') {
    // A kubelet that says that its node is not ready has reached the API.
    return need.destination.kind !== 'api' || live.members.length === 0 || membersIn(subnet.id, live).some(isOutOfTouch);
  }
  if (standing === 'idle' || (!need.certain && caller.kind !== 'auto-mode-nodes')) return false;
  // What runs already keeps its connections and its images. But a route whose target is gone was meant to work, and the next node will fail.
  if (trace.hops.at(-1)?.kind === 'blackhole') return true;
  if (standing === 'working' && caller.kind !== 'fargate-pods') return false;
  return !isShownToWork;
}
