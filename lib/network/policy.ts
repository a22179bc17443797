import { all, Answer, any, not } from './answer';
import { PolicyCondition, PolicyPatterns, PolicyStatement } from './model';
import { ANYTHING } from './unknown-text';
import { matches } from './wildcards';

/** A call that an endpoint's policy must allow. */
export interface Access {
  readonly action: string;
  /** Further actions that the same need takes. We do not test them, but a fix must allow them too. */
  readonly otherActions?: string[];
  /** For S3: the bucket. Absent if unknown. */
  readonly bucket?: string;
  /** Set if AWS owns the resource. It is `resource-and-signer` if AWS also signs the call, as it does with a presigned URL. */
  readonly ownedByAws?: 'resource' | 'resource-and-signer';
  /** The account of the app. A statement that names only this account cannot match what AWS owns or signs. */
  readonly account: string;
}

/** An explicit deny wins, and what no statement allows is denied. */
export function policyAllows(policy: PolicyStatement[], access: Access): Answer {
  const applies = (allow: boolean) =>
    any(
      policy
        .filter((statement) => statement.allow === allow)
        .map((statement) =>
          all([
            test(statement.principals, (principal) => principalMatches(principal, access)),
            test(statement.actions, (action) => matches(action.toLowerCase(), access.action.toLowerCase())),
            test(statement.resources, (resource) => resourceMatches(resource, access)),
            ...statement.conditions.map((condition) => holds(condition, access)),
          ]),
        ),
    );
  return all([applies(true), not(applies(false))]);
}

function test({ patterns, negated }: PolicyPatterns, match: (pattern: string) => Answer): Answer {
  const answer = any(patterns.map(match));
  return negated ? not(answer) : answer;
}

const accountOf = (arnOrAccount: string) => arnOrAccount.split(':')[4] ?? arnOrAccount;

function principalMatches(principal: string, { ownedByAws, account }: Access): Answer {
  if (principal === '*') return 'yes';
  return ownedByAws === 'resource-and-signer' && accountOf(principal) === account ? 'no' : 'maybe';
}

function resourceMatches(pattern: string, { bucket, ownedByAws, account }: Access): Answer {
  if (pattern === '*') return 'yes';
  if (ownedByAws && accountOf(pattern) === account) return 'no';
  const [scheme, , service, , , ...path] = pattern.split(':');
  if (bucket === undefined || scheme !== 'arn' || service !== 's3') return 'maybe';
  return matches(path.join(':'), `${bucket}/${ANYTHING}`);
}

const OWNER_KEYS = /^(aws|s3):Resource(Account|OrgID)$/i;
const SIGNER_KEYS = /^aws:Principal(Account|OrgID)$/i;

/** We evaluate only the conditions that limit access to the user's account or organisation. AWS's own resources never meet those. */
function holds({ operator, key, values }: PolicyCondition, { ownedByAws, account }: Access): Answer {
  const asksAboutAws = (ownedByAws && OWNER_KEYS.test(key)) || (ownedByAws === 'resource-and-signer' && SIGNER_KEYS.test(key));
  const namesOnlyTheUser = values.every((value) => value === account || value.startsWith('o-'));
  if (!asksAboutAws || !namesOnlyTheUser) return 'maybe';
  if (operator === 'StringEquals') return 'no';
  return operator === 'StringNotEquals' ? 'yes' : 'maybe';
}
