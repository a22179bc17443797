import { agentFor, explainFailure } from './aws-access';
import { VpcAddress } from './context-file';
import { Problem } from './problem';
import { describeParts, ec2Client, findVpc } from '../aws/describe';
import { describeDns } from '../aws/describe-dns';
import { DescribeFailure, OptionalPart } from '../aws/failure';
import { isOwner, toNetwork } from '../aws/to-network';
import { counted } from '../findings/phrases';
import { makeSnapshot, Snapshot } from '../formats/snapshot/schema';

export type Progress = (line: string) => void;

/** The first call also waits for the credentials, which may come from another program. */
const PATIENCE = { firstCallMs: 60_000, restMs: 120_000 };

/** A build machine may have a path to EC2 and none to Route 53. */
const ROUTE_53_MS = 10_000;

/** `failures` holds the optional calls that failed. Any other failure is thrown, so that an incomplete snapshot never replaces a good one. */
export async function takeSnapshot(
  address: VpcAddress, profile: string | undefined, progress: Progress,
): Promise<{ snapshot: Snapshot; failures: DescribeFailure[] }> {
  const { vpcId, region } = address;
  progress(`Reading ${vpcId} in ${region} ...`);
  const client = ec2Client({ region, profile }, agentFor(`ec2.${region}.amazonaws.com`));
  const vpc = await findVpc(client, vpcId, PATIENCE).catch((failure) => Promise.reject(explain(failure, address, profile)));
  const [parts, names] = await Promise.all([
    describeParts(client, vpc, PATIENCE),
    describeDns(vpcId, { region, profile, credentials: client.config.credentials, agentFor }, ROUTE_53_MS),
  ]);
  const failures = [...parts.failures, ...names.failures];
  const fatal = failures.find(({ isOptional }) => !isOptional);
  if (fatal) throw explain(fatal, address, profile);

  const network = { ...toNetwork(parts.description), ...names.dns };
  const { subnets, routeTables, acls, securityGroups, nats, endpoints } = network;
  const counts = { 'subnet': subnets, 'route table': routeTables, 'ACL': acls, 'security group': securityGroups, 'NAT gateway': nats, 'endpoint': endpoints };
  progress(`  ${Object.entries(counts).map(([noun, items]) => counted(items.length, noun)).join(', ')}`);
  for (const { part, permission, kind } of failures) {
    progress(`  ${LEFT_OUT[part!]}: ${permission} failed (${kind === 'other' ? 'the endpoint may not offer it' : kind}).`);
  }
  if (!isOwner(parts.description)) {
    progress(`  Account ${network.ownerId} owns this VPC, and its NAT gateways, endpoints and security groups are hidden from you. For full verdicts, ask it for a snapshot.`);
  }
  return { snapshot: makeSnapshot(network, region, new Date()), failures };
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
