// Installs the newest aws-cdk-lib into .cache/newest-cdk, for the tests and the benchmarks.
import { execFileSync } from 'node:child_process';

/** These are pinned, so that a release of CDK cannot fail an unrelated change. Raise them when the weekly workflow passes on later ones. */
const PINNED = ['aws-cdk-lib@2.278.0', 'constructs@10.8.1'];

const { NEWEST_CDK } = process.env;
const packages = NEWEST_CDK ? [`aws-cdk-lib@${NEWEST_CDK}`, 'constructs@latest'] : PINNED;
const [prefix = '.cache/newest-cdk'] = process.argv.slice(2);

execFileSync('npm', ['install', '--prefix', prefix, '--no-save', '--no-package-lock', '--no-audit', '--no-fund', '--loglevel=error', ...packages], {
  stdio: 'inherit',
  // On Windows, npm is a batch file, which only a shell can run.
  shell: process.platform === 'win32',
});
