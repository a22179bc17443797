// A flowchart from the subnets, through route targets and endpoints, to where each broken path stops.
import { hopWords, Footnote, SubnetRow, PathTable } from './table';
import { Verdict } from '../network/trace';
import { groupBy, unique } from '../util/collections';
import { printable } from '../util/printable';

// A larger diagram is too hard to read, and Mermaid refuses one with over 500 edges or 50,000 characters. The table omits nothing.
const MOST_BOXES = 12;
const MOST_NAMES = 6;
const LONGEST_NAME = 64;
const LONGEST_REASON = 200;

const STYLES = {
  blocked: { mark: '✗', colour: '#cf222e', fill: '#ffebe9' },
  unknown: { mark: '?', colour: '#9a6700', fill: '#fff8c5' },
};

export function renderMermaid({ destinations, rows }: PathTable): string {
  const chart = new Flowchart();
  // Subnets whose paths are all the same share a box.
  const boxes = groupBy(rows, (row) => JSON.stringify(row.cells.map((cell) => cell.map((note) => note.number))));
  const shown = [...boxes].sort((a, b) => severity(b[0]) - severity(a[0])).slice(0, MOST_BOXES);

  for (const box of boxes.filter((each) => shown.includes(each))) {
    const subnets = chart.node(`["${lines(box.map((row) => row.subnet))}"]`, box[0].subnet);
    const paths = box[0].cells.flatMap((cell, column) => cell.map((note) => ({ note, destination: destinations[column] })));
    // One box stands for all the endpoints that work. Otherwise the diagram of a private VPC would have too many lines.
    for (const same of groupBy(paths, ({ note }) => (isWorkingEndpoint(note) ? 'endpoints' : `${note.number}`))) {
      const [{ note }] = same;
      const hops = isWorkingEndpoint(note)
        ? [chart.node(hopShape(['endpoints', ...same.map((path) => path.note.hops[0].name)]))]
        : note.hops.map((hop) => chart.node(hopShape(hopWords(hop)), hop.name));
      const steps = [subnets, ...hops, ...ending(chart, note)];
      steps.slice(1).forEach((to, index) =>
        chart.edge(steps[index], to, index === steps.length - 2 ? note.verdict : 'open', index === 0 ? same.map((path) => path.destination) : []));
    }
  }
  const leftOut = rows.length - shown.flat().length;
  if (leftOut > 0) chart.node(`["${leftOut} more subnets are in the table"]`);
  return chart.toString();
}

const isWorkingEndpoint = ({ verdict, hops }: Footnote) => verdict === 'open' && hops.length === 1 && hops[0].kind === 'endpoint';

const severity = (row: SubnetRow) => Math.max(...row.cells.flat().map(({ verdict }) => ['open', 'unknown', 'blocked'].indexOf(verdict)));

const hopShape = ([what, ...names]: string[]) =>
  `(["<b>${literal(what)}</b>${names.length > 0 ? `<br>${lines(names, 2 * MOST_NAMES)}` : ''}"])`;

function ending(chart: Flowchart, { verdict, reason = verdict, hops }: Footnote): string[] {
  if (verdict === 'open') return hops.length > 0 ? [] : [chart.node('(["within the VPC"])')];
  return [chart.node(`["${STYLES[verdict].mark} ${literal(reason, LONGEST_REASON)}"]:::${verdict}`, reason)];
}

function lines(names: string[], most = MOST_NAMES): string {
  const distinct = unique(names);
  const listed = distinct.length > most ? [...distinct.slice(0, most - 1), `and ${distinct.length - most + 1} more`] : distinct;
  return listed.map((name) => literal(name)).join('<br>');
}

/** Escapes text with Mermaid's entity codes. That includes the space after "direction", because Mermaid reads "direction TB" as a statement. */
function literal(text: string, longest = LONGEST_NAME): string {
  const characters = [...printable(text)];
  const clipped = characters.length > longest ? [...characters.slice(0, longest / 2 - 1), '…', ...characters.slice(-longest / 2)] : characters;
  return defused(clipped.join('')).replace(/[^\p{L}\p{N} ,./()…-]|(?<=direction) /gu, (character) => `#${character.codePointAt(0)};`);
}

/** Breaks up Markdown, formulas and icons, which Mermaid 11 looks for after it has decoded a label. Later versions would show a backslash. */
function defused(text: string): string {
  return text
    .replace(/^(?=[^\p{L}\p{N}]|\d+[.)] )|(?<=[$:@\\\]]|www)/gu, '\u2060') // A word joiner has no width, and splits a marker.
    .replace(/[*~]|(?<![\p{L}\p{N}])_/gu, '$&\u200a') // Emphasis cannot begin before a hair space.
    .replaceAll('`', 'ˋ');
}

class Flowchart {
  private readonly nodes = new Map<string, { id: string; shape: string }>();
  private readonly edges = new Map<string, { from: string; to: string; verdict: Verdict; labels: Set<string> }>();

  /**
   * Adds a node, unless the chart has it already, and returns the node's ID.
   * @param identity Tells apart two nodes whose names were clipped to the same text.
   */
  public node(shape: string, identity = ''): string {
    const key = shape + identity;
    if (!this.nodes.has(key)) this.nodes.set(key, { id: `n${this.nodes.size + 1}`, shape });
    return this.nodes.get(key)!.id;
  }

  public edge(from: string, to: string, verdict: Verdict, labels: string[]) {
    const key = `${from} ${to}`;
    this.edges.set(key, { from, to, verdict, labels: new Set([...this.edges.get(key)?.labels ?? [], ...labels]) });
  }

  public toString(): string {
    const edges = [...this.edges.values()];
    const arrows = { open: '-->', blocked: '--x', unknown: '-.->' };
    const statements = [
      ...[...this.nodes.values()].map(({ id, shape }) => id + shape),
      ...edges.map(({ from, to, verdict, labels }) =>
        `${from} ${arrows[verdict]}${labels.size > 0 ? `|"${literal([...labels].sort().join(', '), LONGEST_REASON)}"|` : ''} ${to}`),
      ...Object.entries(STYLES).flatMap(([verdict, { colour, fill }]) => {
        const indexes = edges.flatMap((edge, index) => (edge.verdict === verdict ? [index] : []));
        return indexes.length > 0
          ? [`classDef ${verdict} fill:${fill},stroke:${colour},color:#1f2328`, `linkStyle ${indexes.join(',')} stroke:${colour},stroke-width:2px`]
          : [];
      }),
    ];
    return ['flowchart LR', ...statements].join('\n  ');
  }
}
