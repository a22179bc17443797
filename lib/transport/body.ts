import { Readable } from 'node:stream';

/** Reads a whole reply, and reports each part as it comes, so that a slow reply can be told from one that has stalled. */
export async function readBody(reply: Readable, onPart?: () => void): Promise<Buffer> {
  const parts: Buffer[] = [];
  for await (const part of reply) {
    parts.push(part);
    onPart?.();
  }
  return Buffer.concat(parts);
}
