// Small pieces of text that the symptoms and the rules of a live cluster share.
import { Group, Issue } from './model';
import { capitalized } from '../findings/phrases';

const LONGEST_QUOTE = 400;

/** Makes one clause of what AWS or Kubernetes says, which may be long and have several lines. */
export function quoted(text: string): string {
  const characters = [...text.replace(/\s+/g, ' ').trim().replace(/\.$/, '')];
  return characters.length > LONGEST_QUOTE ? `${characters.slice(0, LONGEST_QUOTE).join('')} [...]` : characters.join('');
}

export const sentence = (clause: string): string => `${capitalized(clause)}.`;

/** A clause for each entry in the health of a resource. */
export const reportsOf = (subject: string, issues: Issue[]): string[] =>
  issues.map(({ code, message }) => `EKS reports ${code} for ${subject}${message ? `: ${quoted(message)}` : ''}`);

/** What holds the settings of the group's instances. */
export function sourceOf({ kind, pool }: Group): string {
  if (pool) return pool.className;
  return kind === 'karpenter' ? 'EC2NodeClass' : 'launch template or launch configuration';
}
