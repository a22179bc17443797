import { PlainCluster, SECRET } from './plain-cluster';
import { diagnose } from '../../lib/diagnose';

/** The parts of a diagnosis that tests ask about. No diagnosis may hold a secret, or speak to a user of CDK. */
export function summaryOf<Diagnosis extends { findings: any[]; notChecked: string[]; conditions?: any[] }>(diagnosis: Diagnosis) {
  const unwanted = `${SECRET}|k8s-aws-v1|addVpcEndpoints|cdk synth|[Tt]he deployment|acknowledge |undefined|internal-error|\\uE000`;
  expect(JSON.stringify(diagnosis)).not.toMatch(new RegExp(unwanted));
  const at = (level: string) => diagnosis.findings.filter((finding) => finding.level === level);
  const textOf = (level: string) => at(level).map(({ message }) => message).join('\n');
  const states = Object.fromEntries((diagnosis.conditions ?? []).map(({ id, state }) => [id, state]));
  // A condition fails only beside a warning, and every warning makes one fail.
  expect(Object.values(states).includes('failing')).toBe(at('warning').length > 0);
  const notOk = Object.fromEntries(Object.entries(states).filter(([, state]) => state !== 'ok'));
  return { ...diagnosis, states, notOk, warns: at('warning').map(({ rule }) => rule).sort(), says: textOf('warning'), remarks: textOf('info'), gaps: diagnosis.notChecked.join('\n') };
}

/** Diagnoses a sound cluster after these edits. Its messages must be those in the golden file of the test. */
export async function after(edit: (c: any) => unknown) {
  const cluster = new PlainCluster();
  edit(cluster);
  const summary = summaryOf(diagnose(await cluster.collected()));
  if (summary.findings.length > 0) expect(summary.findings.map(({ rule, message }) => `${rule}: ${message}`).join('\n\n')).toMatchSnapshot();
  return summary;
}

export const warning = (rule: string, words: RegExp) => ({ warns: [rule], says: expect.stringMatching(words) });

export const ABSENT = { state: 'absent' };
