// We drop each DependsOn of ours that something else implies. That must change the order of no deployment, and nothing else.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Aspects, CfnResource, CfnWaitConditionHandle, Fn, Lazy, NestedStack } from 'aws-cdk-lib';
import * as eks from 'aws-cdk-lib/aws-eks';
import { CfnFunction } from 'aws-cdk-lib/aws-lambda';
import { KindOfApp, KINDS } from './kinds';
import { addResourceDependency, stockResource } from '../../lib/synth/cdk-internals';
import { CertainOrder } from '../../lib/synth/deploy/certain-order';
import { SIX } from '../support/app';
import { COREDNS, NETWORK } from '../support/deployment';
import { idsOf, ofType, waitsFor } from '../support/template';

afterEach(() => jest.restoreAllMocks());

function templatesOf(t, options?) {
  const { directory } = t.app.synth(options);
  return readdirSync(directory).filter((name) => name.endsWith('.template.json')).map((name) => JSON.parse(readFileSync(join(directory, name), 'utf8')));
}

function built(build, options?, isOurs = true) {
  const t = new KindOfApp(isOurs, options);
  build(t);
  return t;
}

function unpruned(build, options?) {
  const spy = jest.spyOn(CertainOrder.prototype, 'impliedFor').mockReturnValue(new Set());
  const templates = templatesOf(built(build, options));
  spy.mockRestore();
  return templates;
}

/** What CloudFormation deploys if all conditions have this value. */
const deployed = ({ Resources = {} }, holds: boolean) => ({
  Resources: Object.fromEntries(Object.entries<any>(Resources)
    .filter(([, { Condition }]) => holds || Condition === undefined)
    .map(([id, resource]) => [id, JSON.parse(JSON.stringify(resource), (_, value) => value?.['Fn::If']?.[holds ? 1 : 2] ?? value)])),
});

const ordersOf = (template) => [true, false].map((holds) => deployed(template, holds))
  .map((one) => Object.keys(one.Resources).map((id) => `${id}: ${[...waitsFor(one, id)].sort()}`));

const edgesOf = (templates): string[] => templates.flatMap(({ Resources = {} }) =>
  Object.entries<any>(Resources).flatMap(([id, { DependsOn = [] }]) => DependsOn.map((other) => `${id} -> ${other}`)));

/** The entries of `DependsOn` without which every deployment would have the same order. */
function needlessIn(template) {
  const deployments = [true, false].map((holds) => deployed(template, holds));
  return edgesOf([template]).filter((edge) => deployments.every(({ Resources }) => {
    const [id, other] = edge.split(' -> ');
    if (!Resources[id]) return true;
    const { DependsOn, Metadata: _, ...rest } = Resources[id];
    return waitsFor({ Resources: { ...Resources, [id]: { ...rest, DependsOn: DependsOn.filter((name) => name !== other) } } }, id).has(other);
  }));
}

const MORE: typeof KINDS = [
  ['an add-on, nodes and the ALB chart', (t) => {
    const cluster = t.v1({ albController: { version: eks.AlbControllerVersion.V2_8_2 } });
    cluster.addFargateProfile('More', { selectors: [{ namespace: 'more' }] });
    cluster.addNodegroupCapacity('Nodes');
    new eks.Addon(t.stack, 'Dns', { cluster, addonName: 'coredns' });
  }],
  ['endpoints in a nested stack', (t) => t.endpoints(t.v2({ vpc: t.vpc(['edge', 'work']) }).vpc, SIX, {}, new NestedStack(t.stack, 'Endpoints'))],
  ['a cluster that waits for a resource of the app', (t) => t.v1().node.addDependency(new CfnWaitConditionHandle(t.stack, 'Before'))],
  ['conditional routes', (t) => t.makeOptional(...t.v2().vpc.privateSubnets.map(({ node }) => node.findChild('DefaultRoute')))],
];

test.each([...KINDS, ...MORE].map(([name, build, options]) => ({ name, build, options })))(
  '$name keeps its order and all of stock CDK\'s entries, and has no needless one of ours', ({ build, options }) => {
    const templates = templatesOf(built(build, options));
    expect(templates.map(ordersOf)).toEqual(unpruned(build, options).map(ordersOf));
    const ofStock = edgesOf(templatesOf(built(build, options, false))).filter((edge) => !edge.includes('CoreDnsComputeTypePatch'));
    expect(edgesOf(templates)).toEqual(expect.arrayContaining(ofStock));
    // A migration keeps the stock patch, with stock CDK's entries.
    const isOfStock = (edge) => ofStock.includes(edge) || /^ClusterCoreDnsComputeTypePatch(?!.*EksPreflight)/.test(edge);
    expect(templates.flatMap(needlessIn).filter((edge) => !isOfStock(edge))).toEqual([]);
  });

describe('a step that waits for First and for Middle', () => {
  function dependsOn(makeMiddle) {
    const t = new KindOfApp(true);
    const first = new CfnResource(t.stack, 'First', { type: 'Test::Thing' });
    const middle = (properties = {}) => new CfnResource(t.stack, 'Middle', { type: 'Test::Thing', properties });
    const step: any = t.v2().node.findAll().find((one) => CfnResource.isCfnResource(one) && one.cfnResourceType === COREDNS);
    makeMiddle({ t, first, middle });
    step.node.addDependency(first, t.stack.node.findChild('Middle'));
    return ofType(t.synth().templates.Main, COREDNS)[0].DependsOn.filter((id) => !id.startsWith('Cluster'));
  }

  test.each<[string, (parts) => unknown]>([
    ['refers to First', ({ first, middle }) => middle({ Name: first.ref })],
    ['names First in Fn::Sub', ({ middle }) => middle({ Name: Fn.sub('${First.Arn}') })],
    ['depends on First', ({ first, middle }) => middle().node.addDependency(first)],
    ['depends on First by an override', ({ middle }) => middle().addOverride('DependsOn', 'First')],
  ])('names only Middle if that %s', (_, build) => expect(dependsOn(build)).toEqual(['Middle']));

  test.each<[string, (parts) => unknown]>([
    ['is conditional', ({ t, first, middle }) => t.makeOptional(middle({ Name: first.ref }))],
    ['is conditional by an override', ({ t, first, middle }) => middle({ Name: first.ref }).addOverride('Condition', t.condition().logicalId)],
    ['refers to First in Fn::If', ({ t, first, middle }) => middle({ Name: Fn.conditionIf(t.condition().logicalId, first.ref, '') })],
    ['has a variable called First', ({ middle }) => middle({ Name: Fn.sub('${First}', { First: 'text' }) })],
    ['loses its reference to an override', ({ first, middle }) => middle({ Name: first.ref }).addPropertyDeletionOverride('Name')],
    ['loses its dependency to an override', ({ first, middle }) => {
      const resource = middle();
      addResourceDependency(resource, first);
      resource.addDeletionOverride('DependsOn');
    }],
    ['refers to a First of another stack', ({ t, middle }) => middle({ Name: new CfnResource(t.newStack('Other'), 'First', { type: 'Test::Thing' }).ref })],
    ['cannot be read', ({ first, middle }) => middle({ Name: Lazy.uncachedString({ produce: ({ preparing }) => (preparing ? first.ref : '') }) })],
  ])('names both if Middle %s', (_, build) => expect(dependsOn(build)).toEqual(['First', 'Middle']));
});

test('what the app writes on its own resource stays, even if it names a step', () => {
  const t = new KindOfApp(true);
  const cluster: any = t.v1();
  const mine = new CfnResource(t.stack, 'Mine', { type: 'Test::Thing' });
  mine.node.addDependency(cluster.coreDnsReady, cluster.defaultProfile);
  const addon = new eks.CfnAddon(t.stack, 'Dns', { clusterName: cluster.clusterName, addonName: 'coredns' });
  addon.node.addDependency(cluster.defaultProfile, mine);
  const { Main } = t.synth().templates;
  const [profile] = idsOf(Main, 'Custom::AWSCDK-EKS-FargateProfile');
  expect(Main.Resources.Mine.DependsOn).toEqual(expect.arrayContaining([...idsOf(Main, COREDNS), profile]));
  expect(Main.Resources.Dns.DependsOn).toContain(profile);
});

test('an implied dependency of a stock resource on one of ours is dropped', () => {
  const t = new KindOfApp(true);
  const cluster = t.v1();
  stockResource(cluster, 'awsAuth').node.addDependency(cluster.node.findChild('EksPreflight').node.findChild('Network'));
  const { Main } = t.synth().templates;
  expect(edgesOf([Main]).filter((edge) => edge.endsWith(idsOf(Main, NETWORK)[0]))).toEqual([expect.stringMatching(/^Cluster[0-9A-F]{8} /)]);
});

test('a function keeps its dependency on a role to which an aspect has made it refer no more', () => {
  const t = new KindOfApp(true);
  t.v2();
  Aspects.of(t.stack).add({ visit: (node) => node instanceof CfnFunction && node.addPropertyOverride('Role', 'arn:aws:iam::111122223333:role/given') });
  expect(edgesOf([t.synth().templates.Main])).toContainEqual(expect.stringMatching(/ProbeSubnet1\w+ -> \w+ProbeRole/));
});

test('a second synth gives the same templates', () => {
  const t = built(MORE[0][1]);
  const first = templatesOf(t);
  expect(templatesOf(t, { force: true })).toEqual(first);
});

test('a crash halfway leaves the order right, and says so', () => {
  const [[, build]] = MORE;
  const expected = unpruned(build).map(ordersOf);
  const { impliedFor } = CertainOrder.prototype;
  let calls = 0;
  jest.spyOn(CertainOrder.prototype, 'impliedFor').mockImplementation(function (this: CertainOrder, source) {
    if (++calls > 4) throw new Error('The test breaks it');
    return impliedFor.call(this, source);
  });
  const t = built(build);
  expect(templatesOf(t).map(ordersOf)).toEqual(expected);
  expect(t.synth().verdicts).toContain('internal-error');
});
