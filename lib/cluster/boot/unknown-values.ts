// Judges user data in which some values will be known only at deployment.
import { BootFault, Fit } from './fit';
import { readUserData, UserData } from './user-data';
import { isKnown, replaceSymbols, symbolsIn } from '../../network/unknown-text';

/** A value of each type that YAML and TOML have. */
const GUESSES = ['1', 'true', '[]', '{}', '"text"'];

/** These are in the text that we can see, whatever else there is. */
const PRESENT_FAULTS: BootFault['code'][] = ['other-cluster', 'refused-label'];

/** A parser may refuse a symbol where it would take the value. */
const PARSING_FAULTS: BootFault['code'][] = ['bad-yaml', 'bad-api-version', 'wrong-type', 'not-toml'];

/** `Fn::Base64` makes one line of a part of a MIME document, and so hides the symbols in it. */
const BASE64_LINE = /^[A-Za-z\d+/]+={0,2}$/gm;

const toBase64 = (text: string) => Buffer.from(text).toString('base64');

/** Replaces each line of base64 that hides a symbol with what `replace` makes of its text. */
const replaceEncoded = (text: string, replace: (decoded: string) => string) => text.replace(BASE64_LINE, (line) => {
  const decoded = Buffer.from(line, 'base64').toString();
  return symbolsIn(decoded).length > 0 ? replace(decoded) : line;
});

/** The text of the user data, in which every symbol can be seen. */
export const textWithSymbols = ({ bytes }: UserData): string => replaceEncoded(bytes.toString(), (decoded) => decoded);

export function withValues(userData: UserData, valueOf: (symbol: string) => string): UserData | undefined {
  if (isKnown(textWithSymbols(userData))) return userData;
  const text = replaceEncoded(userData.bytes.toString(), (decoded) => toBase64(replaceSymbols(decoded, valueOf)));
  return readUserData(toBase64(replaceSymbols(text, valueOf)));
}

/** A fault stands only if no unknown value can be its cause or its cure. */
export function fitWhateverTheValues(userData: UserData, judge: (userData: UserData) => Fit): Fit {
  const fit = judge(userData);
  const text = textWithSymbols(userData);
  if (isKnown(text) || (fit.verdict === 'wrong' && PRESENT_FAULTS.includes(fit.fault.code))) return fit;
  // A value that is a line of its own may be any number of lines.
  if (text.split('\n').some((line) => !isKnown(line) && replaceSymbols(line, () => '').trim() === '')) return { verdict: 'unsure' };
  if (fit.verdict !== 'wrong' || !PARSING_FAULTS.includes(fit.fault.code)) return fit;
  const guessedFits = GUESSES.flatMap((guess) => withValues(userData, () => guess) ?? []).map(judge);
  const isCertain = guessedFits.every((guessed) => JSON.stringify(guessed) === JSON.stringify(fit));
  // Several values may need several types at once, which no one guess gives them.
  return isCertain && (fit.fault.code !== 'wrong-type' || new Set(symbolsIn(text)).size === 1) ? fit : { verdict: 'unsure' };
}
