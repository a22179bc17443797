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

export const withValues = (userData: UserData, valueOf: (symbol: string) => string): UserData | undefined => {
  const text = userData.bytes.toString();
  return isKnown(text) ? userData : readUserData(Buffer.from(replaceSymbols(text, valueOf)).toString('base64'));
};

/** A fault stands only if no unknown value can be its cause or its cure. */
export function fitWhateverTheValues(userData: UserData, judge: (userData: UserData) => Fit): Fit {
  const fit = judge(userData);
  const text = userData.bytes.toString();
  if (isKnown(text) || (fit.verdict === 'wrong' && PRESENT_FAULTS.includes(fit.fault.code))) return fit;
  // A value that is a line of its own may be any number of lines.
  if (text.split('\n').some((line) => !isKnown(line) && replaceSymbols(line, () => '').trim() === '')) return { verdict: 'unsure' };
  if (fit.verdict !== 'wrong' || !PARSING_FAULTS.includes(fit.fault.code)) return fit;
  const guessedFits = GUESSES.flatMap((guess) => withValues(userData, () => guess) ?? []).map(judge);
  const isCertain = guessedFits.every((guessed) => JSON.stringify(guessed) === JSON.stringify(fit));
  // Several values may need several types at once, which no one guess gives them.
  return isCertain && (fit.fault.code !== 'wrong-type' || new Set(symbolsIn(text)).size === 1) ? fit : { verdict: 'unsure' };
}
