import { EC2Client } from '@aws-sdk/client-ec2';
import { COMMAND_MS, explainFailure, openAccess } from './aws-access';
import { VpcAddress } from './context-file';
import { Problem } from './problem';
import { ROUTE_53_PATIENCE_MS } from '../aws/access';
import { adviceOnAll } from '../aws/advice';
import { describeParts, findVpc } from '../aws/describe';
import { describeDns } from '../aws/describe-dns';
import { DescribeFailure, OptionalPart } from '../aws/failure';
import { isOwner, toNetwork } from '../aws/to-network';
import { counted } from '../findings/phrases';
import { makeSnapshot, Snapshot } from '../formats/snapshot/schema';
import { Deadline, SYSTEM_CLOCK } from '../util/clock';

export type Progress = (line: string) => void;

export interface SnapshotRun {
  readonly profile?: string;
  /** The end of the whole command, however many VPCs it reads. */
  readonly deadline: Deadline;
  readonly progress: Progress;
}

export const startRun = (profile: string | undefined, progress: Progress): SnapshotRun =>
  ({ profile, progress, deadline: Deadline.after(COMMAND_MS, SYSTEM_CLOCK) });

/** `failures` holds the optional calls that failed. Any other failure is thrown, so that an incomplete snapshot never replaces a good one. */
export async function takeSnapshot(address: VpcAddress, run: SnapshotRun): Promise<{ snapshot: Snapshot; failures: DescribeFailure[] }> {
  const { vpcId, region } = address;
  const { profile, deadline, progress } = run;
  const access = await openAccess({ region, profile, deadline });
  progress(`Reading ${vpcId} in ${region} ...`);
  const ec2 = access.senderFor(EC2Client);
  const vpc = await findVpc(ec2, vpcId).catch((failure) => Promise.reject(explain(failure, address, profile)));
  const [parts, names] = await Promise.all([
    describeParts(ec2, vpc),
    describeDns(vpcId, region, (ClientClass) => access.senderFor(ClientClass, ROUTE_53_PATIENCE_MS)),
  ]);
  access.close();
  const failures = [...parts.failures, ...names.failures];
  const fatal = failures.find(({ isOptional }) => !isOptional);
  if (fatal) throw explain(fatal, address, profile);

  const network = { ...toNetwork(parts.description), ...names.dns };
  const { subnets, routeTables, acls, securityGroups, nats, endpoints } = network;
  const counts = { 'subnet': subnets, 'route table': routeTables, 'ACL': acls, 'security group': securityGroups, 'NAT gateway': nats, 'endpoint': endpoints };
  progress(`  ${Object.entries(counts).map(([noun, items]) => counted(items.length, noun)).join(', ')}`);
  for (const failure of failures) progress(`  ${LEFT_OUT[failure.part!]}: ${failure.permission} failed (${failure.summary}).`);
  adviceOnAll(failures).forEach((advice) => progress(`  ${advice}`));
  if (!isOwner(parts.description)) {
    progress(`  Account ${network.ownerId} owns this VPC, and its NAT gateways, endpoints and security groups are hidden from you. For full verdicts, ask it for a snapshot.`);
  }
  return { snapshot: makeSnapshot(network, region, new Date(access.now())), failures };
}

const LEFT_OUT: Record<OptionalPart, string> = {
  'public-access': 'Block Public Access is left out',
  'attachments': 'The attachments to transit gateways are left out',
  'hosted-zones': 'A part of Route 53 is left out',
  'resolver-rules': 'A part of Route 53 is left out',
};

function explain(failure: DescribeFailure, { vpcId, region }: VpcAddress, profile?: string): Problem {
  return failure.kind === 'not-found'
    ? new Problem(`There is no ${vpcId} in ${region} that these credentials can see`, 'Check --vpc-id, --region and --profile.')
    : explainFailure(failure, { region, profile, serviceName: 'EC2', toAllow: 'Allow it, as the policy AmazonEC2ReadOnlyAccess does' });
}
