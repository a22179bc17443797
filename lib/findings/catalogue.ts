// Every ID under which synth, the checks at deploy or `diagnose` report something. docs/findings.md has a section for each.

export interface CatalogueEntry {
  readonly level: 'warning' | 'info';
  /** Whether the verdict depends on the VPC, and so on the age of a snapshot. */
  readonly readsVpc?: boolean;
  /** What an acknowledgement may name in brackets: the subnet or the destination of a path, or a subnet. By default it may name nothing. */
  readonly parts?: 'paths' | 'subnets';
  /** Set if only `diagnose` reports it. */
  readonly isOnlyLive?: boolean;
}

const ENTRIES = {
  'api-unreachable': { level: 'warning', readsVpc: true, parts: 'paths' },
  'bad-bootstrap': { level: 'warning' },
  'coredns-unschedulable': { level: 'warning' },
  'internal-error': { level: 'info' },
  'launch-failed': { level: 'warning', isOnlyLive: true },
  'maybe-no-egress': { level: 'warning', readsVpc: true, parts: 'paths' },
  'missing-addon': { level: 'warning', isOnlyLive: true },
  'missing-permissions': { level: 'warning' },
  'needs-internet': { level: 'warning', readsVpc: true, parts: 'paths' },
  'no-cni': { level: 'warning' },
  'no-egress': { level: 'warning', readsVpc: true, parts: 'paths' },
  'not-checked': { level: 'warning' },
  'pods-cannot-start': { level: 'warning' },
  'role-not-admitted': { level: 'warning' },
  'subnet-unsuitable': { level: 'warning', readsVpc: true, parts: 'subnets' },
  'traffic-blocked': { level: 'warning', readsVpc: true, parts: 'paths' },
  'unhealthy': { level: 'warning', isOnlyLive: true },
  'unsupported-version': { level: 'warning' },
  'unverified': { level: 'info', readsVpc: true, parts: 'paths' },
  'vpc-dns': { level: 'warning', readsVpc: true },
  'webhook-failing': { level: 'warning' },
  'wrong-order': { level: 'warning' },
} satisfies Record<string, CatalogueEntry>;

export type RuleId = keyof typeof ENTRIES;

export const CATALOGUE: Record<RuleId, CatalogueEntry> = ENTRIES;

/** Whether an app can be given a finding of this ID, and so can acknowledge it. */
export const isRuleOfApps = (id: string): id is RuleId => Object.hasOwn(CATALOGUE, id) && !CATALOGUE[id as RuleId].isOnlyLive;

/** The ID under which users acknowledge a rule. */
export const acknowledgementId = (ruleId: string): string => `eks-preflight::${ruleId}`;
