// Reads what the app acknowledges for a cluster.
import { IConstruct } from 'constructs';
import { acknowledgedOn, olderAcknowledgementId } from './cdk-internals';
import { preflightOf } from './state';
import { acknowledgementId } from '../findings/catalogue';
import { unique } from '../util/collections';

const PREFIXES = [acknowledgementId(''), olderAcknowledgementId(acknowledgementId(''))];

/**
 * The reason for each ID, without its prefix, that the construct, its `ClusterPreflight`, its cluster's resource or a scope above any of
 * them acknowledges. An acknowledgement through `Annotations` has no reason. Where several have one, the innermost counts.
 */
export function acknowledgedWithReasons(construct: IConstruct, resource = construct): Map<string, string | undefined> {
  const { deputy = construct, clusterResource = resource } = preflightOf(construct) ?? {};
  const reasons = new Map<string, string | undefined>();
  for (const [fullId, reason] of unique([deputy, clusterResource].flatMap(({ node }) => node.scopes)).flatMap(acknowledgedOn)) {
    const id = PREFIXES.filter((prefix) => fullId.startsWith(prefix)).map(({ length }) => fullId.slice(length)).at(0);
    if (id !== undefined) reasons.set(id, reason ?? reasons.get(id));
  }
  return reasons;
}

export const acknowledgedIds = (construct: IConstruct, resource?: IConstruct): string[] =>
  [...acknowledgedWithReasons(construct, resource).keys()].sort();

/** Whether the rule is acknowledged as a whole. */
export const acknowledges = (construct: IConstruct, rule: string): boolean => acknowledgedWithReasons(construct).has(rule);
