import { readFileSync, statSync } from 'node:fs';
import { parseJson } from './parse-json';
import { Problem } from './problem';

/** Even a context file with a hundred large VPCs stays under this limit. */
const SIZE_LIMIT_MB = 100;

export const BYTE_ORDER_MARK = /^\uFEFF/;

/**
 * Reads what the CDK CLI reads: strict JSON in UTF-8, with or without a byte-order mark. Undefined if there is no such file.
 * @param remedy What to do about a file that is there but cannot be used.
 */
export function readJsonFile(path: string, remedy: string): { bytes: Buffer; value: unknown } | undefined {
  const bytes = readBytes(path, remedy);
  return bytes && { bytes, value: parseJson(bytes.toString('utf8').replace(BYTE_ORDER_MARK, ''), path, remedy) };
}

/** Refuses a text that `readJsonFile` would refuse once it is written. */
export function refuseUnreadable(text: string, subject: string, remedy: string) {
  refuseOversize(Buffer.byteLength(text), subject, remedy);
  parseJson(text.replace(BYTE_ORDER_MARK, ''), subject, remedy);
}

function readBytes(path: string, remedy: string): Buffer | undefined {
  try {
    refuseOversize(statSync(path).size, path, remedy);
    return readFileSync(path);
  } catch (error) {
    if (error instanceof Problem) throw error;
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    throw new Problem(`Cannot read ${path} (${message})`, 'Check that it is a file that you may read.');
  }
}

function refuseOversize(size: number, subject: string, remedy: string) {
  if (size > SIZE_LIMIT_MB * 1e6) {
    throw new Problem(`${subject} is ${Math.ceil(size / 1e6)} MB, and the limit is ${SIZE_LIMIT_MB} MB`, remedy);
  }
}
