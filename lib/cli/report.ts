import { readAssembly, Report } from './assembly';
import { renderMarkdown } from './markdown';
import { EXIT } from './problem';
import { isClean } from './summary';
import { renderText } from './text';
import { printable } from '../util/printable';

export const FORMATS = {
  text: renderText,
  markdown: renderMarkdown,
  // JSON.stringify leaves some control characters as they are. Spelled out, they are still the same JSON.
  json: (value: Report) => `${JSON.stringify(value, undefined, 2).split('\n').map(printable).join('\n')}\n`,
};

export type Format = keyof typeof FORMATS;

export function report(directory: string, format: Format, coloured: boolean): { output: string; exitCode: number } {
  const value = readAssembly(directory);
  return { output: FORMATS[format](value, coloured), exitCode: isClean(value) ? EXIT.clean : EXIT.findings };
}
