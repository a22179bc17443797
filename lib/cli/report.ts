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

interface CommandResult {
  readonly output: string;
  readonly exitCode: number;
  /** A line for standard error, if the output does not explain the exit code. */
  readonly remark?: string;
}

export function report(directory: string, { format, coloured, strict }: ReportOptions): CommandResult {
  const value = readAssembly(directory);
  const output = FORMATS[format](value, coloured);
  if (!isClean(value)) return { output, exitCode: EXIT.findings };
  if (strict && !isComplete(value)) return { output, exitCode: EXIT.findings, remark: '--strict fails, because something was not checked.' };
  return { output, exitCode: EXIT.clean };
}
