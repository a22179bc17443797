// Bottlerocket's user data is one TOML document: https://bottlerocket.dev/en/os/latest/api/settings/kubernetes/
import * as v from 'valibot';
import { unzipped } from './encodings';

/** The library's own types are those of an ES module, which we cannot import. */
interface Toml {
  parse(text: string, options: { integersAsBigInt: 'asNeeded' }): object;
}

/** Synth loads the parser only when it has something to parse. */
// eslint-disable-next-line @typescript-eslint/no-require-imports
const library = (): Toml => require('smol-toml');

export interface BottlerocketSettings {
  readonly kubernetes: Record<string, unknown>;
  /** Whether we know every setting and its type. Bottlerocket does not boot with one that it does not know. */
  readonly areAllKnown: boolean;
  /** Whether a container or a command runs at boot, which may make more settings. */
  readonly mayHoldMore: boolean;
}

function knownSettings() {
  const text = v.optional(v.string());
  const textOrList = v.union([v.string(), v.array(v.string())]);
  const toggle = v.optional(v.strictObject({ enabled: v.optional(v.boolean()), superpowered: v.optional(v.boolean()) }));
  return v.strictObject({
    settings: v.strictObject({
      'kubernetes': v.strictObject({
        'cluster-name': text,
        'api-server': text,
        'cluster-certificate': text,
        'cluster-dns-ip': v.optional(textOrList),
        'max-pods': v.optional(v.pipe(v.number(), v.integer())),
        'node-labels': v.optional(v.record(v.string(), v.string())),
        'node-taints': v.optional(v.record(v.string(), textOrList)),
      }),
      'host-containers': v.optional(v.strictObject({ admin: toggle, control: toggle })),
      'network': v.optional(v.strictObject({ 'https-proxy': text, 'no-proxy': v.optional(v.array(v.string())) })),
    }),
  });
}

/** The result is absent if the user data is not TOML. The parser's message is dropped, because it quotes the text. */
export function readBottlerocketSettings(userData: Buffer): BottlerocketSettings | undefined {
  let document: object;
  try {
    document = library().parse(unzipped(userData).toString(), { integersAsBigInt: 'asNeeded' });
  } catch {
    return undefined;
  }
  const settings: Record<string, unknown> = Object(Reflect.get(document, 'settings'));
  return {
    kubernetes: Object(settings.kubernetes),
    areAllKnown: v.is(knownSettings(), document),
    mayHoldMore: 'bootstrap-containers' in settings || 'bootstrap-commands' in settings,
  };
}
