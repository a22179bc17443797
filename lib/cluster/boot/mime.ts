// Reads multipart MIME, and says whether Go's packages net/mail and mime/multipart, which nodeadm uses, would take it. The MIME
// libraries for Node.js forgive what those refuse, so they cannot answer that.

export interface Part {
  /** In lower case, and without its parameters. */
  readonly type?: string;
  /** The Content-Transfer-Encoding, in lower case. */
  readonly encoding?: string;
  readonly body: Buffer;
}

export type MimeFlaw = 'no-boundary' | 'no-last-boundary' | 'bad-part-header';

export interface Multipart {
  /** These are all the parts that can be made out, in spite of any flaw. */
  readonly parts: Part[];
  readonly flaw?: MimeFlaw;
}

const TOKEN = /[\w!#$%&'*+.^`|~{}-]+/.source;
const PARAMETER = `[ \\t]*;[ \\t]*(${TOKEN})[ \\t]*=[ \\t]*(${TOKEN}|"(?:[^"\\\\]|\\\\.)*")`;
const MEDIA_TYPE = new RegExp(`^(${TOKEN}(?:/${TOKEN})?)((?:${PARAMETER})*)[ \\t]*;?$`);

/** The result is absent if the header is malformed. */
function mediaTypeOf(header: string): { type: string; boundary?: string } | undefined {
  const [, type, parameters] = MEDIA_TYPE.exec(header) ?? [];
  if (type === undefined) return undefined;
  const boundary = [...parameters.matchAll(new RegExp(PARAMETER, 'g'))].find(([, name]) => name.toLowerCase() === 'boundary')?.[2];
  return { type: type.toLowerCase(), boundary: boundary?.replace(/^"(.*)"$/, '$1') };
}

/** Headers end at the first empty line. The result is absent if a line before that is no header, as when a script follows them at once. */
function splitHeaders(text: string, name: RegExp): { header: (wanted: string) => string | undefined; body: string } | undefined {
  const end = /(?:^|\n)\r?\n/.exec(text);
  const head = text.slice(0, end?.index).replace(/\r?\n[ \t]+/g, ' ').replace(/\r?\n?$/, '');
  const fields = (head === '' ? [] : head.split(/\r?\n/)).map((line) => /^([^:]*):(.*)$/s.exec(line));
  if (!fields.every((field) => field && name.test(field[1]))) return undefined;
  return {
    header: (wanted) => fields.find((field) => field?.[1].toLowerCase() === wanted)?.[2].trim(),
    body: end ? text.slice(end.index + end[0].length) : '',
  };
}

/** net/mail takes any name for a header of the whole, and mime/multipart only a token with spaces for that of a part. */
const NAME_IN_MESSAGE = /^(?![ \t])/;
const NAME_IN_PART = /^[\w!#$%&'*+.^`|~-][\w!#$%&'*+.^`|~ -]*$/;

/** The result is absent unless the first lines are headers that declare a multipart document. */
export function readMultipart(bytes: Buffer): Multipart | undefined {
  const message = splitHeaders(bytes.toString('latin1'), NAME_IN_MESSAGE);
  const { type = '', boundary } = mediaTypeOf(message?.header('content-type') ?? '') ?? {};
  return message && type.startsWith('multipart/') ? splitParts(message.body, boundary) : undefined;
}

function splitParts(body: string, boundary: string | undefined): Multipart {
  const delimiter = `--${boundary?.replace(/\W/g, '\\$&')}`;
  const first = new RegExp(`(?:^|\\n)${delimiter}[ \\t]*(\\r?\\n)`).exec(body);
  if (!boundary || !first) return { parts: [], flaw: 'no-boundary' };
  // The line end of the first boundary is the only one that counts at the others.
  const [, eol] = first;
  const rest = eol + body.slice(first.index + first[0].length);
  const last = new RegExp(`${eol}${delimiter}--[ \\t]*(?:${eol}|$)`).exec(rest);
  // Each chunk starts with the end of its boundary's line.
  const chunks = rest.slice(0, last?.index).split(new RegExp(`${eol}${delimiter}[ \\t]*(?=${eol})`));
  const hasEmptyLine = (text: string) => /\n\r?\n/.test(text);
  // Go takes the end of the data for the end of the document, if that comes among the headers of a part.
  const endsInHeaders = !last && !hasEmptyLine(chunks.at(-1) ?? '');

  let flaw: MimeFlaw | undefined = last || endsInHeaders ? undefined : 'no-last-boundary';
  const parts = chunks.flatMap((chunk, index): Part[] => {
    const part = splitHeaders(chunk.slice(eol.length), NAME_IN_PART);
    if (part && endsInHeaders && index === chunks.length - 1) return [];
    const declared = part?.header('content-type');
    const media = declared ? mediaTypeOf(declared) : undefined;
    if (!part || !hasEmptyLine(chunk + eol) || (declared && !media)) flaw ??= 'bad-part-header';
    return [{ type: media?.type, encoding: part?.header('content-transfer-encoding')?.toLowerCase(), body: Buffer.from(part?.body ?? chunk, 'latin1') }];
  });
  return { parts, flaw };
}
