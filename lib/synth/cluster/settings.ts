// The values of a chart and the configuration of an add-on. Any text in them may hold a value that only a deployment will know.
import { ANYTHING, isKnown, replaceSymbols } from '../../network/unknown-text';
import { readYaml } from '../../util/yaml';

/** Absent if synth cannot tell which settings there are. */
export type Settings = object | undefined;

/** EKS takes JSON or YAML. */
export function parseSettings(text: string): Settings {
  const value = parse(text.trim() === '' ? '{}' : text);
  if (typeof value !== 'object' || Array.isArray(value)) return undefined;
  return Object.keys(value ?? {}).every(isKnown) ? value ?? {} : undefined;
}

function parse(text: string): unknown {
  try {
    return JSON.parse(withSymbolsQuoted(text));
  } catch {
    // JSON breaks at a symbol that stands for more than one value, and YAML would take that symbol for plain text.
    return /^\s*\{/.test(text) && !isKnown(text) ? undefined : parseYaml(text);
  }
}

/** A number that only a deployment will know stands in JSON without quotes. */
function withSymbolsQuoted(json: string): string {
  if (isKnown(json)) return json;
  return json.replace(/("[^"\\]*(?:\\.[^"\\]*)*")|[^"]+/gs, (part, quoted) => quoted ?? replaceSymbols(part, (symbol) => `"${symbol}"`));
}

function parseYaml(text: string): unknown {
  const reading = readYaml(text);
  try {
    return typeof reading === 'object' ? JSON.parse(JSON.stringify(reading.value)) : undefined;
  } catch {
    return undefined; // An alias can make a cycle, which has no JSON form for EKS to check.
  }
}

/** Returns the setting at a path such as `image.repository`. A setting inside an unknown value is that unknown value. */
export function settingOf({ settings }: { readonly settings: Settings }, path: string): unknown {
  const member = (parent: unknown, key: string) => (typeof parent === 'object' && parent ? Reflect.get(parent, key) : parent);
  return path.split('.').reduce<unknown>(member, settings ?? ANYTHING) ?? undefined;
}

export const isUnknownSetting = (setting: unknown): boolean => typeof setting === 'string' && !isKnown(setting);

/** Whether a key at any depth matches the pattern. */
export const hasKey = (settings: unknown, pattern: RegExp): boolean => typeof settings === 'object' && settings !== null
  && Object.entries(settings).some(([key, value]) => pattern.test(key) || hasKey(value, pattern));
