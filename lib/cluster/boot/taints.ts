// The taints with which user data has the kubelet register its node.
import * as v from 'valibot';
import { readBottlerocketSettings } from './bottlerocket';
import { readNodeConfigs } from './node-config';
import { UserData } from './user-data';
import { Taint } from '../taints';

const FLAG = /--register-with-taints[= ]["']?([^\s"']*)/g;

/** The result has only the taints that keep pods out. It is absent if the user data mentions taints in a way that we cannot read. */
export function taintsIn({ text, bytes }: UserData): Taint[] | undefined {
  const mentions = text.match(/taints/gi) ?? [];
  if (!/taint/i.test(text)) return [];
  // We cannot tell which of several settings wins.
  if (mentions.length !== 1) return undefined;
  const [flag] = text.matchAll(FLAG);
  let entries: string[] | undefined;
  if (flag) entries = flag[1].split(',');
  else if (text.includes('registerWithTaints')) entries = inNodeConfig(bytes);
  else if (text.includes('node-taints')) entries = inBottlerocketSettings(bytes);

  const matches = entries?.map((entry) => /^([\w./-]+)(?:=([\w.-]*))?:(NoSchedule|NoExecute|PreferNoSchedule)$/.exec(entry));
  if (!matches?.every((match) => match !== null)) return undefined;
  return matches.map(([, key, value = '', effect]) => ({ key, value, effect, isFromUserData: true }))
    .filter(({ effect }) => effect !== 'PreferNoSchedule');
}

function inNodeConfig(bytes: Buffer): string[] | undefined {
  const configs = readNodeConfigs(bytes);
  const taints = Array.isArray(configs) ? configs.map(({ spec }) => spec?.kubelet?.config?.registerWithTaints).find(Boolean) : undefined;
  const schema = v.array(v.object({ key: v.string(), value: v.optional(v.string()), effect: v.string() }));
  return v.is(schema, taints) ? taints.map(({ key, value = '', effect }) => `${key}=${value}:${effect}`) : undefined;
}

/** Bottlerocket gives each key one `value:effect`, or a list of them. */
function inBottlerocketSettings(bytes: Buffer): string[] | undefined {
  const taints = readBottlerocketSettings(bytes)?.kubernetes['node-taints'];
  return taints ? Object.entries(taints).flatMap(([key, values]) => [values].flat().map((value) => `${key}=${value}`)) : undefined;
}
