export const unique = <T>(items: T[]): T[] => [...new Set(items)];

/** Groups the items by their key. The groups, and the items in each, keep their order. */
export function indexBy<T, Key>(items: T[], keyOf: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export const groupBy = <T>(items: T[], keyOf: (item: T) => unknown): T[][] => [...indexBy(items, keyOf).values()];

export const byId = <T extends { readonly id: string }>(items: T[]): Map<string, T> => new Map(items.map((item) => [item.id, item]));

/** Keeps one item for each key: the last. */
export const latestBy = <T>(items: T[], keyOf: (item: T) => unknown): T[] => [...new Map(items.map((item) => [keyOf(item), item])).values()];

/** The items, and everything that `next` leads to from them. */
export function closureOf<T>(items: Iterable<T>, next: (item: T) => Iterable<T>): Set<T> {
  const found = new Set(items);
  for (const item of found) {
    for (const other of next(item)) found.add(other);
  }
  return found;
}

/** Sorts a copy without the locale, so that what we store is the same on every machine. */
export function sorted<T>(items: T[], key: (item: T) => string = (item) => JSON.stringify(item)): T[] {
  return items.map((item) => ({ item, key: key(item) })).sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key)).map(({ item }) => item);
}

export const chunksOf = <T>(items: T[], size: number): T[][] =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, index) => items.slice(index * size, (index + 1) * size));

export const withLowerCaseKeys = (record: object): Record<string, unknown> =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key.toLowerCase(), value]));
