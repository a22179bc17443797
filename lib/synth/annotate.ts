import { Annotations, Validations } from 'aws-cdk-lib';
import { IConstruct } from 'constructs';
import { acknowledges } from './acknowledged';
import { acknowledgementId } from '../findings/catalogue';
import { internalError } from '../findings/internal-error';
import { FINDING_METADATA, FindingRecord, recordOf } from '../findings/render';

/** CDK resolves metadata, and would take a name that looks like one of its tokens for one. */
export const withoutTokens = (text: string): string => text.replace(/([$#])\{Token\[/g, '$1{ Token[');

/** Adds the metadata once, however often the app is synthesized. */
export function record(construct: IConstruct, type: string, data: unknown): void {
  const json = JSON.stringify(data);
  if (!construct.node.metadata.some((entry) => entry.type === type && JSON.stringify(entry.data) === json)) {
    construct.node.addMetadata(type, data, { stackTrace: false });
  }
}

/**
 * Shows a finding to the user and to tools, unless it is acknowledged.
 * @param carrier Takes a warning in place of the construct. CDK prints the user's file and line only for a warning on a `CfnResource`.
 */
export function annotate(construct: IConstruct, finding: FindingRecord, carrier = construct): void {
  if (acknowledges(construct, finding.rule)) return;
  const [id, message] = [acknowledgementId(finding.rule), withoutTokens(finding.message)];
  if (finding.level === 'warning') Validations.of(carrier).addWarning(id, message);
  else Annotations.of(construct).addInfoV2(id, message);
  record(construct, FINDING_METADATA, { ...finding, message });
}

/** Runs the work. If it throws, the fault is ours: each of the clusters gets a note, and the synth goes on. */
export function guarded(clusters: IConstruct[], work: () => void): void {
  try {
    work();
  } catch (error) {
    clusters.forEach((cluster) => annotate(cluster, recordOf(internalError(error))));
  }
}
