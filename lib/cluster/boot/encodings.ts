import { gunzipSync } from 'node:zlib';

/** EC2 allows 16 KB of user data, and a script packs about five times over. We read no more than this. */
export const MOST_BYTES = 2 ** 18;
const BEST_RATIO = 100;

export const isGzip = (bytes: Buffer): boolean => bytes[0] === 0x1f && bytes[1] === 0x8b;

/** Go's decoder takes line breaks, and no other character outside the alphabet. */
export const isBase64 = (text: string): boolean => /^(?:[A-Za-z\d+/]{4})*(?:[A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?$/.test(text.replace(/[\r\n]/g, ''));

/** cloud-init, nodeadm and Bottlerocket all know gzip by its first two bytes. Gzip that is damaged or too large stays as it is. */
export function unzipped(bytes: Buffer): Buffer {
  try {
    return isGzip(bytes) ? gunzipSync(bytes, { maxOutputLength: Math.min(MOST_BYTES, bytes.length * BEST_RATIO) }) : bytes;
  } catch {
    return bytes;
  }
}

/** nodeadm undoes base64 wherever that succeeds, whatever the headers say, and then gzip. */
export function unpacked(bytes: Buffer): Buffer {
  const text = bytes.toString('latin1');
  return unzipped(isBase64(text) ? Buffer.from(text, 'base64') : bytes);
}
