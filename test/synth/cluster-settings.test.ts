import { KubectlV26Layer } from '@aws-cdk/lambda-layer-kubectl-v26';
import { KubectlV35Layer } from '@aws-cdk/lambda-layer-kubectl-v35';
import { Aspects, CfnParameter } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as eks from 'aws-cdk-lib/aws-eks';
import * as eksV2 from 'aws-cdk-lib/aws-eks-v2';
import { ClusterChecks, VerifiedFargateClusterV2 } from '../../lib';
import { sound, twins } from '../support/twins';

describe('where CoreDNS runs', () => {
  const STRANDED = ['coredns-unschedulable'];
  const selecting = (t, selector) => t.cluster({ defaultProfile: { selectors: [selector] } });
  const elsewhere = (t) => selecting(t, { namespace: 'batch' });

  twins('a namespace wildcard', STRANDED, (t, broken) => selecting(t, { namespace: broken ? 'kube-?' : 'kube-*' }));
  twins('a label that it lacks', STRANDED, (t, broken) =>
    selecting(t, { namespace: 'kube-system', labels: { 'k8s-app': 'kube-dns', [broken ? 'team' : 'eks.*/component']: 'core???' } }));
  twins('the labels of aws-eks-v2', STRANDED, (t, broken) => new VerifiedFargateClusterV2(t.stack, 'Cluster', {
    version: eksV2.KubernetesVersion.V1_35,
    defaultProfile: { selectors: [{ namespace: 'kube-system', labels: { 'k8s-app': broken ? 'coredns' : 'kube-dns' } }] },
  }));
  twins('the add-on, with no nodes', STRANDED, (t, broken) => {
    Aspects.of(t.app).add(new ClusterChecks());
    new eks.Addon(t.stack, 'Dns', { addonName: 'coredns', cluster: new eks.Cluster(t.stack, 'Cluster', { ...t.clusterProps(), defaultCapacity: broken ? 0 : 2 }) });
  });
  twins('the add-on, outside Auto Mode', STRANDED, (t, broken) => {
    Aspects.of(t.app).add(new ClusterChecks());
    const noNodes = { defaultCapacityType: eksV2.DefaultCapacityType.NODEGROUP, defaultCapacity: 0 };
    new eksV2.Addon(t.stack, 'Dns', { addonName: 'coredns', cluster: new eksV2.Cluster(t.stack, 'Cluster', { version: eksV2.KubernetesVersion.V1_35, ...broken && noNodes }) });
  });
  sound('a namespace that is a parameter', (t) => selecting(t, { namespace: new CfnParameter(t.stack, 'Namespace').valueAsString }));
  sound('a node group', (t) => elsewhere(t).addNodegroupCapacity('System'));
  sound('Karpenter', (t) => elsewhere(t).addHelmChart('Karpenter', { chart: 'karpenter', repository: 'oci://public.ecr.aws/karpenter/karpenter' }));
  sound('a profile for Karpenter, which something else installs', (t) => selecting(t, { namespace: 'karpenter' }));
  sound('a cluster with no CoreDNS', (t) => t.cluster({ bootstrapSelfManagedAddons: false, defaultProfile: { selectors: [{ namespace: 'batch' }] } }));
});

describe('subnets that EKS refuses', () => {
  const REFUSED = ['subnet-unsuitable'];
  twins('one zone', REFUSED, (t, broken) => t.cluster({ vpc: t.vpc(['edge', 'work'], { maxAzs: broken ? 1 : 2 }) }));
  twins('one zone, in a stack with no region', REFUSED, (t, broken) => t.cluster({ vpc: t.vpc(['edge', 'work'], { maxAzs: broken ? 1 : 2 }) }), { region: null });
  twins('a barred zone ID', [...REFUSED, 'unverified'], (t, broken) => {
    const subnet = t.cluster().vpc.privateSubnets[0].node.defaultChild as ec2.CfnSubnet;
    subnet.availabilityZone = undefined;
    subnet.availabilityZoneId = broken ? 'use1-az3' : 'use1-az2';
  }, { region: 'us-east-1' });
  twins('a public subnet in a profile', REFUSED, (t, broken) => {
    const vpc = t.vpc(['edge', 'work']);
    t.cluster({ vpc }).addFargateProfile('Web', { vpc, subnetSelection: { subnetGroupName: broken ? 'edge' : 'work' }, selectors: [{ namespace: 'web' }] });
  });
  twins('no private subnet for the default profile', REFUSED, (t, broken) =>
    t.cluster({ vpc: t.vpc(['edge', 'work']), vpcSubnets: [{ subnetGroupName: broken ? 'edge' : 'work' }] }));
});

describe('the VPC\'s DNS', () => {
  for (const attribute of ['EnableDnsSupport', 'EnableDnsHostnames']) {
    twins(`${attribute} off`, ['vpc-dns'], (t, broken) => (t.cluster().vpc.node.defaultChild as ec2.CfnVPC).addPropertyOverride(attribute, String(!broken)));
  }
  twins('hostnames left at their default', ['vpc-dns'], (t, broken) =>
    (t.cluster().vpc.node.defaultChild as ec2.CfnVPC).addPropertyDeletionOverride(broken ? 'EnableDnsHostnames' : 'EnableDnsSupport'));
});

describe('versions', () => {
  const UNSUPPORTED = ['unsupported-version'];
  twins('one that EKS no longer creates', UNSUPPORTED, (t, broken) => t.cluster({ version: eks.KubernetesVersion.of(broken ? '1.31' : '1.32') }));
  twins('an old kubectl', UNSUPPORTED, (t, broken) => t.cluster({ kubectlLayer: new (broken ? KubectlV26Layer : KubectlV35Layer)(t.stack, 'Layer') }));
  twins('a kubectl two minors ahead', UNSUPPORTED, (t, broken) =>
    t.cluster({ version: eks.KubernetesVersion.of(broken ? '1.33' : '1.34'), kubectlLayer: new KubectlV35Layer(t.stack, 'Layer') }));
  sound('a version that is a parameter', (t) => t.cluster({ version: eks.KubernetesVersion.of(new CfnParameter(t.stack, 'Version').valueAsString) }));
});
