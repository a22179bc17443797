import { Answer } from './answer';
import { isKnown, replaceSymbols } from './unknown-text';

/** Matches as both IAM and Fargate selectors do: `*` is any run of characters, and `?` is exactly one. */
export function matches(pattern: string, text: string): Answer {
  if (canMeet(pattern, text, false)) return 'yes';
  if (isKnown(pattern) && isKnown(text)) return 'no';
  const anyRun = () => '*';
  return canMeet(replaceSymbols(pattern, anyRun), replaceSymbols(text, anyRun), true) ? 'maybe' : 'no';
}

/** Whether some string fits both the pattern and the text. We fill in a table, because a regular expression with many stars can take very long. */
function canMeet(pattern: string, text: string, textHasStars: boolean): boolean {
  let above: boolean[] = [];
  for (let p = 0; p <= pattern.length; p++) {
    const row: boolean[] = [];
    for (let t = 0; t <= text.length; t++) {
      const [ofPattern, ofText] = [pattern[p - 1], text[t - 1]];
      const star = ofPattern === '*' || (textHasStars && ofText === '*');
      if (p === 0 && t === 0) row[t] = true;
      else if (star) row[t] = Boolean(above[t] || row[t - 1]);
      else row[t] = Boolean(above[t - 1]) && (ofPattern === '?' || ofPattern === ofText);
    }
    above = row;
  }
  return above[text.length];
}
