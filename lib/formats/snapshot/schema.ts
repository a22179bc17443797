// The format in which `cdk-eks-preflight snapshot` stores a VPC in cdk.context.json. Users commit these files, so
// version 1 must load for good. A release may add optional fields, which earlier releases ignore.
import * as v from 'valibot';
import { isCidr } from '../../network/addresses';
import { Network } from '../../network/model';
import { printable } from '../../util/printable';

const VERSION = 1;

/** EKS needs 6 free addresses in a subnet and advises 16. We do not store a higher count, because it changes with every pod. */
const AMPLE_ADDRESSES = 16;

export interface Snapshot {
  readonly version: 1;
  /** When the snapshot was taken, in UTC, as ISO 8601. */
  readonly takenAt: string;
  readonly region: string;
  readonly network: StoredNetwork;
}

/** The context key. It names no account, so that the owner of a shared VPC can take a snapshot for the others. */
export const snapshotKey = (region: string, vpcId: string): string => `eks-preflight:vpc:region=${region}:vpc-id=${vpcId}`;

/** The VPC that a context key is about, if it is the key of a snapshot. */
export function vpcOfKey(key: string): { region: string; vpcId: string } | undefined {
  const [, region, vpcId] = /^eks-preflight:vpc:region=([a-z0-9-]+):vpc-id=(vpc-\w+)$/.exec(key) ?? [];
  return vpcId ? { region, vpcId } : undefined;
}

/** Whether the VPC's owner took the snapshot. An account with which a VPC is shared sees less of it. */
export const isOwners = ({ network }: Snapshot): boolean => !network.hidden.includes('endpoints');

const text = v.pipe(v.string(), v.transform(printable));
const texts = v.array(text);
const flag = v.optional(v.boolean());
const count = v.pipe(v.number(), v.integer(), v.minValue(0));
const port = v.pipe(count, v.maxValue(65535));
const cidr = v.pipe(v.string(), v.check(isCidr));
// CDK would take a name that looks like one of its tokens for one, and fail to resolve it.
const named = { id: text, name: v.pipe(text, v.transform((name) => name.replace(/([$#]\{)(?=Token\[)/g, '$1 '))) };

const ports = v.pipe(v.strictTuple([port, port]), v.check(([from, to]) => from <= to));
const aclRules = v.array(v.object({ number: count, allow: v.boolean(), cidr, ports }));
const peer = { cidr: v.optional(cidr), groupId: v.optional(text), uncertain: flag };
const peers = v.array(v.object(peer));
const patterns = v.object({ patterns: texts, negated: flag });

const networkSchema = v.object({
  ...named,
  ownerId: v.optional(text),
  hidden: v.array(v.picklist(['endpoints', 'routes', 'acls', 'security-groups', 'dns-zones'])),
  cidrs: v.array(cidr),
  dnsSupport: flag,
  dnsHostnames: flag,
  customResolver: flag,
  dnsZones: texts,
  hostedZones: v.optional(texts),
  resolverRules: v.optional(v.array(v.object({ domain: text, forwards: v.boolean() }))),
  hasInternetGateway: flag,
  subnets: v.array(v.object({
    ...named,
    cidr: v.optional(cidr),
    zone: v.optional(text),
    zoneId: v.optional(text),
    freeAddresses: v.optional(count),
    routeTableId: v.optional(text),
    aclId: v.optional(text),
    assignsPublicIp: flag,
    hasIpv6: flag,
    assignsIpv6: flag,
    internetBlock: v.optional(v.picklist(['bidirectional', 'ingress'])),
  })),
  routeTables: v.array(v.object({
    ...named,
    partial: flag,
    routes: v.array(v.object({
      cidr: v.optional(cidr),
      target: v.object({ ...named, kind: v.picklist(['internet-gateway', 'nat', 'transit', 'peering', 'appliance', 'blackhole']) }),
      uncertain: flag,
    })),
  })),
  acls: v.array(v.object({ ...named, partial: flag, inbound: aclRules, outbound: aclRules })),
  securityGroups: v.array(v.object({
    ...named,
    partial: flag,
    madeByEks: v.optional(v.literal('existing')),
    inbound: peers,
    outbound: peers,
    outboundByPort: v.optional(v.array(v.object({ ...peer, ports }))),
  })),
  nats: v.array(v.object({
    ...named,
    kind: v.picklist(['public', 'private', 'regional']),
    subnetId: v.optional(text),
    publicIps: v.optional(v.array(v.pipe(v.string(), v.ipv4()))),
  })),
  endpoints: v.array(v.object({
    ...named,
    service: v.optional(text),
    kind: v.picklist(['gateway', 'interface']),
    uncertain: flag,
    privateDns: flag,
    routeTableIds: v.optional(texts),
    subnetIds: v.optional(texts),
    groupIds: v.optional(texts),
    policy: v.optional(v.array(v.object({
      allow: v.boolean(),
      principals: patterns,
      actions: patterns,
      resources: patterns,
      conditions: v.array(v.object({ operator: text, key: text, values: texts })),
    }))),
    stackName: v.optional(text),
  })),
});

/** The fields of a `Network` that a snapshot stores. */
export type StoredNetwork = v.InferOutput<typeof networkSchema>;

const snapshotSchema = v.object({
  version: v.literal(VERSION),
  takenAt: v.pipe(v.string(), v.isoTimestamp()),
  region: text,
  network: networkSchema,
});

/** Checks a context value. `problem` completes a sentence that begins "The snapshot". */
export function readSnapshot(value: unknown): { snapshot: Snapshot } | { problem: string } {
  if (v.is(v.object({ version: v.pipe(count, v.minValue(VERSION + 1)) }), value)) {
    return { problem: `is from a newer release of cdk-eks-preflight (format ${value.version}, and this release reads ${VERSION})` };
  }
  const result = v.safeParse(snapshotSchema, value, { abortEarly: true });
  if (result.success) {
    return { snapshot: result.output };
  }
  const path = v.getDotPath(result.issues[0]);
  return { problem: path ? `is damaged at ${path}` : 'is damaged: it is not a JSON object' };
}

/** Makes the value to store. Its keys are in the order of the schema, and its lists as the Describe reader sorted them. */
export function makeSnapshot(network: Network, region: string, now: Date): Snapshot {
  const subnets = network.subnets.map(({ freeAddresses, ...subnet }) =>
    freeAddresses !== undefined && freeAddresses < AMPLE_ADDRESSES ? { ...subnet, freeAddresses } : subnet);
  return v.parse(snapshotSchema, { version: VERSION, takenAt: now.toISOString().replace(/\.\d+Z$/, 'Z'), region, network: { ...network, subnets } });
}
