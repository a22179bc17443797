// Two values that only a deployment will know count as equal only if everything that decides them is the same.
import { CfnCondition, CfnMapping, CfnOutput, CfnParameter, Fn, NestedStack, Stack, Token } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import { indexOf } from '../../lib/synth/survey';
import { ACCOUNT, DATA, TestApp } from '../support/app';
import { ENDPOINT } from '../support/deployment';
import { rawCluster } from '../support/stock';
import { ofType } from '../support/template';
import { twins } from '../support/twins';

const [A, B] = ['eu-west-1a', 'eu-west-1b'];

const parameter = (stack: Stack, id: string, props = {}) => stack.node.tryFindChild(id) as CfnParameter ?? new CfnParameter(stack, id, props);
const isOn = (stack: Stack, id: string) => Fn.conditionEquals(parameter(stack, id), 'on');
const choice = (stack: Stack, expression, values = [A, B]) =>
  Fn.conditionIf(new CfnCondition(stack, `Is${stack.node.children.length}`, { expression }).logicalId, values[0], values[1]).toString();
const fromSsm = (stack: Stack, props = {}) => parameter(stack, 'Zone', { type: 'AWS::SSM::Parameter::Value<String>', ...props }).valueAsString;

function valuesOf(t: TestApp, ...values: [Stack, unknown][]) {
  const app = indexOf(t.app, { parameters: 'defaults' });
  return values.map(([stack, value]) => app.templateAt(stack.node.path)!.valueOf(value));
}

/** Each row makes one value. It is called twice, and `differs` is set at most the second time. */
const VALUES: Record<string, (t: TestApp, differs: boolean, turn: number) => [Stack, unknown]> = {
  'the parameter of a condition': ({ stack }, differs) => [stack, choice(stack, isOn(stack, differs ? 'Other' : 'One'))],
  'the negation of a condition': ({ stack }, differs) => [stack, choice(stack, differs ? Fn.conditionNot(isOn(stack, 'One')) : isOn(stack, 'One'))],
  'how a condition is composed': ({ stack }, differs) =>
    [stack, choice(stack, (differs ? Fn.conditionOr : Fn.conditionAnd)(isOn(stack, 'One'), isOn(stack, 'Other')))],
  'the entries of a mapping that two stacks have'(t, differs, turn) {
    const stack = new Stack(t.app, `Anywhere${turn}`);
    return [stack, new CfnMapping(stack, 'Zones', { mapping: { 'eu-west-1': { zone: differs ? B : A } } }).findInMap(stack.region, 'zone')];
  },
  'the key into a mapping that a macro fills'({ stack }, differs, turn) {
    const included = Token.asAny(Fn.transform('AWS::Include', { Location: 's3://bucket/zones' })) as any;
    if (turn === 0) new CfnMapping(stack, 'Zones', { mapping: { all: included } });
    return [stack, { 'Fn::FindInMap': ['Zones', 'all', differs ? 'second' : 'first'] }];
  },
  'the stack of a resource that a macro makes': (t, differs) => [differs ? t.newStack('Other') : t.stack, Fn.getAtt('Generated', 'Zone')],
  'the stack of an SSM parameter with no default'(t, differs) {
    const stack = differs ? t.newStack('Other') : t.stack;
    return [stack, fromSsm(stack)];
  },
  'the name that a nested stack is given for an SSM parameter'(t, differs, turn) {
    const stack = new NestedStack(t.stack, `Inner${turn}`, { parameters: differs ? { Zone: '/other' } : {} });
    return [stack, fromSsm(stack, { default: '/zone' })];
  },
};

test.each(Object.entries(VALUES))('%s tells two values apart', (_, make) => {
  const distinctValues = (differs: boolean) => {
    const t = new TestApp();
    return new Set(valuesOf(t, make(t, false, 0), make(t, differs, 1))).size;
  };
  expect([distinctValues(false), distinctValues(true)]).toEqual([1, 2]);
});

test('an output is read from the stack of that name in the region that is asked for', () => {
  const t = new TestApp();
  for (const region of ['us-east-1', 'eu-west-1']) {
    new CfnOutput(t.newStack(region, t.app, { stackName: 'Network', env: { account: ACCOUNT, region } }), 'Home', { value: region });
  }
  const from = (Region?: string): [Stack, unknown] => [t.stack, { 'Fn::GetStackOutput': { StackName: 'Network', OutputName: 'Home', Region } }];
  expect(valuesOf(t, from(), from('us-east-1'), from('ap-south-1'))).toEqual(['eu-west-1', 'us-east-1', expect.not.stringContaining('-')]);
});

const moveTo = (subnet: ec2.ISubnet, zone: string) => (subnet.node.defaultChild as ec2.CfnSubnet).availabilityZone = zone;

twins('one condition that chooses the zone of both subnets', ['subnet-unsuitable'], (t, broken) => {
  const { privateSubnets } = t.vpc(['edge', 'work']);
  const condition = isOn(t.stack, 'Swap');
  moveTo(privateSubnets[0], choice(t.stack, condition));
  moveTo(privateSubnets[1], choice(t.stack, broken ? condition : Fn.conditionNot(condition)));
  rawCluster(t, privateSubnets);
});

test('an endpoint gets no two subnets that conditions may put in one zone', () => {
  const t = new TestApp();
  const vpc = t.vpc(['data']);
  vpc.isolatedSubnets.forEach((subnet, i) => moveTo(subnet, choice(t.stack, isOn(t.stack, `Swap${i}`))));
  t.cluster({ vpc, vpcSubnets: DATA }).addVpcEndpoints();
  const counts = ofType(t.synth().templates.Main, ENDPOINT).flatMap(({ Properties }) => Properties.SubnetIds?.length ?? []);
  expect(new Set(counts)).toEqual(new Set([1]));
});
