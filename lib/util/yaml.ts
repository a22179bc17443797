import type * as Yaml from 'yaml';

/** Synth loads the parser only when it has something to parse, because to load it takes longer than most checks do. */
// eslint-disable-next-line @typescript-eslint/no-require-imports
const library = (): typeof Yaml => require('yaml');

/**
 * What Go's YAML library, which EKS's components use, would make of a text.
 * - `invalid`: it refuses the text.
 * - `unsure`: our parser refuses the text, for a reason that Go's may forgive.
 */
export type YamlReading = { readonly value: unknown } | 'invalid' | 'unsure';

/** Reads the first document. The parser's own messages are dropped, because they quote the text, which may hold secrets. */
export function readYaml(text: string): YamlReading {
  const [document] = library().parseAllDocuments(text, { logLevel: 'silent', uniqueKeys: false, version: '1.1' });
  if (!document) return { value: null };
  if (document.errors.length > 0) return 'unsure';
  try {
    return { value: document.toJS() };
  } catch {
    return 'invalid'; // The parser throws for an alias that names nothing.
  }
}
