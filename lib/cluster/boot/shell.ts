// Reads as much of a shell script as tells a command that runs from text that only mentions it.
import { split } from 'shlex';

/** These match within one line, so that a lone apostrophe, as in the text of a here-document, spoils no more than its own line. */
const QUOTED = /'[^'\n]*'|"(?:[^"\\\n]|\\.)*"|\\./.source;

/** A comment starts at a word that starts with `#`, outside quotes. That holds in YAML, TOML and PowerShell too. */
export const withoutComments = (text: string): string =>
  text.replace(new RegExp(`(${QUOTED})|(?<=^|[\\s;])#.*`, 'gm'), (_, quoted) => quoted ?? '').replace(/\\\n/g, ' ');

export interface ProgramUses {
  /** The arguments of each call. One that holds `$` is unknown. */
  readonly calls: string[][];
  /** Whether it is also named where it may run, as after a wrapper that we do not know, or in a script that this one writes. */
  readonly mayRunElsewhere: boolean;
}

/** These words may stand before a command that runs. The hyphen starts an item of cloud-init's `runcmd`. */
const PREFIX = /^(\w+=.*|-\w*|!|\{|if|then|else|elif|do|until|while|time|exec|env|sudo|nohup|source|\.|(.*\/)?(ba)?sh)$/s;

/** These commands do not run what their arguments name. */
const INERT = /^(echo|printf|logger|sed|awk|grep|cat|cp|mv|rm|ls|chmod|chown|test|\[\[?)$/;

/** @param script It has no comments. */
export function usesOf(program: string, script: string): ProgramUses {
  if (!script.includes(program)) return { calls: [], mayRunElsewhere: false };
  const { lines, written } = splitHereDocuments(script, program);
  const calls: string[][] = [];
  let mayRunElsewhere = written;
  for (const line of lines.filter((one) => one.includes(program))) {
    for (const words of commandsIn(line).filter((some) => some.some((word) => word.includes(program)))) {
      const start = words.findIndex((word) => !PREFIX.test(word));
      if (words[start] === program) calls.push(words.slice(start + 1));
      else if (!INERT.test(words[start]) || /\|\s*(sudo +)?(ba)?sh\b|>>?\s*\S+\.sh\b/.test(line)) mayRunElsewhere = true;
    }
  }
  return { calls: calls.filter(([first]) => !/^(-h|--help)$/.test(first)), mayRunElsewhere };
}

function commandsIn(line: string): string[][] {
  const flat = line.replace(/\$\([^()]*\)|`[^`]*`/g, '$$RESULT');
  return (flat.match(new RegExp(`(?:${QUOTED}|[<>]&|[^;&|()])+`, 'g')) ?? []).map((command) => {
    try {
      return split(command);
    } catch {
      // A quote is open, so the command goes on in the next line, with arguments that we do not see.
      return [...command.replace(/['"\\]/g, '').trim().split(/\s+/), '$MORE'];
    }
  });
}

/** Takes the text of each here-document out. `written` says whether one that names the program may be run. */
function splitHereDocuments(script: string, program: string): { lines: string[]; written: boolean } {
  const lines: string[] = [];
  const documents: { opening: string; marker: string; body: string[] }[] = [];
  let open: (typeof documents)[number] | undefined;
  for (const line of script.split('\n')) {
    if (open && line.trim() === open.marker) {
      open = undefined;
    } else if (open) {
      open.body.push(line);
    } else {
      lines.push(line);
      const marker = /(?<!<)<<-? *['"]?([A-Za-z_]\w*)/.exec(line)?.[1];
      if (marker) documents.push(open = { opening: line, marker, body: [] });
    }
  }
  // A shell may read it, it may be a script or a unit, or a later command may name its file.
  const mayBeRun = ({ opening }: (typeof documents)[number]) => {
    const file = /(?:>|tee(?: -a)?) *["']?([^\s"'<>]+)/.exec(opening)?.[1];
    return /\b(ba)?sh\b|\.service\b|\/scripts\//.test(opening) || file === undefined || lines.some((line) => line !== opening && line.includes(file));
  };
  const naming = documents.filter(({ body }) => body.some((line) => line.includes(program)));
  return { lines, written: naming.some((document) => document === open || mayBeRun(document)) };
}
