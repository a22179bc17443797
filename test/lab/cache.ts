// Installs the lab's programs into .cache/ on first use.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { LabPart } from './availability';

const CACHE = join(__dirname, '../../.cache');

export interface CachedPart extends LabPart {
  /** Its folder, which exists once `missing()` has returned undefined. */
  readonly home: string;
}

/**
 * @param folder Holds the version, so that a new one is installed beside the old.
 * @param install Makes `draft`, or returns why it cannot. It may leave anything else beside it.
 */
export function cached(name: string, folder: string, install: (draft: string) => string | undefined): CachedPart {
  const home = join(CACHE, folder);
  let failure: string | undefined;
  return { name, home, missing: () => existsSync(home) ? undefined : failure ??= installAt(home, install) };
}

/** Two test workers may both get here. Each installs in a folder of its own, and the first rename wins. */
function installAt(home: string, install: (draft: string) => string | undefined): string | undefined {
  mkdirSync(CACHE, { recursive: true });
  const scratch = mkdtempSync(join(CACHE, 'installing-'));
  try {
    const failure = install(join(scratch, 'draft'));
    if (failure) return failure;
    renameSync(join(scratch, 'draft'), home);
  } catch (error) {
    if (!existsSync(home)) throw error;
  } finally {
    rmSync(scratch, { recursive: true });
  }
  return undefined;
}

/** Runs a command. If it fails, returns the last line of its complaint. */
export function failureOf(command: string, args: string[], options: { cwd?: string; env?: NodeJS.ProcessEnv } = {}): string | undefined {
  const { status, stderr, error } = spawnSync(command, args, { ...options, encoding: 'utf8' });
  return status === 0 ? undefined : error?.message ?? (stderr.trim().split('\n').at(-1) || `${command} failed`);
}

export const fromCondaForge = (name: string, folder: string, packages: string[]) => cached(name, folder, (draft) => {
  const installer = ['micromamba', 'mamba', 'conda'].find((command) => !failureOf(command, ['--version']));
  if (!installer) return 'install micromamba (https://mamba.readthedocs.io), and the tests will fetch it into .cache/';
  const args = ['create', '-y', '-q', '-p', draft, '--override-channels', '-c', 'conda-forge', ...packages];
  const failure = failureOf(installer, args, { env: { ...process.env, CONDA_PKGS_DIRS: `${draft}-packages` } });
  return failure && `${installer} could not install ${packages.join(' and ')} from conda-forge; try on Linux (${failure})`;
});

/** The rename breaks the scripts in `bin`, which name the draft's Python, so run a package through `bin/python`. */
export const fromPyPi = (name: string, folder: string, packages: string[]) => cached(name, folder, (draft) => {
  if (failureOf('python3', ['-c', 'import sys, ensurepip; sys.exit(sys.version_info < (3, 10))'])) {
    return 'install Python 3.10 or later with its venv module (python3-venv on Debian), and the tests will fetch it into .cache/';
  }
  const failure = failureOf('python3', ['-m', 'venv', draft])
    ?? failureOf(join(draft, 'bin', 'python'), ['-m', 'pip', 'install', '--quiet', '--disable-pip-version-check', ...packages]);
  return failure && `pip could not install ${packages.join(' and ')} (${failure})`;
});
