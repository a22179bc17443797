// Reads what the app acknowledges for a cluster.
import { IConstruct } from 'constructs';
import { acknowledgedOn, olderAcknowledgementId } from './cdk-internals';
import { preflightOf } from './state';
import { acknowledgementId } from '../findings/catalogue';
import { unique } from '../util/collections';

const PREFIXES = [acknowledgementId(''), olderAcknowledgementId(acknowledgementId(''))];

/** The IDs, without their prefix, that the construct, its `ClusterPreflight` or a scope above either acknowledges. */
export function acknowledgedIds(construct: IConstruct): string[] {
  const scopes = unique([construct, preflightOf(construct)?.deputy ?? construct].flatMap(({ node }) => node.scopes));
  const ids = scopes.flatMap(acknowledgedOn)
    .flatMap((id) => PREFIXES.filter((prefix) => id.startsWith(prefix)).map(({ length }) => id.slice(length)));
  return unique(ids).sort();
}

/** Whether the rule is acknowledged as a whole. */
export const acknowledges = (construct: IConstruct, rule: string): boolean => acknowledgedIds(construct).includes(rule);
