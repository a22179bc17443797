// What a user can do about a failed call whose cause lies with their machine or their account, and not with that one call.
import { DescribeFailure } from './failure';
import { ProxyError } from '../transport/errors';
import { unique } from '../util/collections';

const TRUST_THE_CA = 'If your company inspects TLS, AWS_CA_BUNDLE must name a PEM file that holds its root CA. '
  + 'That file, or else the profile\'s ca_bundle, replaces all other CAs.';

/** By the code of Node.js, for the faults that no CA cures. */
const CERTIFICATE_ADVICE: Record<string, string | undefined> = {
  CERT_HAS_EXPIRED: 'Check this machine\'s clock, and then the dates of your company\'s CA.',
  CERT_NOT_YET_VALID: 'Check this machine\'s clock.',
  ERR_TLS_CERT_ALTNAME_INVALID: 'It is for another name, so check AWS_ENDPOINT_URL, and whether your network wants you to log in.',
};

/** The result is a sentence. It is absent where the failure's own words say all that we know. */
export function adviceOn({ kind, cause, message, credentialsAdvice }: DescribeFailure): string | undefined {
  switch (kind) {
    case 'no-credentials':
    case 'bad-credentials':
      return credentialsAdvice ?? 'Your credentials may have expired. Log in again, or pass --profile.';
    case 'proxy':
      return (cause as ProxyError).nextStep;
    case 'untrusted':
      return CERTIFICATE_ADVICE[message] ?? TRUST_THE_CA;
    case 'foreign-reply':
      return 'A proxy or a filter may have answered in its place. Have that allow AWS, and check HTTPS_PROXY and AWS_ENDPOINT_URL.';
    case 'throttled':
      return 'Other callers are using up the account\'s rate of calls. Try again in a minute.';
    default:
      return undefined;
  }
}

/** Each sentence comes once, however many calls it is about. */
export const adviceOnAll = (failures: DescribeFailure[]): string[] => unique(failures.flatMap((failure) => adviceOn(failure) ?? []));
