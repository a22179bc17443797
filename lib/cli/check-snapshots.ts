// Runs `snapshot --check`, which writes nothing.
import { CONTEXT_FILE, readContext, VpcAddress } from './context-file';
import { EXIT, Problem } from './problem';
import { SnapshotOptions } from './snapshot';
import { Progress, startRun, takeSnapshot } from './take-snapshot';
import { adviceOn } from '../aws/advice';
import { DescribeFailure, OptionalPart } from '../aws/failure';
import { counted, snapshotCommand } from '../findings/phrases';
import { differences } from '../formats/snapshot/compare';
import { isOwners, readSnapshot, Snapshot, vpcOfKey } from '../formats/snapshot/schema';
import { printable } from '../util/printable';

interface Stored extends VpcAddress {
  readonly snapshot: Snapshot;
}

export async function checkSnapshots(options: SnapshotOptions, progress: Progress): Promise<{ output: string; exitCode: number }> {
  const run = startRun(options.profile, progress);
  const lines: string[] = [];
  const doubts: Problem[] = [];
  let hasDifferences = false;
  for (const stored of storedSnapshots(options)) {
    const { vpcId, region, snapshot } = stored;
    // A VPC that cannot be read must not hide the differences of another.
    const taken = await takeSnapshot(stored, run).catch((error) => (error instanceof Problem ? error : Promise.reject(error)));
    if (taken instanceof Problem) {
      doubts.push(taken);
      continue;
    }
    const { snapshot: live, failures } = taken;
    const found = differences(snapshot, live, failures.some(({ part }) => part === 'public-access') ? ['internetBlock'] : []);
    const doubt = whyIncomplete(snapshot, live, failures);
    const date = snapshot.takenAt.slice(0, 10);
    if (doubt) doubts.push(doubt);
    if (found.length > 0) {
      hasDifferences = true;
      lines.push(
        `${vpcId} in ${region} has ${counted(found.length, 'difference')} from its snapshot of ${date}:`,
        ...found.map((difference) => `  ${difference}`),
        `To refresh the snapshot, run: ${snapshotCommand(vpcId, region)}`,
      );
    } else if (!doubt) {
      lines.push(`${vpcId} in ${region} matches its snapshot of ${date}.`);
    }
  }
  if (doubts.length > 0 && !hasDifferences) throw doubts[0];
  doubts.forEach(({ message }) => progress(message));
  return { output: lines.map((line) => `${printable(line)}\n`).join(''), exitCode: hasDifferences ? EXIT.findings : EXIT.clean };
}

function storedSnapshots({ vpcId, region }: SnapshotOptions): Stored[] {
  const stored = Object.entries(readContext(CONTEXT_FILE).values).flatMap(([key, value]) => {
    const vpc = vpcOfKey(key);
    if (!vpc || (vpcId ?? vpc.vpcId) !== vpc.vpcId || (region ?? vpc.region) !== vpc.region) return [];
    const result = readSnapshot(value);
    if ('problem' in result) throw new Problem(`The snapshot of ${vpc.vpcId} ${result.problem}`, `To replace it, run: ${snapshotCommand(vpc.vpcId, vpc.region)}`);
    return [{ ...vpc, ...result }];
  });
  if (stored.length > 0) return stored;
  const which = `${vpcId ? ` of ${vpcId}` : ''}${region ? ` in ${region}` : ''}`;
  throw new Problem(`There is no snapshot${which} in ./${CONTEXT_FILE} to check`, 'Run this in the folder of cdk.json, or take one first, without --check.');
}

/** Says why the live reading cannot vouch for all that the stored snapshot holds. The result is absent if it can. */
function whyIncomplete(stored: Snapshot, live: Snapshot, failures: DescribeFailure[]): Problem | undefined {
  const { id, ownerId, subnets, hostedZones, resolverRules, transitAttachments } = stored.network;
  if (isOwners(stored) && !isOwners(live)) {
    return new Problem(
      `Cannot tell whether ${id} has changed: its snapshot holds NAT gateways, endpoints and security groups that only account ${ownerId} can see`,
      'Run this with the credentials of that account.',
    );
  }
  const holds: Record<OptionalPart, unknown> = {
    'public-access': subnets.some(({ internetBlock }) => internetBlock),
    'attachments': transitAttachments?.length,
    'hosted-zones': hostedZones,
    'resolver-rules': resolverRules,
  };
  const failure = failures.find(({ part }) => part && holds[part]);
  return failure && new Problem(
    `Cannot tell whether ${id} has changed: its snapshot holds what ${failure.permission} shows, and that call failed (${failure.summary})`,
    adviceOn(failure) ?? 'Allow the call and try again, or take the snapshot with these credentials.',
  );
}
