// Lets the runs of this command take turns at a file.
import { setTimeout as sleep } from 'node:timers/promises';
import { lock } from 'proper-lockfile';
import { Problem } from './problem';

/** A run refreshes its lock while it lives, so a lock of this age was left by a run that was killed. */
const ABANDONED_AFTER_MS = 10_000;
const PATIENCE_MS = 30_000;
const PAUSE_MS = 50;

/** Runs the work under the lock. The lock is a folder beside the file, and the file itself need not exist. */
export async function withLock<T>(path: string, work: () => T): Promise<T> {
  const release = await acquire(path);
  try {
    return work();
  } finally {
    // A lock that cannot be removed expires, and must not hide the outcome of the work.
    await release().catch(() => {});
  }
}

/** We retry only while another run holds the lock. The retries of proper-lockfile would also wait on a full disk or a missing right. */
async function acquire(path: string): Promise<() => Promise<void>> {
  for (let waited = 0; waited < PATIENCE_MS; waited += PAUSE_MS) {
    try {
      // A run that loses its lock can do no harm, because `replaceFile` does not rely on the lock.
      return await lock(path, { realpath: false, stale: ABANDONED_AFTER_MS, onCompromised: () => {} });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ELOCKED') throw error;
    }
    await sleep(PAUSE_MS);
  }
  throw new Problem(`Another run has kept ${path} locked for ${PATIENCE_MS / 1000} s`, `Try again, or if none is running, delete ${path}.lock.`);
}
