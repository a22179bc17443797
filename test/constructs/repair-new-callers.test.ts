// The callers for which the repair adds an endpoint only if a path is known to be blocked.
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as eksV2 from 'aws-cdk-lib/aws-eks-v2';
import { PrivateHostedZone } from 'aws-cdk-lib/aws-route53';
import { ClusterPreflight } from '../../lib';
import { allBut, ANYWHERE, DATA, SIX, TestApp } from '../support/app';
import { ENDPOINT } from '../support/deployment';
import { autoModeCluster, isolated, MIRROR } from '../support/stock';
import { idsOf } from '../support/template';

const addedTo = (template) => idsOf(template, ENDPOINT).flatMap((id) => /EksPreflightEndpoints([a-z\d]+?)[\dA-F]{8}$/.exec(id)?.[1] ?? []).sort();
const repair = (cluster) => new ClusterPreflight(cluster.stack, 'Preflight', { cluster }).addVpcEndpoints();
const viaTransit = ({ isolatedSubnets }) => isolatedSubnets.forEach((subnet) =>
  new ec2.CfnRoute(subnet, 'Out', { routeTableId: subnet.routeTable.routeTableId, destinationCidrBlock: ANYWHERE, transitGatewayId: 'tgw-0123' }));

test('Auto Mode gets the endpoints for its images', () => {
  const t = new TestApp();
  repair(autoModeCluster(t, isolated(t, [])));
  const { templates, verdicts } = t.synth();
  expect([addedTo(templates.Main), verdicts]).toEqual([['ecrapi', 'ecrdkr', 's3'], []]);
});

test('behind a transit gateway it gets none, and the note says so', () => {
  const t = new TestApp();
  const cluster = autoModeCluster(t, isolated(t, []));
  viaTransit(cluster.vpc);
  repair(cluster);
  const { templates, findings } = t.synth();
  expect(addedTo(templates.Main)).toEqual([]);
  expect(findings).toMatchObject([{ rule: 'unverified', message: expect.stringContaining('adds no endpoint for ecr.api, ecr.dkr and s3') }]);
});

test.each([[false, ['ec2', 'ssm']], [true, []]])('Karpenter, with a transit gateway: %s, gets %j', (hasTransit, added) => {
  const t = new TestApp();
  const cluster = t.privateCluster(SIX);
  if (hasTransit) viaTransit(cluster.vpc);
  cluster.addHelmChart('Karpenter', { chart: 'karpenter', repository: `oci://${MIRROR}/karpenter` });
  cluster.addVpcEndpoints();
  expect(addedTo(t.synth().templates.Main)).toEqual(added);
});

test.each([[false, ['ecrdkr']], [true, []]])('a zone for the other name of ECR, with a transit gateway: %s, gets %j', (hasTransit, added) => {
  const t = new TestApp();
  const cluster = t.privateCluster(allBut('ecr.api', 'ecr.dkr'));
  if (hasTransit) viaTransit(cluster.vpc);
  new PrivateHostedZone(t.stack, 'Zone', { vpc: cluster.vpc, zoneName: 'api.ecr.eu-west-1.amazonaws.com' });
  cluster.addVpcEndpoints();
  expect(addedTo(t.synth().templates.Main)).toEqual(added);
});

test('a deployed endpoint does not move to the stack of an Auto Mode cluster that comes first', () => {
  const t = new TestApp();
  const [vpc, a, b] = [t.vpc(['data']), t.newStack('A'), t.newStack('B')];
  repair(new eksV2.Cluster(a, 'Cluster', { version: eksV2.KubernetesVersion.V1_35, vpc, vpcSubnets: DATA }));
  t.cluster({ vpc, vpcSubnets: DATA }, b).addVpcEndpoints();
  const { templates, verdicts } = t.synth();
  expect([addedTo(templates.A).length, addedTo(templates.B).length, verdicts]).toEqual([0, 6, ['unverified', 'unverified']]);
  expect(a.dependencies).toContain(b);
});
