// cdk.context.json belongs to the user: we change the text of our own keys, and leave the rest as it is.
import { isUtf8 } from 'node:buffer';
import { existsSync } from 'node:fs';
import { applyEdits, Edit, Node, parseTree } from 'jsonc-parser';
import * as v from 'valibot';
import { BYTE_ORDER_MARK, readJsonFile } from './json-file';
import { Problem } from './problem';
import { DRAFT_SUFFIX } from './replace-file';

export const CONTEXT_FILE = 'cdk.context.json';

const REMEDY = 'Repair it, or restore it from version control.';

export interface Context {
  /** The file's contents. They are absent if there is no file. */
  readonly bytes?: Buffer;
  readonly text: string;
  readonly values: Record<string, unknown>;
}

/** A file that does not exist is read as an empty object. */
export function readContext(path: string): Context {
  const file = readJsonFile(path, existsSync(path + DRAFT_SUFFIX) ? `A run was cut off. The file in ${path}${DRAFT_SUFFIX} has the whole text.` : REMEDY);
  if (!file) return { text: '{}\n', values: {} };
  const { bytes, value } = file;
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    throw new Problem(`${path} does not hold a JSON object`, REMEDY);
  }
  if (!isUtf8(bytes)) {
    throw new Problem(`${path} is not in UTF-8, so writing it back would alter some of its text`, 'Save it as UTF-8.');
  }
  return { bytes, text: bytes.toString('utf8'), values: value as Record<string, unknown> };
}

export interface VpcAddress {
  readonly vpcId: string;
  readonly region: string;
}

/** The VPCs that `Vpc.fromLookup` has found, each once. A key reads `vpc-provider:account=A:filter.NAME=VALUE:region=R:...`. */
export function lookedUpVpcs({ values }: Context): VpcAddress[] {
  const found = Object.entries(values).flatMap(([key, value]) => {
    // CDK writes a colon inside a value as `$:`.
    const [, region] = /^vpc-provider:.*(?<!\$):region=([a-z0-9-]+)/s.exec(key) ?? [];
    return region && v.is(v.object({ vpcId: v.string() }), value) ? [{ vpcId: value.vpcId, region }] : [];
  });
  return [...new Map(found.map((vpc) => [`${vpc.region} ${vpc.vpcId}`, vpc])).values()];
}

/**
 * The text with one top-level key set, in the file's own indentation and line ends. jsonc-parser's `modify` would
 * reformat the neighbouring line, and of two equal keys it changes the first, where JSON.parse takes the last.
 */
export function withKey(text: string, key: string, value: unknown): string {
  const root = parseTree(text.replace(BYTE_ORDER_MARK, ' '))!;
  const properties = root.children ?? [];
  const eol = text.includes('\r\n') ? '\r\n' : '\n';
  const indent = /^[ \t]{1,10}(?=")/m.exec(text)?.[0] ?? '  ';
  const json = JSON.stringify(value, undefined, indent).replaceAll('\n', eol + indent);
  const line = `${eol}${indent}${JSON.stringify(key)}: ${json}`;

  const old: Node | undefined = properties.filter((property) => property.children![0].value === key).at(-1)?.children![1];
  const last = properties.at(-1);
  const apply = (edit: Edit) => applyEdits(text, [edit]);
  if (old) return apply({ offset: old.offset, length: old.length, content: json });
  if (last) return apply({ offset: last.offset + last.length, length: 0, content: `,${line}` });
  return apply({ offset: root.offset, length: root.length, content: `{${line}${eol}}` });
}
