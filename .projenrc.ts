import { awscdk, javascript, release } from 'projen';
import { configureExamples } from './projenrc/examples';
import { configureLinter, LINTER_OPTIONS } from './projenrc/linter';
import { configurePackages, TARGETS } from './projenrc/packages';
import { configureTasks } from './projenrc/tasks';
import { configureWorkflows, LAB_STEPS, LAB_TESTS } from './projenrc/workflows';

/** The modules that the test files of a worker share. CDK's helper for jest must stay in the sandbox. */
const SHARED = '(aws-cdk-lib/(?!testhelpers/)|constructs/)';

const project = new awscdk.AwsCdkConstructLibrary({
  name: 'cdk-eks-preflight',
  description: 'Says why an EKS cluster does not come up, at synth, at deploy and when it is live, and waits until CoreDNS is ready',
  keywords: ['aws', 'eks', 'fargate', 'coredns', 'vpc', 'kubernetes'],
  author: 'The cdk-eks-preflight authors',
  authorOrganization: true,
  authorAddress: 'https://github.com/cdk-eks-preflight',
  repositoryUrl: 'https://github.com/cdk-eks-preflight/cdk-eks-preflight.git',
  license: 'Apache-2.0',
  defaultReleaseBranch: 'main',
  projenrcTs: true,
  projenVersion: '0.104.9', // 0.105 does not run on Node.js 20
  packageManager: javascript.NodePackageManager.NPM,
  minNodeVersion: '20.16.0',
  workflowNodeVersion: '22',

  srcdir: 'lib',
  libdir: 'build',
  entrypoint: 'build/index.js',
  bin: { 'cdk-eks-preflight': 'assets/cli/index.js' },
  sampleCode: false,
  lambdaAutoDiscover: false,
  edgeLambdaAutoDiscover: false,
  lambdaExtensionAutoDiscover: false,
  integrationTestAutoDiscover: false,

  cdkVersion: '2.257.0', // the floor of cdk-nag 3; has Validations and a stable aws-eks-v2
  constructsVersion: '10.5.1',
  jsiiVersion: '~5.9.63',
  typescriptVersion: '~5.9.3',

  bundledDeps: ['ipaddr.js@^2', 'multi-integer-range@^5', 'shlex@^2', 'smol-toml@^1', 'valibot@^1', 'yaml@^2'],
  devDeps: [
    // Bundled into the handlers and the command.
    '@aws-crypto/sha256-js', '@aws-sdk/client-cloudformation', '@aws-sdk/client-ec2', '@aws-sdk/client-eks@^3.1184.0', '@aws-sdk/client-lambda',
    '@aws-sdk/client-route-53@^3.1184.0', '@aws-sdk/client-route53resolver@^3.1184.0', '@aws-sdk/core', '@smithy/signature-v4',
    '@aws-sdk/client-auto-scaling@^3.1178.0', '@aws-sdk/client-iam@^3.1184.0', '@aws-sdk/client-sts@^3.1184.0',
    'commander@^14', 'jsonc-parser', 'picocolors', 'proper-lockfile@^4', '@types/proper-lockfile@^4', '@types/aws-lambda',
    'string-width@^4', 'wrap-ansi@^7', '@types/wrap-ansi@^3', 'p-limit@^3', // Their later versions are ES modules, which jest cannot load.
    'https-proxy-agent@^7', 'agent-base@^7',
    '@aws-sdk/credential-provider-node', '@smithy/core', '@smithy/node-http-handler', '@smithy/types',
    // For the build, the examples and the tests.
    '@aws-cdk/lambda-layer-kubectl-v26', '@aws-cdk/lambda-layer-kubectl-v35', 'aws-cdk', 'cdk-nag@^3', 'esbuild', 'fast-check@^4', 'tsx',
    '@aws-sdk/client-sfn', '@cloud-copilot/iam-simulate', 'dns-packet', '@types/dns-packet', 'jest-environment-node@^30',
  ],
  ...TARGETS,

  releaseTrigger: release.ReleaseTrigger.workflowDispatch(), // a push publishes nothing
  npmProvenance: true,
  buildWorkflowOptions: { mutableBuild: false, preBuildSteps: LAB_STEPS },
  releaseWorkflowSetupSteps: LAB_STEPS,
  postBuildSteps: [LAB_TESTS],
  githubOptions: { mergify: false, pullRequestLint: false },
  pullRequestTemplate: false,
  depsUpgrade: false,

  eslintOptions: LINTER_OPTIONS,
  tsconfig: { compilerOptions: { types: ['node'], inlineSourceMap: false, inlineSources: false } },
  tsconfigDev: { compilerOptions: { isolatedModules: true, inlineSourceMap: true, types: ['node', 'jest'] } },
  jestOptions: {
    jestVersion: '^30',
    junitReporting: false,
    updateSnapshot: javascript.UpdateSnapshot.NEVER,
    jestConfig: {
      collectCoverage: false,
      testTimeout: 60_000,
      // Looking up a global is slow in jest's sandbox, and the library looks these up for every value that it reads.
      sandboxInjectedGlobals: ['Array', 'JSON', 'Math', 'Object', 'Symbol'],
      testEnvironment: '<rootDir>/test/support/jest/shared-cdk-environment.cjs',
      transform: { [`/node_modules/${SHARED}.*\\.js$`]: new javascript.Transform('<rootDir>/test/support/jest/shared-cdk-transform.cjs') },
      transformIgnorePatterns: [`/node_modules/(?!${SHARED})`],
      // CDK keeps every token, and through them every app, so a worker that has grown is replaced.
      additionalOptions: { workerIdleMemoryLimit: '1200MB' },
      setupFiles: ['<rootDir>/test/support/environment.ts'],
      setupFilesAfterEnv: ['aws-cdk-lib/testhelpers/jest-autoclean'],
      modulePathIgnorePatterns: ['<rootDir>/dist/', '<rootDir>/.cache/'],
      testPathIgnorePatterns: ['/node_modules/', '<rootDir>/test/package/', '\\.lab\\.test\\.ts$'],
      moduleNameMapper: { '^cdk-eks-preflight$': '<rootDir>/lib' },
    },
  },
  gitignore: ['/assets/', 'cdk.out/', '/.jsii.tabl.json', '/.jsii.samples', '/examples/java/target/', '/examples/blueprints/package-lock.json', '.venv/'],
});

project.npmrc.addConfig('omit-lockfile-registry-resolved', 'true');
configureLinter(project);
configureExamples(project);
configurePackages(project);
configureTasks(project);
configureWorkflows(project);

project.synth();
