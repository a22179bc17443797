// What synth tells the two network checks about the app. A deployed stack stores it as JSON in the property `Input`, so a field may be
// added, but never renamed or given a new meaning. It holds no construct path, which would make `cdk refactor` refuse a move, and of a
// URL only the host and the port. CloudFormation fills in the physical IDs.
import * as v from 'valibot';

/** Versions 1 and 2 were stored in other properties. See ./released.ts. */
export const VERSION = 3;

export const texts = v.array(v.string());
export const flag = v.optional(v.boolean());
const indexes = v.array(v.pipe(v.number(), v.integer(), v.minValue(0)));

export const callerKind = v.picklist([
  'kubectl-handler', 'kubectl-handler-v2', 'kubectl-framework', 'cluster-handler', 'cluster-framework',
  'preflight-framework', 'preflight-responder', 'preflight-signer', 'coredns-worker',
  'fargate-pods', 'managed-nodes', 'self-managed-nodes', 'auto-mode-nodes', 'alb-controller', 'workload',
]);

/** The settings of the cluster that decide who can reach its API, and which subnets EKS takes. */
export const controlPlaneFields = {
  otherGroupIds: texts,
  privateAccess: flag,
  publicAccess: flag,
  publicCidrs: texts,
  isIpv6: flag,
  onOutpost: flag,
};

/** How a caller's connections leave it, apart from its subnets. */
export const placeFields = {
  groupIds: texts,
  publicIp: v.optional(v.picklist(['yes', 'no', 'maybe', 'subnet-default'])),
  proxied: flag,
  hasOnlyHttpProxy: flag,
  /** The caller's audience. */
  reader: v.optional(v.picklist(['l2', 'template', 'aws'])),
};

export const clusterFields = {
  region: v.string(),
  account: v.string(),
  centralEndpoints: v.optional(texts),
  repairableBy: v.optional(v.picklist(['cluster', 'preflight'])),
};

/** What the app itself does to the network. `AppView` explains each field. */
export const networkFields = {
  makes: v.record(v.picklist(['vpc', 'routes', 'acls', 'security-groups', 'endpoints', 'dns-zones']), v.number()),
  endpointServices: texts,
  dnsZones: texts,
  warnings: texts,
};

/** The features that name no repository. */
export const plainFeatures = [
  v.object({ kind: v.literal('chart-asset'), name: v.string(), undecided: flag }),
  v.object({ kind: v.literal('call'), service: v.string(), action: v.string(), undecided: flag }),
  v.object({ kind: v.picklist(['cloudwatch-logging', 'pod-identity', 'signals', 'describes-cluster']), undecided: flag }),
] as const;

/** `host` ends in the port if the URL names one. Otherwise the port is 80 with `isPlainHttp`, and 443 without. */
const repository = { host: v.string(), isPlainHttp: flag, undecided: flag };

const Feature = v.variant('kind', [
  v.object({ kind: v.literal('charts'), names: texts, ...repository }),
  v.object({ kind: v.literal('image'), ...repository }),
  ...plainFeatures,
]);
export type StoredFeature = v.InferOutput<typeof Feature>;

export const StepInput = v.object({
  version: v.literal(VERSION),
  ...clusterFields,
  /** Each subnet stands here once, and is known by its index elsewhere. If the app gives its subnets as one list, `id` is that list, joined by commas. */
  subnets: v.array(v.object({ id: v.string(), isMadeByApp: flag, isPublic: flag, blocked: v.optional(texts) })),
  controlPlane: v.optional(v.object({ subnets: indexes, ...controlPlaneFields })),
  /** Callers that connect in the same way share a place. A Fargate profile that names no subnets has a place with none. */
  places: v.array(v.object({ subnets: v.optional(indexes), ...placeFields })),
  /** Callers that need the same are one entry, with the index of each place in which one of them runs. */
  callers: v.array(v.object({
    kind: callerKind,
    job: v.optional(v.string()),
    undecided: flag,
    features: v.optional(v.array(Feature)),
    places: indexes,
  })),
  network: v.object(networkFields),
});
export type StepInput = v.InferOutput<typeof StepInput>;

/** Throws an error that names the property and the first field at fault. */
export function parseProperty<Schema extends v.GenericSchema>(schema: Schema, name: string, json: string): v.InferOutput<Schema> {
  const { success, output, issues } = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), json);
  if (!success) throw new Error(`its property ${name} is malformed at ${v.getDotPath(issues[0]) ?? 'the top'} (${issues[0].message.slice(0, 200)})`);
  return output;
}
