import { Report, ReportedCluster, ReportedFinding } from './assembly';
import { renderMermaid } from './mermaid';
import { linesOf, standing, stateWord, summary, vpcLine } from './summary';
import { describeInside, describeNote, Footnote, portOf, tabulate } from './table';
import { PathReport, PathsReport } from '../formats/report/model';
import { Verdict } from '../network/trace';
import { printable } from '../util/printable';

export function renderMarkdown(report: Report): string {
  const blocks = [
    '# EKS preflight report',
    // A diagnosis has a verdict of its own.
    ...report.clusters.some(({ verdict }) => verdict) ? [] : [summary(report)],
    ...report.clusters.flatMap(clusterBlocks),
    ...report.uncheckedClusters.flatMap(({ cluster, reason }) => [`## Cluster ${literal(cluster)} was not checked`, literal(reason)]),
    ...report.findings.flatMap((finding) => [`## ${literal(finding.construct)}`, ...findingBlocks(finding)]),
  ];
  return `${blocks.join('\n\n')}\n`;
}

function clusterBlocks(cluster: ReportedCluster): string[] {
  const [table, findings] = [pathBlocks(cluster), cluster.findings.flatMap(findingBlocks)];
  const [heading, vpc] = [`## Cluster ${literal(cluster.cluster)}`, literal(vpcLine(cluster))];
  // At synth the tables have every unknown path, and the note names the rest of what was not checked.
  if (!cluster.verdict) return [heading, vpc, ...table, ...findings.length > 0 ? findings : ['No findings.']];
  return [
    heading,
    `**${literal(cluster.verdict)}**`,
    conditionsBlock(cluster),
    vpc,
    ...findings,
    ...table.length > 0 ? ['### Paths', ...table] : [],
    ...listBlocks('Ruled out', cluster.ruledOut),
    ...listBlocks('Not checked', cluster.notChecked),
  ];
}

const conditionsBlock = ({ conditions = [] }: ReportedCluster) =>
  tableBlock([['State', 'Condition', 'Detail'], ...conditions.map(({ id, state, detail }) => [stateWord(state), id, literal(detail)])]);

const listBlocks = (heading: string, sentences: string[]) =>
  (sentences.length > 0 ? [`### ${heading}`, sentences.map((sentence) => `- ${literal(sentence)}`).join('\n')] : []);

function pathBlocks(report: PathsReport): string[] {
  const tables = [...outwardBlocks(report.paths), ...insideBlocks(report)];
  return tables.length > 0 ? [...tables, fenced('mermaid', renderMermaid(report))] : [];
}

const tableBlock = ([headings, ...rows]: string[][]) => [headings, headings.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

const verdictWord = (verdict: Verdict) => (verdict === 'blocked' ? '**blocked**' : verdict);

function outwardBlocks(paths: PathReport[]): string[] {
  if (paths.length === 0) return [];
  const { destinations, rows, notes } = tabulate(paths);
  const cell = (own: Footnote[]) => own.map(({ verdict, number }) => `${verdictWord(verdict)} [${number}]`).join(', ') || '-';
  return [
    tableBlock([['Subnet', ...destinations.map(literal)], ...rows.map((row) => [literal(row.subnet), ...row.cells.map(cell)])]),
    notes.map((note) => `${note.number}. ${note.verdict}: ${literal(describeNote(note))}`).join('\n'),
  ];
}

function insideBlocks({ insidePaths, subnets }: PathsReport): string[] {
  const rows = insidePaths.map((path) => [literal(describeInside(path, subnets)), portOf(path), verdictWord(path.verdict)]);
  return rows.length > 0 ? [tableBlock([['Inside the cluster', 'Port', 'Verdict'], ...rows])] : [];
}

const findingBlocks = (finding: ReportedFinding) =>
  [`### ${literal(finding.rule)} (${standing(finding)})`, fenced('text', linesOf(finding).join('\n'))];

/** Escapes markup and links. GitHub finds mentions after it has undone the escapes, so a comment splits those. */
const literal = (text: string) => printable(text).replace(/[\\`*_[\]<>|&~#$]|:(?=\/\/)|(?<=www)\./gi, '\\$&').replaceAll('@', '@<!-- -->');

/** The fence is longer than any run of backticks inside it. */
function fenced(language: string, text: string): string {
  const fence = '`'.repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}
