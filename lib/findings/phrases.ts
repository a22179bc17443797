// The pieces that several findings share.
import { Assessment, isForeign, Path } from '../cluster/assessment';
import { callerName, Runtime, runtimeOf } from '../cluster/callers';
import { Cluster } from '../cluster/model';
import { destinationName } from '../cluster/need';
import { subnetsIn } from '../cluster/paths';
import { Subnet } from '../network/model';
import { groupBy, unique } from '../util/collections';

const LONGEST_LIST = 16;

export function listed(items: string[]): string {
  const shown = items.length > LONGEST_LIST ? [...items.slice(0, LONGEST_LIST), `${items.length - LONGEST_LIST} more`] : items;
  return shown.length > 1 ? `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}` : shown.join('');
}

const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

const names = (subnets: Subnet[]): string => listed(subnets.map((subnet) => subnet.name));

export const subnetsPhrase = (subnets: Subnet[]): string => `${subnets.length === 1 ? 'subnet' : 'subnets'} ${names(subnets)}`;

/** "Subnets A and B cannot reach X, because Y" */
export const cannotReach = (paths: Path[], what: string, verb = 'cannot'): string =>
  `${capitalized(subnetsPhrase(subnetsIn(paths)))} ${verb} reach ${what}, because ${paths[0].trace.obstacle?.reason}`;

const destinationLabel = ({ need: { destination } }: Path) =>
  destination.kind === 'api' ? 'Kubernetes API' : destinationName(destination);

/** A row for each caller: what it needs, and where, if not in all the subnets named. */
export function needsTable(paths: Path[]): string[] {
  const subnetCount = subnetsIn(paths).length;
  const rows = groupBy(paths, (path) => `${callerName(path.caller)} ${path.need.purpose}`).map((own) => {
    const [{ caller, need }] = own;
    const subnets = subnetsIn(own);
    // A function's detail is its main job, which a purpose replaces.
    const name = callerName(need.purpose && runtimeOf(caller) === 'lambda' ? { ...caller, detail: undefined } : caller);
    const who = `${name}${need.purpose ? `, for ${need.purpose}` : ''}${subnets.length < subnetCount ? `, in ${names(subnets)}` : ''}`;
    return { what: unique(own.map(destinationLabel)).sort().join(', '), who };
  });
  const width = Math.max(...rows.map((row) => row.what.length));
  return rows.map(({ what, who }) => `  ${what.padEnd(width)}   needed by ${who}`);
}

const CONSEQUENCES: Record<Runtime, string> = {
  lambda: 'The deployment would hang, then roll back.',
  node: 'Nodes would not join the cluster, which shows as an endless "waiting for nodes" or a DEGRADED CoreDNS add-on.',
  pod: 'Pods there would stay Pending or fail to pull their images.',
};

/** What the user would see. Pods go unmentioned when the deployment stops before they matter. */
export function consequence(paths: Path[]): string {
  const runtimes = new Set(paths.filter((path) => path.need.certain).map((path) => runtimeOf(path.caller)));
  if (runtimes.size === 0) return 'The deployment may succeed, but these calls would time out.';
  if (runtimes.has('lambda')) runtimes.delete('pod');
  return [...runtimes]
    .sort()
    .map((runtime) => CONSEQUENCES[runtime])
    .join(' ');
}

/** Offered only if these callers have other subnets that work, in enough zones for EKS. */
export function leaveOut(paths: Path[], assessment: Assessment): string[] {
  const callers = new Set(paths.map((path) => path.caller));
  const working = groupBy(
    assessment.paths.filter((path) => callers.has(path.caller)),
    (path) => path.subnet.id,
  )
    .filter((own) => own.every((path) => path.trace.verdict === 'open'))
    .map(([path]) => path.subnet);
  if (unique(working.map((subnet) => subnet.zone ?? subnet.id)).length < 2) return [];
  const ownSelection = paths.every(({ caller }) => caller.subnetIds && runtimeOf(caller) !== 'lambda');
  const these = subnetsIn(paths).length === 1 ? 'this subnet' : 'these subnets';
  return [`leave ${these} out of ${ownSelection ? 'the subnet selection' : 'vpcSubnets'} (${names(working)} work)`];
}

export const addEndpoints = ({ cluster, network }: Assessment): string =>
  isForeign(network, cluster) ? "ask the VPC's owner to add the endpoints" : repairAdvice(cluster);

export function repairAdvice(cluster: Cluster): string {
  if (cluster.repairableBy === 'cluster') return 'call cluster.addVpcEndpoints()';
  if (cluster.repairableBy === 'preflight') return 'call addVpcEndpoints() on a ClusterPreflight for this cluster';
  return 'add the endpoints (a gateway for s3, interfaces with private DNS for the rest)';
}

export const ownFixes = (paths: Path[]): string[] => unique(paths.flatMap((path) => path.trace.obstacle?.fix ?? []));

export const fix = (options: string[]): string => `Fix: ${options.join(', or ')}.`;

export const snapshotCommand = (vpcId: string, region: string): string => `npx cdk-eks-preflight snapshot --vpc-id ${vpcId} --region ${region}`;
