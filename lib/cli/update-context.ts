// Changes cdk.context.json without losing what another run, or a cdk synth, writes to it meanwhile.
import { setTimeout as sleep } from 'node:timers/promises';
import { lock } from 'proper-lockfile';
import { Context, readContext } from './context-file';
import { Problem, writeProblem } from './problem';
import { replaceFile, targetOf } from './replace-file';

const PATIENCE_MS = 30_000;
const PAUSE_MS = 50;

/**
 * @param revise Gives the new text for the file as it is under the lock. The CDK CLI takes no lock, so `revise` is
 * called again if the file changes meanwhile. Its last result is returned.
 */
export async function updateContext<Revision extends { readonly text: string }>(
  path: string,
  revise: (context: Context) => Revision,
): Promise<Revision> {
  try {
    const target = targetOf(path);
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(PAUSE_MS)) {
      const release = await tryToLock(target);
      if (!release) continue;
      try {
        const context = readContext(path);
        const revision = revise(context);
        if (revision.text === context.text || replaceFile(target, context.bytes, revision.text)) return revision;
      } finally {
        // A lock that cannot be removed expires, and must not hide the outcome of the work.
        await release().catch(() => {});
      }
    }
  } catch (error) {
    throw (error as NodeJS.ErrnoException).syscall ? writeProblem(path, error as Error) : error;
  }
  throw new Problem(`Another program has kept ${path} locked, or kept changing it, for ${PATIENCE_MS / 1000} s`, 'Try again when it has finished.');
}

/** The result is absent if another run holds the lock. The retries of proper-lockfile would also wait on a full disk. */
async function tryToLock(target: string): Promise<(() => Promise<void>) | undefined> {
  try {
    // A run that loses its lock goes on, because `replaceFile` looks at the file again before it changes it.
    return await lock(target, { realpath: false, onCompromised: () => {} });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ELOCKED') throw error;
    return undefined;
  }
}
