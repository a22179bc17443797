// Finds the EKS clusters in an assembly's templates for which synth has recorded no report.
import * as v from 'valibot';
import { Entry, StackFiles, TemplateResource } from './assembly-files';
import { FINDING_METADATA } from '../findings/finding';
import { CLUSTER_TYPES, COVERED_METADATA, REPORT_METADATA } from '../report/model';

export interface UncheckedCluster {
  /** The construct path. If the assembly does not record that, it is the stack's path and the logical ID. */
  readonly cluster: string;
  /** A sentence that says why the cluster was not checked. */
  readonly reason: string;
}

const CRASHED = 'Its checks crashed. The note internal-error has the cause.';
const HAS_NO_CHECKS = 'It has no checks. To add them, call Aspects.of(stack).add(new ClusterChecks()).';

export function uncheckedClustersIn({ name, entries, resources }: StackFiles): UncheckedCluster[] {
  const ofType = (type: string) => entries.filter((entry) => entry.type === type);
  const crashes = ofType(FINDING_METADATA).filter(({ data }) => v.is(v.object({ rule: v.literal('internal-error') }), data));
  const unchecked = resources.filter(({ type }) => CLUSTER_TYPES.includes(type)).flatMap((resource) => {
    const { templateFile, logicalId } = resource;
    const path = pathOf(resource, entries) ?? `${name}/${logicalId}`;
    const holdsIt = ({ construct }: Entry) => `${path}/`.startsWith(`${construct}/`);
    const isCovered = v.object({ templateFile: v.literal(templateFile), logicalId: v.literal(logicalId) });
    // The first release did not mark the resources that it had checked, so we also go by the path of each report.
    if (ofType(COVERED_METADATA).some(({ data }) => v.is(isCovered, data)) || ofType(REPORT_METADATA).some(holdsIt)) return [];
    return crashes.some(holdsIt) ? [] : [{ cluster: path.replace(/(\/Resource){1,2}(\/Default)?$/, ''), reason: HAS_NO_CHECKS }];
  });
  return [...crashes.map(({ construct }) => ({ cluster: construct, reason: CRASHED })), ...unchecked];
}

/** Nested stacks may use the same logical ID. The name of a nested template holds the letters and digits of its stack's path. */
function pathOf({ path, logicalId, templateFile }: TemplateResource, entries: Entry[]): string | undefined {
  const paths = entries.filter(({ type, data }) => type === 'aws:cdk:logicalId' && data === logicalId).map(({ construct }) => construct);
  const stackPath = templateFile.replace(/[\dA-F]{8}\.nested\.template\.json$/, '');
  return path ?? paths.find((candidate) => candidate.replace(/[^a-z\d]/gi, '').startsWith(stackPath)) ?? paths[0];
}
