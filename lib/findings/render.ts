// Puts a finding into lines, for synth, the checks at deploy and `diagnose` alike.
import { CATALOGUE } from './catalogue';
import { Command, Finding, Fix } from './finding';
import { indented, namesOf } from './phrases';
import { readable } from '../network/unknown-text';
import { latestBy, unique } from '../util/collections';
import { printable } from '../util/printable';

/** Makes a command line. Only `diagnose` has one, because an app must make its edits in its own code. */
export type Shell = (command: Command) => string;

const commandLines = (commands: Command[] = [], shell?: Shell) => (shell ? indented(unique(commands.map(shell)).map((line) => `Run: ${line}`)) : []);

const distinct = <T extends Fix>(items: T[]) => latestBy(items, (item) => JSON.stringify([item.text, item.commands ?? []]));

export const fixLines = (fixes: Fix[], shell?: Shell): string[] =>
  distinct(fixes).flatMap(({ text, commands }, index) => [`${index === 0 ? 'Fix' : 'Or'}: ${text}.`, ...commandLines(commands, shell)]);

export function render(finding: Finding, shell?: Shell): string {
  const { subnets = [], seen = [], causes = [], explanation = [], fixes = [], leads = [], ruledOut = [], nextSteps = [], postscript = [] } = finding;
  const lines = [finding.headline];
  if (finding.listsSubnets) lines.push(`${subnets.length === 1 ? 'Subnet' : 'Subnets'}: ${namesOf(subnets)}.`);
  lines.push(
    ...seen.map((sentence) => `Seen: ${sentence}`),
    ...causes.flatMap(({ text, where, details = [] }) => [`Cause${where ? ` in ${where}` : ''}: ${text}.`, ...indented(details)]),
    ...explanation,
    ...fixLines(fixes, shell),
    ...distinct(leads).flatMap(({ text, commands }) => [`Lead: ${text}`, ...commandLines(commands, shell)]),
    ...ruledOut.map((sentence) => `Ruled out: ${sentence}`),
    ...distinct(nextSteps).flatMap(({ text, commands }) => [`Next: ${text}.`, ...commandLines(commands, shell)]),
    ...postscript,
  );
  // Each line is made printable by itself, so that no name or event can start a line of its own.
  return lines.map((line) => printable(readable(line))).join('\n');
}

/** A finding as tools get it: in the construct metadata of type `eks-preflight:finding`, and in JSON. They rely on this shape. */
export interface FindingRecord {
  readonly rule: string;
  readonly level: 'warning' | 'info';
  readonly message: string;
  /** Construct paths, or the IDs of subnets that the app does not define. */
  readonly subnets: string[];
  /** Endpoint suffixes, such as `ecr.api`. */
  readonly services: string[];
}

export const FINDING_METADATA = 'eks-preflight:finding';

export function recordOf(finding: Finding, shell?: Shell): FindingRecord {
  const { rule, subnets = [], services = [] } = finding;
  const { level } = CATALOGUE[rule];
  return { rule, level, message: render(finding, shell), subnets: subnets.map(({ path, id }) => readable(path ?? id)), services };
}
