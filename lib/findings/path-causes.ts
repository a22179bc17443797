// What every finding about paths says: the causes, who needs what, and what the user would see.
import { Finding } from './finding';
import { namesOf, OUR_COMMAND } from './phrases';
import { byObstacle, reasonOfPath } from './reasons';
import { Path } from '../cluster/assessment';
import { callerName, CALLERS, Runtime, runtimeOf } from '../cluster/callers';
import { destinationName } from '../cluster/need';
import { subnetsIn } from '../cluster/paths';
import { groupBy, unique } from '../util/collections';

const MOST_CAUSES = 5;

/** Whether the callers exist already, so that their reader is not deploying anything. */
export const isLive = (paths: Path[]): boolean => paths.every(({ caller }) => caller.audience === 'aws');

/** Gives each cause a table of the calls that it stops. `explanation` follows the causes. */
export function describeCauses(paths: Path[], explanation: string[]): Pick<Finding, 'causes' | 'explanation'> {
  const subnetCount = subnetsIn(paths).length;
  const groups = byObstacle(paths);
  const causes = groups.slice(0, MOST_CAUSES).map((alike) => {
    const subnets = subnetsIn(alike);
    return { text: reasonOfPath(alike[0]) ?? '', where: subnets.length < subnetCount ? namesOf(subnets) : undefined, details: needsTable(alike) };
  });
  if (groups.length === causes.length) return { causes, explanation };
  const where = isLive(paths) ? 'The table of paths has each.' : `To see each, run: ${OUR_COMMAND} report`;
  return { causes, explanation: [`There are ${groups.length} causes in all. ${where}`, ...explanation] };
}

const destinationLabel = ({ need: { destination } }: Path) => (destination.kind === 'api' ? 'Kubernetes API' : destinationName(destination));

/** The table has a row for each caller. A row names subnets only if the caller is not stopped in all of them. */
function needsTable(paths: Path[]): string[] {
  const subnetCount = subnetsIn(paths).length;
  const rows = groupBy(paths, (path) => `${callerName(path.caller)} ${path.need.purpose}`).map((own) => {
    const [{ caller, need }] = own;
    const subnets = subnetsIn(own);
    // The detail of a function is its main job, which would mislead beside another purpose.
    const name = callerName(need.purpose && runtimeOf(caller) === 'lambda' ? { ...caller, detail: undefined } : caller);
    const purpose = need.purpose ? `, for ${need.purpose}` : '';
    const where = subnets.length < subnetCount ? `, in ${namesOf(subnets)}` : '';
    return { what: unique(own.map(destinationLabel)).sort().join(', '), who: name + purpose + where };
  });
  const width = Math.max(...rows.map((row) => row.what.length));
  return rows.map(({ what, who }) => `${what.padEnd(width)}   needed by ${who}`);
}

const CONSEQUENCES: Record<Runtime, string> = {
  lambda: 'The deployment would hang, then roll back.',
  node: 'Nodes would not join the cluster, which shows as an endless "waiting for nodes" or a DEGRADED CoreDNS add-on.',
  pod: 'Pods there would stay Pending or fail to pull their images.',
};

/** Says what the user would see. It leaves out the pods if the deployment stops before they matter. */
export function consequence(paths: Path[]): string {
  if (isLive(paths)) return 'Without these paths, a new node there cannot join, or a new pod cannot start.';
  const runtimes = new Set(paths.filter((path) => path.need.certain).map((path) => runtimeOf(path.caller)));
  if (runtimes.size === 0) {
    return unique(paths.flatMap(({ caller }) => CALLERS[caller.kind].ifCutOff ?? [])).join(' ') || 'These calls would time out, which may stop the deployment.';
  }
  if (runtimes.has('lambda')) runtimes.delete('pod');
  return [...runtimes].sort().map((runtime) => CONSEQUENCES[runtime]).join(' ');
}
