// Fetches a command's credentials, and says why if it cannot. The SDK says "log in" even when it could not reach SSO.
import { STSClient } from '@aws-sdk/client-sts';
import { defaultProvider } from '@aws-sdk/credential-provider-node';
import { getProfileName, parseKnownFiles } from '@smithy/core/config';
import type { AwsCredentialIdentity, AwsCredentialIdentityProvider, HttpResponse } from '@smithy/types';
import { Connections } from './connections';
import { CredentialsError } from './failure';
import { foreignReply } from './own-reply';
import { MOST_ATTEMPTS } from './retries';
import { QUIET } from './sdk';
import { DeadlineError, StallError, Watchdog } from '../transport/watchdog';
import { Deadline } from '../util/clock';

/** A credential process may wait for the user to log in. */
const CREDENTIALS_MS = 60_000;

export class Credentials {
  /** For the SDK's clients. It keeps the credentials until they are about to expire. */
  public readonly provider: AwsCredentialIdentityProvider;
  /** What was wrong with the latest request to SSO or STS, unless that is only their refusal. */
  private trouble?: unknown;

  constructor(connections: Connections, region: string, private readonly profile: string | undefined, private readonly deadline: Deadline) {
    const requestHandler = connections.handler({
      onFailure: (error) => (this.trouble = error),
      onReply: (reply) => (this.trouble = troubleIn(reply)),
    });
    // The clients of SSO take settings only from `clientConfig`. The client around the provider gives it the region in which to assume a role.
    const credentials = defaultProvider({ profile, logger: QUIET, clientConfig: { requestHandler, maxAttempts: MOST_ATTEMPTS } });
    this.provider = new STSClient({ region, profile, logger: QUIET, requestHandler, credentials }).config.credentials;
  }

  /** Throws a `CredentialsError`, and does not wait for ever. */
  public readonly fetch = async (): Promise<AwsCredentialIdentity> => {
    try {
      return await new Watchdog(CREDENTIALS_MS, this.deadline).watch(() => this.provider());
    } catch (error) {
      if (error instanceof DeadlineError) throw error;
      const reason = error instanceof StallError ? new Error('none came in a minute, as when a credential process waits for a login') : error;
      throw new CredentialsError(this.trouble ?? reason, await adviceFor(this.profile, error as Error));
    }
  };
}

/** SSO answers in JSON and STS in XML, and neither with a page or with nothing. */
function troubleIn({ statusCode: httpStatusCode, body }: HttpResponse): Error | undefined {
  if (httpStatusCode === 429) return Object.assign(new Error('throttled'), { name: 'TooManyRequestsException' });
  return /^\s*(\{|<\?xml|<\w*Response)/.test(body.toString()) ? undefined : foreignReply({ httpStatusCode });
}

async function adviceFor(given: string | undefined, error: Error): Promise<string> {
  const name = getProfileName({ profile: given });
  const profiles = await parseKnownFiles({});
  const own = profiles[name];
  if (!own) return name === 'default' ? 'Log in, or pass --profile.' : `There is no profile ${name}: \`aws configure list-profiles\` lists them.`;
  if (own.mfa_serial) return `This command asks for no MFA code. Get credentials with \`aws configure export-credentials --profile ${name} --format env\`, and use those.`;
  if (error.name === 'AccessDenied') return `Check that ${own.role_arn} trusts you, and that you may call sts:AssumeRole on it.`;
  const sourceName = own.source_profile ?? name;
  const source = profiles[sourceName] ?? {};
  if (source.sso_session || source.sso_start_url) return `Log in with \`aws sso login --profile ${sourceName}\`.`;
  return source.credential_process ? `Run the credential_process of the profile ${sourceName} yourself, to see why it fails.` : 'Log in, or pass another --profile.';
}
