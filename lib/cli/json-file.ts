import { readFileSync } from 'node:fs';
import { printParseErrorCode, visit } from 'jsonc-parser';
import { Problem } from './problem';

/** jsonc-parser recurses, and runs out of stack at a few thousand levels. What CDK writes has about ten. */
const DEPTH_LIMIT = 500;

export const BYTE_ORDER_MARK = /^\uFEFF/;

/**
 * Reads what the CDK CLI reads: strict JSON in UTF-8, with or without a byte-order mark. Undefined if there is no such file.
 * @param remedy What to do about a file that is there but cannot be used.
 */
export function readJsonFile(path: string, remedy: string): { bytes: Buffer; value: unknown } | undefined {
  try {
    const bytes = readFileSync(path);
    return { bytes, value: parseJson(bytes.toString('utf8').replace(BYTE_ORDER_MARK, ''), path, remedy) };
  } catch (error) {
    if (error instanceof Problem) throw error;
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    throw new Problem(`Cannot read ${path} (${message})`, 'Check that it is a file that you may read.');
  }
}

/**
 * Parses strict JSON. A walk comes first and stops at the first fault, because JSON.parse has no limit on depth, gives
 * no line, and quotes the text, which may hold secrets.
 * @param subject What the text is, as the start of a sentence.
 */
export function parseJson(json: string, subject: string, remedy: string): unknown {
  let depth = 0;
  const enter = (_offset: number, _length: number, line: number) => {
    if (++depth > DEPTH_LIMIT) throw new Problem(`${subject} is nested deeper than the limit of ${DEPTH_LIMIT} levels (line ${line + 1})`, remedy);
  };
  const leave = () => void depth--;
  visit(json, {
    onObjectBegin: enter,
    onArrayBegin: enter,
    onObjectEnd: leave,
    onArrayEnd: leave,
    onError: (error, _offset, _length, line) => {
      const words = printParseErrorCode(error).replace(/\B[A-Z]/g, ' $&').toLowerCase();
      throw new Problem(`${subject} is not JSON in UTF-8 (line ${line + 1}: ${words})`, remedy);
    },
  }, { disallowComments: true });
  return JSON.parse(json);
}
