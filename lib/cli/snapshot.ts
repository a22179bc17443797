import { existsSync } from 'node:fs';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { getProxyForUrl } from 'proxy-from-env';
import { Context, CONTEXT_FILE, lookedUpVpcs, readContext, VpcAddress, withKey } from './context-file';
import { Problem } from './problem';
import { counted } from './summary';
import { updateContext } from './update-context';
import { DescribeFailure, describeVpc, ec2Client } from '../live/describe';
import { makeSnapshot, readSnapshot, Snapshot, snapshotKey } from '../live/snapshot';
import { isOwner, toNetwork } from '../live/to-network';

export interface SnapshotOptions {
  readonly vpcId?: string;
  readonly region?: string;
  readonly profile?: string;
}

type Progress = (line: string) => void;

/** The first call also waits for the credentials, which may come from another program. */
const PATIENCE = { firstCallMs: 60_000, restMs: 120_000 };

const isOwners = ({ network }: Snapshot) => !network.hidden.includes('endpoints');

/** Runs the `snapshot` command. If any of the VPCs cannot be read, it stores none of them. */
export async function snapshot(options: SnapshotOptions, progress: Progress) {
  const taken = new Map<string, Snapshot>();
  for (const vpc of await vpcsToRead(options, readContext(CONTEXT_FILE))) {
    taken.set(snapshotKey(vpc.region, vpc.vpcId), await take(vpc, options.profile, progress));
  }
  const { kept } = await updateContext(CONTEXT_FILE, (context) => withSnapshots(context, taken));
  for (const { network, takenAt } of kept) {
    progress(`Kept the owner's snapshot of ${network.id}, taken at ${takenAt}, which shows more. To replace it, delete its key first.`);
  }
  if (kept.length === taken.size) throw new Problem('Only the owner can refresh this snapshot', 'Ask it for a new one.');
  progress(`Stored ${counted(taken.size - kept.length, 'snapshot')} in ${CONTEXT_FILE}. Run cdk synth for the verdicts, and commit the file.`);
}

/** Returns the file's new text. A snapshot that the VPC's owner took is kept if the new one shows less. */
function withSnapshots({ text, values }: Context, taken: Map<string, Snapshot>): { text: string; kept: Snapshot[] } {
  const kept: Snapshot[] = [];
  for (const [key, fresh] of taken) {
    const old = readSnapshot(values[key]);
    if ('snapshot' in old && isOwners(old.snapshot) && !isOwners(fresh)) {
      kept.push(old.snapshot);
    } else {
      text = withKey(text, key, fresh);
    }
  }
  return { text, kept };
}

async function vpcsToRead({ vpcId, region, profile }: SnapshotOptions, context: Context): Promise<VpcAddress[]> {
  const known = lookedUpVpcs(context).filter((vpc) => (vpcId ?? vpc.vpcId) === vpc.vpcId && (region ?? vpc.region) === vpc.region);
  if (known.length > 0) return known;
  if (vpcId) return [{ vpcId, region: region ?? await configuredRegion(profile) }];
  throw existsSync(CONTEXT_FILE)
    ? new Problem(`${CONTEXT_FILE} has looked up no VPC${region ? ` in ${region}` : ''}`, 'Pass --vpc-id, or run cdk synth first.')
    : new Problem(`There is no ${CONTEXT_FILE} here`, 'Run this in the folder of cdk.json after cdk synth, or pass --vpc-id.');
}

async function configuredRegion(profile?: string): Promise<string> {
  try {
    return await ec2Client({ profile }).config.region();
  } catch {
    throw new Problem(`No valid region is configured${forProfile(profile)}`, 'Pass --region, or set AWS_REGION.');
  }
}

async function take(vpc: VpcAddress, profile: string | undefined, progress: Progress): Promise<Snapshot> {
  progress(`Reading ${vpc.vpcId} in ${vpc.region} ...`);
  // The SDK ignores HTTPS_PROXY and NO_PROXY, which the AWS and CDK CLIs honour.
  const proxy = getProxyForUrl(`https://ec2.${vpc.region}.amazonaws.com`);
  const client = ec2Client({ region: vpc.region, profile }, proxy ? new HttpsProxyAgent(proxy) : undefined);
  const { description, failures } = await describeVpc(client, vpc.vpcId, PATIENCE).catch((error) => {
    throw error instanceof DescribeFailure ? explain(error, vpc, profile) : error;
  });
  // An incomplete snapshot must not replace a good one. Only Block Public Access may be missing, because some partitions lack it.
  const fatal = failures.find((failure) => !failure.action.includes('BlockPublicAccess'));
  if (fatal) throw explain(fatal, vpc, profile);

  const network = toNetwork(description);
  const { subnets, routeTables, acls, securityGroups, nats, endpoints } = network;
  const counts = { 'subnet': subnets, 'route table': routeTables, 'ACL': acls, 'security group': securityGroups, 'NAT gateway': nats, 'endpoint': endpoints };
  progress(`  ${Object.entries(counts).map(([noun, items]) => counted(items.length, noun)).join(', ')}`);
  for (const failure of failures) {
    progress(`  Block Public Access is left out: ec2:${failure.action} failed (${failure.kind === 'other' ? 'the endpoint may not offer it' : failure.kind}).`);
  }
  if (!isOwner(description)) {
    progress(`  Account ${network.ownerId} owns this VPC, and its NAT gateways, endpoints and security groups are hidden from you. For full verdicts, ask it for a snapshot.`);
  }
  return makeSnapshot(network, vpc.region, new Date());
}

function explain({ kind, action, message }: DescribeFailure, { vpcId, region }: VpcAddress, profile?: string): Problem {
  switch (kind) {
    case 'no-credentials':
      return new Problem(`No AWS credentials${forProfile(profile)} (${message})`, `Log in, or pass ${profile ? 'another ' : ''}--profile.`);
    case 'bad-credentials':
      return new Problem(`AWS refused the credentials in ${region} (${message})`, 'Log in again, or pass --profile.');
    case 'denied':
      return new Problem(`ec2:${action} was denied in ${region}`, 'Allow it, as the policy AmazonEC2ReadOnlyAccess does, or pass another --profile.');
    case 'not-found':
      return new Problem(`There is no ${vpcId} in ${region} that these credentials can see`, 'Check --vpc-id, --region and --profile.');
    case 'throttled':
      return new Problem(`EC2 kept throttling ${action} in ${region}`, 'Try again in a minute.');
    case 'unreachable':
      return new Problem(`Cannot reach EC2 in ${region} for ${action} (${message})`, 'Check --region and your connection.');
    case 'other':
      return new Problem(`ec2:${action} failed in ${region} (${message})`, 'Check --region and --profile, and try again.');
  }
}

const forProfile = (profile?: string) => (profile ? ` for the profile ${profile}` : '');
