// Acknowledgements of one subnet or one service, and centralEndpoints.
import { Annotations } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import { allBut, DATA, SIX, TestApp } from '../support/app';
import { deployment, filledIn, NETWORK, PROBE } from '../support/deployment';
import { fixes } from '../support/fixes';
import { lookedUp, snapshotContext, snapshotWith } from '../support/snapshot';
import { spoke } from '../support/spoke';
import { idsOf } from '../support/template';

function withIds(ids: string[], build = (t) => t.privateCluster([]), options?) {
  const t = new TestApp(options);
  const cluster = build(t);
  ids.forEach((id) => t.acknowledge(cluster, id.includes('::') ? id : `eks-preflight::${id}`));
  const { findings, reports: [report] } = t.synth();
  return { findings, report };
}

const BOTH = ['Main/Vpc/dataSubnet1', 'Main/Vpc/dataSubnet2'];

test.each([
  [['no-egress[Vpc/dataSubnet1]'], [BOTH[1]], SIX],
  [['no-egress[Main/Vpc/dataSubnet2]'], [BOTH[0]], SIX],
  [['no-egress[sts]', 'no-egress[s3]'], BOTH, allBut('sts', 's3')],
  [['no-egress[sts]', 'no-egress[Vpc/dataSubnet1]'], [BOTH[1]], allBut('sts')],
  [['traffic-blocked[sts]'], BOTH, SIX],
])('%j leaves the rest warned', (ids, subnets, services) => {
  const { findings, report } = withIds(ids);
  expect(findings).toMatchObject([{ rule: 'no-egress', subnets, services }]);
  expect(report.findings.map(({ acknowledged }) => acknowledged).sort()).toEqual(ids[0].startsWith('no-egress') ? [false, true] : [false]);
});

test('each ID that a warning offers takes its part out of the warning, through Annotations too', () => {
  const [{ message }] = withIds([]).findings;
  const [subnet, service] = message.match(/eks-preflight::[\w-]+\[.*?\]/g);
  expect(withIds([subnet]).findings).toMatchObject([{ subnets: [BOTH[1]] }]);
  const throughAnnotations = (t) => [Annotations.of(t.app).acknowledgeWarning(service), t.privateCluster([])][1];
  expect(withIds([], throughAnnotations).findings).toMatchObject([{ services: allBut('ecr.api') }]);
});

test('a subnet of a snapshot goes by its ID, with or without its tag', () => {
  const snapshot = snapshotWith([]);
  snapshot.network.subnets[0].name = 'subnet-0a (app [old])';
  const warnings = (ids) => withIds(ids, (t) => t.cluster(lookedUp(t)), { context: snapshotContext(snapshot) }).findings;
  expect(warnings([])[0].message).toContain('no-egress[subnet-0a] for one subnet');
  for (const part of ['subnet-0a', 'subnet-0a (renamed)']) expect(warnings([`no-egress[${part}]`])).toMatchObject([{ subnets: ['subnet-0b'] }]);
});

const inVpcNamed = (id: string) => (t) => t.cluster({
  vpc: new ec2.Vpc(t.stack, id, { maxAzs: 2, subnetConfiguration: [{ name: 'data', subnetType: ec2.SubnetType.PRIVATE_ISOLATED }] }),
  vpcSubnets: DATA,
});

test.each(['Shared Vpc', 'Shared-Vpc'])('a subnet of "Shared Vpc" can be acknowledged under "%s", as newer CDK records it', (spelling) => {
  const { findings } = withIds([`no-egress[${spelling}/dataSubnet1]`], inVpcNamed('Shared Vpc'));
  expect(findings).toMatchObject([{ rule: 'no-egress', subnets: ['Main/Shared Vpc/dataSubnet2'] }]);
});

test.each(['1) Vpc', 'Vpc {1', 'Vpc::1'])('a subnet of "%s" is not offered, because CDK would refuse its ID', (id) => {
  const [{ message }] = withIds([], inVpcNamed(id)).findings;
  expect(message.match(/eks-preflight::[\w-]+\[.*?\]/g)).toEqual(['eks-preflight::no-egress[ecr.api]']);
});

test('a host can be acknowledged, and so can one subnet that EKS refuses', () => {
  const withChart = (t) => {
    const cluster = t.privateCluster(SIX);
    cluster.addHelmChart('Chart', { chart: 'chart', repository: 'https://charts.example.com' });
    return cluster;
  };
  expect(withIds(['needs-internet[charts.example.com]'], withChart).findings).toEqual([]);
  const inOneZone = (t) => t.cluster({ vpc: t.vpc(['edge', 'work'], { maxAzs: 1 }) });
  expect(withIds(['subnet-unsuitable[Vpc/edgeSubnet1]'], inOneZone).findings).toMatchObject([{ subnets: ['Main/Vpc/workSubnet1'] }]);
});

test.each([
  ['no-egress[Vpc/dbSubnet1]', 'it matches no subnet or service of the cluster'],
  ['no-egress[STS]', 'it matches no subnet or service of the cluster'],
  ['subnet-unsuitable[sts]', 'it matches no subnet of the cluster'],
  ['no-egres[sts]', 'there is no finding no-egres'],
  ['vpc-dns[sts]', 'vpc-dns can only be acknowledged as a whole'],
])('%s gets a note, which does not count as something unchecked', (id, why) => {
  const { findings, report } = withIds([id], (t) => t.privateCluster(SIX));
  expect(findings).toMatchObject([{ rule: 'unverified', message: expect.stringContaining(`eks-preflight::${id} has no effect, because ${why}.`) }]);
  expect(report.notChecked).toEqual([]);
});

test('an ID on the App has to match only one of its clusters', () => {
  const t = new TestApp();
  t.privateCluster(SIX);
  t.cluster({}, t.newStack('Other'));
  t.acknowledge(t.app, 'eks-preflight::no-egress[Vpc/dataSubnet1]');
  expect(t.synth().verdicts).toEqual([]);
});

test('the checks at deploy are given our IDs, with each subnet named by its own ID', () => {
  const { properties, template } = deployment((t) => ['eks-preflight::no-egress[Vpc/dataSubnet1]', 'other::rule[x]'].forEach(
    (id, index) => t.acknowledge(index ? t.stack : t.privateCluster([]), id)));
  expect([NETWORK, PROBE].map((type) => properties(type).Acknowledged.map(filledIn)))
    .toEqual(Array(2).fill([`no-egress[${idsOf(template, 'AWS::EC2::Subnet')[0]}]`]));
});

describe('centralEndpoints', () => {
  test('makes those paths unknown, excuses no other, and reaches the checks at deploy', () => {
    const { verdicts, knownTo, note } = deployment((t) => {
      const { vpc, props } = spoke(t, { route: '10.0.0.0/8' });
      t.endpoints(vpc, allBut('sts', 'eks'));
      t.cluster({ ...props, centralEndpoints: ['sts'] });
    });
    expect([verdicts, knownTo(PROBE).cluster.centralEndpoints]).toEqual([['maybe-no-egress eks', 'unverified'], ['sts']]);
    expect(note.message).toContain('listed in centralEndpoints');
  });

  test('says so if no probe will try them', () => {
    expect(deployment((t) => t.cluster({ centralEndpoints: ['sts'], deployChecks: 'OFF' })).note.message).toContain('this cluster gets no probe');
  });

  test('refuses a name that is not a service, and lists those that are', () => {
    expect(() => new TestApp().cluster({ centralEndpoints: ['ecr'] })).toThrow(/centralEndpoints cannot list "ecr"\. The services are: .*ecr\.api, .*sts/);
  });

  fixes('a spoke whose only route leads to a transit gateway', /addVpcEndpoints/, (t, says) => {
    const vpc = t.vpc(['data']);
    for (const subnet of vpc.isolatedSubnets) {
      new ec2.CfnRoute(subnet, 'Hub', { routeTableId: subnet.routeTable.routeTableId, destinationCidrBlock: '10.128.0.0/9', transitGatewayId: 'tgw-0123' });
    }
    const listed = says(/set centralEndpoints: (\[.*\]) on the cluster/)?.[1];
    const cluster = t.cluster({ vpc, vpcSubnets: DATA, centralEndpoints: listed && JSON.parse(listed.replaceAll('\'', '"')) });
    if (says(/call cluster.addVpcEndpoints/)) cluster.addVpcEndpoints();
    t.acknowledge(cluster, says(/acknowledge (\S+)/)?.[1]);
  });
});
