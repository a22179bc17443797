// For each rule, an app whose message docs/findings.md shows.
import { Aspects, Stage } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as eks from 'aws-cdk-lib/aws-eks';
import { ClusterChecks } from '../../lib';
import { internalError } from '../../lib/findings/internal-error';
import { recordOf } from '../../lib/findings/render';
import { ANYWHERE, DATA, lookupContext, SIX, TestApp } from '../support/app';
import { BOTTLEROCKET, nodeRole } from '../support/startup';
import { bareCluster, manifest } from '../support/stock';

const APPS: Record<string, (t) => unknown> = {
  'no-egress': (t) => t.cluster({ vpc: t.vpc(['edge', 'work', 'data']), vpcSubnets: [{ subnetGroupName: 'work' }, ...DATA] }),
  'traffic-blocked': (t) => t.endpoints(t.cluster({ vpc: t.vpc(['edge', 'work']) }).vpc, ['eks'], { open: false }),
  'needs-internet': (t) => t.privateCluster(SIX).addHelmChart('Metrics', { chart: 'metrics', repository: 'https://charts.example.com' }),
  'api-unreachable': (t) => t.privateCluster(SIX, { endpointAccess: eks.EndpointAccess.PUBLIC }),
  'vpc-dns': (t) => t.privateCluster(SIX).vpc.node.defaultChild.addPropertyOverride('EnableDnsHostnames', false),
  'subnet-unsuitable': (t) => t.cluster({ vpc: t.vpc(['edge', 'work'], { maxAzs: 1 }) }),
  'coredns-unschedulable': (t) => t.cluster({ defaultProfile: { selectors: [{ namespace: 'default' }] } }),
  'unsupported-version': (t) => t.cluster({ version: eks.KubernetesVersion.V1_26 }),
  'no-cni': (t) => bareCluster(t, { bootstrapSelfManagedAddons: false }).addNodegroupCapacity('Nodes'),
  'pods-cannot-start': (t) => t.cluster().addHelmChart('Shop', { chart: 'shop', repository: 'https://charts.example.com', namespace: 'shop', wait: true }),
  'webhook-failing': (t) => t.cluster().addHelmChart('Certificates', { chart: 'cert-manager', repository: 'https://charts.jetstack.io' }),
  'bad-bootstrap': (t) => {
    const { launchTemplateId } = new ec2.LaunchTemplate(t.stack, 'Launch', { userData: ec2.UserData.forLinux() });
    bareCluster(t).addNodegroupCapacity('Nodes', { launchTemplateSpec: { id: launchTemplateId! } });
  },
  'role-not-admitted': (t) => {
    const cluster = bareCluster(t);
    cluster.addNodegroupCapacity('Managed');
    cluster.addAutoScalingGroupCapacity('Own', { ...BOTTLEROCKET, mapRole: false });
  },
  'missing-permissions': (t) => bareCluster(t).addNodegroupCapacity('Nodes', { nodeRole: nodeRole(t, ['AmazonEKSWorkerNodePolicy', 'AmazonEKS_CNI_Policy']) }),
  'wrong-order': (t) => {
    const cluster = t.cluster();
    manifest(cluster);
    cluster.addServiceAccount('Clerk', { name: 'clerk', namespace: 'team' });
  },
  'maybe-no-egress': (t) => t.cluster({ vpc: ec2.Vpc.fromLookup(t.stack, 'Vpc', { vpcId: 'vpc-0123' }), vpcSubnets: DATA }),
  'unverified': (t) => t.privateCluster([]).vpc.isolatedSubnets.forEach((subnet) =>
    new ec2.CfnRoute(subnet, 'Out', { routeTableId: subnet.routeTable.routeTableId, destinationCidrBlock: ANYWHERE, transitGatewayId: 'tgw-0123' })),
  'not-checked': (t) => {
    const stack = t.newStack('Eks', new Stage(t.app, 'Prod'));
    new eks.FargateCluster(stack, 'Cluster', t.clusterProps(stack));
    Aspects.of(t.app).add(new ClusterChecks());
  },
};

export function exampleOf(rule: string, build = APPS[rule]) {
  if (rule === 'internal-error') return recordOf(internalError(new Error('…')));
  const t = new TestApp({ context: lookupContext('vpc-0123', 'Isolated') });
  build(t);
  return t.synth().findings.find((finding) => finding.rule === rule);
}
