import { Tag } from './describe-output';
import { Named } from '../network/model';
import { sorted } from '../util/collections';
import { printable } from '../util/printable';

export const tagValue = (tags: Tag[] | undefined, key: string): string | undefined => tags?.find((tag) => tag.Key === key)?.Value;

/** Names a resource by its ID, for which a network team can search, and by its Name tag, as in `subnet-0a1 (app-a)`. */
export function named(id = '', tags?: Tag[], otherName?: string): Named {
  const label = tagValue(tags, 'Name') || otherName;
  return { id, name: label ? `${id} (${printable(label)})` : id };
}

/** EC2 returns lists in any order. */
export const sortedById = <T extends Named>(items: T[]): T[] => sorted(items, (item) => item.id);
