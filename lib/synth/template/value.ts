// An evaluated template value. Every scalar is text. A value that only the deployment will know is a symbol
// (see network/unknown-text.ts), even where a list is expected.
import { isCidr } from '../../network/addresses';
import { isKnown } from '../../network/unknown-text';

export type Value = string | undefined | Value[] | { [key: string]: Value };

/** A field of something unknown is unknown too. */
export function field(value: Value, ...path: (string | number)[]): Value {
  return path.reduce<Value>((parent, key) => (typeof parent === 'object' ? (parent as Record<string, Value>)[key] : parent), value);
}

export const text = (value: Value): string | undefined => (typeof value === 'string' ? value : undefined);

export const known = (value: Value): string | undefined => (typeof value === 'string' && isKnown(value) ? value : undefined);

export const isUnknown = (value: Value): boolean => typeof value === 'string' && !isKnown(value);

/** Returns the value as a list. A list that is unknown counts as one unknown item. */
export function items(value: Value): Value[] {
  if (value === undefined) return [];
  return Array.isArray(value) ? value : [value];
}

export const texts = (value: Value): string[] => items(value).flatMap((item) => text(item) ?? []);

export const entries = (value: Value): [string, Value][] => (typeof value === 'object' ? Object.entries(value) : []);

/** Reads a boolean property. The result is absent if the value is unknown. */
export function flag(value: Value, ifAbsent: boolean): boolean | undefined {
  if (value === undefined) return ifAbsent;
  return isUnknown(value) ? undefined : text(value)?.toLowerCase() === 'true';
}

export const integer = (value: Value): number | undefined => (/^-?\d+$/.test(known(value) ?? '') ? Number(value) : undefined);

export const cidr = (value: Value): string | undefined => (typeof value === 'string' && isCidr(value) ? value : undefined);
