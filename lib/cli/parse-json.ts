import { printParseErrorCode, visit } from 'jsonc-parser';
import { Problem } from './problem';

/** jsonc-parser recurses, and runs out of stack at a few thousand levels. What CDK writes has about ten. */
const DEPTH_LIMIT = 500;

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
