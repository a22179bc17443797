// The latest release, built from this repository's history, for the tests that upgrade what users have deployed with it.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { cached, failureOf } from './cache';

const COMMIT = 'baf877e43ae41a2119526b32d87e55c6b4b1787f';
const ROOT = join(__dirname, '../..');
const BIN = join(ROOT, 'node_modules/.bin');

export const releaseLab = cached('build of the latest release', `release-${COMMIT.slice(0, 7)}`, (draft) => {
  const archive = `${draft}.tar`;
  if (failureOf('git', ['archive', '--output', archive, COMMIT, 'lib', 'lambda', 'scripts', 'package.json'], { cwd: ROOT })) {
    return 'this checkout does not hold the commit of the release; run git fetch --unshallow';
  }
  mkdirSync(draft);
  // The release finds its packages in this checkout's node_modules, which is above .cache.
  return failureOf('tar', ['-xf', archive], { cwd: draft })
    ?? failureOf(join(BIN, 'tsx'), ['scripts/bundle.ts', 'responder', 'coredns', 'probe'], { cwd: draft })
    ?? failureOf(join(BIN, 'esbuild'), ['lib/**/*.ts', '--outdir=build', '--format=cjs', '--log-level=error'], { cwd: draft });
});

/** The release's constructs, which deploy the release's handlers. Needs `releaseLab`. */
export const releasedLibrary = () => jest.requireActual(join(releaseLab.home, 'build'));
