// Whether a role's trust policy lets a pod assume it. It says no only if no statement could allow that.
import * as v from 'valibot';
import { ClusterFacts, TrustStatement } from './model';
import { matches } from '../network/wildcards';

const listOf = <Item extends v.GenericSchema>(item: Item) =>
  v.union([v.array(item), v.pipe(item, v.transform((one): v.InferOutput<Item>[] => [one]))]);
const texts = listOf(v.string());

const policySchema = v.pipe(v.string(), v.transform(decodeURIComponent), v.parseJson(), v.object({
  Statement: listOf(v.object({
    Effect: v.string(),
    Principal: v.union([texts, v.pipe(v.record(v.string(), texts), v.transform((kinds) => Object.values(kinds).flat()))]),
    Action: texts,
    Condition: v.optional(v.record(v.string(), v.record(v.string(), v.unknown())), {}),
  })),
}));

/** @param encoded IAM gives a policy URL-encoded. The result is absent if it has a form that we do not read, such as `NotAction`. */
export function readTrustPolicy(encoded: string): TrustStatement[] | undefined {
  const policy = v.safeParse(policySchema, encoded);
  if (!policy.success) return undefined;
  return policy.output.Statement.filter(({ Effect }) => Effect === 'Allow').map(({ Principal, Action, Condition }) => {
    const tests = Object.entries(Condition).filter(([operator]) => /(^|:)String(Equals|Like)$/.test(operator)).flatMap(([, keys]) => Object.entries(keys));
    const subjects = tests.filter(([key]) => key.endsWith(':sub')).flatMap(([, values]) => [values].flat().map(String));
    return { principals: Principal, actions: Action, subjects: subjects.length > 0 ? subjects : undefined };
  });
}

/** @param subject That of the token, for a principal that is an OIDC provider. */
export function mayTrust(statements: TrustStatement[], principal: string, action: string, subject = ''): boolean {
  const anyMatches = (patterns: string[], text: string) => patterns.some((pattern) => matches(pattern.toLowerCase(), text.toLowerCase()) !== 'no');
  return statements.some(({ principals, actions, subjects = ['*'] }) => anyMatches(principals, principal) && anyMatches(actions, action) && anyMatches(subjects, subject));
}

export const providerArnOf = ({ partition, account, issuer }: ClusterFacts): string => `arn:${partition}:iam::${account}:oidc-provider/${issuer}`;
