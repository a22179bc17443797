import { setMaxListeners } from 'node:events';
import { Deadline } from '../util/clock';

export const NO_ANSWER_IN_TIME = 'no answer in time';

export class StallError extends Error {
  public readonly name = 'TimeoutError';

  constructor() {
    super(NO_ANSWER_IN_TIME);
  }
}

export class DeadlineError extends Error {
  public readonly name = 'DeadlineError';

  constructor() {
    super('the command ran out of time');
  }
}

/** Many calls wait on one signal, and Node.js would take their listeners for a leak. */
function sharedController(): AbortController {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  return controller;
}

/**
 * Ends the calls to one server when none of them has made progress for a while, however long they take in all. A server that
 * has never made any is then given up, so that each later call does not wait for it again.
 */
export class Watchdog {
  private stall = sharedController();
  private timer?: NodeJS.Timeout;
  private waitingCalls = 0;
  private hasProgressed = false;
  private lastFailure?: unknown;

  /** @param deadline The end of the whole command, at which even calls that make progress are ended. */
  constructor(private readonly patienceMs: number, private readonly deadline: Deadline) {}

  /** A call that is ended rejects at once, even if it ignores the signal. Its error is the last failure that was noted, if there is one. */
  public async watch<T>(call: (signal: AbortSignal) => Promise<T>): Promise<T> {
    if (this.deadline.remainingMs() === 0) this.endAll();
    const { signal } = this.stall;
    signal.throwIfAborted();
    if (this.waitingCalls++ === 0) this.restart();
    let onAbort = () => {};
    try {
      return await new Promise<T>((resolve, reject) => {
        onAbort = () => reject(signal.reason);
        signal.addEventListener('abort', onAbort);
        call(signal).then(resolve, reject);
      });
    } finally {
      signal.removeEventListener('abort', onAbort);
      if (--this.waitingCalls === 0) clearTimeout(this.timer);
    }
  }

  public noteProgress(): void {
    this.hasProgressed = true;
    this.lastFailure = undefined;
    if (this.waitingCalls > 0) this.restart();
  }

  /** Takes the error of an attempt that will be made again. */
  public noteFailure(error: unknown): void {
    this.lastFailure = error;
  }

  private restart() {
    clearTimeout(this.timer);
    const remainingMs = this.deadline.remainingMs();
    this.timer = remainingMs < this.patienceMs ? setTimeout(() => this.endAll(), remainingMs) : setTimeout(() => this.endStalled(), this.patienceMs);
  }

  private endAll() {
    this.stall.abort(new DeadlineError());
  }

  private endStalled() {
    this.stall.abort(this.lastFailure ?? new StallError());
    if (this.hasProgressed) this.stall = sharedController();
  }
}
