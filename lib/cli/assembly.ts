// Collects what synth recorded in a cloud assembly.
import * as v from 'valibot';
import { checked, MetadataEntry, REMEDY, stacksIn } from './assembly-files';
import { parseJson } from './json-file';
import { Problem } from './problem';
import { UncheckedCluster, uncheckedClustersIn } from './unchecked-clusters';
import { ClusterCondition } from '../diagnose/conditions';
import { FINDING_METADATA } from '../findings/render';
import { ClusterReport, REPORT_METADATA, REPORT_VERSION, Stop } from '../formats/report/model';
import { Hop } from '../network/trace';
import { sorted } from '../util/collections';

export type ReportedFinding = ClusterReport['findings'][number];

export interface ReportedCluster extends Omit<ClusterReport, 'version'> {
  /** The causes that were looked for and not found. The list is empty in a report of a synth. */
  readonly ruledOut: string[];
  /** What a diagnosis comes to, in a sentence or two. A report of a synth has neither this nor what follows. */
  readonly verdict?: string;
  readonly conditions?: Pick<ClusterCondition, 'id' | 'state' | 'detail'>[];
  readonly region?: string;
  readonly account?: string;
  readonly kubernetesVersion?: string;
  /** In ISO 8601. */
  readonly readAt?: string;
}

/** The JSON format, which docs/cli.md describes. Fields may be added, but never removed or changed. */
export interface Report {
  readonly version: 1;
  readonly clusters: ReportedCluster[];
  readonly uncheckedClusters: UncheckedCluster[];
  /** The findings that belong to none of the clusters, such as `not-checked`. */
  readonly findings: (ReportedFinding & { readonly construct: string })[];
}

/** Accepts any string, because a later release may add values without changing the version of the format. */
const oneOf = <T extends string>() => v.custom<T>((value) => typeof value === 'string');

const findingSchema = v.object({
  rule: v.string(),
  level: v.picklist(['warning', 'info']),
  message: v.string(),
  subnets: v.array(v.string()),
  services: v.array(v.string()),
  acknowledged: v.optional(v.boolean(), false),
  reason: v.optional(v.string()),
});

const outcome = {
  verdict: v.picklist(['open', 'blocked', 'unknown']),
  reason: v.optional(v.string()),
  stoppedBy: v.optional(v.object({ kind: oneOf<Stop['kind']>(), name: v.string(), afterHops: v.number() })),
};

const clusterSchema = v.object({
  cluster: v.string(),
  vpc: v.string(),
  snapshotTakenAt: v.optional(v.string()),
  subnets: v.array(v.object({ name: v.string(), range: v.optional(v.string()), zone: v.optional(v.string()), routeTable: v.optional(v.string()) })),
  paths: v.array(v.object({
    subnet: v.string(),
    destination: v.string(),
    port: v.number(),
    callers: v.array(v.string()),
    hops: v.array(v.object({ kind: oneOf<Hop['kind']>(), name: v.string() })),
    ...outcome,
  })),
  insidePaths: v.array(v.object({
    destination: v.string(),
    protocol: v.picklist(['tcp', 'udp']),
    port: v.optional(v.number()),
    callers: v.array(v.string()),
    callerSubnets: v.array(v.string()),
    hosts: v.array(v.string()),
    hostSubnets: v.array(v.string()),
    ...outcome,
  })),
  findings: v.array(findingSchema),
  ruledOut: v.optional(v.array(v.string()), []),
  notChecked: v.array(v.string()),
});

export function readAssembly(directory: string): Report {
  const stacks = stacksIn(directory);
  const entries = stacks.flatMap((stack) => stack.entries);
  const uncheckedClusters = sorted(stacks.flatMap(uncheckedClustersIn), ({ cluster }) => cluster);
  const recorded = entries
    .filter(({ type }) => type === REPORT_METADATA)
    .map((entry) => ({ construct: entry.construct, report: readCluster(entry) }));
  const findings = entries
    .filter(({ type }) => type === FINDING_METADATA)
    .map(({ construct, data }) => ({ construct, ...checked(findingSchema, data, `A finding on ${construct}`) }))
    .filter((finding) => !recorded.some(({ construct, report }) =>
      construct === finding.construct && report.findings.some(({ rule }) => rule === finding.rule)));
  if (recorded.length + findings.length === 0) {
    const others = uncheckedClusters.length > 0 ? `, and these have no checks: ${uncheckedClusters.map(({ cluster }) => cluster).join(', ')}` : '';
    throw new Problem(
      `${directory} holds no cluster that was checked${others}`,
      'Use VerifiedFargateCluster, ClusterPreflight or ClusterChecks in the app, and run cdk synth.',
    );
  }
  return {
    version: 1,
    clusters: sorted(recorded.map(({ report }) => report), ({ cluster }) => cluster),
    uncheckedClusters,
    findings: sorted(findings, ({ construct }) => construct),
  };
}

function readCluster({ construct, data }: MetadataEntry): Report['clusters'][number] {
  const subject = `The report of ${construct}`;
  const json = checked(v.string(), data, subject);
  const value = checked(v.looseObject({ version: v.number() }), parseJson(json, subject, REMEDY), subject);
  // A report that says nothing of the paths inside the cluster must not pass as complete.
  if (value.version !== REPORT_VERSION || value.insidePaths === undefined) {
    throw new Problem(`${subject} is from another release of cdk-eks-preflight`, 'Run cdk synth again, and use the command of the app\'s release.');
  }
  return checked(clusterSchema, value, subject);
}
