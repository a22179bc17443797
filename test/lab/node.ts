// The Node.js that runs the lab's functions: the major version that our templates ask of Lambda.
import { join } from 'node:path';
import { fromCondaForge } from './cache';

const VERSION = '24.16.0';

export const nodeLab = fromCondaForge('Node.js 24', `node-${VERSION}`, [`nodejs=${VERSION}`]);

let chosen: string | undefined;

/** Where Node.js 24 cannot be installed, the tests' own Node.js takes its place, unless `CI=true`. */
export const lambdaNode = () => chosen ??= choose();

function choose(): string {
  const why = nodeLab.missing();
  if (!why) return join(nodeLab.home, 'bin', 'node');
  if (process.env.CI === 'true') throw new Error(`CI=true substitutes nothing, and this machine has no ${nodeLab.name}: ${why}`);
  process.stderr.write(`The handlers run on Node.js ${process.versions.node}, for there is no ${nodeLab.name}: ${why}\n`);
  return process.execPath;
}
