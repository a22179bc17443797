// The real CDK CLI and our command, as a user runs them. To test a package instead of this checkout, set
// EKS_PREFLIGHT_INSTALLED_IN to a folder in which it is installed with its peers.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BUNDLE, Environment, ROOT, runNode } from './command';
import { scratchFolder } from './fixtures';
import { describeWith } from '../lab/availability';
import { MOTO_ACCOUNT, motoLab } from '../lab/moto';
import { LabEc2 } from '../lab/moto-ec2';
import { FARGATE_ENDPOINTS, LabVpc } from '../lab/moto-vpc';

const installed = process.env.EKS_PREFLIGHT_INSTALLED_IN;
const MODULES = join(installed ?? ROOT, 'node_modules');
const COMMAND = installed ? join(MODULES, '.bin', 'cdk-eks-preflight') : BUNDLE;
const LIBRARY = installed ? 'require(\'cdk-eks-preflight\')' : `(require('tsx/cjs'), require(${JSON.stringify(join(ROOT, 'lib'))}))`;

const app = (vpcId: string, repair: boolean) => `
const { App, Stack, aws_ec2: ec2, aws_eks: eks, aws_lambda: lambda } = require('aws-cdk-lib');
const stack = new Stack(new App(), 'App', { env: { account: '${MOTO_ACCOUNT}', region: 'eu-west-1' } });
const vpc = ec2.Vpc.fromLookup(stack, 'Vpc', { vpcId: '${vpcId}' });
const kubectlLayer = lambda.LayerVersion.fromLayerVersionArn(stack, 'Kubectl', 'arn:aws:lambda:eu-west-1:${MOTO_ACCOUNT}:layer:kubectl:1');
const { VerifiedFargateCluster } = ${LIBRARY};
const cluster = new VerifiedFargateCluster(stack, 'Cluster', {
  version: eks.KubernetesVersion.V1_35, kubectlLayer, vpc, vpcSubnets: [{ subnetType: ec2.SubnetType.PRIVATE_ISOLATED }],
});
${repair ? 'cluster.addVpcEndpoints();' : ''}`;

describeWith([motoLab], 'a looked-up VPC that lacks only the Lambda endpoint', () => {
  const at = scratchFolder();
  let ec2: LabEc2;
  beforeAll(async () => void (ec2 = await LabEc2.start()), 180_000);
  afterAll(() => ec2?.stop());

  test('goes from maybe-no-egress, through snapshot, to no-egress for lambda alone, and is silent once repaired', async () => {
    const vpc = await LabVpc.create(ec2.admin('eu-west-1'));
    await vpc.addEndpoints(FARGATE_ENDPOINTS.filter((service) => service !== 'lambda'));
    const environment: Environment =
      { AWS_ENDPOINT_URL: ec2.url, AWS_REGION: 'eu-west-1', NODE_PATH: MODULES, CDK_DISABLE_CLI_TELEMETRY: 'true', CDK_VALIDATION: 'false' };
    const run = (...args: string[]) => runNode(COMMAND, args, at(), environment);
    writeFileSync(at('cdk.json'), JSON.stringify({ app: 'node app.js', staging: false, notices: false }));

    async function synth(repair: boolean) {
      writeFileSync(at('app.js'), app(vpc.id, repair));
      const { code, stdout, stderr } = await runNode(join(ROOT, 'node_modules', 'aws-cdk', 'bin', 'cdk'), ['synth', '--quiet'], at(), environment);
      expect({ code, stderr }).toEqual({ code: 0, stderr: expect.any(String) });
      const report = await run('report', '--format', 'json');
      return { shown: stdout + stderr, exitCode: report.code, findings: JSON.parse(report.stdout).clusters[0].findings };
    }

    const before = await synth(false);
    expect(before.exitCode).toBe(1);
    expect(before.findings.filter(({ level }: any) => level === 'warning')).toMatchObject([{ rule: 'maybe-no-egress' }]);
    expect(before.shown).toContain(`npx --no cdk-eks-preflight snapshot --vpc-id ${vpc.id} --region eu-west-1`);

    expect(await run('snapshot')).toMatchObject({ code: 0 });
    ec2.reset();
    const after = await synth(false);
    expect(after).toMatchObject({ exitCode: 1, findings: [{ rule: 'no-egress', services: ['lambda'] }] });
    expect(after.shown).toMatch(/lambda +needed by the kubectl handler[^]*snapshot of the VPC from \d{4}-\d\d-\d\d/);
    expect(ec2.calls.filter((action) => action.startsWith('Describe'))).toEqual([]);

    const repaired = await synth(true);
    expect(repaired).toMatchObject({ exitCode: 0, findings: [] });
    expect(repaired.shown).not.toContain('eks-preflight');
  }, 240_000);
});
