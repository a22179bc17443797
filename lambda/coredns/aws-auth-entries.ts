// The entries of the aws-auth ConfigMap: https://github.com/kubernetes-sigs/aws-iam-authenticator#full-configuration-format
import * as v from 'valibot';
import { parse } from 'yaml';
import { ConfigMap } from '../../lib/kubernetes/objects';

export interface AwsAuthEntry {
  readonly list: 'mapRoles' | 'mapUsers' | 'mapAccounts';
  /** The ARN of the role or user, or the ID of the account. */
  readonly principal: string;
  readonly username?: string;
  readonly groups: string[];
}

/** YAML's failsafe schema keeps every scalar as text, such as an account ID that begins with a zero. It gives these for no value. */
const nothing = v.pipe(v.nullish(v.picklist(['', '~', 'null'])), v.transform(() => undefined));
const listOf = <Item extends v.GenericSchema>(item: Item) => v.optional(v.union([v.array(item), nothing]));

const Mapping = v.pipe(
  v.record(v.string(), v.unknown()),
  // The authenticator ignores the case of a key, and its own examples have both `rolearn` and `roleARN`.
  v.transform((mapping) => Object.fromEntries(Object.entries(mapping).map(([key, value]) => [key.toLowerCase(), value]))),
  v.looseObject({ rolearn: v.optional(v.string()), userarn: v.optional(v.string()), username: v.optional(v.string()), groups: listOf(v.string()) }),
);

/** The result is absent if one of the three lists cannot be read. */
export function entriesOf(data: ConfigMap['data'] = {}): AwsAuthEntry[] | undefined {
  const read = <Item extends v.GenericSchema>(list: AwsAuthEntry['list'], item: Item): v.InferOutput<Item>[] =>
    v.parse(listOf(item), parse(data[list] ?? '', { schema: 'failsafe', logLevel: 'error', uniqueKeys: false, merge: true })) ?? [];
  const mappings = (list: AwsAuthEntry['list']) => read(list, Mapping).map(({ rolearn, userarn, username, groups = [], ...rest }): AwsAuthEntry =>
    ({ list, principal: rolearn ?? userarn ?? JSON.stringify(rest), username, groups }));
  try {
    const accounts = read('mapAccounts', v.string()).map((principal): AwsAuthEntry => ({ list: 'mapAccounts', principal, groups: [] }));
    return [...mappings('mapRoles'), ...mappings('mapUsers'), ...accounts];
  } catch {
    return undefined;
  }
}

/** Whether one of `entries` gives the principal all that `entry` does. The authenticator compares ARNs in lower case. */
export const isCoveredBy = (entries: AwsAuthEntry[], entry: AwsAuthEntry): boolean => entries.some((other) =>
  other.list === entry.list
  && other.principal.toLowerCase() === entry.principal.toLowerCase()
  && (!entry.username || other.username === entry.username)
  && entry.groups.every((group) => other.groups.includes(group)));
