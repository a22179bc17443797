// How a command calls AWS: with one set of credentials, by AWS's clock, and with patience for as long as a service makes progress.
import { SecureContext } from 'node:tls';
import { STSClient } from '@aws-sdk/client-sts';
import { defaultProvider } from '@aws-sdk/credential-provider-node';
import { AdaptiveRetryStrategy, DefaultRateLimiter, isThrottlingError, isTransientError } from '@smithy/core/retry';
import type { AwsCredentialIdentity, AwsCredentialIdentityProvider, MetadataBearer, Pluggable } from '@smithy/types';
import pLimit from 'p-limit';
import { Connections, SILENCE_MS } from './connections';
import { CredentialsError } from './failure';
import { OWN_REPLIES_ONLY } from './own-reply';
import { QUIET, SdkClient, Sender } from './sdk';
import { DeadlineError, StallError, Watchdog } from '../transport/watchdog';
import { Deadline } from '../util/clock';

/** More calls at once to one service are only throttled. */
const MOST_CALLS_AT_ONCE = 10;
const MOST_ATTEMPTS = 8;

/** By default one throttled call at the start would slow a whole service to a call in two seconds. */
const FEWEST_CALLS_A_SECOND = 2;

/** This is time for a request to fall silent twice. */
export const PATIENCE_MS = 2 * SILENCE_MS + 5_000;

/** A machine may have a path to EC2 and none to Route 53, without which little is lost. */
export const ROUTE_53_PATIENCE_MS = 10_000;

/** A credential process may wait for the user to log in. */
const CREDENTIALS_MS = 60_000;

export interface AccessOptions {
  readonly region: string;
  readonly profile?: string;
  readonly caBundle?: SecureContext;
  /** The end of the whole command. */
  readonly deadline: Deadline;
}

export class AwsAccess {
  private readonly connections: Connections;
  private readonly provider: AwsCredentialIdentityProvider;
  private connectionFailure?: unknown;

  constructor(public readonly options: AccessOptions) {
    const { region, profile, caBundle } = options;
    this.connections = new Connections(caBundle);
    const requestHandler = this.connections.handler({ onEnd: (error) => (this.connectionFailure = error) });
    // The clients of SSO take a handler only from `clientConfig`. The client around the provider gives it the region in which to assume a role.
    const credentials = defaultProvider({ profile, logger: QUIET, clientConfig: { requestHandler } });
    this.provider = new STSClient({ region, profile, logger: QUIET, requestHandler, credentials }).config.credentials;
  }

  /** The time by AWS's clock, once AWS has answered. */
  public now(): number {
    return Date.now() + this.connections.systemClockOffset;
  }

  /** The SDK keeps them until they are about to expire. It says "log in" even when it could not reach SSO, so a failed connection is preferred as the cause. */
  public readonly credentials = async (): Promise<AwsCredentialIdentity> => {
    try {
      return await new Watchdog(CREDENTIALS_MS, this.options.deadline).watch(() => this.provider());
    } catch (error) {
      if (error instanceof DeadlineError) throw error;
      const reason = error instanceof StallError ? new Error('none came in a minute, as when a credential process waits for a login') : error;
      throw new CredentialsError(this.connectionFailure ?? reason);
    }
  };

  /** Makes a client whose calls take turns, slow down when they are throttled, and end when the service makes no progress for `patienceMs`. */
  public senderFor<Made extends SdkClient>(ClientClass: new (config: object) => Made, patienceMs = PATIENCE_MS): Sender<Made> {
    const { region, profile, deadline } = this.options;
    const watchdog = new Watchdog(patienceMs, deadline);
    const rateLimiter = new DefaultRateLimiter({ minFillRate: FEWEST_CALLS_A_SECOND });
    const client = new ClientClass({
      region,
      profile,
      logger: QUIET,
      credentials: this.provider,
      systemClockOffset: this.connections.systemClockOffset,
      maxAttempts: MOST_ATTEMPTS,
      retryStrategy: new AdaptiveRetryStrategy(async () => MOST_ATTEMPTS, { maxAttempts: MOST_ATTEMPTS, rateLimiter }),
      requestHandler: this.connections.handler({ onProgress: () => watchdog.noteProgress() }),
    });
    client.middlewareStack.use(reportingTo(watchdog));
    client.middlewareStack.use(OWN_REPLIES_ONLY);
    const inTurn = pLimit(MOST_CALLS_AT_ONCE);
    const send = async (command: Parameters<SdkClient['send']>[0]) => {
      // The wait for credentials has a limit of its own.
      await this.credentials();
      return watchdog.watch((abortSignal) => inTurn(() => client.send(command, { abortSignal })));
    };
    return { send, config: client.config };
  }

  public close(): void {
    this.connections.close();
  }
}

/** A refusal, such as a denial, is progress too. An attempt that the SDK will make again is not. */
const reportingTo = (watchdog: Watchdog): Pluggable<object, MetadataBearer> => ({
  applyToStack: (stack) => stack.add((next) => (request) => next(request).catch((error) => {
    if (isThrottlingError(error) || isTransientError(error)) watchdog.noteFailure(error);
    else if (error.$metadata?.httpStatusCode) watchdog.noteProgress();
    throw error;
  }), { step: 'deserialize', priority: 'high', name: 'reportToWatchdog' }),
});
