// The format in which `cdk-eks-preflight snapshot` stores a VPC in cdk.context.json. Users commit these files, so
// every version must load for good. A release may add optional fields, which earlier releases ignore.
import * as v from 'valibot';
import { isCidr } from '../../network/addresses';
import { Network } from '../../network/model';
import { ALL_TCP, HTTPS, listingOnly, tcp } from '../../network/ports';
import { printable } from '../../util/printable';

const VERSION = 2;

/** EKS needs 6 free addresses in a subnet and advises 16. We do not store a higher count, because it changes with every pod. */
const AMPLE_ADDRESSES = 16;

export interface Snapshot {
  /** The version in which it is stored. `network` has the form of the current one. */
  readonly version: 1 | 2;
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
const scope = { protocol: v.optional(v.picklist(['tcp', 'udp'])), ports };
const aclRules = v.array(v.object({ number: count, allow: v.boolean(), cidr, ...scope }));
const peer = { cidr: v.optional(cidr), groupId: v.optional(text), uncertain: flag };
const groupRules = v.array(v.object({ ...peer, ...scope }));
const group = { ...named, partial: flag, madeByEks: v.optional(v.literal('existing')) };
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
  securityGroups: v.array(v.object({ ...group, inbound: groupRules, outbound: groupRules })),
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
  transitAttachments: v.optional(v.array(v.object({
    ...named,
    gateway: v.object(named),
    state: v.picklist(['available', 'unsettled', 'not-accepted', 'failed']),
    subnetIds: texts,
  }))),
});

/** The fields of a `Network` that a snapshot stores. */
export type StoredNetwork = v.InferOutput<typeof networkSchema>;

const snapshotSchema = v.object({
  version: v.literal(VERSION),
  takenAt: v.pipe(v.string(), v.isoTimestamp()),
  region: text,
  network: networkSchema,
});

/** Version 1 has the rules of an ACL for TCP, and those of a group for TCP 443. `outboundByPort`, if it is there, has all outbound rules for TCP. */
const versionOneSchema = v.object({
  ...snapshotSchema.entries,
  version: v.literal(1),
  network: v.object({
    ...networkSchema.entries,
    acls: v.array(v.pipe(networkSchema.entries.acls.item, v.transform((acl) => listingOnly(acl, { inbound: ALL_TCP, outbound: ALL_TCP })))),
    securityGroups: v.array(v.pipe(
      v.object({ ...group, inbound: v.array(v.object(peer)), outbound: v.array(v.object(peer)), outboundByPort: v.optional(groupRules) }),
      v.transform(({ inbound, outbound, outboundByPort, ...rest }) => {
        const onHttps = (peers: typeof inbound) => peers.map((one) => ({ ...one, ...tcp(HTTPS) }));
        const rules = { inbound: onHttps(inbound), outbound: outboundByPort ?? onHttps(outbound) };
        return listingOnly({ ...rest, ...rules }, { inbound: tcp(HTTPS), outbound: outboundByPort ? ALL_TCP : tcp(HTTPS) });
      }),
    )),
  }),
});

/** Checks a context value. `problem` completes a sentence that begins "The snapshot". */
export function readSnapshot(value: unknown): { snapshot: Snapshot } | { problem: string } {
  if (v.is(v.object({ version: v.pipe(count, v.minValue(VERSION + 1)) }), value)) {
    return { problem: `is from a newer release of cdk-eks-preflight (format ${value.version}, and this release reads up to ${VERSION})` };
  }
  const result = v.safeParse(v.is(v.object({ version: v.literal(1) }), value) ? versionOneSchema : snapshotSchema, value, { abortEarly: true });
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
