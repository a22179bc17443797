import { Acknowledgements } from './acknowledgements';
import { traceApi } from './api-path';
import { needsOf, returnPortsOf } from './callers';
import { InsidePath } from './inside/model';
import { Caller, Cluster } from './model';
import { Destination, destinationName, Need } from './need';
import { uncertain } from './services';
import { domainTakingHost } from '../network/dns';
import { Client } from '../network/flow';
import { traceInternet } from '../network/internet-path';
import { Endpoint, Network, Subnet } from '../network/model';
import { HTTPS, tcp } from '../network/ports';
import { isPublic, seesAllRoutes } from '../network/routes';
import { traceCentralService, traceService } from '../network/service-path';
import { Topology } from '../network/topology';
import { Trace, unseen } from '../network/trace';
import { usableLink } from '../network/transit';
import { isKnown } from '../network/unknown-text';

/** One need of one caller, followed from one of its subnets. */
export interface Path {
  readonly caller: Caller;
  readonly need: Need;
  readonly subnet: Subnet;
  /** Present if the subnet is not in the cluster's own VPC. */
  readonly otherVpc?: Network;
  readonly trace: Trace;
}

export interface Assessment {
  readonly cluster: Cluster;
  readonly network: Network;
  readonly paths: Path[];
  /** The paths between the parts of the cluster. The checks at deploy and the repair do not trace them. The default is none. */
  readonly insidePaths?: InsidePath[];
  /** The default is none. */
  readonly acknowledgements?: Acknowledgements;
  /** What the reader of the cluster could not verify, apart from the paths. */
  readonly notes?: Note[];
}

export interface Note {
  /** One or more whole sentences. */
  readonly text: string;
  readonly subnets?: Subnet[];
  /** Set if the note only informs, and is not about something that synth could not check. */
  readonly isRemark?: boolean;
}

/**
 * Traces every need from every subnet, because neither Lambda nor Fargate lets a caller choose among its subnets.
 * @param otherNetworks The VPCs of callers that are not in the cluster's own.
 */
export function assess(cluster: Cluster, network: Network, otherNetworks: Network[] = []): Assessment {
  const paths = cluster.callers.flatMap((caller) => {
    const elsewhere = otherNetworks.find(({ subnets }) => subnets.some(({ id }) => caller.subnetIds?.includes(id)));
    const vpc = Topology.of(elsewhere ?? network);
    const clients = subnetsOf(caller, cluster, vpc).map((subnet): Client =>
      ({ subnet, groupIds: caller.groupIds, hasPublicIp: hasPublicIp(caller, subnet), returnPorts: returnPortsOf(caller) }));
    const traceOf = (client: Client, destination: Destination) => {
      const mayBePlainHttp = destination.kind === 'internet' && destination.port !== HTTPS;
      if (caller.proxied || (caller.hasOnlyHttpProxy && mayBePlainHttp)) return THROUGH_PROXY;
      return elsewhere && destination.kind === 'api' ? unseen({ code: 'other-vpc' }) : trace(vpc, client, destination, cluster);
    };
    return needsOf(caller, cluster).flatMap((need) => {
      const own = clients.map((client): Path => {
        const path = { caller, need, subnet: client.subnet, otherVpc: elsewhere, trace: traceOf(client, need.destination) };
        // A network team may connect a new VPC to its central endpoints while the cluster is being created. So only the probe enforces these.
        return path.trace.verdict === 'blocked' && isCentral(need.destination, cluster) ? { ...path, need: uncertain(need) } : path;
      });
      return caller.subnetIds ? own : allowForPublicSubnets(own, vpc);
    });
  });
  return { cluster, network, paths };
}

/** The endpoints that serve, or may serve, a service which the cluster needs. */
export function endpointsFor(cluster: Cluster, { endpoints }: Network): Endpoint[] {
  if (endpoints.length === 0) return [];
  const needed = new Set(cluster.callers.flatMap((caller) => needsOf(caller, cluster)).map(({ destination }) => destinationName(destination)));
  return endpoints.filter(({ service }) => service === undefined || needed.has(service));
}

/** Whether the VPC is known to be another account's. */
export const isForeign = ({ ownerId }: Network, { account }: Cluster): boolean =>
  ownerId !== undefined && isKnown(account) && ownerId !== account;

/** Whether the app declares that an endpoint out of sight serves the destination. */
export const isCentral = (destination: Destination, { centralEndpoints = [] }: Cluster): boolean =>
  destination.kind === 'service' && centralEndpoints.includes(destination.service);

const THROUGH_PROXY = unseen({ code: 'proxy' }, [{ kind: 'proxy', name: 'a proxy' }]);

/** A profile that names no subnets gets the cluster's private ones. EKS refuses a profile's public subnets, so no pod runs in those. */
export function subnetsOf({ kind, subnetIds }: Caller, { controlPlane }: Cluster, vpc: Topology): Subnet[] {
  const subnets = (subnetIds ?? controlPlane?.subnetIds ?? []).map((id) => vpc.subnet(id));
  if (subnetIds && kind !== 'fargate-pods') return subnets;
  return subnets.filter((subnet) => !isPublic(vpc, subnet) && (subnetIds || subnet.lookedUpAs !== 'public'));
}

/** If we cannot see the routes, we cannot tell which subnets a profile gets when it names none. Only a block in all of them is certain. */
function allowForPublicSubnets(paths: Path[], vpc: Topology): Path[] {
  if (paths.every((path) => path.trace.verdict === 'blocked')) return paths;
  return paths.map((path) =>
    path.trace.verdict !== 'blocked' || path.subnet.lookedUpAs || seesAllRoutes(vpc, path.subnet)
      ? path
      : { ...path, trace: unseen({ code: 'maybe-public-subnet' }) },
  );
}

function hasPublicIp({ publicIp = 'no' }: Caller, subnet: Subnet): boolean | undefined {
  if (publicIp === 'subnet-default') return subnet.assignsPublicIp;
  return publicIp === 'maybe' ? undefined : publicIp === 'yes';
}

function trace(vpc: Topology, client: Client, destination: Destination, cluster: Cluster): Trace {
  switch (destination.kind) {
    case 'service':
      return isCentral(destination, cluster)
        ? traceCentralService(vpc, client, destination.service)
        : traceService(vpc, client, destination, cluster.region);
    case 'api':
      return traceApi(vpc, client, cluster.controlPlane);
    case 'internet':
      return traceHost(vpc, { ...client, traffic: tcp(destination.port) }, destination.host, cluster.region);
  }
}

/** A host may be the user's own, inside the VPC or in a connected network. Only DNS would tell, so such a path is unknown. */
function traceHost(vpc: Topology, client: Client, host: string, region: string): Trace {
  const outward = traceInternet(vpc, client);
  if (outward.verdict === 'open') return outward;
  if (!isKnown(host)) return unseen({ code: 'unknown-host' });
  const name = host.toLowerCase().replace(/:\d+$/, '');
  const inPrivateZone = domainTakingHost(vpc.network, name) !== undefined;
  const couldBeHidden = vpc.hides('dns-zones') || vpc.network.customResolver || usableLink(vpc, client) !== undefined;
  // A VPC endpoint or an internal load balancer may serve an AWS host name of this region.
  const isNearby = name.includes(`.${region}.`) && /\.amazonaws\.|\.aws$/.test(name);
  return inPrivateZone || isNearby || PRIVATE_HOST.test(name) || (couldBeHidden && !PUBLIC_HOST.test(name))
    ? unseen({ code: 'private-host', host })
    : outward;
}

const PRIVATE_HOST = /^[^.]+$|^[\d.]+$|\.(internal|local|corp|lan|intranet|private|home\.arpa)$|\.vpce\.|^internal-/;
const PUBLIC_HOST = /\.dkr\.ecr\.|(^|\.)(github\.io|ghcr\.io|docker\.io|quay\.io|ecr\.aws|k8s\.io)$/;
