// What a user can do about a failed call whose cause lies with their machine or their account, and not with that one call.
import { DescribeFailure } from './failure';
import { ProxyError } from '../transport/errors';

/** The result is a sentence. It is absent where the failure's own words say all that we know. */
export function adviceOn({ kind, cause }: DescribeFailure): string | undefined {
  switch (kind) {
    case 'no-credentials':
    case 'bad-credentials':
      return 'Your credentials may have expired. Log in again, or pass --profile.';
    case 'proxy':
      return (cause as ProxyError).nextStep;
    case 'untrusted':
      return 'If your company inspects TLS, set AWS_CA_BUNDLE to a PEM file with its CA. Otherwise check this machine\'s clock.';
    case 'foreign-reply':
      return 'A proxy or a filter may have answered in its place. Have that allow AWS, and check HTTPS_PROXY and AWS_ENDPOINT_URL.';
    case 'throttled':
      return 'Other callers are using up the account\'s rate of calls. Try again in a minute.';
    default:
      return undefined;
  }
}
