import { createColors } from 'picocolors';
import { Report, ReportedFinding } from './assembly';
import { inBands } from './columns';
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
      ...notCheckedBlock(cluster),
    ]),
    ...report.uncheckedClusters.map(({ cluster, reason }) => `${colours.bold(`Cluster ${printable(cluster)} was not checked`)}\n${reason}`),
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
    ...inBands([
      ['Subnet', ...destinations].map((heading) => colours.bold(printable(heading))),
      ...rows.map((row) => [printable(row.subnet), ...row.cells.map(cell)]),
    ]),
    ...inBands(notes.map((note) => [`[${note.number}]`, printable(describeNote(note))])),
  ];
}

/** Leaves out the sentences that the `unverified` note has just shown. */
function notCheckedBlock({ notChecked, findings }: Report['clusters'][number]): string[] {
  const rest = notChecked.filter((sentence) => !findings.some(({ message }) => message.includes(sentence)));
  return rest.length > 0 ? [['Not checked', ...rest.map((sentence) => `  ${printable(sentence)}`)].join('\n')] : [];
}

function findingBlock(finding: ReportedFinding, colours: Colours): string {
  const paint = needsAction(finding) ? colours.yellow : colours.dim;
  return [paint(`${printable(finding.rule)} (${standing(finding)})`), ...finding.message.split('\n').map((line) => `  ${printable(line)}`)].join('\n');
}
