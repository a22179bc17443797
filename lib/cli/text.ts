import { createColors } from 'picocolors';
import { Report, ReportedCluster, ReportedFinding } from './assembly';
import { inBands } from './columns';
import { linesOf, needsAction, standing, stateWord, summary, vpcLine } from './summary';
import { describeInside, describeNote, Footnote, portOf, tabulate } from './table';
import { PathReport, PathsReport } from '../formats/report/model';
import { printable } from '../util/printable';

type Colours = ReturnType<typeof createColors>;

export function renderText(report: Report, coloured: boolean): string {
  const colours = createColors(coloured);
  const blocks = [
    ...report.clusters.flatMap((cluster) => clusterBlocks(cluster, colours)),
    ...report.uncheckedClusters.map(({ cluster, reason }) => `${colours.bold(`Cluster ${printable(cluster)} was not checked`)}\n${reason}`),
    ...report.findings.flatMap((finding) => [colours.bold(printable(finding.construct)), findingBlock(finding, colours)]),
    // A diagnosis has a verdict of its own.
    ...report.clusters.some(({ verdict }) => verdict) ? [] : [summary(report)],
  ];
  return `${blocks.join('\n\n')}\n`;
}

/** The reader of a diagnosis is in a hurry, and gets the verdict and the fix before the table. */
function clusterBlocks(cluster: ReportedCluster, colours: Colours): string[] {
  const table = [...pathBlocks(cluster.paths, colours), ...insideBlocks(cluster, colours)];
  const findings = cluster.findings.map((finding) => findingBlock(finding, colours));
  const heading = `${colours.bold(`Cluster ${printable(cluster.cluster)}`)}\n${printable(vpcLine(cluster))}`;
  if (cluster.verdict) {
    const opening = [colours.bold(printable(cluster.verdict)), conditionsBlock(cluster, colours), printable(vpcLine(cluster))];
    return [...opening, ...findings, ...table, ...listBlock('Ruled out', cluster.ruledOut), ...listBlock('Not checked', cluster.notChecked)];
  }
  // At synth the tables have every unknown path, and the note names the rest of what was not checked.
  return [heading, ...table, ...findings.length > 0 ? findings : ['No findings.']];
}

function conditionsBlock({ conditions = [] }: ReportedCluster, { green, red, yellow }: Colours): string {
  const paints = { ok: green, failing: red, starting: yellow, unknown: yellow };
  return conditions.map(({ id, state, detail }) =>
    `  ${paints[state](stateWord(state).padEnd('starting'.length))}  ${id.padEnd('control-plane'.length)}  ${printable(detail)}`).join('\n');
}

const paintsOf = ({ green, red, yellow }: Colours) => ({ open: green, blocked: red, unknown: yellow });

function pathBlocks(paths: PathReport[], colours: Colours): string[] {
  if (paths.length === 0) return [];
  const { destinations, rows, notes } = tabulate(paths);
  const paint = paintsOf(colours);
  const cell = (own: Footnote[]) => own.map(({ verdict, number }) => paint[verdict](`${verdict} [${number}]`)).join(', ') || '-';
  return [
    ...inBands([
      ['Subnet', ...destinations].map((heading) => colours.bold(printable(heading))),
      ...rows.map((row) => [printable(row.subnet), ...row.cells.map(cell)]),
    ]),
    ...inBands(notes.map((note) => [`[${note.number}]`, printable(describeNote(note))])),
  ];
}

function insideBlocks({ insidePaths: paths, subnets }: PathsReport, colours: Colours): string[] {
  if (paths.length === 0) return [];
  const rows = paths.map((path) => [`${paintsOf(colours)[path.verdict](path.verdict.padEnd('blocked'.length))}  ${portOf(path)}`, printable(describeInside(path, subnets))]);
  return [[colours.bold('Inside the cluster'), ...inBands(rows)].join('\n')];
}

const listBlock = (heading: string, sentences: string[]) =>
  (sentences.length > 0 ? [[heading, ...sentences.map((sentence) => `  ${printable(sentence)}`)].join('\n')] : []);

function findingBlock(finding: ReportedFinding, colours: Colours): string {
  const paint = needsAction(finding) ? colours.yellow : colours.dim;
  return [paint(`${printable(finding.rule)} (${standing(finding)})`), ...linesOf(finding).map((line) => `  ${line}`)].join('\n');
}
