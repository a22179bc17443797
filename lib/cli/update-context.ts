// Changes cdk.context.json without losing what another run, or a cdk synth, writes to it meanwhile.
import { Context, readContext } from './context-file';
import { withLock } from './file-lock';
import { refuseUnreadable } from './json-file';
import { Problem } from './problem';
import { replaceFile, targetOf } from './replace-file';
import { writeProblem } from './write-problem';

const ATTEMPTS = 10;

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
    return await withLock(target, () => {
      for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
        const context = readContext(path);
        const revision = revise(context);
        if (revision.text === context.text) return revision;
        refuseUnreadable(revision.text, `The new ${path}`, 'Delete keys that you no longer need, or store fewer VPCs.');
        if (replaceFile(target, context.bytes, revision.text)) return revision;
      }
      throw new Problem(`Another program keeps changing ${path}`, 'Try again when it has finished.');
    });
  } catch (error) {
    throw (error as NodeJS.ErrnoException).syscall ? writeProblem(path, error as NodeJS.ErrnoException) : error;
  }
}
