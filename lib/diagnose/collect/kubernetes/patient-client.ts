// The client with which a command reads Kubernetes. The handlers' client tries each call once, because their own loops try again.
import pLimit from 'p-limit';
import { PATIENCE_MS } from '../../../aws/access';
import { SILENCE_MS } from '../../../aws/connections';
import { ApiError, ClientOptions, HttpsClient } from '../../../kubernetes/client';
import { isCertificateError, ProxyError } from '../../../transport/errors';
import { Watchdog } from '../../../transport/watchdog';
import { SYSTEM_CLOCK } from '../../../util/clock';

const MOST_CALLS_AT_ONCE = 12;

/** kubectl makes about as many. */
const MOST_ATTEMPTS = 10;
const [SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS] = [100, 1_000];

export class PatientClient extends HttpsClient {
  /** Whether the API has accepted our token. */
  public hasAdmitted = false;

  private readonly watchdog: Watchdog;
  private readonly inTurn = pLimit(MOST_CALLS_AT_ONCE);

  constructor(options: ClientOptions) {
    super(options);
    this.watchdog = new Watchdog(PATIENCE_MS, options.deadline);
  }

  /** Throws only an `ApiError`. The watchdog may give the error of another call, so each gets one that names its own action. */
  protected call<T>(action: string, path: string): Promise<T> {
    return this.watchdog.watch((signal) => this.inTurn(() => this.retrying<T>(action, path, signal))).catch((error) => {
      const { status, message, details }: Error & Partial<ApiError> = error;
      throw new ApiError(action, status, message, details);
    });
  }

  private async retrying<T>(action: string, path: string, signal: AbortSignal): Promise<T> {
    for (let attempts = 1; ; attempts++) {
      signal.throwIfAborted();
      try {
        return await this.untilSilent<T>(action, path, signal);
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        if (error.status === 403 || error.status === 404) this.noteProgress();
        if (!this.isTransient(error) || attempts === MOST_ATTEMPTS) throw error;
        this.watchdog.noteFailure(error);
        const pauseMs = error.details.retryAfterMs ?? Math.min(SHORTEST_PAUSE_MS * 2 ** (attempts - 1), LONGEST_PAUSE_MS);
        await SYSTEM_CLOCK.sleep(pauseMs, signal);
      }
    }
  }

  private async untilSilent<T>(action: string, path: string, signal: AbortSignal): Promise<T> {
    const silence = new AbortController();
    const timer = setTimeout(() => silence.abort(), SILENCE_MS);
    const onProgress = () => {
      timer.refresh();
      this.noteProgress();
    };
    return this.attempt<T>({ action, path, signal: AbortSignal.any([signal, silence.signal]), onProgress }).finally(() => clearTimeout(timer));
  }

  private noteProgress() {
    this.hasAdmitted = true;
    this.watchdog.noteProgress();
  }

  /** A proxy that has opened no tunnel yet most likely cannot reach the API, as when that is private. */
  private isTransient({ isOverload, details: { cause } }: ApiError): boolean {
    if (cause instanceof ProxyError) return cause.isTransient && this.hasAdmitted;
    return isOverload || (cause !== undefined && !isCertificateError(cause));
  }
}
