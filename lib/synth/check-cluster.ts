import { Annotations, CfnResource } from 'aws-cdk-lib';
import { acknowledgedIds } from './acknowledged';
import { annotate, record, withoutTokens } from './annotate';
import { STOCK_SUBNET_WARNING } from './cdk-internals';
import { notesOn } from './cluster/notes';
import { isClusterResource, membersOf } from './cluster/sites';
import { assessInOrder } from './late-network';
import { preflightOf } from './state';
import { Reading, SurveyedCluster } from './survey';
import { AppIndex } from './template/model';
import { notesOnUnmatchedIds } from './unmatched-ids';
import { Acknowledgements } from '../cluster/acknowledgements';
import { Assessment, Note } from '../cluster/assessment';
import { findingsOf } from '../findings';
import { CATALOGUE } from '../findings/catalogue';
import { Finding } from '../findings/finding';
import { notCheckedIn } from '../findings/gaps';
import { offerOfNarrowIds } from '../findings/narrow-ids';
import { snapshotCommand } from '../findings/phrases';
import { recordOf } from '../findings/render';
import { ClusterReport, COVERED_METADATA, CoveredResource, REPORT_METADATA, REPORT_VERSION } from '../formats/report/model';
import { reportPaths } from '../formats/report/paths';
import { readable } from '../network/unknown-text';

/** Judges one cluster, and records the result on its construct. */
export function checkCluster(surveyed: SurveyedCluster, reading: Reading): void {
  const { site: { anchor, resource }, vpc: { network } } = surveyed;
  const inOrder = assessInOrder(surveyed);
  const acknowledgements = new Acknowledgements(acknowledgedIds(anchor));
  const notes = [...notesOfReading(surveyed), ...notesOnUnmatchedIds(surveyed, reading), ...inOrder.notes ?? []];
  const assessment: Assessment = { ...inOrder, insidePaths: surveyed.traceInside(), acknowledgements, notes };
  const findings = findingsOf(assessment)
    .map((finding) => ({ ...recordOf(withPostscript(finding, surveyed, acknowledgements)), acknowledged: finding.isAcknowledged ?? false }));
  for (const { acknowledged, ...finding } of findings) {
    if (!acknowledged) annotate(anchor, finding);
  }

  const report: ClusterReport = {
    version: REPORT_VERSION,
    cluster: anchor.node.path,
    vpc: readable(network.name),
    snapshotTakenAt: dateOfSnapshot(surveyed),
    ...reportPaths(assessment),
    findings,
    notChecked: notCheckedIn(assessment).map(readable),
  };
  record(anchor, REPORT_METADATA, withoutTokens(JSON.stringify(report)));
  if (resource) recordAsCovered(resource.construct);
  // CDK's own warning looks only at the subnet type. We withdraw it, unless one of our own checks has crashed.
  if (findings.every(({ rule }) => rule !== 'internal-error')) Annotations.of(anchor).acknowledgeWarning(STOCK_SUBNET_WARNING);
}

/** A cluster whose condition is false stays in its template. `report` must not list it as one that has no checks. */
export function recordLeftOutClusters(app: AppIndex, resources: CfnResource[]): void {
  resources.filter((resource) => isClusterResource(resource) && app.resourceOf(resource)?.exists === 'no').forEach(recordAsCovered);
}

function recordAsCovered(resource: CfnResource) {
  const covered: CoveredResource = { templateFile: resource.stack.templateFile, logicalId: resource.stack.resolve(resource.logicalId) };
  record(resource, COVERED_METADATA, covered);
}

const dateOfSnapshot = ({ vpc: { snapshot } }: SurveyedCluster) => (snapshot && 'takenAt' in snapshot ? snapshot.takenAt : undefined);

const commandFor = ({ vpc, cluster }: SurveyedCluster) => snapshotCommand(vpc.network.id, cluster.region);

function notesOfReading(surveyed: SurveyedCluster): Note[] {
  const { site, vpc: { network, snapshot, notes } } = surveyed;
  const { props = [], repair = [], wire = [], coreDns = [] } = preflightOf(site.anchor)?.notes ?? {};
  const unusedSnapshot = snapshot && 'problem' in snapshot
    ? [{ text: `The snapshot of ${network.id} ${snapshot.problem}, so it was not used. To replace it, run: ${commandFor(surveyed)}` }]
    : [];
  const remarks = [...props, ...repair, ...wire, ...coreDns].map((note) => ({ ...note, isRemark: true }));
  return [...unusedSnapshot, ...notesOn(site), ...notes, ...remarks];
}

function withPostscript(finding: Finding, surveyed: SurveyedCluster, acknowledgements: Acknowledgements): Finding {
  const { rule, subnets = [], services = [], callees, postscript = [], isEnforced, isAcknowledged } = finding;
  const { level, parts, readsVpc } = CATALOGUE[rule];
  const lines = [...postscript];
  if (level === 'warning' && parts && !isAcknowledged) {
    lines.push(...offerOfNarrowIds(rule, { subnets: subnets.map((subnet) => acknowledgements.partFor(subnet)), services, callees }));
  }
  if (isEnforced && !isAcknowledged && membersOf(surveyed.site, 'ours').some((step) => step.get('Mode') === 'ENFORCE')) {
    lines.push('If you neither fix nor acknowledge this, the checks at deploy may stop the first deployment.');
  }
  const takenAt = readsVpc ? dateOfSnapshot(surveyed) : undefined;
  if (takenAt) lines.push(`This is based on a snapshot of the VPC from ${takenAt.slice(0, 10)}. To refresh it, run: ${commandFor(surveyed)}`);
  return { ...finding, postscript: lines };
}
