// Runs the gate and the jest test of docs/ci.md, as they stand there, in a user's project.
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { built, installWithNpm, newFolder, ROOT, run } from './user';
import { lookupContext } from '../support/app';

const folder = newFolder();
const recipe = (language: string) => new RegExp(`\`\`\`${language}\\n([^]*?)\`\`\``).exec(readFileSync(join(ROOT, 'docs', 'ci.md'), 'utf8'))![1];

const STACK = `
import { Stack, StackProps, aws_ec2 as ec2, aws_eks_v2 as eks } from 'aws-cdk-lib';
import { VerifiedFargateClusterV2 } from 'cdk-eks-preflight';
import { Construct } from 'constructs';

export class PlatformStack extends Stack {
  constructor(scope: Construct, id: string, props: StackProps) {
    super(scope, id, props);
    if (this.node.tryGetContext('crash')) throw new Error('The app is broken.');
    const vpc = ec2.Vpc.fromLookup(this, 'Vpc', { vpcId: 'vpc-1' });
    new VerifiedFargateClusterV2(this, 'Cluster', { version: eks.KubernetesVersion.V1_35, vpc, vpcSubnets: [{ subnetGroupName: 'data' }] });
  }
}`;
const APP = `
const app = new (require('aws-cdk-lib').App)();
new (require('./lib/platform-stack').PlatformStack)(app, 'Platform', { env: { account: '111122223333', region: 'eu-west-1' } });`;

beforeAll(() => {
  installWithNpm(folder, built('js', '.tgz'));
  ['lib', 'test'].forEach((name) => mkdirSync(join(folder, name)));
  const files = {
    'lib/platform-stack.ts': STACK,
    'test/preflight.test.ts': recipe('js'),
    'app.js': APP,
    'cdk.json': '{ "app": "node app.js", "context": {}, "notices": false }',
  };
  Object.entries(files).forEach(([path, text]) => writeFileSync(join(folder, path), text));
  symlinkSync(join(ROOT, 'node_modules', '.bin', 'cdk'), join(folder, 'node_modules', '.bin', 'cdk'));
  const types = ['--typeRoots', join(ROOT, 'node_modules', '@types'), '--types', 'node,jest'];
  run(folder, ['node', require.resolve('typescript/bin/tsc'), '--strict', '--skipLibCheck', '--module', 'node16', ...types, 'test/preflight.test.ts']);
});

const withContext = (context: object) => writeFileSync(join(folder, 'cdk.context.json'), JSON.stringify(context));
const [SOUND, CUT_OFF] = [lookupContext('vpc-1', 'Private'), lookupContext('vpc-1', 'Isolated')];

test.each([
  ['passes a sound app', SOUND, 0, /1 passed/],
  ['fails with the warning', CUT_OFF, 1, /might not reach/],
  ['fails on the dummy VPC of a lookup', {}, 1, /vpc-provider/],
])('the jest test %s', (_, context, exitCode, output) => {
  withContext(context);
  const config = JSON.stringify({ testMatch: ['**/test/*.test.js'], transform: {} });
  expect(run(folder, ['node', require.resolve('jest/bin/jest'), '--config', config], { exitCode })).toMatch(output);
});

test.each([
  ['passes a sound app', SOUND, 0, /Cluster Platform\/Cluster/],
  ['fails with the warning', CUT_OFF, 1, /maybe-no-egress \(warning\)/],
  ['fails on a missing lookup', {}, 1, /lookups have been disabled/i],
])('the gate %s', (_, context, exitCode, output) => {
  withContext(context);
  expect(run(folder, ['sh', '-c', recipe('sh')], { exitCode })).toMatch(output);
});

test('the gate fails when the synth does, although an old cdk.out is clean', () => {
  withContext(SOUND);
  run(folder, ['sh', '-c', 'npx cdk synth --quiet --no-lookups && npx --no cdk-eks-preflight report']);
  withContext({ ...SOUND, crash: true });
  expect(run(folder, ['sh', '-c', recipe('sh')], { exitCode: 1 })).toContain('The app is broken.');
});
