import { FailedCall } from './aws';
import { Check } from './check-input';
import { DescribePatience } from '../../lib/aws/describe';
import { DescribedDns } from '../../lib/aws/describe-dns';
import { isOwner, toNetwork } from '../../lib/aws/to-network';
import { leavesAGap } from '../../lib/aws/transit';
import { assess, Path } from '../../lib/cluster/assessment';
import { CLUSTER_GROUP } from '../../lib/formats/steps/properties';
import { hide } from '../../lib/network/hide';
import { Network } from '../../lib/network/model';
import { clusterGroup } from '../../lib/network/security-groups';

export interface LiveReading {
  /** Absent if the VPC could not be read. */
  readonly network?: Network;
  readonly failures: FailedCall[];
  /** A sentence for each thing that the reading does not show. */
  readonly gaps: string[];
  /** Set if Route 53 was asked and has not told us all the VPC's private hosted zones and resolver rules. */
  readonly lacksDns?: boolean;
}

/** Whether a zone or a rule that we have not seen could lead the path elsewhere. Only the name of the Kubernetes API is beyond them. */
export const hingesOnDns = ({ need }: Path): boolean => need.destination.kind !== 'api';

/** The first call to Route 53 is brief, because a responder inside a VPC often has no path to it. */
export const ROUTE_53_MS = 3_000;

/** Reads the VPC from AWS, as often as a check asks, and adds what only the app knows of it. */
export class LiveNetwork {
  /** What Route 53 has said so far. A later call that fails must not turn an unknown path into a blocked one. */
  private dns: DescribedDns['dns'] = {};

  constructor(private readonly vpcId: string, private readonly patience: DescribePatience, private readonly check: Check) {}

  public async read(route53Ms = ROUTE_53_MS): Promise<LiveReading> {
    const { aws, cluster } = this.check;
    const reading = await this.askEc2();
    const { network } = reading;
    // A zone or a rule can only make a path unknown, so a network in which all paths are open needs no call.
    if (!network || assess(cluster, network).paths.every(({ trace }) => trace.verdict === 'open')) return reading;
    const { dns, failures } = await aws.describeDns(this.vpcId, cluster.region, route53Ms);
    this.dns = { ...this.dns, ...dns };
    return {
      ...reading,
      network: { ...network, ...this.dns },
      gaps: [...reading.gaps, ...failures.map(failedCall).map(notChecked)],
      lacksDns: !this.dns.hostedZones || !this.dns.resolverRules,
    };
  }

  private async askEc2(): Promise<LiveReading> {
    const { vpcId, check: { aws, cluster, view, properties: { Pending = [] } } } = this;
    const { description: described, failures } = await aws.describeVpc(vpcId, cluster.region, this.patience);
    const failed = failures.filter((failure) => leavesAGap(failure, described)).map(failedCall);
    if (!described) return { failures, gaps: failed.map(notChecked) };

    const description = { ...described, account: cluster.account };
    const live = hide(toNetwork(description), Pending);
    const gaps = [
      ...failed,
      ...isOwner(description) ? [] : [`the NAT gateways, endpoints and security groups of account ${description.vpc.OwnerId}, which owns ${vpcId}`],
      ...Pending.map((part) => `the ${part} that this stack adds later`),
    ];
    const securityGroups = [...live.securityGroups, clusterGroup(CLUSTER_GROUP)];
    return { network: { ...live, dnsZones: [...live.dnsZones, ...view.dnsZones], securityGroups }, failures, gaps: gaps.map(notChecked) };
  }
}

const failedCall = ({ permission, kind, message }: FailedCall) => `what ${permission} shows, as the call failed (${kind}: ${message.replace(/\.$/, '')})`;

const notChecked = (gap: string) => `Not checked: ${gap}.`;
