import { Annotations } from 'aws-cdk-lib';
import { acknowledges, annotate, record, withoutTokens } from './annotate';
import { ClusterSite } from './cluster/sites';
import { deploysAfter } from './deploy/stacks';
import { repairRequestOf } from './repair/request';
import { SurveyedCluster } from './survey';
import { Resource } from './template/resource';
import { assess, Assessment } from '../cluster/assessment';
import { judge } from '../findings';
import { Finding, RuleId } from '../findings/finding';
import { listed, snapshotCommand } from '../findings/phrases';
import { readable } from '../network/unknown-text';
import { reportPaths } from '../report/build';
import { ClusterReport, REPORT_METADATA, REPORT_VERSION } from '../report/model';

/** It goes by a subnet's label, and ours by its routes. */
const STOCK_WARNING = '@aws-cdk/aws-eks:isolatedSubnetsForKubectlPrivateSubnets';

const INDEPENDENT_OF_THE_VPC: RuleId[] = ['coredns-unschedulable', 'unsupported-version'];

/** Judges one cluster, and records the result on its construct. */
export function checkCluster({ site, cluster, vpc }: SurveyedCluster): void {
  const [{ anchor }, { network, snapshot }] = [site, vpc];
  const command = snapshotCommand(network.id, cluster.region);
  const takenAt = snapshot && 'takenAt' in snapshot ? snapshot.takenAt : undefined;
  const dated = (finding: Finding) =>
    takenAt === undefined || INDEPENDENT_OF_THE_VPC.includes(finding.rule)
      ? finding
      : {
        ...finding,
        message: `${finding.message}\nThis rests on a snapshot of the VPC from ${takenAt.slice(0, 10)}. To refresh it, run: ${command}`,
      };

  const assessment = assess(cluster, network);
  const findings = judge(assessment, [
    ...(snapshot && 'problem' in snapshot
      ? [`The snapshot of ${network.id} ${snapshot.problem}, so it was not used. To replace it, run: ${command}`]
      : []),
    ...(repairRequestOf(anchor)?.plan?.notes ?? []),
    ...tooLate(site, [...vpc.sources.keys()], assessment),
  ]).map(dated);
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
  Annotations.of(anchor).acknowledgeWarning(STOCK_WARNING);
}

/** Not a warning: the later stack may have been deployed before the cluster was added to this one. */
function tooLate({ template }: ClusterSite, sources: Resource[], { paths }: Assessment): string[] {
  const endpoints = new Set(paths.map(({ trace }) => trace.hops[0]?.name));
  const tables = new Set(paths.map(({ subnet }) => subnet.routeTableId));
  const late = sources
    .filter((source) => source.template.root !== template.root && deploysAfter(source.template.root.stack, template.root.stack))
    .filter(
      (source) =>
        (source.type === 'AWS::EC2::VPCEndpoint' && endpoints.has(source.name)) ||
        (source.get('DestinationCidrBlock') === '0.0.0.0/0' && tables.has(source.text('RouteTableId'))),
    );
  return late.length === 0
    ? []
    : [
      `The cluster relies on ${listed(late.map((source) => source.path))}, but its own stack is deployed before theirs, so a first deployment would fail. Move them to this stack or an earlier one.`,
    ];
}
