// Writes a Mermaid flowchart in which users' text stays text.
import { Verdict } from '../network/trace';
import { printable } from '../util/printable';

const LONGEST_NAME = 64;
const LONGEST_SENTENCE = 300;

const STYLES = {
  blocked: { colour: '#cf222e', fill: '#ffebe9' },
  unknown: { colour: '#9a6700', fill: '#fff8c5' },
};

const ARROWS = { open: '-->', blocked: '--x', unknown: '-.->' };

/** A name, as the label of a box. */
export const label = (name: string): string => literal(clipped(name, LONGEST_NAME));

export const heading = (name: string): string => `<b>${label(name)}</b>`;

export const sentence = (text: string): string => literal(clipped(text, LONGEST_SENTENCE));

function clipped(text: string, longest: number): string {
  const characters = [...printable(text)];
  return (characters.length > longest ? [...characters.slice(0, longest / 2 - 1), '…', ...characters.slice(-longest / 2)] : characters).join('');
}

/** Escapes text with Mermaid's entity codes. That includes the space after "direction", because Mermaid reads "direction TB" as a statement. */
const literal = (text: string): string =>
  defused(text).replace(/[^\p{L}\p{N} ,./()…-]|(?<=direction) /gu, (character) => `#${character.codePointAt(0)};`);

/** Breaks up Markdown, formulas and icons, which Mermaid 11 looks for after it has decoded a label. Later versions would show a backslash. */
function defused(text: string): string {
  return text
    .replace(/^(?=[^\p{L}\p{N}]|\d+[.)] )|(?<=[$:@\\\]]|www)/gu, '\u2060') // A word joiner has no width, and splits a marker.
    .replace(/[*~]|(?<![\p{L}\p{N}])_/gu, '$&\u200a') // Emphasis cannot begin before a hair space.
    .replaceAll('`', 'ˋ');
}

export interface Box {
  /** Each is made by `label`, `heading` or `sentence`. */
  readonly lines: string[];
  readonly isRound?: boolean;
  /** The default is `open`, which has no colour. */
  readonly verdict?: Verdict;
  /** Tells apart two boxes that read the same. */
  readonly identity?: string;
}

export class Flowchart {
  private readonly nodes = new Map<string, { id: string; shape: string }>();
  private readonly edges = new Map<string, { from: string; to: string; verdict: Verdict; label: string }>();

  /** Adds a box, unless the chart has it already, and returns its ID. */
  public node({ lines, isRound, verdict = 'open', identity = '' }: Box): string {
    const text = `"${lines.join('<br>')}"`;
    const shape = `${isRound ? `(${text})` : `[${text}]`}${verdict === 'open' ? '' : `:::${verdict}`}`;
    const key = shape + identity;
    if (!this.nodes.has(key)) this.nodes.set(key, { id: `n${this.nodes.size + 1}`, shape });
    return this.nodes.get(key)!.id;
  }

  /** Joins the boxes in a row. The first edge has the label, and the last has the verdict. */
  public chain(boxes: Box[], verdict: Verdict, firstLabel: string): void {
    const ids = boxes.map((box) => this.node(box));
    ids.slice(1).forEach((to, index) => {
      const edge = { from: ids[index], to, verdict: index === ids.length - 2 ? verdict : 'open', label: index === 0 ? firstLabel : '' };
      this.edges.set(JSON.stringify(edge), edge);
    });
  }

  public toString(): string {
    const edges = [...this.edges.values()];
    const statements = [
      ...[...this.nodes.values()].map(({ id, shape }) => id + shape),
      ...edges.map((edge) => `${edge.from} ${ARROWS[edge.verdict]}${edge.label && `|"${edge.label}"|`} ${edge.to}`),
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
