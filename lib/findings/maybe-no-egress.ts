import { acknowledgementId } from './finding';
import { addEndpoints, cannotReach, needsTable, snapshotCommand } from './phrases';
import { findingAbout, Rule } from './rule';
import { Assessment, Path } from '../cluster/assessment';
import { byCause } from '../cluster/paths';
import { isKnown } from '../network/unknown-text';
import { unique } from '../util/collections';

/** No way out and no endpoint is in sight, but part of the network is hidden. */
export const maybeNoEgress: Rule = (assessment) =>
  byCause(assessment.paths.filter(({ trace }) => trace.obstacle?.kind === 'no-route-in-sight')).map((paths) =>
    findingAbout('maybe-no-egress', paths, [
      `${cannotReach(paths, 'the following', 'may not')}:`,
      ...needsTable(paths),
      'If nothing else carries these calls, the deployment would hang or pods would stay Pending.',
      ...howToFindOut(assessment),
      `Fix: ${ifMissing(paths, assessment).join('; ')}. If the network is right, acknowledge ${acknowledgementId('maybe-no-egress')}.`,
    ]),
  );

const ifMissing = (paths: Path[], assessment: Assessment) =>
  unique(paths.map(({ need }) => need.destination.kind)).map(
    (kind) =>
      ({
        service: `if the endpoints are missing, ${addEndpoints(assessment)}`,
        internet: 'if there is no way out, install from ECR in this region or from a chartAsset',
        api: "if there is no way out, turn the API's private access on",
      })[kind],
  );

function howToFindOut({ network, cluster }: Assessment): string[] {
  const onlyLookedUp = network.subnets.some((subnet) => subnet.lookedUpAs) && isKnown(network.id) && isKnown(cluster.region);
  return onlyLookedUp ? [`To find out, run: ${snapshotCommand(network.id, cluster.region)}`] : [];
}
