// Reads the NodeConfig in user data as nodeadm does: https://awslabs.github.io/amazon-eks-ami/nodeadm/
import * as v from 'valibot';
import { isBase64, unpacked } from './encodings';
import { MimeFlaw, readMultipart } from './mime';
import { isKnown } from '../../network/unknown-text';
import { withLowerCaseKeys } from '../../util/collections';
import { readYaml } from '../../util/yaml';

export const NODE_CONFIG_TYPE = 'application/node.eks.aws';

/** nodeadm ignores a field that it does not know, and refuses the whole document for one of the wrong type. */
function nodeConfigSchema() {
  const mapping = v.pipe(v.unknown(), v.check((value) => !Array.isArray(value)));
  const fields = <Entries extends v.ObjectEntries>(entries: Entries) => v.nullish(v.pipe(mapping, v.object(entries)));
  const recordOf = <Item extends v.GenericSchema>(item: Item) => v.nullish(v.pipe(mapping, v.record(v.string(), item)));
  const text = v.nullish(v.string());
  const flag = v.nullish(v.boolean());
  const texts = v.nullish(v.array(text));
  const base64 = v.nullish(v.pipe(v.string(), v.check((value) => isBase64(value) || !isKnown(value))));
  return v.object({
    metadata: fields({ name: text }),
    spec: fields({
      cluster: fields({ name: text, apiServerEndpoint: text, certificateAuthority: base64, cidr: text, enableOutpost: flag, id: text }),
      containerd: fields({ config: text, baseRuntimeSpec: recordOf(v.unknown()) }),
      instance: fields({
        localStorage: fields({ strategy: text, mountPath: text, disabledMounts: texts }),
        environment: recordOf(recordOf(text)),
        network: fields({ nameservers: texts, domains: texts }),
      }),
      kubelet: fields({ config: recordOf(v.unknown()), flags: texts, maxPodsExpression: text }),
      featureGates: recordOf(flag),
    }),
  });
}

export type NodeConfig = v.InferOutput<ReturnType<typeof nodeConfigSchema>>;

export type NodeConfigFault =
  | { readonly code: MimeFlaw | 'no-node-config' | 'misplaced-node-config' | 'bad-mime-header' | 'bad-yaml' | 'bad-api-version' }
  /** The field is one of nodeadm's own, and never a name that the user chose. */
  | { readonly code: 'wrong-type'; readonly field: string };

/** nodeadm merges the documents, and a later one wins. EKS adds one to the user's own in a managed group. */
export type NodeConfigReading = NodeConfig[] | NodeConfigFault | 'unsure';

export function readNodeConfigs(userData: Buffer): NodeConfigReading {
  const bytes = unpacked(userData);
  const text = bytes.toString();
  const multipart = readMultipart(bytes);
  if (!multipart) {
    if (/^[ \t]*Content-Type: *multipart\//im.test(text)) return { code: 'bad-mime-header' };
    // All that is not MIME is one bare NodeConfig to nodeadm. A script that mentions one is not worth parsing.
    return /^[ \t{"']{0,80}kind["']? *:|"kind"/m.test(text) && !text.startsWith('#!') ? readAll([text]) : { code: 'no-node-config' };
  }
  if (multipart.flaw) return { code: multipart.flaw };
  const parts = multipart.parts.filter(({ type }) => type === NODE_CONFIG_TYPE);
  if (parts.length === 0) return { code: /^kind: *NodeConfig/m.test(text) ? 'misplaced-node-config' : 'no-node-config' };
  return parts.some(({ encoding }) => encoding === 'quoted-printable') ? 'unsure' : readAll(parts.map(({ body }) => unpacked(body).toString()));
}

function readAll(documents: string[]): NodeConfigReading {
  const configs: NodeConfig[] = [];
  for (const document of documents) {
    const yaml = readYaml(document);
    if (typeof yaml === 'string') return yaml === 'invalid' ? { code: 'bad-yaml' } : 'unsure';
    // Kubernetes finds these two keys in any case.
    const { apiversion, kind } = withLowerCaseKeys(Object(yaml.value));
    if (apiversion !== 'node.eks.aws/v1alpha1' || kind !== 'NodeConfig') return { code: 'bad-api-version' };
    const result = v.safeParse(nodeConfigSchema(), yaml.value);
    if (!result.success) return { code: 'wrong-type', field: fieldOf(result.issues[0]) };
    configs.push(result.output);
  }
  return configs;
}

/** The keys inside a record are the user's own, so the path ends before them. */
function fieldOf({ path }: v.BaseIssue<unknown>): string {
  const keys = (path ?? []).map(({ key }) => key).filter((key) => typeof key === 'string');
  const record = keys.findIndex((key) => key === 'environment' || key === 'featureGates');
  return keys.slice(0, record < 0 ? undefined : record + 1).join('.');
}
