// Every kind of template that we make. Each app can be built with our classes or with stock CDK's.
import { Aws, aws_ec2 as ec2, aws_eks as eks, aws_eks_v2 as eksV2, Fn, NestedStack } from 'aws-cdk-lib';
import { ClusterPreflight, DeployChecks, VerifiedFargateCluster, VerifiedFargateClusterV2 } from '../../lib';
import { DATA, TestApp, TestAppOptions } from '../support/app';

/** Stock CDK ignores the props that only our classes have. */
export class KindOfApp extends TestApp {
  constructor(private readonly isOurs: boolean, options?: TestAppOptions) {
    super(options);
  }

  v1(props = {}, scope = this.stack) {
    return new (this.isOurs ? VerifiedFargateCluster : eks.FargateCluster)(scope, 'Cluster', { ...this.clusterProps(scope), ...props });
  }

  v2(props = {}) {
    // The stock class can do without a kubectl provider only if it leaves CoreDNS alone.
    const common = { version: eksV2.KubernetesVersion.V1_35, ...props };
    if (this.isOurs) return new VerifiedFargateClusterV2(this.stack, 'Cluster', common);
    return new eksV2.FargateCluster(this.stack, 'Cluster', { coreDnsComputeType: 'kubectlProviderOptions' in props ? undefined : 'ec2', ...common });
  }

  attach(cluster) {
    if (this.isOurs) new ClusterPreflight(this.stack, 'Preflight', { cluster });
  }

  repairedCluster() {
    const cluster = this.v1({ vpc: this.vpc(['data']), vpcSubnets: DATA });
    if (cluster instanceof VerifiedFargateCluster) cluster.addVpcEndpoints();
  }
}

const extraSubnet = (t, { vpcId, availabilityZones }) =>
  new ec2.PrivateSubnet(t.stack, 'Extra', { vpcId, cidrBlock: '10.0.200.0/24', availabilityZone: availabilityZones[0] });

const profile = (t, { clusterName, defaultProfile }, subnets) => new eks.CfnFargateProfile(t.stack, 'Batch', {
  clusterName, subnets, podExecutionRoleArn: defaultProfile.podExecutionRole.roleArn, selectors: [{ namespace: 'batch' }],
});

export const KINDS: [name: string, build: (t: KindOfApp) => unknown, options?: TestAppOptions][] = [
  ['aws-eks', (t) => t.v1()],
  ['aws-eks-v2', (t) => t.v2()],
  ['ClusterPreflight on aws-eks', (t) => t.attach(new eks.Cluster(t.stack, 'Cluster', t.clusterProps()))],
  ['ClusterPreflight on aws-eks-v2', (t) => t.attach(new eksV2.Cluster(t.stack, 'Cluster', { version: eksV2.KubernetesVersion.V1_35 }))],
  ['a migration on aws-eks', (t) => t.v1({ migrateFromStockPatch: true })],
  ['a migration on aws-eks-v2', (t) => t.v2({ migrateFromStockPatch: true, kubectlProviderOptions: { kubectlLayer: t.clusterProps().kubectlLayer } })],
  ['authentication by CONFIG_MAP', (t) => t.v1({ authenticationMode: eks.AuthenticationMode.CONFIG_MAP })],
  ['authentication by API_AND_CONFIG_MAP', (t) => t.v1({ authenticationMode: eks.AuthenticationMode.API_AND_CONFIG_MAP })],
  ['authentication by API', (t) => t.v1({ authenticationMode: eks.AuthenticationMode.API })],
  ['handlers in the VPC', (t) => t.v1({ placeClusterHandlerInVpc: true })],
  ['an API that is only public', (t) => t.v1({ endpointAccess: eks.EndpointAccess.PUBLIC })],
  ['deployChecks OFF', (t) => t.v2({ deployChecks: DeployChecks.OFF })],
  ['the repair', (t) => t.repairedCluster()],
  ['the repair with no region', (t) => t.repairedCluster(), { region: null }],
  ['the repair in China', (t) => t.repairedCluster(), { region: 'cn-north-1' }],
  ['a VPC in a nested stack', (t) => t.v2({ vpc: t.vpc(['edge', 'work'], {}, new NestedStack(t.stack, 'Network')) })],
  ['a VPC in another stack', (t) => t.v2({ vpc: t.vpc(['edge', 'work'], {}, t.newStack('Network')) })],
  ['a cluster in a nested stack', (t) => t.v1({ vpc: t.vpc(['edge', 'work']) }, new NestedStack(t.stack, 'Inner'))],
  ['a conditional profile in a conditional subnet', (t) => {
    const cluster = t.v2();
    const subnet = extraSubnet(t, cluster.vpc);
    t.makeOptional(subnet, profile(t, cluster, [subnet.subnetId]));
  }],
  ['a profile that names a conditional subnet in Fn::If', (t) => {
    const cluster = t.v2();
    const subnet = extraSubnet(t, cluster.vpc);
    t.makeOptional(subnet);
    profile(t, cluster, [cluster.vpc.privateSubnets[0].subnetId, Fn.conditionIf('IsWanted', subnet.subnetId, Aws.NO_VALUE).toString()]);
  }],
  ['a conditional endpoint', (t) => {
    const { vpc } = t.v2({ vpc: t.vpc(['edge', 'work']) });
    t.makeOptional(t.endpoints(vpc, ['s3'], {}, t.stack).s3);
  }],
  ['a conditional cluster', (t) => t.makeOptional(t.v2({ vpc: t.vpc(['edge', 'work']) }))],
];
