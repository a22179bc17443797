import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as path from 'node:path';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { lambdaNode } from './node';

export interface LabFunction {
  /** The folder of its code. */
  readonly code: string;
  /** @default 'index.handler' */
  readonly handler?: string;
  /** @default 900 */
  readonly timeoutSeconds?: number;
  readonly environment?: Record<string, string | undefined>;
  /** The command that runs it. @default - Node.js, with `lambda-runtime.cjs` */
  readonly runtime?: string[];
  /** A command to put before the runtime, such as one that enters a network namespace. */
  readonly launcher?: string[];
  /** Whether each pause between attempts takes a moment and counts as a minute. See `short-pauses.cjs`. */
  readonly hasShortPauses?: boolean;
  /** What Lambda does before each run. */
  readonly beforeRun?: () => Promise<void>;
}

export interface Result {
  readonly failed: boolean;
  readonly payload: any;
  /** With the start-up of the process. */
  readonly coldMs: number;
  /** Without start-up. Absent, like `peakMb`, if the process died. */
  readonly handlerMs?: number;
  readonly peakMb?: number;
}

/** For `NODE_PATH`. Lambda's Node.js runtime holds the AWS SDK, and the provider framework relies on that. */
export const RUNTIME_MODULES = path.join(__dirname, '../../node_modules');

/** The folder of one of our bundled handlers. */
export const asset = (name: 'responder' | 'coredns' | 'probe') => path.join(__dirname, '../../assets', name);

/** Runs a function once, in a new process that sees only the environment given. */
export async function runFunction(fn: LabFunction, event: unknown, log: (text: string) => void, stop: AbortSignal): Promise<Result> {
  const timeoutSeconds = fn.timeoutSeconds ?? 900;
  const preload = fn.hasShortPauses ? ['--require', path.join(__dirname, 'short-pauses.cjs')] : [];
  const [command, ...args] = [...fn.launcher ?? [], ...fn.runtime ?? [lambdaNode(), ...preload, path.join(__dirname, 'lambda-runtime.cjs')]];
  const env = { PATH: process.env.PATH, LAMBDA_TASK_ROOT: fn.code, _HANDLER: fn.handler ?? 'index.handler', ...fn.environment };
  const started = performance.now();
  const child = spawn(command, args, { env, stdio: ['pipe', 'pipe', 'pipe', 'pipe'], detached: true });
  child.stdout.setEncoding('utf8').on('data', log);
  child.stderr.setEncoding('utf8').on('data', log);
  child.stdin.on('error', (error) => log(`${error.message}\n`));
  child.stdin.end(JSON.stringify({ event, endsAt: Date.now() + timeoutSeconds * 1000 }));

  let errorMessage = 'Runtime exited without providing a reason';
  // Its whole process group, as a handler may have started programs of its own.
  const kill = () => void (child.exitCode === null && child.signalCode === null && process.kill(-child.pid!, 'SIGKILL'));
  const timer = setTimeout(() => {
    errorMessage = `Task timed out after ${timeoutSeconds.toFixed(2)} seconds`;
    kill();
  }, timeoutSeconds * 1000);
  stop.addEventListener('abort', kill);
  if (stop.aborted) kill();
  try {
    const [output] = await Promise.all([text(child.stdio[3] as Readable), once(child, 'close')]);
    return { coldMs: performance.now() - started, ...output ? JSON.parse(output) : { failed: true, payload: { errorMessage } } };
  } finally {
    clearTimeout(timer);
    stop.removeEventListener('abort', kill);
  }
}
