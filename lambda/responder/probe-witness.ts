import { Check } from './check-input';
import { hingesOnDns, LiveNetwork, ROUTE_53_MS } from './live-network';
import { Miss } from './probe-evidence';
import { appAgrees, provenByFailedConnection } from './proof';
import { assess, Assessment, Path } from '../../lib/cluster/assessment';
import { destinationName } from '../../lib/cluster/need';
import { CLUSTER_GROUP, ProbeProperties } from '../../lib/formats/steps/properties';
import { Answer, answerOf } from '../../lib/network/answer';
import { GroupRule, Network } from '../../lib/network/model';
import { isPublic, seesAllRoutes } from '../../lib/network/routes';
import { Topology } from '../../lib/network/topology';

/** These limits let one round of the probe and one reading of the VPC end within half a minute. */
const DESCRIBE_PATIENCE = { firstCallMs: 5_000, restMs: 10_000, optionalMs: 3_000 };

export const LONGEST_READING_MS = DESCRIBE_PATIENCE.firstCallMs + DESCRIBE_PATIENCE.restMs + ROUTE_53_MS;

/** What EC2 and the app say about a connection that has failed. The probe itself cannot see which hop stops it. */
export class Witness {
  private live?: LiveNetwork;
  private network?: Network;
  private paths: Path[] = [];
  private proven = new Set<Path>();
  private readonly logged = new Set<string>();

  constructor(private readonly check: Check<ProbeProperties>) {}

  /** Reads the VPC again. If EC2 does not answer, we keep the previous reading. */
  public async askEc2(): Promise<void> {
    const { properties: { VpcId, ClusterGroupId }, cluster, view, log } = this.check;
    if (!VpcId) return;
    this.live ??= new LiveNetwork(VpcId, DESCRIBE_PATIENCE, this.check);
    const { network, gaps, lacksDns } = await this.live.read();
    for (const gap of gaps.filter((text) => !this.logged.has(text))) {
      this.logged.add(gap);
      log(gap);
    }
    if (!network) return;
    this.network = withRealClusterGroup(network, ClusterGroupId);
    this.paths = assess(cluster, this.network).paths;
    this.proven = new Set(provenByFailedConnection(this.paths, cluster, this.network, view).filter((path) => !lacksDns || !hingesOnDns(path)));
  }

  /** Whether the caller has pods in the subnet. A profile that names no subnets gets only the cluster's private ones. */
  public runsThere({ caller, probe }: Pick<Miss, 'caller' | 'probe'>): Answer {
    if (caller.subnetIds) return 'yes';
    const known = this.check.view.subnets.find(({ id }) => id === probe.SubnetId)?.isPublic ?? this.isPublicInEc2(probe.SubnetId);
    return answerOf(known === undefined ? undefined : !known);
  }

  /** The latest reading of the VPC. It is absent until EC2 has answered. */
  public get assessment(): Assessment | undefined {
    return this.network && { cluster: this.check.cluster, network: this.network, paths: this.paths };
  }

  /** The path on which EC2 shows a block, if that explains how the connection failed. */
  public blockedPathOf(miss: Miss): Path | undefined {
    const blocked = isLostOnTheWay(miss) ? this.pathsOf(miss).filter(({ trace }) => trace.verdict === 'blocked') : [];
    return blocked.find((path) => this.proven.has(path)) ?? blocked[0];
  }

  public proves(miss: Miss): boolean {
    const { view } = this.check;
    if (miss.failure.fault === 'dns') {
      return this.network?.dnsSupport === false && (!view.makes.vpc || view.warnings.includes('vpc-dns'));
    }
    if (!isLostOnTheWay(miss)) return false;
    const paths = this.pathsOf(miss);
    const ec2Disagrees = paths.some(({ trace }) => trace.verdict === 'open');
    return paths.some((path) => this.proven.has(path)) || (appAgrees(view, miss.probe.SubnetId, miss.need) && !ec2Disagrees);
  }

  private pathsOf({ caller, need, probe }: Miss): Path[] {
    const destination = destinationName(need.destination);
    return this.paths.filter((path) =>
      path.caller === caller && path.subnet.id === probe.SubnetId && destinationName(path.need.destination) === destination);
  }

  private isPublicInEc2(subnetId: string): boolean | undefined {
    const vpc = this.network && Topology.of(this.network);
    return vpc && seesAllRoutes(vpc, vpc.subnet(subnetId)) ? isPublic(vpc, vpc.subnet(subnetId)) : undefined;
  }
}

/** A route or a filter can explain lost packets. It cannot explain a name that does not resolve, or a fault after the server has answered. */
const isLostOnTheWay = ({ failure }: Miss) => failure.fault === 'timeout' || failure.fault === 'refused';

/** The callers name the cluster security group by a stand-in. By now the group exists, and its real rules count. */
function withRealClusterGroup(network: Network, groupId: string | undefined): Network {
  if (!network.securityGroups.some(({ id }) => id === groupId)) return network;
  const renamed = (id: string) => (id === groupId ? CLUSTER_GROUP : id);
  const withPeers = (rules: GroupRule[]) => rules.map((rule) => ({ ...rule, groupId: rule.groupId && renamed(rule.groupId) }));
  return {
    ...network,
    securityGroups: network.securityGroups.filter(({ id }) => id !== CLUSTER_GROUP)
      .map((group) => ({ ...group, id: renamed(group.id), inbound: withPeers(group.inbound), outbound: withPeers(group.outbound) })),
    endpoints: network.endpoints.map((endpoint) => ({ ...endpoint, groupIds: endpoint.groupIds?.map(renamed) })),
  };
}
