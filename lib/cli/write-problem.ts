import { Problem } from './problem';

const NO_RIGHT = ['permission is denied', 'Check that the file is not read-only, and that you may write to it and to its folder.'] as const;

const CAUSES: Record<string, readonly [cause: string, nextStep: string] | undefined> = {
  ENOSPC: ['the disk is full', 'Free some space, and try again.'],
  EDQUOT: ['the disk quota is used up', 'Free some space, and try again.'],
  EFBIG: ['it would pass the limit on the size of a file', 'Raise the limit (ulimit -f), and try again.'],
  EROFS: ['the file system is read-only', 'Use a folder that can be written.'],
  EACCES: NO_RIGHT,
  EPERM: NO_RIGHT,
};

/** Puts the system's refusal to write into words. */
export function writeProblem(subject: string, { code = '', message }: NodeJS.ErrnoException): Problem {
  const known = CAUSES[code];
  return known
    ? new Problem(`Cannot write ${subject}: ${known[0]} (${code})`, known[1])
    : new Problem(`Cannot write ${subject} (${message})`, 'Check the place that it is written to, and try again.');
}
