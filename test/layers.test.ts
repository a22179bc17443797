// The linter must hold the layers. Each case lints one import as if it were the text of an existing file.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const LINT = `
  const { LegacyESLint } = require('eslint/use-at-your-own-risk');
  const typeAwareRules = ['no-floating-promises', 'return-await'].map((name) => ['@typescript-eslint/' + name, 'off']);
  const eslint = new LegacyESLint({ overrideConfig: { parserOptions: { project: null, projectService: false }, rules: Object.fromEntries(typeAwareRules) } });
  Promise.all(JSON.parse(process.argv[1]).map(([filePath, text]) => eslint.lintText(text + '\\nexport const used = x;\\n', { filePath })))
    .then((results) => console.log(JSON.stringify(results.map(([{ messages }]) => messages.map(({ ruleId, message }) => ruleId ?? message)))));`;

const CASES: [file: string, text: string, broken: string[]][] = [
  ['lib/synth/cluster/pods.ts', "import { unique as x } from '../../util/collections';", []],
  ['lib/synth/cluster/pods.ts', "import { DeployChecks as x } from '../../constructs/options';", ['import/no-restricted-paths']],
  ['lib/findings/fixes/audience.ts', "import { named as x } from '../../aws/naming';", ['import/no-restricted-paths']],
  ['lib/findings/fixes/audience.ts', "import { Stack as x } from 'aws-cdk-lib';", ['no-restricted-imports']],
  ['lib/synth/vpc/dns.ts', "import { describeVpc as x } from '../../aws/describe';", ['import/no-restricted-paths']],
  ['lib/diagnose/rules/no-cni.ts', "import { Calls as x } from '../collect/calls';", ['import/no-restricted-paths']],
  ['lib/kubernetes/token.ts', "import { Patience as x } from '../../lambda/shared/patience';", ['import/no-restricted-paths']],
  ['lambda/responder/sdk/eks.ts', "import { field as x } from '../../../lib/synth/template/value';", ['import/no-restricted-paths']],
  ['lib/synth/template/value.ts', "import { evaluate as x } from './intrinsics';", ['import/no-cycle']],
  ['lib/synth/template/value.ts', "import type { Template as x } from './model';", ['no-restricted-syntax']],
];

test('the linter refuses an outward import at any depth, and a cycle', () => {
  const { stdout, stderr } = spawnSync(process.execPath, ['-e', LINT, JSON.stringify(CASES)], { cwd: join(__dirname, '..'), encoding: 'utf8' });
  if (!stdout) throw new Error(stderr);
  expect(JSON.parse(stdout).map((broken, index) => [...CASES[index].slice(0, 2), broken])).toEqual(CASES);
});

test('no two types have one name', () => {
  const folders = ['lib', 'lambda'].map((name) => join(__dirname, '..', name));
  const files = folders.flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, String(name))));
  const names = files.filter((file) => file.endsWith('.ts'))
    .flatMap((file) => readFileSync(file, 'utf8').match(/(?<=^(?:export )?(?:abstract )?(?:interface|type|class|enum) )\w+/gm) ?? []);
  expect(names).toContain('Finding');
  expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([]);
});
