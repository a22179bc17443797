import { existsSync } from 'node:fs';
import { configuredRegion } from './aws-access';
import { Context, CONTEXT_FILE, lookedUpVpcs, readContext, VpcAddress, withKey } from './context-file';
import { Problem } from './problem';
import { Progress, startRun, takeSnapshot } from './take-snapshot';
import { updateContext } from './update-context';
import { counted } from '../findings/phrases';
import { isOwners, readSnapshot, Snapshot, snapshotKey } from '../formats/snapshot/schema';

export interface SnapshotOptions {
  readonly vpcId?: string;
  readonly region?: string;
  readonly profile?: string;
}

/** Runs the `snapshot` command. If any of the VPCs cannot be read, it stores none of them. */
export async function snapshot(options: SnapshotOptions, progress: Progress) {
  const run = startRun(options.profile, progress);
  const taken = new Map<string, Snapshot>();
  for (const vpc of await vpcsToRead(options, readContext(CONTEXT_FILE))) {
    taken.set(snapshotKey(vpc.region, vpc.vpcId), (await takeSnapshot(vpc, run)).snapshot);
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
