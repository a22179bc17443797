import { awscdk, github, JsonPatch } from 'projen';

/** With `CI=true` the tests skip no part of the lab. */
export const LAB_STEPS: github.workflows.JobStep[] = [
  { name: 'Fetch the history, which holds the release that the lab upgrades', run: 'test ! -f .git/shallow || git fetch --unshallow' },
  { name: 'Set up micromamba', uses: 'mamba-org/setup-micromamba@v2', with: { 'micromamba-binary-path': '/usr/local/bin/micromamba', 'init-shell': 'none' } },
  { name: 'Install what the lab needs', run: 'sudo apt-get update && sudo apt-get install --yes acl iproute2 nftables python3-venv' },
  { name: 'Allow unprivileged user namespaces', run: 'sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0' },
];

/** `projen build` runs only the tests that need no lab. */
export const LAB_TESTS: github.workflows.JobStep = { name: 'Run the tests that need the lab', run: 'npm run test:lab' };

export function configureWorkflows(project: awscdk.AwsCdkConstructLibrary) {
  // `projen build` neither lints nor installs the packages.
  project.github!.tryFindWorkflow('build')!.addJob('checks', {
    runsOn: ['ubuntu-latest'],
    permissions: { contents: github.workflows.JobPermission.READ },
    tools: { node: { version: '20' } }, // the oldest that we support
    steps: [github.WorkflowSteps.checkout(), ...LAB_STEPS, { name: 'Run every check', run: 'bash .ci/run' }],
  });

  const weekly = project.github!.addWorkflow('newest-cdk');
  weekly.on({ schedule: [{ cron: '17 5 * * 1' }], workflowDispatch: {} });
  weekly.addJob('test', {
    runsOn: ['ubuntu-latest'],
    permissions: { contents: github.workflows.JobPermission.READ },
    tools: { node: { version: '22' } },
    env: { CI: 'true', NEWEST_CDK: 'latest' },
    steps: [
      github.WorkflowSteps.checkout({ with: { fetchDepth: 0 } }),
      { name: 'Install dependencies', run: 'npm ci' },
      { name: 'Test on the newest aws-cdk-lib', run: 'npm run test:newest-cdk' },
    ],
  });

  // publib publishes to npm's own registry unless it is told another.
  project.github!.tryFindWorkflow('release')!.file!.patch(JsonPatch.remove('/jobs/release_npm/steps/9/env/NPM_REGISTRY'));
}
