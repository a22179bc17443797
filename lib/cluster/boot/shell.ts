// Reads as much of a shell script as tells a command that runs from text that only mentions it.
import { split } from 'shlex';

/** These match within one line, so that a lone apostrophe, as in the text of a here-document, spoils no more than its own line. */
const QUOTED = /'[^'\n]*'|"(?:[^"\\\n]|\\.)*"|\\./.source;

/** A comment starts at a word that starts with `#`, outside quotes. That holds in YAML, TOML and PowerShell too. */
export const withoutComments = (text: string): string =>
  text.replace(new RegExp(`(${QUOTED})|(?<=^|[\\s;])#.*`, 'gm'), (_, quoted) => quoted ?? '').replace(/\\\n/g, ' ');

/** The text of a here-document goes to a file or a program, unless a shell reads it. */
const withoutHereDocuments = (script: string) => script.replace(
  /^(.*?)(?<!<)<<-?[ \t]*(['"]?)(\w+)\2(.*)\n([^]*?)^[ \t]*\3[ \t]*$/gm,
  (whole, before: string, _quote, _marker, after: string) => (/(^|[\s|/])(ba)?sh(\s+-\w+)*\s*$/.test(before) || /\|\s*(sudo\s+)?(ba)?sh\b/.test(after) ? whole : before + after),
);

/** These words may stand before a command that runs. The hyphen starts an item of cloud-init's `runcmd`. */
const PREFIX = /^(\w+=.*|-\w*|!|\{|if|then|else|elif|do|until|while|time|exec|env|sudo|nohup|source|\.|(.*\/)?(ba)?sh)$/s;

function wordsOf(command: string): string[] {
  try {
    return split(command);
  } catch {
    return split(command.replace(/['"\\]/g, '')); // A quote is open, because its text goes on in the next line.
  }
}

/**
 * The arguments of each call of the program. Variables are not expanded.
 * @param script It has no comments.
 */
export function callsOf(program: string, script: string): string[][] {
  if (!script.includes(program)) return [];
  // A command ends at an operator, but not inside a substitution such as $(a | b).
  const commands = withoutHereDocuments(script).match(new RegExp(`(?:${QUOTED}|\\$\\([^)\\n]*\\)|[<>]&|[^;&|()\\n])+`, 'g')) ?? [];
  return commands.filter((command) => command.includes(program)).map(wordsOf).flatMap((words) => {
    const start = words.findIndex((word) => !PREFIX.test(word));
    if (words[start] === program) return [words.slice(start + 1)];
    return /^-\w*c$/.test(words[start - 1] ?? '') ? callsOf(program, words[start]) : [];
  });
}
