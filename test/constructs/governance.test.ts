// What the teams with private clusters put on their apps: cdk-nag, boundaries, tags and roles made beforehand.
import { readFileSync } from 'node:fs';
import * as path from 'node:path';
import { PermissionsBoundary, Tags } from 'aws-cdk-lib';
import * as eks from 'aws-cdk-lib/aws-eks';
import * as eksV2 from 'aws-cdk-lib/aws-eks-v2';
import { Role } from 'aws-cdk-lib/aws-iam';
import { AwsSolutionsChecks } from 'cdk-nag';
import { ClusterPreflight, VerifiedFargateCluster, VerifiedFargateClusterV2 } from '../../lib';
import { ROUTE_53_ACTIONS } from '../../lib/formats/steps/describe-actions';
import { DATA, TestApp } from '../support/app';
import { idsOf } from '../support/template';

/** A stock cluster to which a ClusterPreflight adds the three steps, and endpoints in a scope. */
const adopted = (Stock) => class extends Stock {
  constructor(scope, id, props) {
    super(scope, id, props);
    new ClusterPreflight(scope, 'Preflight', { cluster: this as any, verifyCoreDns: true }).addVpcEndpoints({ scope });
  }
};

const VARIANTS: [string, any, any, object][] = [
  ['aws-eks', eks.FargateCluster, VerifiedFargateCluster, {}],
  ['aws-eks with its handlers in the VPC', eks.FargateCluster, VerifiedFargateCluster, { placeClusterHandlerInVpc: true }],
  ['aws-eks with verifyCoreDns', eks.FargateCluster, adopted(eks.FargateCluster), {}],
  ['aws-eks-v2 with verifyCoreDns', eksV2.FargateCluster, adopted(eksV2.FargateCluster), {}],
  ['aws-eks-v2', eksV2.FargateCluster, VerifiedFargateClusterV2, { placeClusterHandlerInVpc: true }],
];

/** Everything that we can add: the three steps, a late probe and the repair. */
function build(t, Cluster, props = {}, scope = t.stack) {
  const vpc = t.vpc(['edge', 'work', 'data'], {}, scope);
  const { version, kubectlLayer } = t.clusterProps(scope);
  const cluster = new Cluster(scope, 'Cluster', { version, kubectlLayer, kubectlProviderOptions: { kubectlLayer }, vpc, vpcSubnets: DATA, ...props });
  cluster.addFargateProfile('Batch', { vpc, selectors: [{ namespace: 'batch' }] });
  cluster.addVpcEndpoints?.();
}

function nagFindings(Cluster, props, region) {
  const t = new TestApp({ region });
  build(t, Cluster, props);
  t.app.synth();
  return new AwsSolutionsChecks().validateScope(t.app).violations
    .flatMap(({ ruleName, violatingResources }) => violatingResources.map(({ constructPath }) => `${ruleName} ${constructPath}`)).sort();
}

describe.each(VARIANTS)('%s', (_, Stock, Verified, props) => {
  test.each(['eu-west-1', 'cn-north-1', null])('in %s, cdk-nag finds nothing that the stock cluster lacks', (region) => {
    const stock = nagFindings(Stock, props, region);
    expect(stock).not.toEqual([]);
    expect(nagFindings(Verified, props, region).filter((finding) => !stock.includes(finding))).toEqual([]);
  });
});

test('the only wildcard permissions that we hold are those that AWS forces', () => {
  const t = new TestApp();
  build(t, VerifiedFargateCluster, { placeClusterHandlerInVpc: true });
  const template = t.synth().templates.Main;
  const statements = Object.entries<any>(template.Resources).filter(([id]) => id.includes('EksPreflight'))
    .flatMap(([, { Properties }]) => Properties.Policies ?? Properties).flatMap((policy) => policy.PolicyDocument?.Statement ?? []);
  const unscoped = statements.filter(({ Resource }) => JSON.stringify(Resource).includes('*')).flatMap(({ Action }) => Action);
  expect(unscoped).toContain('ec2:DescribeVpcs');
  expect(unscoped.filter((action) => !/^ec2:(Describe\w+|\w+NetworkInterface|\w+PrivateIpAddresses)$/.test(action))).toEqual(ROUTE_53_ACTIONS);
});

test('a permissions boundary and tags reach all that we add', () => {
  const t = new TestApp();
  const stack = t.newStack('Bounded', t.app, { permissionsBoundary: PermissionsBoundary.fromName('boundary') });
  build(t, VerifiedFargateClusterV2, { placeClusterHandlerInVpc: true }, stack);
  Tags.of(t.app).add('team', 'platform');
  const ours = Object.entries<any>(t.synth().templates.Bounded.Resources).filter(([id]) => id.includes('EksPreflight')).map(([, resource]) => resource);

  expect(ours.filter(({ Type }) => Type === 'AWS::IAM::Role').map(({ Properties }) => JSON.stringify(Properties.PermissionsBoundary))).toEqual(Array(4).fill(expect.stringContaining('boundary')));
  const untagged = ours.filter(({ Properties }) => !Properties.Tags?.some(({ Key }) => Key === 'team')).map(({ Type }) => Type);
  expect(untagged.filter((type) => type !== 'AWS::IAM::Policy' && !type.startsWith('Custom::'))).toEqual([]);
});

test('with Role.customizeRoles we add no role and no policy, and the report lists every permission', () => {
  const t = new TestApp();
  const roles = ['Responder/Role', 'Responder/FrameworkRole', 'Probe/Role', 'CoreDns/Role'].map((role) => `Cluster/EksPreflight/${role}`);
  const stock = ['Cluster/Role', 'Cluster/fargate-profile-default/PodExecutionRole', 'Custom::VpcRestrictDefaultSGCustomResourceProvider/Role'];
  Role.customizeRoles(t.stack, { usePrecreatedRoles: Object.fromEntries([...roles, ...stock].map((role, i) => [role, `made-before-${i}`])) });
  new VerifiedFargateClusterV2(t.stack, 'Cluster', { version: eksV2.KubernetesVersion.V1_35 });

  const { templates, verdicts } = t.synth();
  expect([idsOf(templates.Main, 'AWS::IAM::Role'), idsOf(templates.Main, 'AWS::IAM::Policy'), verdicts]).toEqual([[], [], []]);
  const report = JSON.parse(readFileSync(path.join(t.app.outdir, 'iam-policy-report.json'), 'utf8'));
  const responder = JSON.stringify(report.roles.find(({ roleConstructPath }) => roleConstructPath.endsWith('Responder/Role')));
  for (const permission of ['ec2:DescribeRouteTables', 'cloudformation:DescribeStackResource', 'Probe/Subnet2', 'CoreDns/Worker']) expect(responder).toContain(permission);
});
