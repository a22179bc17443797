// Collects what synth recorded in a cloud assembly. We read the few fields that we need ourselves, because
// @aws-cdk/cloud-assembly-schema refuses an assembly from any CDK newer than itself.
import { join } from 'node:path';
import * as v from 'valibot';
import { readJsonFile } from './json-file';
import { parseJson } from './parse-json';
import { Problem } from './problem';
import { FINDING_METADATA, RuleId } from '../findings/finding';
import { sorted } from '../live/naming';
import { Hop } from '../network/trace';
import { ClusterReport, REPORT_METADATA, REPORT_VERSION } from '../report/model';

export type ReportedFinding = ClusterReport['findings'][number];

/** The JSON format, which docs/cli.md describes. Fields may be added, but never removed or changed. */
export interface Report {
  readonly version: 1;
  readonly clusters: Omit<ClusterReport, 'version'>[];
  /** The findings that belong to none of the clusters, such as `not-checked`. */
  readonly findings: (ReportedFinding & { readonly construct: string })[];
}

const REMEDY = 'Run cdk synth again.';

const metadataSchema = v.record(v.string(), v.array(v.object({ type: v.string(), data: v.optional(v.unknown()) })));

const manifestSchema = v.object({
  version: v.string(),
  artifacts: v.optional(v.record(v.string(), v.object({
    type: v.string(),
    metadata: v.optional(metadataSchema),
    additionalMetadataFile: v.optional(v.string()),
    properties: v.optional(v.object({ directoryName: v.optional(v.pipe(v.string(), v.regex(/^assembly-[^/\\]*$/))) })),
  })), {}),
  missing: v.optional(v.array(v.object({ provider: v.string() })), []),
});

/** Accepts any string, because a later release may add values without changing the version of the format. */
const oneOf = <T extends string>() => v.custom<T>((value) => typeof value === 'string');

const findingSchema = v.object({
  rule: oneOf<RuleId>(),
  level: v.picklist(['warning', 'info']),
  message: v.string(),
  subnets: v.array(v.string()),
  services: v.array(v.string()),
  acknowledged: v.optional(v.boolean(), false),
});

const clusterSchema = v.object({
  cluster: v.string(),
  vpc: v.string(),
  snapshotTakenAt: v.optional(v.string()),
  paths: v.array(v.object({
    subnet: v.string(),
    destination: v.string(),
    callers: v.array(v.string()),
    verdict: v.picklist(['open', 'blocked', 'unknown']),
    hops: v.array(v.object({ kind: oneOf<Hop['kind']>(), name: v.string() })),
    reason: v.optional(v.string()),
  })),
  findings: v.array(findingSchema),
});

interface Entry {
  readonly construct: string;
  readonly type: string;
  readonly data?: unknown;
}

export function readAssembly(directory: string): Report {
  const entries = entriesOf(directory);
  const recorded = entries
    .filter(({ type }) => type === REPORT_METADATA)
    .map((entry) => ({ construct: entry.construct, report: readCluster(entry) }));
  const findings = entries
    .filter(({ type }) => type === FINDING_METADATA)
    .map(({ construct, data }) => ({ construct, ...checked(findingSchema, data, `A finding on ${construct}`) }))
    .filter((finding) => !recorded.some(({ construct, report }) =>
      construct === finding.construct && report.findings.some(({ rule }) => rule === finding.rule)));
  if (recorded.length + findings.length === 0) {
    throw new Problem(`${directory} holds no cluster that was checked`, 'Use VerifiedFargateCluster, ClusterPreflight or ClusterChecks in the app, and run cdk synth.');
  }
  return {
    version: 1,
    clusters: sorted(recorded.map(({ report }) => report), ({ cluster }) => cluster),
    findings: sorted(findings, ({ construct }) => construct),
  };
}

/** A stage is an assembly in a folder of its own. A nested stack's metadata is with that of its parent. */
function entriesOf(directory: string): Entry[] {
  const manifest = readFile(manifestSchema, join(directory, 'manifest.json'), 'Run cdk synth first, or name the folder that it wrote.');
  if (manifest.missing.some(({ provider }) => provider === 'vpc-provider')) {
    throw new Problem(`${directory} was made before its VPC lookups had run, so some clusters were not checked`, 'Run cdk synth with AWS credentials.');
  }
  return Object.values(manifest.artifacts).flatMap(({ type, metadata = {}, additionalMetadataFile, properties }) => {
    if (type === 'cdk:cloud-assembly' && properties?.directoryName) {
      return entriesOf(join(directory, properties.directoryName));
    }
    const more = additionalMetadataFile ? readFile(metadataSchema, join(directory, additionalMetadataFile), REMEDY) : {};
    return [...Object.entries(metadata), ...Object.entries(more)]
      .flatMap(([path, entries]) => entries.map((entry) => ({ construct: path.replace(/^\//, ''), ...entry })));
  });
}

function readCluster({ construct, data }: Entry): Report['clusters'][number] {
  const subject = `The report of ${construct}`;
  const json = checked(v.string(), data, subject);
  const value = checked(v.looseObject({ version: v.number() }), parseJson(json, subject, REMEDY), subject);
  if (value.version > REPORT_VERSION) {
    throw new Problem(`${subject} is from a newer release of cdk-eks-preflight`, 'Run the command of the release that the app uses.');
  }
  return checked(clusterSchema, value, subject);
}

function readFile<Schema extends v.GenericSchema>(schema: Schema, path: string, ifMissing: string): v.InferOutput<Schema> {
  const file = readJsonFile(path, REMEDY);
  if (!file) throw new Problem(`There is no ${path}`, ifMissing);
  return checked(schema, file.value, path);
}

function checked<Schema extends v.GenericSchema>(schema: Schema, value: unknown, subject: string): v.InferOutput<Schema> {
  const result = v.safeParse(schema, value, { abortEarly: true });
  if (result.success) return result.output;
  throw new Problem(`${subject} is damaged at ${v.getDotPath(result.issues[0]) ?? 'its top level'}`, REMEDY);
}
