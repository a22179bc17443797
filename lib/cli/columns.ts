// Lays out text for a terminal of 80 columns. Cells are measured by their width on the screen, in which a Chinese character takes two.
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';

const WIDTH = 80;
const GAP = '  ';
const WIDEST_FIRST_COLUMN = 38;

const widthOf = (cells: string[]) => Math.max(...cells.map((cell) => stringWidth(cell)));

/** If the columns do not fit side by side, they are printed in several bands. Each band repeats the first column. */
export function inBands(rows: string[][]): string[] {
  const widths = rows[0].map((_, column) => widthOf(rows.map((row) => row[column])));
  const first = Math.min(widths[0], WIDEST_FIRST_COLUMN);
  const fitted = widths.map((width, column) => (column === 0 ? first : Math.min(width, WIDTH - first - GAP.length)));

  const bands: number[][] = [];
  let room = 0;
  for (let column = 1; column < widths.length; column++) {
    if (GAP.length + fitted[column] > room) {
      bands.push([0]);
      room = WIDTH - first;
    }
    bands[bands.length - 1].push(column);
    room -= GAP.length + fitted[column];
  }
  return bands.map((band) => rows.flatMap((row) => linesOf(band.map((column) => row[column]), band.map((column) => fitted[column]))).join('\n'));
}

/** Prints one row. A cell that is wider than its column goes on in the next line. */
function linesOf(cells: string[], widths: number[]): string[] {
  const wrapped = cells.map((cell, column) => wrapAnsi(cell, widths[column], { hard: true }).split('\n'));
  const padded = (text: string, width: number) => text + ' '.repeat(Math.max(0, width - stringWidth(text)));
  return Array.from({ length: Math.max(...wrapped.map((lines) => lines.length)) }, (_, line) =>
    wrapped.map((lines, column) => padded(lines[line] ?? '', widths[column])).join(GAP).trimEnd());
}
