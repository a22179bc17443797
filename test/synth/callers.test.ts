import * as path from 'node:path';
import { Aspects, CfnParameter } from 'aws-cdk-lib';
import { Signals } from 'aws-cdk-lib/aws-autoscaling';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as eks from 'aws-cdk-lib/aws-eks';
import * as eksV2 from 'aws-cdk-lib/aws-eks-v2';
import { Asset } from 'aws-cdk-lib/aws-s3-assets';
import { ClusterChecks, VerifiedFargateClusterV2 } from '../../lib';
import { ACCOUNT, allBut, DATA, SIX, TestApp } from '../support/app';
import { ofType } from '../support/template';
import { sound, twins, unknown } from '../support/twins';

const POD_SERVICES = allBut('eks', 'lambda');
const NAMESPACE = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'team' } };
const instanceType = new ec2.InstanceType('m5.large');

/** The last version that has the default image of self-managed nodes. */
const WITH_AL2 = { version: eks.KubernetesVersion.V1_32 };

function checkedVpc(t, services, groups = ['data']) {
  Aspects.of(t.app).add(new ClusterChecks());
  const vpc = t.vpc(groups);
  t.endpoints(vpc, services);
  return vpc;
}

const stockCluster = (t, services, props = {}) =>
  new eks.Cluster(t.stack, 'Cluster', { ...t.clusterProps(), vpc: checkedVpc(t, services), vpcSubnets: DATA, defaultCapacity: 0, ...props });

describe('the kubectl handler', () => {
  twins('is a caller once there is a manifest', ['no-egress eks lambda'], (t, broken) => {
    const cluster = t.privateCluster(POD_SERVICES, { authenticationMode: eks.AuthenticationMode.API });
    if (broken) cluster.addManifest('Team', NAMESPACE);
  });
  twins('with a proxy, which its framework function does not get', ['no-egress lambda', 'unverified'], (t, broken) =>
    t.privateCluster(broken ? POD_SERVICES : allBut('eks'), { kubectlEnvironment: { https_proxy: 'http://proxy:3128' } }), { twinIsUnverified: true });
  twins('needs STS in aws-eks only', ['no-egress sts'], (t, broken) => {
    const nodelessV2 = (props) =>
      new eksV2.Cluster(t.stack, 'Cluster', { defaultCapacityType: eksV2.DefaultCapacityType.NODEGROUP, defaultCapacity: 0, ...props });
    const { version, kubectlLayer } = t.clusterProps();
    const common = { version, vpc: checkedVpc(t, ['eks', 'lambda', 's3']), vpcSubnets: DATA };
    (broken ? new eks.Cluster(t.stack, 'Cluster', { ...common, kubectlLayer, defaultCapacity: 0 })
      : nodelessV2({ ...common, kubectlProviderOptions: { kubectlLayer } })).addManifest('Team', NAMESPACE);
  });
  twins('in a group that the API does not admit', ['traffic-blocked'], (t, broken) => {
    const { version, kubectlLayer } = t.clusterProps();
    const vpc = checkedVpc(t, [], ['edge', 'work']);
    const group = new ec2.SecurityGroup(t.stack, 'Own', { vpc });
    const cluster = new eksV2.Cluster(t.stack, 'Cluster', { version, vpc, kubectlProviderOptions: { kubectlLayer, securityGroups: [group] } });
    cluster.addManifest('Team', NAMESPACE);
    if (!broken) cluster.connections.allowDefaultPortFrom(group);
  });
  twins('of an imported cluster', ['no-egress lambda', 'unverified'], (t, broken) => {
    const vpc = checkedVpc(t, broken ? allBut('lambda') : SIX);
    eks.Cluster.fromClusterAttributes(t.stack, 'Imported', {
      clusterName: 'prod',
      kubectlRoleArn: `arn:aws:iam::${ACCOUNT}:role/admin`,
      kubectlLayer: t.clusterProps().kubectlLayer,
      vpc,
      kubectlSecurityGroupId: 'sg-12345678',
      kubectlPrivateSubnetIds: vpc.isolatedSubnets.map((subnet) => subnet.subnetId),
    }).addManifest('Team', NAMESPACE);
  }, { twinIsUnverified: true });
});

describe('functions placed in the VPC', () => {
  twins('the cluster handler needs Step Functions', ['no-egress states'], (t, broken) => t.privateCluster(broken ? SIX : [...SIX, 'states'], { placeClusterHandlerInVpc: true }));
  twins('the cluster handler is not in the cluster\'s group', ['traffic-blocked states'], (t, broken) => {
    const cluster = t.privateCluster(SIX, { placeClusterHandlerInVpc: true });
    t.endpoints(cluster.vpc, ['states'], { open: !broken }, t.stack).states.connections.allowDefaultPortFrom(cluster.clusterSecurityGroup);
  });
  twins('our own responder needs Lambda', ['no-egress lambda'], (t, broken) => new VerifiedFargateClusterV2(t.stack, 'Cluster', {
    version: eksV2.KubernetesVersion.V1_35, vpc: checkedVpc(t, POD_SERVICES), vpcSubnets: DATA, placeClusterHandlerInVpc: broken,
  }));
});

describe('Fargate pods', () => {
  twins('in a profile\'s own subnets', [`no-egress ${POD_SERVICES.join(' ')}`], (t, broken) => {
    const vpc = t.vpc(['edge', 'work', 'data']);
    t.cluster({ vpc }).addFargateProfile('Batch', { vpc, subnetSelection: { subnetGroupName: broken ? 'data' : 'work' }, selectors: [{ namespace: 'batch' }] });
  });
  twins('with a public-only API and no way out', ['api-unreachable'], (t, broken) =>
    t.privateCluster(SIX, { endpointAccess: broken ? eks.EndpointAccess.PUBLIC : eks.EndpointAccess.PRIVATE }));
  twins('whose log router writes to CloudWatch', ['no-egress logs'], (t, broken) => t.privateCluster(SIX).addManifest('Logging', {
    apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'aws-logging', namespace: 'aws-observability' }, data: { 'output.conf': `[OUTPUT]\n  Name ${broken ? 'cloudwatch_logs' : 'es'}` },
  }));
});

describe('nodes', () => {
  twins('managed, with no path to EC2', ['no-egress ec2'], (t, broken) => stockCluster(t, broken ? SIX : [...SIX, 'ec2']).addNodegroupCapacity('Nodes', { subnets: DATA[0] }));
  twins('managed, in public subnets that give no address', ['no-egress ec2 ecr.api ecr.dkr s3', 'subnet-unsuitable'], (t, broken) => {
    const vpc = checkedVpc(t, [], ['edge', 'work']);
    vpc.publicSubnets.forEach((subnet) => { subnet.node.defaultChild.mapPublicIpOnLaunch = !broken; });
    new eks.Cluster(t.stack, 'Cluster', { ...t.clusterProps(), vpc, defaultCapacity: 0 }).addNodegroupCapacity('Nodes', { subnets: { subnetGroupName: 'edge' } });
  });
  twins('managed, whose launch template\'s group may call and admits nobody', ['traffic-blocked ec2 ecr.api ecr.dkr s3', 'traffic-blocked'], (t, broken) => {
    const cluster = stockCluster(t, [...SIX, 'ec2']);
    const own = new ec2.SecurityGroup(t.stack, 'Own', { vpc: cluster.vpc, allowAllOutbound: false });
    const securityGroupIds = [own.securityGroupId, ...broken ? [] : [cluster.clusterSecurityGroupId]];
    cluster.addNodegroupCapacity('Nodes', { subnets: DATA[0], launchTemplateSpec: { id: new ec2.CfnLaunchTemplate(t.stack, 'Launch', { launchTemplateData: { securityGroupIds } }).ref } });
  });
  twins('self-managed, that must signal', ['no-egress cloudformation'], (t, broken) =>
    stockCluster(t, [...SIX, 'ec2'], WITH_AL2).addAutoScalingGroupCapacity('Nodes', { instanceType, signals: broken ? Signals.waitForAll() : undefined }));
  twins('self-managed, that ask EKS for the API\'s address', ['no-egress eks'], (t, broken) => {
    const cluster = stockCluster(t, [...allBut('eks'), 'ec2'], { ...WITH_AL2, authenticationMode: eks.AuthenticationMode.API });
    const nodes = cluster.addAutoScalingGroupCapacity('Nodes', { instanceType, bootstrapEnabled: !broken, mapRole: false });
    if (broken) nodes.addUserData('/etc/eks/bootstrap.sh prod');
    new eks.CfnAccessEntry(t.stack, 'Entry', { clusterName: cluster.clusterName, principalArn: nodes.role.roleArn, type: 'EC2_LINUX' });
  });
  twins('that serve Pod Identity', ['no-egress eks-auth'], (t, broken) => {
    const cluster = stockCluster(t, [...SIX, 'ec2', ...broken ? [] : ['eks-auth']]);
    cluster.addNodegroupCapacity('Nodes', { subnets: DATA[0] });
    cluster.addServiceAccount('App', { identityType: eks.IdentityType.POD_IDENTITY });
  });
  twins('behind an allow list that has no public address', ['api-unreachable'], (t, broken) => {
    const vpc = checkedVpc(t, [], ['edge', 'work']);
    const subnetIds = vpc.privateSubnets.map((subnet) => subnet.subnetId);
    const cluster = new eks.CfnCluster(t.stack, 'Cluster', { roleArn: 'arn', resourcesVpcConfig: { subnetIds, publicAccessCidrs: [broken ? '203.0.113.0/24' : '52.1.2.3/32'] } });
    new eks.CfnNodegroup(t.stack, 'Nodes', { clusterName: cluster.ref, nodeRole: 'arn', subnets: subnetIds });
  }, { twinIsUnverified: true });

  test('nodes that cannot join are explained in the words that users search for', () => {
    const t = new TestApp();
    stockCluster(t, SIX).addNodegroupCapacity('Nodes', { subnets: DATA[0] });
    expect(t.synth().findings[0].message).toMatch(/"waiting for nodes" or a DEGRADED CoreDNS add-on/);
  });
});

describe('charts', () => {
  const install = (t, repository) => t.privateCluster(SIX).addHelmChart('Chart', { chart: 'metrics', repository });
  const ecr = (region) => `oci://${ACCOUNT}.dkr.ecr.${region}.amazonaws.com/metrics`;
  for (const repository of ['https://charts.example.com/stable', 'oci://public.ecr.aws/metrics', ecr('us-east-1')]) {
    twins(`from ${repository}`, ['needs-internet'], (t, broken) => install(t, broken ? repository : ecr('eu-west-1')));
  }
  twins('of the ALB controller', ['needs-internet', 'no-egress ec2 elasticloadbalancing'], (t, broken) =>
    t.cluster({ ...broken && { vpc: checkedVpc(t, SIX), vpcSubnets: DATA }, albController: { version: eks.AlbControllerVersion.V2_8_2 } }));
  test('a password in the URL reaches no message, and no property of ours', () => {
    const t = new TestApp();
    install(t, 'https://bob:hunter2@charts.example.com/stable?token=hunter2');
    const { findings, reports, templates } = t.synth();
    expect(findings[0].message).toContain('  charts.example.com ');
    expect(JSON.stringify([findings, reports, ofType(templates.Main, 'Custom::EksPreflightNetwork')])).not.toContain('hunter2');
  });
  twins('from S3 in another region', ['needs-internet'], (t, broken) => install(t, `https://charts.s3.${broken ? 'us-east-1' : 'eu-west-1'}.amazonaws.com/stable`));
  unknown('another host of AWS in this region', (t) => install(t, 'https://abc.execute-api.eu-west-1.amazonaws.com/charts'));
  sound('a chart asset', (t) => t.privateCluster(SIX).addHelmChart('Chart', { chartAsset: new Asset(t.stack, 'Asset', { path: path.join(__dirname, '..', 'support') }) }));
  sound('ECR in the region of a stack that has none', (t) => install(t, ecr(t.stack.region)), { region: null });
  unknown('ECR in a named region, from a stack that has none', (t) => install(t, ecr('eu-west-1')), { region: null });
  unknown('a repository that is a parameter', (t) => install(t, new CfnParameter(t.stack, 'Repository').valueAsString));
  unknown('a host with a private name', (t) => install(t, 'https://charts.bank.internal'));
});
