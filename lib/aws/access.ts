// How a command calls AWS: with one set of credentials, by AWS's clock, and with patience for as long as a service makes progress.
import { SecureContext } from 'node:tls';
import { isThrottlingError, isTransientError } from '@smithy/core/retry';
import type { HttpResponse, MetadataBearer, Pluggable } from '@smithy/types';
import pLimit from 'p-limit';
import { Connections } from './connections';
import { Credentials } from './credentials';
import { OWN_REPLIES_ONLY } from './own-reply';
import { adaptiveRetries, MOST_ATTEMPTS } from './retries';
import { QUIET, SdkClient, Sender } from './sdk';
import { Watchdog } from '../transport/watchdog';
import { Deadline } from '../util/clock';

/** More calls at once to one service are only throttled. */
const MOST_CALLS_AT_ONCE = 10;

/** This is time to make a request again after it has fallen silent. */
export const PATIENCE_MS = 45_000;

/** A machine may have a path to EC2 and none to Route 53, without which little is lost. */
export const ROUTE_53_PATIENCE_MS = 10_000;

export interface AccessOptions {
  readonly region: string;
  readonly profile?: string;
  readonly caBundle?: SecureContext;
  /** The end of the whole command. */
  readonly deadline: Deadline;
}

export class AwsAccess {
  public readonly credentials: Credentials;
  private readonly connections: Connections;
  /** How far AWS's clock is ahead of this machine's. */
  private systemClockOffset = 0;

  constructor(public readonly options: AccessOptions) {
    const { region, profile, caBundle, deadline } = options;
    this.connections = new Connections(caBundle);
    this.credentials = new Credentials(this.connections, region, profile, deadline);
  }

  /** The time by AWS's clock, once AWS has answered. */
  public now(): number {
    return Date.now() + this.systemClockOffset;
  }

  /** Makes a client whose calls take turns, slow down when they are throttled, and end when the service makes no progress for `patienceMs`. */
  public senderFor<Made extends SdkClient>(ClientClass: new (config: object) => Made, patienceMs = PATIENCE_MS): Sender<Made> {
    const { region, profile, deadline } = this.options;
    const watchdog = new Watchdog(patienceMs, deadline);
    const client = new ClientClass({
      region,
      profile,
      logger: QUIET,
      credentials: this.credentials.provider,
      systemClockOffset: this.systemClockOffset,
      maxAttempts: MOST_ATTEMPTS,
      retryStrategy: adaptiveRetries(),
      requestHandler: this.connections.handler({ onProgress: () => watchdog.noteProgress() }),
    });
    // The first of these is the outer one, and so takes the time only from a reply that is AWS's own.
    client.middlewareStack.use(this.observingAttempts(watchdog));
    client.middlewareStack.use(OWN_REPLIES_ONLY);
    const inTurn = pLimit(MOST_CALLS_AT_ONCE);
    const send = async (command: Parameters<SdkClient['send']>[0]) => {
      // The wait for credentials has a limit of its own.
      await this.credentials.fetch();
      return watchdog.watch((abortSignal) => inTurn(() => client.send(command, { abortSignal })));
    };
    return { send, config: client.config };
  }

  public close(): void {
    this.connections.close();
  }

  private observingAttempts(watchdog: Watchdog): Pluggable<object, MetadataBearer> {
    return {
      applyToStack: (stack) => stack.add((next) => async (request) => {
        const result = await next(request).catch((error) => {
          // A refusal, such as a denial, is progress too. An attempt that the SDK will make again is not.
          if (isThrottlingError(error) || isTransientError(error)) watchdog.noteFailure(error);
          else if (error.$metadata?.httpStatusCode) watchdog.noteProgress();
          throw error;
        });
        const offset = Date.parse((result.response as HttpResponse).headers.date) - Date.now();
        if (!Number.isNaN(offset)) this.systemClockOffset = offset;
        return result;
      }, { step: 'deserialize', priority: 'high', name: 'observeAttempts' }),
    };
  }
}
