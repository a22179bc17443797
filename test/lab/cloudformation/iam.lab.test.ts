// The lab's IAM must be able to refuse: first a function that only makes calls, then our own template with a permission taken out.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { App, aws_eks_v2 as eks, aws_iam as iam, aws_lambda as lambda, Duration, Stack } from 'aws-cdk-lib';
import { Account } from './account';
import { ClusterPreflight } from '../../../lib';
import { describeWith } from '../availability';
import { motoLab } from '../moto';
import { LabEc2 } from '../moto-ec2';
import { networkLab } from '../network/namespace';
import { Region } from '../network/region';

const CALLER = `
  const { CloudFormation } = require('@aws-sdk/client-cloudformation');
  const { EC2 } = require('@aws-sdk/client-ec2');
  const { EKS } = require('@aws-sdk/client-eks');
  const { Lambda } = require('@aws-sdk/client-lambda');
  exports.handler = () => Promise.all([
    new Lambda().getFunction({ FunctionName: process.env.AWS_LAMBDA_FUNCTION_NAME }),
    new EC2().describeDhcpOptions({}),
    new EKS().describeCluster({ name: 'lab' }),
    new CloudFormation().describeStackResource({ StackName: 'App', LogicalResourceId: 'Absent' }),
  ].map((call) => call.then(() => 'answered', (error) => error.name === 'ValidationError' ? error.message : error.name)));`;

function synthesize(build) {
  const app = new App({ context: { 'aws:cdk:disable-asset-staging': true } });
  build(new Stack(app, 'App'));
  return app.synth().getStackByName('App');
}

describeWith([networkLab, motoLab], 'IAM in the lab', () => {
  const code = mkdtempSync(join(tmpdir(), 'lab-caller-'));
  const regions: Region[] = [];
  let ec2: LabEc2;

  function newAccount() {
    regions.push(new Region());
    return new Account(regions.at(-1)!, { ec2 });
  }

  beforeAll(async () => {
    writeFileSync(join(code, 'index.js'), CALLER);
    ec2 = await LabEc2.start();
  });
  afterAll(async () => {
    rmSync(code, { recursive: true });
    await Promise.all([ec2, ...regions].map((part) => part.stop()));
  });

  const withCaller = (resourcesIn?) => synthesize((stack) => {
    const fn = new lambda.Function(stack, 'Caller', { code: lambda.Code.fromAsset(code), handler: 'index.handler', runtime: lambda.Runtime.NODEJS_24_X, timeout: Duration.minutes(1) });
    const actions = ['lambda:GetFunction', 'ec2:DescribeDhcpOptions', 'eks:DescribeCluster', 'cloudformation:DescribeStackResource'];
    if (resourcesIn) new iam.Policy(stack, 'Rights', { roles: [fn.role!], statements: [new iam.PolicyStatement({ actions, resources: resourcesIn(stack, fn) })] });
  });

  test('judges each call by its resource, and by the policies that the role has at that moment', async () => {
    const account = newAccount();
    async function callAfter(template) {
      await account.deploy(template);
      const { physicalId } = [...account.stack.resources.values()].find(({ type }) => type === 'AWS::Lambda::Function')!;
      return (await account.region.lambda.invoke(physicalId, {})).payload;
    }
    const cluster = (stack, resourceName) => stack.formatArn({ service: 'eks', resource: 'cluster', resourceName });
    const absent = 'Resource Absent does not exist for stack App';

    expect(await callAfter(withCaller(() => ['*']))).toEqual(['answered', 'answered', 'answered', absent]);
    expect(account.iam.denials).toEqual([]);
    expect(await callAfter(withCaller((stack, fn) => [fn.functionArn, cluster(stack, 'other'), stack.stackId])))
      .toEqual(['answered', 'UnauthorizedOperation', 'AccessDeniedException', absent]);
    expect(await callAfter(withCaller())).toEqual(['AccessDeniedException', 'UnauthorizedOperation', 'AccessDeniedException', 'AccessDenied']);
  });

  test('refuses more inline policy than a role can hold', async () => {
    const buckets = Array.from({ length: 400 }, (_, index) => `arn:aws:s3:::bucket-number-${index}`);
    expect((await newAccount().deploy(withCaller(() => buckets))).failures).toEqual([expect.stringContaining('Maximum policy size of 10240 bytes')]);
  });

  describe('on a cluster with the checks', () => {
    let artifact;
    beforeAll(() => {
      artifact = synthesize((stack) => {
        new ClusterPreflight(stack, 'Preflight', { cluster: new eks.Cluster(stack, 'Cluster', { version: eks.KubernetesVersion.V1_35 }) });
      });
    });

    async function deploy(template) {
      const account = newAccount();
      return { ...await account.deploy({ template, templateFullPath: artifact.templateFullPath }), iam: account.iam };
    }
    const without = (action) => JSON.parse(JSON.stringify(artifact.template).replaceAll(`"${action}"`, '"sts:GetCallerIdentity"'));

    test('denies nothing that our handlers or Lambda ask for', async () => {
      const { status, iam: { denials, decisions } } = await deploy(artifact.template);
      expect({ status, denials }).toEqual({ status: 'CREATE_COMPLETE', denials: [] });
      expect(decisions.map(({ action }) => action))
        .toEqual(expect.arrayContaining(['lambda:InvokeFunction', 'ec2:DescribeVpcAttribute', 'ec2:CreateNetworkInterface', 'logs:PutLogEvents']));
    });

    test.each(['ec2:DescribeVpcBlockPublicAccessOptions', 'logs:PutLogEvents'])('catches a template without %s', async (action) => {
      const { iam: { decisions } } = await deploy(without(action));
      expect(new Set(decisions.filter(({ allowed }) => !allowed).map((decision) => decision.action))).toEqual(new Set([action]));
    });

    test('refuses a function in the VPC whose role cannot delete network interfaces', async () => {
      const { status, failures } = await deploy(without('ec2:DeleteNetworkInterface'));
      expect(status).toBe('ROLLBACK_COMPLETE');
      expect(failures).toContain('The provided execution role does not have permissions to call DeleteNetworkInterface on EC2');
    });
  });
});
