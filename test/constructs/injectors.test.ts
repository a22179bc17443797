// Property injectors, with which a company sets the defaults of every construct of a class.
import { Duration, PropertyInjectors } from 'aws-cdk-lib';
import * as eks from 'aws-cdk-lib/aws-eks';
import * as eksV2 from 'aws-cdk-lib/aws-eks-v2';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import { LogGroup } from 'aws-cdk-lib/aws-logs';
import { Construct } from 'constructs';
import { VerifiedFargateClusterV2 } from '../../lib';
import { DATA, TestApp } from '../support/app';
import { COREDNS, deployment, NETWORK } from '../support/deployment';
import { idsOf, ofType, waitsFor } from '../support/template';

const STOCK_PATCH = 'Custom::AWSCDK-EKS-KubernetesPatch';

const inject = (t, Class, change) => PropertyInjectors.of(t.app).add({ constructUniqueId: Class.PROPERTY_INJECTION_ID, inject: change });
const byDefault = (defaults) => (props) => ({ ...defaults, ...props });
const always = (forced) => (props) => ({ ...props, ...forced });
const v2 = (t, props = {}) => new VerifiedFargateClusterV2(t.stack, 'Cluster', { version: eksV2.KubernetesVersion.V1_35, ...props });
const ourFunctions = (template) => idsOf(template, 'AWS::Lambda::Function').filter((id) => id.includes('EksPreflight'));

test.each([
  ['a default of EC2', eks.FargateCluster, byDefault({ coreDnsComputeType: 'ec2' }), (t) => t.cluster(), 0],
  ['a default of EC2 on aws-eks-v2', eksV2.FargateCluster, byDefault({ coreDnsComputeType: 'ec2' }), v2, 0],
  ['a default of EC2 that the app overrides', eks.FargateCluster, byDefault({ coreDnsComputeType: 'ec2' }), (t) => t.cluster({ coreDnsComputeType: 'fargate' }), 1],
  ['EC2 forced on the base class', eks.Cluster, always({ coreDnsComputeType: 'ec2' }), (t) => t.cluster(), 0],
  ['Fargate forced', eks.FargateCluster, always({ coreDnsComputeType: 'fargate' }), (t) => t.cluster({ coreDnsComputeType: 'ec2' }), 1],
])('the CoreDNS step is there exactly when the stock patch would be, with %s', (_, Class, change, addCluster, steps) => {
  const injector = jest.fn(change);
  const { template } = deployment((t) => [inject(t, Class, injector), addCluster(t)]);
  expect([idsOf(template, COREDNS).length, idsOf(template, STOCK_PATCH)]).toEqual([steps, []]);
  expect(injector).toHaveBeenCalledTimes(1); // An injector may create constructs.
});

test('an injected kubectl provider is enough for a migration', () => {
  const { template } = deployment((t) => {
    inject(t, eksV2.FargateCluster, byDefault({ kubectlProviderOptions: { kubectlLayer: t.clusterProps().kubectlLayer } }));
    v2(t, { migrateFromStockPatch: true });
  });
  expect(idsOf(template, STOCK_PATCH)).toHaveLength(1);
});

test.each([
  ['by default', byDefault, eksV2.EndpointAccess.PUBLIC],
  ['always', always, eksV2.EndpointAccess.PUBLIC_AND_PRIVATE],
])('if functions are put in a VPC %s, ours stay there and may make network interfaces', (_, style, endpointAccess) => {
  const { template, properties } = deployment((t) => {
    const vpc = t.vpc(['edge', 'work']);
    inject(t, lambda.Function, style({ vpc }));
    v2(t, { vpc, endpointAccess });
  });
  for (const id of ourFunctions(template)) {
    const { VpcConfig, Role: { 'Fn::GetAtt': [role] } } = template.Resources[id].Properties;
    const policies = [...waitsFor(template, id)].filter((other) => other === role || template.Resources[other].Properties?.Roles?.[0].Ref === role);
    expect([id, VpcConfig]).toEqual([id, expect.anything()]);
    expect(JSON.stringify(policies.map((policy) => template.Resources[policy]))).toContain('ec2:CreateNetworkInterface');
  }
  expect(properties(NETWORK).ServiceTimeout).toBe('1200');
});

test('synth counts a responder that an injector has put in the VPC as a caller', () => {
  const t = new TestApp();
  const vpc = t.vpc(['edge', 'work', 'data']);
  inject(t, lambda.Function, byDefault({ vpc, vpcSubnets: DATA[0] }));
  v2(t, { vpc });
  expect(t.synth().findings).toMatchObject([{ rule: 'no-egress', services: ['lambda', 's3'], message: expect.stringContaining('preflight responder') }]);
});

test('injected variables reach the functions that have variables of their own', () => {
  const { template } = deployment((t) => [inject(t, lambda.Function, byDefault({ environment: { TEAM: 'platform' } })), v2(t)]);
  const variables = ourFunctions(template).map((id) => template.Resources[id].Properties.Environment.Variables);
  expect(variables.map(({ TEAM }) => TEAM)).toEqual(Array(5).fill('platform'));
  expect(variables.filter(({ RES_OPTIONS }) => RES_OPTIONS)).toHaveLength(3);
});

test('a responder that an injector has put in another VPC is traced in that VPC', () => {
  const t = new TestApp();
  inject(t, lambda.Function, byDefault({ vpc: t.vpc(['data'], {}, new Construct(t.stack, 'Tools')) }));
  v2(t, { vpc: t.vpc(['edge', 'work']) }).addVpcEndpoints();
  const { findings, templates } = t.synth();
  expect(findings).toMatchObject([{ rule: 'no-egress', services: ['lambda', 's3'], subnets: ['Main/Tools/Vpc/dataSubnet1', 'Main/Tools/Vpc/dataSubnet2'] }]);
  expect(findings[0].message).toMatch(/property injector.*Fix: add a gateway endpoint/s);
  expect(idsOf(templates.Main, 'AWS::EC2::VPCEndpoint')).toEqual([]);
});

test.each([byDefault, always])('an injected logRetention, which CDK refuses beside a log group, does not stop the synth (%#)', (style) => {
  const { template } = deployment((t) => [inject(t, lambda.Function, style({ logRetention: 30 })), v2(t)]);
  const groups = ourFunctions(template).map((id) => template.Resources[id].Properties.LoggingConfig.LogGroup.Ref);
  expect(groups).toEqual(Array(5).fill(expect.stringContaining('ResponderLogs')));
});

test('every function may write to a log group that an injector forces on it', () => {
  const { template } = deployment((t) => [inject(t, lambda.Function, always({ logGroup: new LogGroup(t.stack, 'Central') })), v2(t)]);
  for (const id of ourFunctions(template)) {
    const [role] = template.Resources[id].Properties.Role['Fn::GetAtt'];
    const policies = ofType(template, 'AWS::IAM::Policy').filter(({ Properties }) => Properties.Roles[0].Ref === role);
    expect(JSON.stringify(policies)).toMatch(/logs:PutLogEvents.*Central/);
  }
});

test('an injector cannot cut the time that a step needs for its waits', () => {
  const { template } = deployment((t) => [inject(t, lambda.Function, always({ timeout: Duration.seconds(90) })), v2(t)]);
  expect(ourFunctions(template).map((id) => template.Resources[id].Properties.Timeout).sort()).toEqual([870, 885, 90, 90, 900]);
});

test('our own injector gives CDK no reason to print a warning', () => {
  const warn = jest.spyOn(console, 'warn').mockImplementation();
  v2(new TestApp());
  expect(warn.mock.calls.filter(([text]) => text.includes('aws_lambda'))).toEqual([]);
  warn.mockRestore();
});
