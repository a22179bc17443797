import { setImmediate as settle } from 'node:timers/promises';
import { Clock } from '../../../lib/util/clock';

/** A clock that jumps to the end of the next sleep whenever all work is waiting. */
export class VirtualClock implements Clock {
  private readonly startedAt: number;
  private sleepers: { at: number; wake: () => void }[] = [];

  constructor(private time = Date.now()) {
    this.startedAt = time;
  }

  public get seconds() {
    return (this.time - this.startedAt) / 1000;
  }

  public now() {
    return this.time;
  }

  public sleep(ms: number, signal?: AbortSignal) {
    return new Promise<void>((resolve) => {
      const wake = () => {
        this.sleepers = this.sleepers.filter((other) => other.wake !== wake);
        signal?.removeEventListener('abort', wake);
        resolve();
      };
      this.sleepers.push({ at: this.time + ms, wake });
      if (signal?.aborted) wake();
      else signal?.addEventListener('abort', wake);
    });
  }

  /** Passes time until the work has ended. */
  public async run<T>(work: Promise<T>): Promise<T> {
    let hasEnded = false;
    void work.catch(() => {}).finally(() => hasEnded = true);
    for (await settle(); !hasEnded; await settle()) {
      if (this.sleepers.length === 0) throw new Error('The work waits for something other than the clock.');
      this.time = Math.max(this.time, Math.min(...this.sleepers.map(({ at }) => at)));
      this.sleepers.filter(({ at }) => at <= this.time).forEach(({ wake }) => wake());
    }
    return work;
  }
}
