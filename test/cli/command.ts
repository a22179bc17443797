import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

export const ROOT = join(__dirname, '..', '..');
export const BUNDLE = join(ROOT, 'assets', 'cli', 'index.js');

export type Environment = Record<string, string | undefined>;

/**
 * Runs a script with fake credentials and none of the machine's AWS configuration.
 * @param launcher A command that is given Node's command line as its last arguments, and runs it.
 */
export async function runNode(script: string, args: string[], cwd: string, environment: Environment = {}, launcher: string[] = []) {
  const env = {
    PATH: process.env.PATH,
    HOME: cwd,
    AWS_ACCESS_KEY_ID: 'AKIAIOSFODNN7EXAMPLE',
    AWS_SECRET_ACCESS_KEY: 'not-a-secret',
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_CONFIG_FILE: devNull,
    AWS_SHARED_CREDENTIALS_FILE: devNull,
    ...environment,
  };
  const [program, ...rest] = [...launcher, process.execPath, script, ...args];
  const child = spawn(program, rest, { cwd, env, stdio: ['ignore', 'pipe', 'pipe'] });
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { code: code as number, stdout, stderr };
}
