import { stripVTControlCharacters } from 'node:util';
import { createColors } from 'picocolors';
import { Report, ReportedFinding } from './assembly';
import { needsAction, standing, summary, vpcLine } from './summary';
import { describeNote, Note, tabulate } from './table';
import { PathReport } from '../report/model';
import { printable } from '../util/printable';

type Colours = ReturnType<typeof createColors>;

export function renderText(report: Report, coloured: boolean): string {
  const colours = createColors(coloured);
  const blocks = [
    ...report.clusters.flatMap((cluster) => [
      `${colours.bold(`Cluster ${printable(cluster.cluster)}`)}\n${printable(vpcLine(cluster))}`,
      ...pathBlocks(cluster.paths, colours),
      ...cluster.findings.length > 0 ? cluster.findings.map((finding) => findingBlock(finding, colours)) : ['No findings.'],
    ]),
    ...report.findings.flatMap((finding) => [colours.bold(printable(finding.construct)), findingBlock(finding, colours)]),
    summary(report),
  ];
  return `${blocks.join('\n\n')}\n`;
}

function pathBlocks(paths: PathReport[], colours: Colours): string[] {
  if (paths.length === 0) return [];
  const { destinations, rows, notes } = tabulate(paths);
  const paint = { open: colours.green, blocked: colours.red, unknown: colours.yellow };
  const cell = (own: Note[]) => own.map(({ verdict, number }) => paint[verdict](`${verdict} [${number}]`)).join(', ') || '-';
  return [
    aligned([
      ['Subnet', ...destinations].map((heading) => colours.bold(printable(heading))),
      ...rows.map((row) => [printable(row.subnet), ...row.cells.map(cell)]),
    ]),
    aligned(notes.map((note) => [`[${note.number}]`, printable(describeNote(note))])),
  ];
}

/** In a terminal, East Asian characters and emoji take two columns, and combining marks none. */
const widthOf = (text: string) => [...stripVTControlCharacters(text)
  .replace(/[\u2e80-\ua4cf\uac00-\ud7a3\uff01-\uff60\p{sc=Han}\p{Emoji_Presentation}]/gu, '..').replace(/\p{Mn}/gu, '')].length;

function aligned(rows: string[][]): string {
  const measured = rows.map((row) => row.map((text) => ({ text, width: widthOf(text) })));
  const widths = measured[0].map((_, column) => Math.max(...measured.map((row) => row[column].width)));
  return measured.map((row) => row.map(({ text, width }, column) => text + ' '.repeat(widths[column] - width)).join('  ').trimEnd()).join('\n');
}

function findingBlock(finding: ReportedFinding, colours: Colours): string {
  const paint = needsAction(finding) ? colours.yellow : colours.dim;
  return [paint(`${printable(finding.rule)} (${standing(finding)})`), ...finding.message.split('\n').map((line) => `  ${printable(line)}`)].join('\n');
}
