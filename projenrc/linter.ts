import { awscdk, javascript } from 'projen';

/** These folders use neither CDK nor the AWS SDK. */
const PURE = ['util', 'network', 'cluster', 'findings', 'formats'];

/** For each folder of `lib`, the others that it may import. */
const MAY_IMPORT: Record<string, string[]> = {
  util: [],
  network: ['util'],
  cluster: ['util', 'network'],
  findings: ['util', 'network', 'cluster'],
  formats: ['util', 'network', 'cluster', 'findings'],
  transport: ['util'],
  kubernetes: ['util', 'network', 'transport'],
  aws: [...PURE, 'transport'],
  diagnose: [...PURE, 'transport', 'aws', 'kubernetes'],
  synth: PURE,
  constructs: [...PURE, 'synth'],
  cli: [...PURE, 'aws', 'diagnose'],
};

const RUNS_AT_SYNTH = ['synth', 'constructs'];

// The slash keeps the last pattern from matching our own folder of that name.
const CDK = ['aws-cdk-lib', 'aws-cdk-lib/*', '/constructs'];
const SDK = ['@aws-sdk/*', '@smithy/*'];

/** All code is linted, and none is rewritten. */
export const LINTER_OPTIONS: javascript.EslintOptions = {
  dirs: ['lib', 'lambda', 'examples'],
  devdirs: ['test', 'scripts', 'bench'],
  fileExtensions: ['.ts', '.cjs'],
  commandOptions: { fix: false, extraArgs: ['--max-warnings=0'] },
};

/** Keeps imports pointing inward, and free of cycles. */
export function configureLinter(project: awscdk.AwsCdkConstructLibrary) {
  const eslint = project.eslint!;
  eslint.addRules({
    'import/no-extraneous-dependencies': ['error', { devDependencies: true }],
    '@typescript-eslint/no-explicit-any': 'error',
    '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }],
  });
  // The type checker resolves the package's own name.
  eslint.addOverride({ files: ['examples/**'], rules: { 'import/no-unresolved': ['error', { ignore: [`^${project.name}$`] }] } });
  // That example has dependencies of its own, which only test/package installs.
  eslint.addOverride({ files: ['examples/blueprints/**'], rules: { 'import/no-unresolved': 'off' } });
  eslint.addOverride({ files: ['test/**'], rules: { '@typescript-eslint/no-explicit-any': 'off' } });
  // Node.js loads these files as they are, so they use `require` and have no types.
  eslint.addOverride({
    files: ['*.cjs'],
    extends: ['plugin:@typescript-eslint/disable-type-checked'],
    rules: { '@typescript-eslint/no-require-imports': 'off' },
  });

  // These two rules resolve each import to a file, so they hold at any depth.
  const zones = [
    ...Object.entries(MAY_IMPORT).map(([folder, allowed]) => ({ target: `./lib/${folder}`, from: './lib', except: [folder, ...allowed].map((name) => `./${name}`) })),
    { target: './lib', from: './lambda' },
    { target: './lambda', from: [...RUNS_AT_SYNTH, 'cli'].map((folder) => `./lib/${folder}`) },
    {
      target: ['./lib/diagnose/*.ts', './lib/diagnose/{paths,rules,symptoms}/**'],
      from: ['./lib/aws', './lib/transport', './lib/diagnose/collect'],
      message: 'A diagnosis is made from plain values, and only the collectors make calls.',
    },
  ];
  eslint.addOverride({
    files: ['lib/**', 'lambda/**'],
    rules: {
      'import/no-restricted-paths': ['error', { zones }],
      'no-nested-ternary': 'error',
      'import/no-cycle': ['error', { ignoreExternal: true, disableScc: true }],
      'no-restricted-syntax': ['error', {
        selector: 'ImportDeclaration[source.value=/^[.]/]:matches([importKind="type"], :has(ImportSpecifier[importKind="type"]))',
        message: 'Use a plain import. The check for cycles ignores imports that are marked as types.',
      }],
    },
  });

  const forbid = (files: string[], patterns: string[]) => eslint.addOverride({ files, rules: { 'no-restricted-imports': ['error', { patterns }] } });
  forbid(['lib/**', 'lambda/**'], CDK);
  forbid(PURE.map((folder) => `lib/${folder}/**`), [...CDK, ...SDK]);
  forbid(RUNS_AT_SYNTH.map((folder) => `lib/${folder}/**`), SDK);
}
