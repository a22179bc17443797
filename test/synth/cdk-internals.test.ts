// CI runs these on the oldest and the newest aws-cdk-lib.
import { Annotations, Aspects, CfnOutput, CfnResource, CustomResource } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as eks from 'aws-cdk-lib/aws-eks';
import * as eksV2 from 'aws-cdk-lib/aws-eks-v2';
import { CfnFunction } from 'aws-cdk-lib/aws-lambda';
import { Asset } from 'aws-cdk-lib/aws-s3-assets';
import { StringParameter } from 'aws-cdk-lib/aws-ssm';
import {
  acknowledgedOn, addResourceDependency, addStackDependency, awsAuthManifestOf, chartIdIn, deferredStockPatch, disarmStockPatch,
  givenProperties, givenSettings, handlerArnOf, isAutomaticExport, isCalledByAnAspect, isDefaultCapacity, isDummyValue, isFargateCluster,
  isImportedVpc, isLookedUp, onlyReadsIssuer, ordersStacksWithoutResources, profileIdIn, audienceOf, requireHook, requireStockProperties,
  STOCK_RESOURCES, STOCK_SUBNET_WARNING, STOCK_TYPES, stockPatchOf, stockResource, stockResourcesOf, templateFragment,
} from '../../lib/synth/cdk-internals';
import { DATA, TestApp } from '../support/app';

const MOVED = /this version of aws-cdk-lib no longer has .+Upgrade cdk-eks-preflight/;
const resource = (stack, id = 'Thing') => new CfnResource(stack, id, { type: 'Test::Thing', properties: { Given: 1 } });

test('a template fragment shows overrides', () => {
  const { stack } = new TestApp();
  const thing = resource(stack);
  thing.addPropertyOverride('Given', 2);
  expect(stack.resolve(templateFragment(thing)())).toEqual({ Resources: { Thing: { Type: 'Test::Thing', Properties: { Given: 2 } } } });
  expect(givenProperties(thing)).toEqual({ Given: 1 });
});

test('a dependency between resources reaches the template', () => {
  const t = new TestApp();
  addResourceDependency(resource(t.stack, 'Second'), resource(t.stack, 'First'));
  expect(t.synth().templates.Main.Resources.Second.DependsOn).toEqual(['First']);
});

test('a dependency between stacks is added with no warning of a deprecated method', () => {
  const t = new TestApp();
  const later = t.newStack('Later');
  const warn = jest.spyOn(console, 'warn');
  addStackDependency(later, t.stack, 'The test asks for it');
  expect(warn).not.toHaveBeenCalled();
  warn.mockRestore();
  expect(later.dependencies.map(({ node }) => node.id)).toEqual(['Main']);
});

test('we know whether a dependency between two outputs puts their stacks in order', () => {
  const t = new TestApp();
  const later = t.newStack('Later');
  new CfnOutput(later, 'Out', { value: '1' }).node.addDependency(new CfnOutput(t.stack, 'Out', { value: '1' }));
  t.synth();
  expect(later.dependencies.length > 0).toBe(ordersStacksWithoutResources(later));
});

test('a looked-up VPC is told from one given by attributes', () => {
  const { stack } = new TestApp();
  const vpcs = [ec2.Vpc.fromLookup(stack, 'A', { vpcId: 'vpc-1' }), ec2.Vpc.fromVpcAttributes(stack, 'B', { vpcId: 'vpc-1', availabilityZones: ['a'] })];
  expect(vpcs.map(isLookedUp)).toEqual([true, false]);
  expect([...vpcs, new ec2.Vpc(stack, 'Own')].map(isImportedVpc)).toEqual([true, true, false]);
});

test('a service account brings only custom resources that apply a manifest or read the issuer', () => {
  const t = new TestApp();
  new eks.Cluster(t.stack, 'Cluster', { ...t.clusterProps(), defaultCapacity: 0 }).addServiceAccount('Account');
  const types = t.stack.node.findAll().filter(CfnResource.isCfnResource).map(({ cfnResourceType }) => cfnResourceType)
    .filter((type) => type.startsWith('Custom::') && !Object.values(STOCK_TYPES).includes(type));
  expect(new Set(types.map(onlyReadsIssuer))).toEqual(new Set([true]));
});

test.each([
  ['Chart Repository Version Values Wait Atomic', () =>
    ({ chart: 'shop', repository: 'https://example.com', version: '1', values: { a: 1 }, wait: true, atomic: true })],
  ['ChartAssetURL', (stack) => ({ chartAsset: new Asset(stack, 'Asset', { path: __dirname }) })],
])('a chart has the optional properties %s, which the readers of a cluster use', (names, propsOf) => {
  const t = new TestApp();
  const chart = new eks.Cluster(t.stack, 'Cluster', { ...t.clusterProps(), defaultCapacity: 0 }).addHelmChart('Shop', propsOf(t.stack));
  const given = givenProperties(chart.node.findAll().filter(CfnResource.isCfnResource)[0]);
  expect(names.split(' ').filter((name) => given[name] === undefined)).toEqual([]);
});

describe('a stock cluster', () => {
  const t = new TestApp();
  const cluster = new eks.FargateCluster(t.stack, 'Cluster', { ...t.clusterProps(), vpc: t.vpc(['edge', 'work', 'data']), vpcSubnets: DATA });
  const chart = cluster.addHelmChart('Shop', { chart: 'chart' });
  new eks.KubernetesObjectValue(t.stack, 'Value', { cluster, objectType: 'service', objectName: 'web', jsonPath: '.status' });
  const v2 = new eksV2.Cluster(t.stack, 'V2', { version: eksV2.KubernetesVersion.V1_35, vpc: cluster.vpc });
  const resources = t.stack.node.findAll().filter(CfnResource.isCfnResource);

  test.each(Object.keys(STOCK_RESOURCES))('has its %s where we look for it', (name: any) => {
    expect(resources).toContain(stockResource({ clusterOfV2: v2, clusterHandler: t.stack }[name] ?? cluster, name));
  });

  test('lists the stock resources that it has', () => {
    expect(stockResourcesOf(cluster)).toEqual((['clusterOfV1', 'kubectlBarrier', 'coreDnsPatch', 'awsAuth'] as const).map((name) => stockResource(cluster, name)));
  });

  test('uses the types that we know, and no other custom ones', () => {
    const types = resources.map(({ cfnResourceType }) => cfnResourceType).filter((type) => type.startsWith('Custom::'));
    expect(new Set(types)).toEqual(new Set(Object.values(STOCK_TYPES)));
  });

  test('has two provider frameworks that name their handlers', () => {
    const functions = resources.filter((fn) => fn instanceof CfnFunction && fn.node.path.includes('onEvent')) as CfnFunction[];
    const arns = functions.map((fn) => handlerArnOf(fn, (name) => fn.stack.resolve(fn.environment)?.variables?.[name]));
    expect(arns).toEqual([expect.anything(), expect.anything()]);
  });

  test('gives its custom resources the properties that we read', () => {
    expect(() => resources.forEach(requireStockProperties)).not.toThrow();
    const bare = new CustomResource(new TestApp().stack, 'Bare', { serviceToken: 'arn', resourceType: STOCK_TYPES.patch });
    expect(() => disarmStockPatch(bare.node.defaultChild as CfnResource)).toThrow(MOVED);
  });

  test('keeps its subnets and the access to its API where we read them', () => {
    const configs = [stockResource(cluster, 'clusterOfV1'), stockResource(v2, 'clusterOfV2')].map((one) => givenSettings(one).resourcesVpcConfig);
    expect(configs).toMatchObject(Array(2).fill({ subnetIds: expect.any(Array), endpointPrivateAccess: true }));
  });

  test('shows whether it is a FargateCluster, and whether it has the patch', () => {
    expect([cluster, v2].map((one) => [isFargateCluster(one), stockPatchOf(one)?.cfnResourceType]))
      .toEqual([[true, STOCK_TYPES.patch], [false, undefined]]);
  });

  test('keeps the ID of a profile in its path', () => expect(profileIdIn(cluster.defaultProfile.node.path)).toBe('default'));

  test('keeps the ID of a chart in its path', () => expect(chartIdIn(chart.node.defaultChild!.node.path)).toBe('Shop'));

  test('warns of isolated subnets under the ID that we withdraw', () => expect(t.synth().warnings.join()).toContain(STOCK_SUBNET_WARNING));

  test('is in a VPC whose parts are all of L2s', () => {
    const types = ['VPC', 'Subnet', 'RouteTable', 'NatGateway', 'InternetGateway', 'SecurityGroup'].map((name) => `AWS::EC2::${name}`);
    const parts = resources.filter(({ cfnResourceType }) => types.includes(cfnResourceType));
    const isMadeByL2 = (part) => audienceOf(part) === 'l2';
    expect(new Set(parts.filter(isMadeByL2).map(({ cfnResourceType }) => cfnResourceType))).toEqual(new Set(types));
    expect([parts.every(isMadeByL2), isMadeByL2(resource(new TestApp().vpc(['data'])))]).toEqual([true, false]);
  });
});

test('an acknowledgement through Annotations is seen', () => {
  const { stack, app } = new TestApp();
  Annotations.of(app).acknowledgeWarning('known');
  expect([acknowledgedOn(app), acknowledgedOn(stack)]).toEqual([[['known']], []]);
});

test('we find the manifest of aws-auth without making one, and none that the app has removed', () => {
  const t = new TestApp();
  const cluster = new eks.Cluster(t.stack, 'Cluster', { ...t.clusterProps(), defaultCapacity: 0 });
  expect([awsAuthManifestOf(cluster), cluster.node.tryFindChild('AwsAuth')]).toEqual([undefined, undefined]);
  cluster.awsAuth.addAccount('999999999999');
  expect(JSON.stringify(t.stack.resolve(givenProperties(awsAuthManifestOf(cluster)!).Manifest))).toContain('999999999999');
  cluster.awsAuth.node.tryRemoveChild('manifest');
  expect(awsAuthManifestOf(cluster)).toBeUndefined();
});

test('the default capacity is told from another node group', () => {
  const t = new TestApp();
  const cluster = new eks.Cluster(t.stack, 'Cluster', t.clusterProps());
  const groups = [cluster.defaultNodegroup!, cluster.addNodegroupCapacity('More')];
  expect(groups.map(({ node }) => isDefaultCapacity(node.defaultChild as CfnResource))).toEqual([true, false]);
});

test('an export that CDK makes is told from one of the user', () => {
  const t = new TestApp();
  t.stack.exportValue(resource(t.stack).ref);
  new CfnOutput(t.stack, 'Own', { value: 'value', exportName: 'own' });
  expect(t.stack.node.findAll().filter((output) => output instanceof CfnOutput).map(isAutomaticExport)).toEqual([true, false]);
});

test('a call from an aspect is told from any other', () => {
  const t = new TestApp();
  const answers = new Set();
  Aspects.of(t.stack).add({ visit: () => answers.add(isCalledByAnAspect()) });
  t.synth();
  expect([...answers, isCalledByAnAspect()]).toEqual([true, false]);
});

test('a lookup that has not run gives a dummy value', () => {
  expect(isDummyValue(StringParameter.valueFromLookup(new TestApp().stack, '/vpc/id'))).toBe(true);
});

test('an internal that has moved is named', () => {
  expect(() => templateFragment({} as any)).toThrow(MOVED);
  expect(() => deferredStockPatch(new TestApp().stack)).toThrow(MOVED);
  expect(() => requireHook(false)).toThrow(MOVED);
  expect(() => givenProperties({} as any)).toThrow(MOVED);
  expect(() => stockResource(new TestApp().stack, 'kubectlBarrier')).toThrow(MOVED);
  expect(() => handlerArnOf({ node: { scope: { node: { id: 'framework-onEvent' } } } } as any, () => undefined)).toThrow(MOVED);
});
