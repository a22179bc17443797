// CI runs these on the oldest and the newest aws-cdk-lib.
import { CfnResource } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import { addResourceDependency, deferredStockPatch, givenProperties, isLookedUp, stockResource, templateFragment } from '../../lib/synth/cdk-internals';
import { TestApp } from '../support/app';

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

test('a looked-up VPC is told from one given by attributes', () => {
  const { stack } = new TestApp();
  const vpcs = [ec2.Vpc.fromLookup(stack, 'A', { vpcId: 'vpc-1' }), ec2.Vpc.fromVpcAttributes(stack, 'B', { vpcId: 'vpc-1', availabilityZones: ['a'] })];
  expect(vpcs.map(isLookedUp)).toEqual([true, false]);
});

test('an internal that has moved is named', () => {
  expect(() => templateFragment({} as any)).toThrow(MOVED);
  expect(() => deferredStockPatch(new TestApp().stack)).toThrow(MOVED);
  expect(() => givenProperties({} as any)).toThrow(MOVED);
  expect(() => stockResource(new TestApp().stack, 'KubectlReadyBarrier')).toThrow(MOVED);
});
