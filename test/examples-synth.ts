import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CloudAssembly } from 'aws-cdk-lib/cx-api';
import cachedContext from '../examples/cdk.context.json';
import { context } from '../examples/cdk.json';

const scratch = mkdtempSync(join(tmpdir(), 'examples-'));
afterAll(() => rmSync(scratch, { recursive: true }));

/** Runs `examples/<name>.ts` as the CDK CLI would. A test file can run each example once. */
export function synthesizeExample(name: string): CloudAssembly {
  const outdir = join(scratch, name);
  const environment = {
    CDK_OUTDIR: outdir,
    CDK_CONTEXT_JSON: JSON.stringify({ ...context, ...cachedContext, 'aws:cdk:disable-asset-staging': true }),
  };
  Object.assign(process.env, environment);
  const printed = jest.spyOn(console, 'error').mockImplementation(); // with these flags CDK prints each warning
  try {
    jest.requireActual(join(__dirname, '..', 'examples', name));
  } finally {
    Object.keys(environment).forEach((variable) => delete process.env[variable]);
    printed.mockRestore();
  }
  return new CloudAssembly(outdir);
}
