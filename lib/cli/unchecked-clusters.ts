// Finds the EKS clusters in an assembly's templates for which synth has recorded no report.
import * as v from 'valibot';
import { MetadataEntry, StackFiles, TemplateResource } from './assembly-files';
import { FINDING_METADATA } from '../findings/render';
import { CLUSTER_TYPES, COVERED_METADATA } from '../formats/report/model';
import { unique } from '../util/collections';

export interface UncheckedCluster {
  /** The construct path. If the assembly does not record that, it is the stack's path and the logical ID. */
  readonly cluster: string;
  /** A sentence that says why the cluster was not checked. */
  readonly reason: string;
}

const CRASHED = 'Some or all of its checks crashed. The note internal-error has the cause.';
const HAS_NO_CHECKS = 'It has no checks. To add them, call Aspects.of(stack).add(new ClusterChecks()).';

export function uncheckedClustersIn({ name, entries, resources }: StackFiles): UncheckedCluster[] {
  const ofType = (type: string) => entries.filter((entry) => entry.type === type);
  const crashes = ofType(FINDING_METADATA).filter(({ data }) => v.is(v.object({ rule: v.literal('internal-error') }), data));
  const clusters = resources.filter(({ type }) => CLUSTER_TYPES.includes(type));
  const isMarked = ({ templateFile, logicalId }: TemplateResource) =>
    ofType(COVERED_METADATA).some(({ data }) => v.is(v.object({ templateFile: v.literal(templateFile), logicalId: v.literal(logicalId) }), data));
  const paths = [
    ...clusters.filter((cluster) => !isMarked(cluster)).map((cluster) => pathOf(cluster, entries) ?? `${name}/${cluster.logicalId}`),
    ...unique(clusters.flatMap(({ logicalId }) => pathsInTwinTemplates(logicalId, resources, entries))),
  ];
  const accounts = [...ofType(COVERED_METADATA), ...crashes];
  const unchecked = paths
    .filter((path) => !accounts.some(({ construct }) => `${path}/`.startsWith(`${construct}/`)))
    .map((path) => ({ cluster: path.replace(/(\/Resource){1,2}(\/Default)?$/, ''), reason: HAS_NO_CHECKS }));
  return [...crashes.map(({ construct }) => ({ cluster: construct, reason: CRASHED })), ...unchecked];
}

const pathsWithId = (logicalId: string, entries: MetadataEntry[]) =>
  entries.filter(({ type, data }) => type === 'aws:cdk:logicalId' && data === logicalId).map(({ construct }) => construct);

/** Nested stacks whose templates are the same share one asset, so only the metadata shows the clusters of all but the first. */
function pathsInTwinTemplates(logicalId: string, resources: TemplateResource[], entries: MetadataEntry[]): string[] {
  const namesakes = resources.filter((resource) => resource.logicalId === logicalId);
  if (!namesakes.every(({ type }) => CLUSTER_TYPES.includes(type))) return [];
  return pathsWithId(logicalId, entries).filter((path) => !namesakes.some((resource) => pathOf(resource, entries) === path));
}

/** Nested stacks may use the same logical ID. The name of a nested template holds the letters and digits of its stack's path. */
function pathOf({ path, logicalId, templateFile }: TemplateResource, entries: MetadataEntry[]): string | undefined {
  const paths = pathsWithId(logicalId, entries);
  const stackPath = templateFile.replace(/[\dA-F]{8}\.nested\.template\.json$/, '');
  return path ?? paths.find((candidate) => candidate.replace(/[^a-z\d]/gi, '').startsWith(stackPath)) ?? paths[0];
}
