import { setTimeout as sleep } from 'node:timers/promises';

/** The handlers take the time from here, so that a test can pass minutes in an instant. */
export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number;
  /** Ends early, and without an error, if the signal aborts. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
}

export const SYSTEM_CLOCK: Clock = {
  now: () => Date.now(),
  sleep: (ms, signal) => sleep(ms, undefined, { signal }).catch(() => undefined),
};

/** The moment by which some work must have ended. */
export class Deadline {
  public static after(ms: number, clock: Clock): Deadline {
    return new Deadline(clock.now() + ms, clock);
  }

  /** @param at Milliseconds since the epoch. */
  private constructor(public readonly at: number, public readonly clock: Clock) {}

  public remainingMs(): number {
    return Math.max(0, Math.ceil(this.at - this.clock.now()));
  }

  /** The earlier of this deadline and `ms` from now. */
  public within(ms: number): Deadline {
    return new Deadline(Math.min(this.at, this.clock.now() + ms), this.clock);
  }
}

export type Log = (message: string) => void;
