import { DescribedVpc } from './aws';
import { Check } from './check-input';
import { CLUSTER_GROUP } from '../../lib/deploy/properties';
import { DescribePatience } from '../../lib/live/describe';
import { isOwner, toNetwork } from '../../lib/live/to-network';
import { hide } from '../../lib/network/hide';
import { Network } from '../../lib/network/model';
import { clusterGroup } from '../../lib/network/security-groups';

export interface Reading {
  /** Absent if the VPC could not be read. */
  readonly network?: Network;
  readonly failures: DescribedVpc['failures'];
  /** A sentence for each thing that the reading does not show. */
  readonly gaps: string[];
}

/** Reads the VPC from EC2, and adds what only the app knows of it. */
export async function readNetwork(vpcId: string, patience: DescribePatience, { aws, cluster, view, properties }: Check): Promise<Reading> {
  const { description: described, failures } = await aws.describeVpc(vpcId, cluster.region, patience);
  const failed = failures.map(({ action, kind, message }) => `what ec2:${action} shows, as the call failed (${kind}: ${message.replace(/\.$/, '')})`);
  if (!described) return { failures, gaps: failed.map(notChecked) };

  const description = { ...described, account: cluster.account };
  const { Pending = [] } = properties;
  const live = hide(toNetwork(description), Pending);
  const gaps = [
    ...failed,
    ...isOwner(description) ? [] : [`the NAT gateways, endpoints and security groups of account ${description.vpc.OwnerId}, which owns ${vpcId}`],
    ...Pending.map((part) => `the ${part} that this stack adds later`),
  ];
  const network = { ...live, dnsZones: [...live.dnsZones, ...view.dnsZones], securityGroups: [...live.securityGroups, clusterGroup(CLUSTER_GROUP)] };
  return { network, failures, gaps: gaps.map(notChecked) };
}

const notChecked = (gap: string) => `Not checked: ${gap}.`;
