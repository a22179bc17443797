import { Annotations } from 'aws-cdk-lib';
import { acknowledges, annotate, record, withoutTokens } from './annotate';
import { usesEndpoint } from './deploy/network-changes';
import { deploysAfter } from './deploy/stacks';
import { preflightOf } from './state';
import { SurveyedCluster } from './survey';
import { Note } from '../cluster/assessment';
import { Judgement, judgementsOf } from '../findings';
import { STOCK_SUBNET_WARNING } from './cdk-internals';
import { listed, snapshotCommand } from '../findings/phrases';
import { readable } from '../network/unknown-text';
import { reportPaths } from '../report/build';
import { ClusterReport, REPORT_METADATA, REPORT_VERSION } from '../report/model';
import { membersOf } from './cluster/sites';
import { Resource } from './template/model';
import { Finding } from '../findings/finding';

/** Judges one cluster, and records the result on its construct. */
export function checkCluster(surveyed: SurveyedCluster): void {
  const { site, cluster, vpc, assess } = surveyed;
  const [{ anchor }, { network, snapshot }] = [site, vpc];
  const command = snapshotCommand(network.id, cluster.region);
  const takenAt = snapshot && 'takenAt' in snapshot ? snapshot.takenAt : undefined;
  const isEnforcing = membersOf(site, 'ours').some((step) => step.get('Mode') === 'ENFORCE');
  const withRemarks = ({ rule, finding, isEnforced }: Judgement): Finding => {
    const lines = [finding.message];
    if (isEnforced && isEnforcing) lines.push('Unless you acknowledge this warning, the checks at deploy may stop a new stack for it.');
    if (takenAt && rule.readsVpc) lines.push(`This is based on a snapshot of the VPC from ${takenAt.slice(0, 10)}. To refresh it, run: ${command}`);
    return { ...finding, message: lines.join('\n') };
  };

  const assessment = assess();
  const { repair = [], wire = [] } = preflightOf(anchor)?.notes ?? {};
  const unusedSnapshot = snapshot && 'problem' in snapshot
    ? [{ text: `The snapshot of ${network.id} ${snapshot.problem}, so it was not used. To replace it, run: ${command}` }]
    : [];
  const findings = judgementsOf({ ...assessment, notes: [...unusedSnapshot, ...repair, ...deployedTooLate(surveyed), ...wire] }).map(withRemarks);
  findings.forEach((finding) => annotate(anchor, finding));

  const report: ClusterReport = {
    version: REPORT_VERSION,
    cluster: anchor.node.path,
    vpc: readable(network.name),
    snapshotTakenAt: takenAt,
    paths: reportPaths(assessment.paths),
    findings: findings.map((finding) => ({ ...finding, acknowledged: acknowledges(anchor, finding.rule) })),
  };
  record(anchor, REPORT_METADATA, withoutTokens(JSON.stringify(report)));
  // CDK's own warning looks only at the subnet type. We have checked the routes, so we withdraw it.
  Annotations.of(anchor).acknowledgeWarning(STOCK_SUBNET_WARNING);
}

/**
 * A note on the endpoints and default routes that the cluster needs, and that are in a stack which deploys after its own. It is not a
 * warning, because that stack may have been deployed before the cluster was added to the app.
 */
function deployedTooLate(surveyed: SurveyedCluster): Note[] {
  const { stack } = surveyed.site.template.root;
  const tables = new Set(surveyed.assess().paths.map(({ subnet }) => subnet.routeTableId));
  const isDefaultRoute = (source: Resource) => source.get('DestinationCidrBlock') === '0.0.0.0/0' && tables.has(source.text('RouteTableId'));
  const late = [...surveyed.vpc.sources.keys()]
    .filter((source) => isDefaultRoute(source) || usesEndpoint(surveyed, source))
    .filter((source) => deploysAfter(source.template.root.stack, stack));
  if (late.length === 0) return [];
  return [{
    text: `The cluster relies on ${listed(late.map((source) => source.path))}, but its own stack is deployed before theirs, ` +
      'so a first deployment would fail. Move them to this stack or an earlier one.',
  }];
}
