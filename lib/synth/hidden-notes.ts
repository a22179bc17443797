// Where the app's validation report holds its warnings, the CDK CLI prints that in place of all annotations, and the report holds no
// notes. A cluster that we could not check would then look like one that is sound.
import { IConstruct } from 'constructs';
import { isRunByCli, reportsAnnotations } from './cdk-internals';
import { stageOf } from './state';
import { acknowledgementId } from '../findings/catalogue';
import { FINDING_METADATA, FindingRecord } from '../findings/render';

/** Prints the notes of one App or Stage, if the CLI will not. */
export function printHiddenNotes(stage: IConstruct): void {
  if (!isRunByCli() || !reportsAnnotations(stage)) return;
  const entries = stage.node.findAll().flatMap((construct) => construct.node.metadata.map((entry) => ({ construct, ...entry })));
  // A Stage is synthesized before the rest of its app, which may yet bring a warning.
  if (stage === stage.node.root && entries.every(({ type }) => type !== 'aws:cdk:warning')) return;
  for (const { construct, type, data } of entries) {
    if (type !== FINDING_METADATA || stageOf(construct) !== stage) continue;
    const { level, rule, message }: FindingRecord = data;
    if (level === 'info') console.warn(`[Info at /${construct.node.path}] ${message} [ack: ${acknowledgementId(rule)}]`);
  }
}
