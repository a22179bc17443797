import { Report, ReportedCluster, ReportedFinding } from './assembly';
import { renderMermaid } from './mermaid';
import { standing, summary, vpcLine } from './summary';
import { describeNote, Footnote, tabulate } from './table';
import { PathReport } from '../formats/report/model';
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
  const [table, findings] = [pathBlocks(cluster.paths), cluster.findings.flatMap(findingBlocks)];
  return [
    `## Cluster ${literal(cluster.cluster)}`,
    literal(vpcLine(cluster)),
    ...cluster.verdict
      ? [`**${literal(cluster.verdict)}**`, ...findings, ...table.length > 0 ? ['### Paths', ...table] : []]
      : [...table, ...findings.length > 0 ? findings : ['No findings.']],
    ...listBlocks('Ruled out', cluster.ruledOut),
    ...listBlocks('Not checked', cluster.notChecked),
  ];
}

const listBlocks = (heading: string, sentences: string[]) =>
  (sentences.length > 0 ? [`### ${heading}`, sentences.map((sentence) => `- ${literal(sentence)}`).join('\n')] : []);

function pathBlocks(paths: PathReport[]): string[] {
  if (paths.length === 0) return [];
  const table = tabulate(paths);
  const line = (cells: string[]) => `| ${cells.join(' | ')} |`;
  const cell = (notes: Footnote[]) => notes.map(({ verdict, number }) => `${verdict === 'blocked' ? '**blocked**' : verdict} [${number}]`).join(', ') || '-';
  return [
    [
      line(['Subnet', ...table.destinations.map(literal)]),
      line(['---', ...table.destinations.map(() => '---')]),
      ...table.rows.map((row) => line([literal(row.subnet), ...row.cells.map(cell)])),
    ].join('\n'),
    table.notes.map((note) => `${note.number}. ${note.verdict}: ${literal(describeNote(note))}`).join('\n'),
    fenced('mermaid', renderMermaid(table)),
  ];
}

const findingBlocks = (finding: ReportedFinding) =>
  [`### ${literal(finding.rule)} (${standing(finding)})`, fenced('text', finding.message.split('\n').map(printable).join('\n'))];

/** Escapes markup and links. GitHub finds mentions after it has undone the escapes, so a comment splits those. */
const literal = (text: string) => printable(text).replace(/[\\`*_[\]<>|&~#$]|:(?=\/\/)|(?<=www)\./gi, '\\$&').replaceAll('@', '@<!-- -->');

/** The fence is longer than any run of backticks inside it. */
function fenced(language: string, text: string): string {
  const fence = '`'.repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}
