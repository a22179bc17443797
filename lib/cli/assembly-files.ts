// Reads the stacks of a cloud assembly. We read the few fields that we need ourselves, because
// @aws-cdk/cloud-assembly-schema refuses an assembly from any CDK newer than itself.
import { basename, join } from 'node:path';
import * as v from 'valibot';
import { readJsonFile } from './json-file';
import { Problem } from './problem';
import { unique } from '../util/collections';

export const REMEDY = 'Run cdk synth again.';

export interface MetadataEntry {
  readonly construct: string;
  readonly type: string;
  readonly data?: unknown;
}

/** A top-level stack, together with the stacks that are nested in it. */
export interface StackFiles {
  readonly name: string;
  readonly entries: MetadataEntry[];
  readonly resources: TemplateResource[];
}

export interface TemplateResource {
  readonly templateFile: string;
  readonly logicalId: string;
  readonly type: string;
  /** The construct path. It is absent if the app was synthesized without path metadata. */
  readonly path?: string;
}

const metadataSchema = v.record(v.string(), v.array(v.object({ type: v.string(), data: v.optional(v.unknown()) })));

const artifactSchema = v.object({
  type: v.string(),
  displayName: v.optional(v.string()),
  dependencies: v.optional(v.array(v.string()), []),
  metadata: v.optional(metadataSchema, {}),
  additionalMetadataFile: v.optional(v.string()),
  properties: v.optional(v.object({
    directoryName: v.optional(v.pipe(v.string(), v.regex(/^assembly-[^/\\]*$/))),
    templateFile: v.optional(v.string()),
    file: v.optional(v.string()),
  }), {}),
});

const manifestSchema = v.object({
  version: v.string(),
  artifacts: v.optional(v.record(v.string(), artifactSchema), {}),
  missing: v.optional(v.array(v.object({ provider: v.string() })), []),
});

const assetsSchema = v.object({ files: v.optional(v.record(v.string(), v.object({ source: v.object({ path: v.optional(v.string(), '') }) })), {}) });

const templateSchema = v.object({
  Resources: v.optional(v.record(v.string(), v.fallback(v.object({
    Type: v.string(),
    Metadata: v.fallback(v.optional(v.object({ 'aws:cdk:path': v.optional(v.string()) })), undefined),
  }), { Type: '', Metadata: undefined })), {}),
});

/** A stage is an assembly in a folder of its own. */
export function stacksIn(directory: string): StackFiles[] {
  const { artifacts, missing } = readFile(manifestSchema, join(directory, 'manifest.json'), 'Run cdk synth first, or name the folder that it wrote.');
  if (missing.length > 0) {
    const providers = unique(missing.map(({ provider }) => provider)).join(', ');
    throw new Problem(`${directory} was made before its lookups had run (${providers}), so it holds made-up values`, 'Run cdk synth with AWS credentials.');
  }
  return Object.entries(artifacts).flatMap(([id, { type, displayName = id, dependencies, metadata, additionalMetadataFile, properties }]) => {
    if (type === 'cdk:cloud-assembly' && properties.directoryName) return stacksIn(join(directory, properties.directoryName));
    const more = additionalMetadataFile ? readFile(metadataSchema, join(directory, additionalMetadataFile)) : {};
    const entries = [...Object.entries(metadata), ...Object.entries(more)]
      .flatMap(([path, own]) => own.map((entry) => ({ construct: path.replace(/^\//, ''), ...entry })));
    // The folder may hold nested templates of earlier runs. The stack's list of assets names only the current ones.
    const nested = dependencies
      .flatMap((other) => (artifacts[other]?.type === 'cdk:asset-manifest' && artifacts[other].properties.file) || [])
      .flatMap((file) => Object.values(readFile(assetsSchema, join(directory, file)).files))
      .map(({ source }) => source.path)
      .filter((path) => path.endsWith('.nested.template.json'));
    const resources = [properties.templateFile ?? [], nested].flat().flatMap((file) => resourcesIn(directory, basename(file)));
    return [{ name: displayName, entries, resources }];
  });
}

function resourcesIn(directory: string, templateFile: string): TemplateResource[] {
  return Object.entries(readFile(templateSchema, join(directory, templateFile)).Resources)
    .map(([logicalId, { Type: type, Metadata }]) => ({ templateFile, logicalId, type, path: Metadata?.['aws:cdk:path'] }));
}

function readFile<Schema extends v.GenericSchema>(schema: Schema, path: string, ifMissing = REMEDY): v.InferOutput<Schema> {
  const file = readJsonFile(path, REMEDY);
  if (!file) throw new Problem(`There is no ${path}`, ifMissing);
  return checked(schema, file.value, path);
}

export function checked<Schema extends v.GenericSchema>(schema: Schema, value: unknown, subject: string): v.InferOutput<Schema> {
  const result = v.safeParse(schema, value, { abortEarly: true });
  if (result.success) return result.output;
  throw new Problem(`${subject} is damaged at ${v.getDotPath(result.issues[0]) ?? 'its top level'}`, REMEDY);
}
