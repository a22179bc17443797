// Gives a file new text, unless somebody else has changed it. write-file-atomic ignores a short write, and neither it nor its peers
// keep an ACL or can look at the file again just before the rename.
import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';

export const DRAFT_SUFFIX = '.eks-preflight-draft';

/** The file that a write to `path` reaches, also through a symbolic link to a file that does not exist yet. */
export function targetOf(path: string): string {
  if (fs.statSync(path, { throwIfNoEntry: false })) return fs.realpathSync.native(path);
  const folder = fs.realpathSync.native(dirname(path));
  return fs.lstatSync(path, { throwIfNoEntry: false }) ? targetOf(resolve(folder, fs.readlinkSync(path))) : join(folder, basename(path));
}

/**
 * Returns false, and changes nothing, if another writer came first. The function is synchronous, so that no signal
 * handler can end the process halfway.
 * @param expected What the file must still hold, or undefined if it must still be absent.
 */
export function replaceFile(target: string, expected: Buffer | undefined, text: string): boolean {
  // Nobody else can enter the folder, and so nobody can open the draft before it has its permissions.
  const folder = target + DRAFT_SUFFIX;
  const draft = join(folder, randomUUID());
  const removeFolder = () => fs.rmSync(folder, { recursive: true, force: true });
  let isOnlyWholeCopy = false;
  try {
    // A rename needs no permission on the file, and so would replace one that is read-only.
    if (expected) fs.accessSync(target, fs.constants.W_OK);
    // This clears what a killed run has left, and makes the rename of a run that has lost its lock fail.
    removeFolder();
    fs.mkdirSync(folder, 0o700);
    fs.writeFileSync(draft, text, { flush: true });
    const canRename = !expected || copyPermissions(target, draft);
    if (expected ? !fs.readFileSync(target).equals(expected) : fs.existsSync(target)) return false;
    if (canRename) {
      fs.renameSync(draft, target);
    } else {
      makeRoom(target, Buffer.byteLength(text));
      isOnlyWholeCopy = true;
      overwrite(target, Buffer.from(text));
      isOnlyWholeCopy = false;
    }
    return true;
  } catch (error) {
    // Another writer has removed the file or the draft.
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return false;
    throw error;
  } finally {
    if (!isOnlyWholeCopy) removeFolder();
  }
}

/** Returns whether the draft now has the owner, the group, the mode and the ACL of the file. Node cannot see an ACL, but GNU's cp can. */
function copyPermissions(file: string, draft: string): boolean {
  if (process.platform !== 'linux') return false;
  if (spawnSync('/bin/cp', ['--attributes-only', '--preserve=mode,ownership,xattr', file, draft]).status !== 0) return false;
  // cp says nothing if it may not set the owner or the group.
  const [old, fresh] = [fs.statSync(file), fs.statSync(draft)];
  return old.uid === fresh.uid && old.gid === fresh.gid;
}

const spaces = (count: number) => Buffer.alloc(Math.max(0, count), ' ');

/** Spaces at its end leave the file JSON, and a disk that is too full refuses them before any of its text has changed. */
function makeRoom(file: string, length: number) {
  const { size } = fs.statSync(file);
  try {
    fs.appendFileSync(file, spaces(length - size), { flush: true });
  } catch (error) {
    fs.truncateSync(file, size);
    throw error;
  }
}

/** The file keeps its permissions, whatever they are. It is never emptied, and spaces cover the end of a longer text until that is cut. */
function overwrite(file: string, bytes: Buffer) {
  fs.writeFileSync(file, Buffer.concat([bytes, spaces(fs.statSync(file).size - bytes.length)]), { flag: 'r+', flush: true });
  fs.truncateSync(file, bytes.length);
}
