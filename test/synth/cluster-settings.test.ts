import { KubectlV26Layer } from '@aws-cdk/lambda-layer-kubectl-v26';
import { KubectlV35Layer } from '@aws-cdk/lambda-layer-kubectl-v35';
import { CfnParameter } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as eks from 'aws-cdk-lib/aws-eks';
import { lookupContext, TestApp } from '../support/app';
import { noted, twins } from '../support/twins';

describe('subnets that EKS refuses', () => {
  const REFUSED = ['subnet-unsuitable'];
  twins('one zone', REFUSED, (t, broken) => t.cluster({ vpc: t.vpc(['edge', 'work'], { maxAzs: broken ? 1 : 2 }) }));
  twins('one zone, in a stack with no region', REFUSED, (t, broken) => t.cluster({ vpc: t.vpc(['edge', 'work'], { maxAzs: broken ? 1 : 2 }) }), { region: null });
  twins('a barred zone ID', REFUSED, (t, broken) => {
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
  twins('a profile in subnets that are imported as public', [...REFUSED, 'unverified'], (t, broken) => {
    const vpc = ec2.Vpc.fromVpcAttributes(t.stack, 'Vpc', {
      vpcId: 'vpc-1', availabilityZones: ['eu-west-1a', 'eu-west-1b'], publicSubnetIds: ['subnet-1', 'subnet-2'], privateSubnetIds: ['subnet-3', 'subnet-4'],
    });
    t.cluster({ vpc }).addFargateProfile('Web', { vpc, subnetSelection: { subnetGroupName: broken ? 'Public' : 'Private' }, selectors: [{ namespace: 'web' }] });
  }, { twinIsUnverified: true });
  twins('only subnets that a lookup calls public', REFUSED, (t, broken) => t.cluster(broken
    ? { vpc: ec2.Vpc.fromLookup(t.stack, 'Vpc', { vpcId: 'vpc-1' }), vpcSubnets: [{ subnetGroupName: 'data' }] }
    : {}), { context: lookupContext('vpc-1', 'Public') });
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
  test('the layer for a retired version is not the only one offered', () => {
    const t = new TestApp();
    t.cluster({ version: eks.KubernetesVersion.of('1.26'), kubectlLayer: new KubectlV35Layer(t.stack, 'Layer') });
    expect(t.synth().findings.map(({ message }) => message).join()).toMatch(/KubectlV26Layer from \S+, or if you change the version, to the layer/);
  });
  noted('a version that is a parameter', /Kubernetes version/, (t) => t.cluster({ version: eks.KubernetesVersion.of(new CfnParameter(t.stack, 'Version').valueAsString) }));
});
