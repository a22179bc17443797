import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { expectOneSetOfEndpoints, VPCS } from './two-copies';
import * as thisCopy from '../../lib';

/** Shares aws-cdk-lib with this copy, as a peer dependency does, and no module of the library. */
function anotherCopy() {
  const lib = join(__dirname, '../../lib');
  const [{ text }] = buildSync({ entryPoints: [lib], bundle: true, packages: 'external', platform: 'node', write: false }).outputFiles;
  const module = { exports: {} };
  new Function('module', 'require', '__dirname', text)(module, require, join(lib, 'constructs/private'));
  return module.exports;
}

test.each(VPCS)('two copies of this release repair %s', (_, sharesVpc) => expectOneSetOfEndpoints([thisCopy, anotherCopy()], sharesVpc));
