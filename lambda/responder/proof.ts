// Decides whether a block is proven, so that a check need not wait for it to clear. There are three witnesses: the app, EC2 and a live
// connection. A block is proven if two of them agree, or if EC2 shows it and nothing that this deployment adds could open it.
// If a resource of this deployment is merely not there yet, that proves nothing.
import { assess, Path } from '../../lib/cluster/assessment';
import { Cluster } from '../../lib/cluster/model';
import { destinationName } from '../../lib/cluster/need';
import { AppView } from '../../lib/formats/steps/app-view';
import { hide } from '../../lib/network/hide';
import { Endpoint, Network, NetworkPart } from '../../lib/network/model';
import { Trace } from '../../lib/network/trace';
import { isKnown } from '../../lib/network/unknown-text';

/** Whether synth found this destination blocked from this subnet, even with all that the app adds. */
export const appAgrees = ({ subnets }: AppView, subnetId: string, { destination }: Path['need']): boolean =>
  subnets.some(({ id, blocked }) => id === subnetId && blocked?.includes(destinationName(destination)));

/** The paths that EC2 shows blocked, and that are proven without a connection. */
export function provenByEc2(paths: Path[], cluster: Cluster, network: Network, view: AppView): Path[] {
  const settled = tracesAllowingFor(['routes', 'acls', 'security-groups'], cluster, network, view);
  return paths.filter((path, index) => isBlocked(path.trace) && (isBlocked(settled[index]) || appAgrees(view, path.subnet.id, path.need)));
}

/** The paths that are proven if a connection along them fails. A blackhole or a filter then counts even on a route of this deployment. */
export function provenByFailedConnection(paths: Path[], cluster: Cluster, network: Network, view: AppView): Path[] {
  const proven = new Set(provenByEc2(paths, cluster, network, view));
  const onPresentRoutes = tracesAllowingFor(['acls', 'security-groups'], cluster, network, view);
  return paths.filter((path, index) => proven.has(path) || (isBlocked(path.trace) && isRealBlock(onPresentRoutes[index])));
}

/** The network without the facts, other than paths, that this deployment may have changed since EC2 last looked. */
export function withoutUnsettledFacts(network: Network, { makes }: AppView): Network {
  return {
    ...network,
    ...makes.vpc ? { dnsSupport: undefined, dnsHostnames: undefined } : {},
    ...makes.routes ? { routeTables: [] } : {},
  };
}

const isBlocked = (trace: Trace) => trace.verdict === 'blocked';

/** Whether a filter or a blackhole stops the packets. A route that is only missing may be one that EC2 does not show yet. */
const isRealBlock = (trace: Trace) => isBlocked(trace) && (trace.obstacle?.kind !== 'no-route' || trace.hops.at(-1)?.kind === 'blackhole');

/**
 * Traces every path again, as if EC2 had yet to show the app's endpoints and what the app adds to `parts`. To hide a part changes no
 * caller and no subnet, so the traces are in the order of the first assessment's paths.
 */
function tracesAllowingFor(parts: NetworkPart[], cluster: Cluster, network: Network, { makes, endpointServices }: AppView): Trace[] {
  const unseen = endpointServices.map((service): Endpoint =>
    ({ id: `unseen ${service}`, name: service, kind: 'interface', service: isKnown(service) ? service : undefined, uncertain: true }));
  const hidden = hide(network, parts.filter((part) => makes[part]));
  return assess(cluster, { ...hidden, endpoints: [...network.endpoints, ...unseen] }).paths.map((path) => path.trace);
}
