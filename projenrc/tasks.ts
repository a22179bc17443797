import { awscdk, JsonFile } from 'projen';

const JEST = 'jest --ci --maxWorkers=2';

export function configureTasks(project: awscdk.AwsCdkConstructLibrary) {
  project.removeTask('clobber');
  project.removeTask('eject');
  project.removeTask('test:update');
  project.tasks.addEnvironment('JSII_SILENCE_WARNING_END_OF_LIFE_NODE_VERSION', '20');

  const bundle = project.addTask('bundle:assets', { description: 'Bundle the handlers and the command', exec: 'tsx scripts/bundle.ts', receiveArgs: true });
  project.preCompileTask.spawn(bundle);
  project.addTask('prepare', {
    description: 'Build after `npm ci`, and when installed from git',
    // npm also runs it when jsii-pacmak packs what is already built, and when npx runs our own command.
    condition: 'node -e "process.exit([\'pack\', \'exec\'].includes(process.env.npm_command) ? 1 : 0)"',
    steps: [{ spawn: bundle.name }, { spawn: project.compileTask.name }],
  });

  project.addTask('demo', { description: 'Synthesize the broken example with the CDK CLI, offline', exec: 'tsx scripts/demo.ts' });
  project.addTask('bench', {
    description: 'Run the benchmarks, or those named',
    steps: [{ spawn: bundle.name }, { exec: 'tsx scripts/bench.ts', receiveArgs: true }],
  });

  project.testTask.reset();
  project.testTask.description = 'Run the tests that need only Node.js';
  project.testTask.spawn(bundle);
  project.testTask.exec(JEST, { receiveArgs: true });
  project.addTask('test:lab', {
    description: 'Run the tests that need the lab',
    steps: [{ spawn: bundle.name }, { exec: `${JEST} --config test/lab/jest.lab.cjs`, receiveArgs: true }],
  });
  project.addTask('test:newest-cdk', {
    description: 'Run the synth tests on the pinned newest aws-cdk-lib, or on the one that NEWEST_CDK names',
    steps: [
      { exec: 'tsx scripts/newest-cdk.ts' },
      { exec: `${JEST} --config test/package/jest.newest-cdk.cjs`, receiveArgs: true },
    ],
  });
  project.addTask('package:check', {
    description: 'Build the npm, Python and Java packages, and generate the code of Go and .NET',
    steps: [{ exec: 'jsii-pacmak --target js --target python --target java' }, { exec: 'jsii-pacmak --code-only --target go --target dotnet' }],
  });
  project.addTask('test:package', {
    description: 'Install and run what package:check built, and check that no generated file is stale',
    exec: `${JEST} --config test/package/jest.package.cjs`,
    receiveArgs: true,
  });

  addTypeCheck(project);

  const samples = project.addTask('samples', { description: 'Compile and translate the code samples', exec: 'tsx scripts/samples.ts' });
  project.postCompileTask.prependSpawn(samples);

  const compat = project.tasks.tryFind('compat')!;
  compat.description = 'Fail if the API breaks the committed baseline';
  compat.reset('tsx scripts/compat.ts');
  project.postCompileTask.spawn(compat);
  project.addTask('compat:baseline', { description: 'Make the compiled API the baseline', exec: 'tsx scripts/compat.ts --update' });
}

/** Neither esbuild nor ts-jest checks types. The linter finds each folder's types through the same files. */
function addTypeCheck(project: awscdk.AwsCdkConstructLibrary) {
  const typecheck = project.addTask('typecheck', { description: 'Check the types of all source', exec: 'tsc --noEmit' });
  for (const folder of ['lambda', 'examples', 'scripts', 'bench']) {
    const paths = folder === 'examples' ? { [project.name]: ['../lib/index.ts'] } : undefined;
    // The example on EKS Blueprints has dependencies of its own, and test/package checks its types.
    new JsonFile(project, `${folder}/tsconfig.json`, {
      obj: { extends: '../tsconfig.json', compilerOptions: { noEmit: true, rootDir: '..', paths }, include: ['**/*.ts'], exclude: paths && ['blueprints'] },
    });
    if (folder !== 'bench') typecheck.exec(`tsc --project ${folder}`); // the benchmarks import the tests' lab
  }
}
