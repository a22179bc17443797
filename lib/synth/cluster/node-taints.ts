// The taints that keep pods off a group of nodes.
import { installedIn } from './installed';
import { Launch } from './launch';
import { ClusterSite } from './sites';
import { taintsIn } from '../../cluster/boot/taints';
import { Taint } from '../../cluster/taints';
import { Resource } from '../template/model';
import { field, isUnknown, items, text } from '../template/value';

/** The result is absent if the taints are unknown. */
export const taintsOf = (group: Resource, launch: Launch, site: ClusterSite): Taint[] | undefined =>
  allTaints(group, launch)?.flatMap((taint) => afterStartup(taint, site));

/** Cilium and the CSI drivers ask for a taint such as `ebs.csi.aws.com/agent-not-ready`, and remove it from each node on which they run. */
function afterStartup(taint: Taint, site: ClusterSite): Taint[] {
  const agent = /^(?:node\.)?(\w+)\..*\/agent-not-ready$/.exec(taint.key)?.[1];
  if (agent === undefined) return [taint];
  return installedIn(site).some(({ name }) => name.split('-').includes(agent)) ? [] : [{ ...taint, mayBeRemoved: true }];
}

/** The EKS API has its own spelling of the effects. The third effect, PreferNoSchedule, keeps no pod out. */
const EFFECTS: Record<string, string | undefined> = { NO_SCHEDULE: 'NoSchedule', NO_EXECUTE: 'NoExecute' };

function allTaints(group: Resource, { userData }: Launch): Taint[] | undefined {
  const listed = items(group.get('Taints'));
  const registered = userData && taintsIn(userData);
  if (!registered || listed.some((taint) => isUnknown(field(taint, 'Effect')))) return undefined;
  return [...registered, ...listed.flatMap((taint) => {
    const [key = '', value = '', effect = ''] = ['Key', 'Value', 'Effect'].map((name) => text(field(taint, name)));
    return EFFECTS[effect] ? [{ key, value, effect: EFFECTS[effect] }] : [];
  })];
}
