import { Annotations, Aspects, CfnResource, Stage, Validations } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as eks from 'aws-cdk-lib/aws-eks';
import { ClusterChecks, ClusterPreflight } from '../../lib';
import { DATA, SIX, TestApp } from '../support/app';

const ID = 'eks-preflight::no-egress';
const STOCK_WARNING = 'isolatedSubnetsForKubectlPrivateSubnets';

const brokenStock = (t, scope = t.stack) => new eks.FargateCluster(scope, 'Cluster', { ...t.clusterProps(scope), vpc: t.vpc(['data'], {}, scope), vpcSubnets: DATA });

test('the warning says who cannot reach what, why, what will happen and the fix, and tools get the same as metadata', () => {
  const t = new TestApp();
  t.cluster({ vpc: t.vpc(['edge', 'work', 'data']), vpcSubnets: [{ subnetGroupName: 'work' }, ...DATA] });
  const message = [
    'Subnets Vpc/dataSubnet1 and Vpc/dataSubnet2 cannot reach AWS services that the cluster needs.',
    'Cause: there is no route to the internet, and the VPC has no endpoint to use instead.',
    '  eks, lambda, s3, sts        needed by the kubectl handler (applies aws-auth)',
    '  ecr.api, ecr.dkr, s3, sts   needed by Fargate pods (profile "default")',
    'The deployment would hang, then roll back.',
    'Fix: in Vpc/dataSubnet1/RouteTable and Vpc/dataSubnet2/RouteTable, route 0.0.0.0/0 to Vpc/edgeSubnet1/NATGateway, as Vpc/workSubnet1 does, with addRoute() on the subnet.',
    'Or: leave these subnets out of vpcSubnets, because Vpc/workSubnet1 and Vpc/workSubnet2 work.',
    'Or: call cluster.addVpcEndpoints().',
    'Unless you fix or acknowledge this, the checks at deploy may stop the first deployment. '
      + `To accept only a part of this, acknowledge ${ID}[Vpc/dataSubnet1] for one subnet, or ${ID}[ecr.api] for one service.`,
  ].join('\n');
  const { findings, warnings } = t.synth();
  expect(findings).toEqual([{ rule: 'no-egress', level: 'warning', message, subnets: ['Main/Vpc/dataSubnet1', 'Main/Vpc/dataSubnet2'], services: SIX }]);
  expect(warnings).toEqual([`${message} [ack: ${ID}]`]);
});

test('the aspect changes no template, and replaces the stock warning', () => {
  const [plain, checked] = [false, true].map((check) => {
    const t = new TestApp();
    brokenStock(t);
    if (check) Aspects.of(t.app).add(new ClusterChecks());
    return t.synth();
  });
  expect(checked.templates).toEqual(plain.templates);
  expect([plain, checked].map(({ warnings }) => warnings.join().includes(STOCK_WARNING))).toEqual([true, false]);
});

test('it checks only the clusters in its scope, and each once', () => {
  const t = new TestApp();
  brokenStock(t, t.newStack('Other'));
  [t.stack, t.stack, brokenStock(t)].forEach((scope) => Aspects.of(scope).add(new ClusterChecks()));
  t.app.synth();
  t.app.synth({ force: true });
  expect(t.synth()).toMatchObject({ findings: [{ rule: 'no-egress' }], reports: [{ cluster: 'Main/Cluster' }] });
});

describe.each([
  ['Validations', (scope) => Validations.of(scope).acknowledge({ id: ID, reason: 'another team adds the endpoints' })],
  ['the ID that the CLI prints', (scope) => Validations.of(scope).acknowledge({ id: 'Annotation::eks-preflight_no-egress', reason: 'pasted' })],
  ['Annotations', (scope) => Annotations.of(scope).acknowledgeWarning(ID)],
])('an acknowledgement through %s', (_, acknowledge) => {
  test.each(['the cluster', 'the stack', 'the app', 'another stack'])('on %s', (where) => {
    const t = new TestApp();
    acknowledge({ 'the cluster': t.privateCluster([]), 'the stack': t.stack, 'the app': t.app, 'another stack': t.newStack('Other') }[where]);
    const { warnings, findings, reports } = t.synth();
    const shown = where === 'another stack' ? 1 : 0;
    expect([warnings.length, findings.length, reports[0].findings[0].acknowledged]).toEqual([shown, shown, !shown]);
  });
});

test('an acknowledgement on a ClusterPreflight counts for its cluster', () => {
  const t = new TestApp();
  Validations.of(new ClusterPreflight(t.stack, 'Preflight', { cluster: brokenStock(t) })).acknowledge({ id: ID, reason: 'known' });
  expect(t.synth().warnings).toEqual([]);
});

describe('above a Stage', () => {
  function synth(addTo) {
    const t = new TestApp();
    const stage = new Stage(t.app, 'Prod');
    brokenStock(t, t.newStack('Eks', stage));
    addTo(t, stage).forEach((scope) => Aspects.of(scope).add(new ClusterChecks()));
    return t.synth();
  }

  test('it warns, on a stack that is still to be written, that it did not check', () => {
    expect(synth((t) => [t.app]).warnings).toContainEqual(expect.stringMatching(/^A cluster was not checked.*\nCluster Prod\/Eks\/Cluster is in Stage Prod/));
  });

  test('it does not if the Stage has the aspect too', () => expect(synth((t, stage) => [t.app, stage]).findings.map(({ rule }) => rule)).toEqual(['no-egress']));

  test('it warns on the terminal if every stack is in a Stage', () => {
    const warn = jest.spyOn(console, 'warn').mockImplementation();
    synth((t) => t.app.node.tryRemoveChild('Main') && [t.app]);
    expect(warn).toHaveBeenCalledWith(expect.stringContaining('was not checked'));
    warn.mockRestore();
  });
});

test('resources that make no sense do not stop the checks', () => {
  const t = new TestApp();
  const { vpc } = t.privateCluster([]);
  const { routeTableId } = vpc.isolatedSubnets[0].routeTable;
  const nonsense = [7, [], [[]], {}, { 'Fn::Select': 3 }, { 'Fn::Sub': {} }, { 'Fn::If': ['Missing'] }, { 'Fn::Cidr': ['10.0.0.0/8', 1e9, 99] }, { 'Fn::New': 1 }, { Ref: 'Missing' }, '__proto__'];
  const types = ['Route', 'VPCEndpoint', 'NetworkAclEntry', 'SecurityGroupIngress', 'Subnet', 'VPCCidrBlock'].map((name) => `AWS::EC2::${name}`);
  const fields = ['DestinationCidrBlock', 'GatewayId', 'ServiceName', 'PolicyDocument', 'CidrBlock', 'PortRange', 'SubnetIds', 'ResourcesVpcConfig', 'Selectors', 'Version'];
  nonsense.forEach((value, i) => [...types, 'AWS::EKS::Cluster', 'AWS::EKS::FargateProfile'].forEach((type) => new CfnResource(t.stack, `${type}${i}`, {
    type,
    properties: { VpcId: vpc.vpcId, RouteTableId: routeTableId, ...Object.fromEntries(fields.map((name) => [name, value])) },
  })));
  Aspects.of(t.app).add(new ClusterChecks());
  const { findings, reports } = t.synth();
  expect(findings.filter(({ rule }) => rule === 'internal-error')).toEqual([]);
  expect(reports).toHaveLength(nonsense.length + 1);
});

test('a fault of ours is a note that asks for a report, and leaves the stock warning', () => {
  const t = new TestApp();
  t.privateCluster([]);
  const odd = ec2.Vpc.fromVpcAttributes(t.stack, 'Odd', { vpcId: 'vpc-1', availabilityZones: ['a'] });
  Object.defineProperty(odd, 'constructor', { value: { PROPERTY_INJECTION_ID: 'aws-cdk-lib.aws-ec2.Renamed' } });
  const { findings, warnings } = t.synth();
  expect(findings).toMatchObject([{ rule: 'internal-error', level: 'info', message: expect.stringMatching(/no longer has the classes LookedUpVpc.*\n.*Please report it/) }]);
  expect(warnings.join()).toContain(STOCK_WARNING);
});
