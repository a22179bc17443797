import type * as Yaml from 'yaml';

/** Synth loads the parser only when it has something to parse, because to load it takes longer than most checks do. */
// eslint-disable-next-line @typescript-eslint/no-require-imports
const library = (): typeof Yaml => require('yaml');

/**
 * What Go's YAML library, which EKS's components use, would make of a text.
 * - `invalid`: it refuses the text.
 * - `unsure`: it may not agree with our parser about the text.
 */
export type YamlReading = { readonly value: unknown } | 'invalid' | 'unsure';

/** Go's library reads YAML 1.1, but leaves dates and times as text, and words such as `e1` too. */
const OPTIONS: Yaml.ParseOptions & Yaml.DocumentOptions & Yaml.SchemaOptions = {
  version: '1.1',
  customTags: (tags) => tags.flatMap((tag): Yaml.Tags => {
    if (typeof tag === 'string' || tag.collection) return [tag];
    if (tag.tag.endsWith(':timestamp') || tag.format === 'TIME') return [];
    return [tag.format === 'EXP' ? { ...tag, test: /^[-+]?(\.\d+|\d+(\.\d*)?)[eE][-+]?\d+$/ } : tag];
  }),
  uniqueKeys: false,
  logLevel: 'silent',
  prettyErrors: false,
};

/** Reads the first document. The parser's own messages are dropped, because they quote the text, which may hold secrets. */
export function readYaml(source: string): YamlReading {
  const { parseAllDocuments, visit, isScalar } = library();
  const text = source.replace(/\r\n?/g, '\n');
  const [document] = parseAllDocuments(text, OPTIONS);
  if (document?.errors.length) return goMayForgive(text) ? 'unsure' : 'invalid';
  // Go's library refuses a tab at the start of most lines, even of an empty one.
  if (/^[ -]*\t/m.test(text)) return 'unsure';
  if (!document) return { value: null };

  // An unquoted {{SessionName}} is a mapping whose key is a mapping, which has no JSON form. Nor has a key that is missing.
  let hasOddKey = false;
  visit(document, { Pair: (_, { key }) => void (hasOddKey ||= !isScalar(key) || key.value === null) });
  try {
    return hasOddKey ? 'invalid' : { value: document.toJS() };
  } catch {
    return 'unsure'; // The parser throws for an alias that names nothing, and for more aliases than it allows.
  }
}

/** Go's library is laxer than the standard in these ways. Otherwise it refuses what our parser does. */
function goMayForgive(text: string): boolean {
  const lines = text.split('\n').filter((line) => !/^\s*(#|$)|^---\s*$/.test(line));
  const count = (line: string, pattern: RegExp) => line.match(pattern)?.length ?? 0;
  // It stops at the end of the first value, which may come early if that is indented, or in brackets or quotes.
  if (!/^[\w-]/.test(lines[0] ?? '')) return true;
  // It does not mind how the lines inside brackets or quotes are indented.
  if (lines.some((line) => count(line, /[\]}]/g) > count(line, /[[{]/g))) return true;
  if ([/"/g, /'/g].some((quote) => lines.filter((line) => count(line, quote) % 2 === 1).length > 1)) return true;
  // It needs no space before a comment, and it knows some escapes and line breaks of its own.
  return /["'\]},|>]#|\\|[\u0085\u2028\u2029]/.test(text);
}
