import { readAssembly, Report } from './assembly';
import { renderMarkdown } from './markdown';
import { EXIT } from './problem';
import { isClean, isComplete } from './summary';
import { renderText } from './text';
import { printable } from '../util/printable';

export const FORMATS = {
  text: renderText,
  markdown: renderMarkdown,
  // JSON.stringify leaves some control characters as they are. Spelled out, they are still the same JSON.
  json: (value: Report) => `${JSON.stringify(value, undefined, 2).split('\n').map(printable).join('\n')}\n`,
};

export type Format = keyof typeof FORMATS;

export interface ReportOptions {
  readonly format: Format;
  readonly coloured: boolean;
  /** Whether anything that was not checked gives the exit code of a warning. */
  readonly strict?: boolean;
}

export function report(directory: string, { format, coloured, strict }: ReportOptions): { output: string; exitCode: number } {
  const value = readAssembly(directory);
  const passes = isClean(value) && (!strict || isComplete(value));
  return { output: FORMATS[format](value, coloured), exitCode: passes ? EXIT.clean : EXIT.findings };
}
