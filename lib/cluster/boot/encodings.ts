import { gunzipSync } from 'node:zlib';

/** User data is at most 16 KB, and no script packs a hundred times over. */
const MOST_UNZIPPED_BYTES = 2 ** 21;

/** Go's decoder takes line breaks, and no other character outside the alphabet. */
export const isBase64 = (text: string): boolean => /^(?:[A-Za-z\d+/]{4})*(?:[A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?$/.test(text.replace(/[\r\n]/g, ''));

/** cloud-init, nodeadm and Bottlerocket all know gzip by its first two bytes. Damaged gzip stays as it is, and is then no text that they take. */
export function unzipped(bytes: Buffer): Buffer {
  try {
    return bytes[0] === 0x1f && bytes[1] === 0x8b ? gunzipSync(bytes, { maxOutputLength: MOST_UNZIPPED_BYTES }) : bytes;
  } catch {
    return bytes;
  }
}

/** nodeadm undoes base64 wherever that succeeds, whatever the headers say, and then gzip. */
export function unpacked(bytes: Buffer): Buffer {
  const text = bytes.toString('latin1');
  return unzipped(isBase64(text) ? Buffer.from(text, 'base64') : bytes);
}
