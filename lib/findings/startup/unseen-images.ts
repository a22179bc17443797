import { assess } from '../../cluster/assessment';
import { Chart } from '../../cluster/contents';
import { Caller } from '../../cluster/model';
import { likelyHosts } from '../../cluster/placement';
import { Startup } from '../../cluster/startup';
import { notChecked, Observation } from '../finding';
import { namesOf } from '../phrases';
import { Rule } from '../rule';

/** A chart that is copied to ECR still pulls its default images, which are nearly always on the internet. */
export const unseenImages: Rule<Startup, Observation> = { id: 'unverified', check };

/** It stands for any public registry. */
const PUBLIC_IMAGE = { kind: 'image', repository: 'docker.io/any' } as const;

function check({ cluster, network }: Startup): Observation[] {
  const { charts = [], hosts = [] } = cluster.contents ?? {};
  const unseen = charts.filter(({ isAwaited, hasUnseenImages }) => isAwaited && hasUnseenImages);
  if (unseen.length === 0) return [];

  const pullers = cluster.callers.filter(({ kind }) => HOST_KINDS.includes(kind))
    .map((caller): Caller => ({ ...caller, kind: 'workload', features: [PUBLIC_IMAGE] }));
  const blocked = assess({ ...cluster, callers: pullers }, network).paths.filter(({ trace }) => trace.verdict === 'blocked' || trace.obstacle?.kind === 'maybe-no-route');
  const closedHostIds = new Set(blocked.flatMap(({ caller }) => caller.startedBy ?? []));
  const inDoubt = unseen.filter(({ pod }: Chart) => likelyHosts(pod, hosts).some(({ id }) => closedHostIds.has(id)));
  if (inDoubt.length === 0) return [];
  return [notChecked(`The images of ${namesOf(inDoubt)} were not all checked, because synth cannot tell from the values where each comes from. `
    + 'Synth sees no way from those pods to the internet, so copy each image to ECR in this region, and name the copy in the values.')];
}

const HOST_KINDS: Caller['kind'][] = ['fargate-pods', 'managed-nodes', 'self-managed-nodes', 'auto-mode-nodes'];
