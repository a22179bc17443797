import { Annotations, CfnResource } from 'aws-cdk-lib';
import { acknowledgedIds } from './acknowledged';
import { annotate, record, withoutTokens } from './annotate';
import { STOCK_SUBNET_WARNING } from './cdk-internals';
import { notesOn } from './cluster/notes';
import { isClusterResource } from './cluster/sites';
import { assessInOrder } from './late-network';
import { startupOf } from './startup';
import { preflightOf } from './state';
import { Reading, SurveyedCluster } from './survey';
import { AppIndex } from './template/model';
import { notesOnUnmatchedIds } from './unmatched-ids';
import { place } from './warnings';
import { Acknowledgements } from '../cluster/acknowledgements';
import { Assessment, Note } from '../cluster/assessment';
import { Startup } from '../cluster/startup';
import { findingsOf } from '../findings';
import { isFinding, Result } from '../findings/finding';
import { notCheckedIn } from '../findings/gaps';
import { snapshotCommand } from '../findings/phrases';
import { recordOf } from '../findings/render';
import { runRules } from '../findings/rule';
import { besideTheTables } from '../findings/rules/unverified';
import { STARTUP_RULES } from '../findings/startup';
import { ClusterReport, COVERED_METADATA, CoveredResource, REPORT_METADATA, REPORT_VERSION } from '../formats/report/model';
import { reportPaths } from '../formats/report/paths';
import { readable } from '../network/unknown-text';

/** Judges one cluster, and records the result on its construct. */
export function checkCluster(surveyed: SurveyedCluster, reading: Reading): void {
  const { site, site: { anchor, resource }, vpc: { network } } = surveyed;
  const inOrder = assessInOrder(surveyed);
  const acknowledgements = new Acknowledgements(acknowledgedIds(anchor, resource?.construct));
  const ofStartup = runRules<Startup, Result>(STARTUP_RULES, startupOf(surveyed));
  const unchecked = ofStartup.flatMap((result) => (isFinding(result) ? [] : [{ text: result.text }]));
  const notes = [...notesOfReading(surveyed), ...unchecked, ...notesOnUnmatchedIds(surveyed, reading), ...inOrder.notes ?? []];
  const assessment: Assessment = { ...inOrder, insidePaths: surveyed.traceInside(), acknowledgements, notes };
  const placed = [...ofStartup.filter(isFinding), ...findingsOf(assessment)]
    .map((finding) => place(finding, site, acknowledgements, lineOnSnapshot(surveyed)));
  for (const { finding, carrier, acknowledged } of placed) {
    if (!acknowledged) annotate(anchor, recordOf(finding), carrier);
  }
  const findings = placed.map(({ finding, acknowledged, reason }) =>
    ({ ...recordOf(finding.rule === 'unverified' ? besideTheTables(finding, assessment) : finding), acknowledged, reason }));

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

function lineOnSnapshot(surveyed: SurveyedCluster): string | undefined {
  const takenAt = dateOfSnapshot(surveyed);
  return takenAt && `This is based on a snapshot of the VPC from ${takenAt.slice(0, 10)}. To refresh it, run: ${commandFor(surveyed)}`;
}
