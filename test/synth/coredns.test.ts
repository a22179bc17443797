// Whether CoreDNS will run.
import { Aspects, CfnParameter, CustomResource, Fn } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as eks from 'aws-cdk-lib/aws-eks';
import * as eksV2 from 'aws-cdk-lib/aws-eks-v2';
import { Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { ClusterChecks, VerifiedFargateClusterV2 } from '../../lib';
import { TestApp } from '../support/app';
import { COREDNS } from '../support/deployment';
import { addon, bareCluster, BATCH_TAINT, KARPENTER, laterStack, rawCluster } from '../support/stock';
import { ofType } from '../support/template';
import { noted, sound, twins } from '../support/twins';

const STRANDED = ['coredns-unschedulable'];

describe('where CoreDNS runs', () => {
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
    const cluster = bareCluster(t);
    addon(t, cluster, 'coredns');
    if (!broken) cluster.addNodegroupCapacity('Nodes');
  });
  twins('the add-on, outside Auto Mode', STRANDED, (t, broken) => {
    Aspects.of(t.app).add(new ClusterChecks());
    const noNodes = { defaultCapacityType: eksV2.DefaultCapacityType.NODEGROUP, defaultCapacity: 0 };
    new eksV2.Addon(t.stack, 'Dns', { addonName: 'coredns', cluster: new eksV2.Cluster(t.stack, 'Cluster', { version: eksV2.KubernetesVersion.V1_35, ...broken && noNodes }) });
  });
  noted('a namespace that is a parameter', /can run CoreDNS/, (t) => selecting(t, { namespace: new CfnParameter(t.stack, 'Namespace').valueAsString }));
  sound('a node group', (t) => elsewhere(t).addNodegroupCapacity('System'));
  noted('a profile for Karpenter, which something else installs', /Karpenter/, (t) => selecting(t, { namespace: 'karpenter' }));
  noted('a cluster with no CoreDNS', /installs no CoreDNS/, (t) => t.cluster({ bootstrapSelfManagedAddons: false, defaultProfile: { selectors: [{ namespace: 'batch' }] } }));
});

describe('nodes that refuse it', () => {
  const tainted = (t, taint, props = {}) => {
    const cluster = bareCluster(t, props);
    cluster.addNodegroupCapacity('Nodes', { taints: [{ ...BATCH_TAINT, ...taint }] });
    return cluster;
  };
  const tolerating = (value) => JSON.stringify({ tolerations: [{ key: 'batch', value }] });

  twins('a taint', STRANDED, (t, broken) => tainted(t, broken ? {} : { key: 'CriticalAddonsOnly' }));
  twins('a taint that is more than a preference', STRANDED, (t, broken) => tainted(t, { effect: eks.TaintEffect[broken ? 'NO_EXECUTE' : 'PREFER_NO_SCHEDULE'] }));
  twins('a taint, with access entries', STRANDED, (t, broken) => {
    const cluster = tainted(t, {}, { authenticationMode: eks.AuthenticationMode.API });
    if (!broken) cluster.addNodegroupCapacity('System');
  });
  twins('a toleration for another value', STRANDED, (t, broken) => addon(t, tainted(t, {}), 'coredns', { configurationValues: tolerating(broken ? 'false' : 'true') }));
  twins('a managed group with a Windows image of its own', [...STRANDED, 'unverified'], (t, broken) => {
    const userData = Fn.base64(broken ? '& $EKSBinDir\\Start-EKSBootstrap.ps1' : 'nodeadm init');
    const { ref: id } = new ec2.CfnLaunchTemplate(t.stack, 'Launch', { launchTemplateData: { imageId: 'ami-1', userData } });
    rawCluster(t, t.vpc(['edge', 'work']).privateSubnets).addNodes({ launchTemplate: { id } });
  }, { twinIsUnverified: true });
  twins('a taint in the user data', STRANDED, (t, broken) => bareCluster(t, { version: eks.KubernetesVersion.V1_32 }).addAutoScalingGroupCapacity('Nodes', {
    instanceType: new ec2.InstanceType('m5.large'),
    bootstrapOptions: { kubeletExtraArgs: `--register-with-taints=batch=true:${broken ? 'NoSchedule' : 'PreferNoSchedule'}` },
  }));
  twins('Windows', STRANDED, (t, broken) =>
    bareCluster(t).addNodegroupCapacity('Nodes', { amiType: eks.NodegroupAmiType[broken ? 'WINDOWS_CORE_2022_X86_64' : 'BOTTLEROCKET_X86_64'] }));
  sound('a taint that the EBS driver removes', (t) => addon(t, tainted(t, { key: 'ebs.csi.aws.com/agent-not-ready' }), 'aws-ebs-csi-driver'));
  noted('a taint that an agent from elsewhere may remove', /can run CoreDNS/, (t) => tainted(t, { key: 'node.cilium.io/agent-not-ready' }));
  noted('a group that starts with no nodes', /can run CoreDNS/, (t) => bareCluster(t).addNodegroupCapacity('Nodes', { minSize: 0, desiredSize: 0, maxSize: 2 }));
  test('are not awaited by the CoreDNS step if they come later', () => {
    const t = new TestApp();
    const { clusterName, vpc } = t.cluster({ defaultProfile: { selectors: [{ namespace: 'batch' }] } });
    const subnets = vpc.privateSubnets.map(({ subnetId }) => subnetId);
    new eks.CfnNodegroup(laterStack(t), 'Nodes', { clusterName, subnets, nodeRole: 'arn', taints: [BATCH_TAINT] });
    expect(ofType(t.synth().templates.Main, COREDNS)[0].Properties.Due).toBe('false');
  });
  noted('a patch that adds tolerations', /can run CoreDNS/, (t) => new eks.KubernetesPatch(t.stack, 'Patch', {
    cluster: tainted(t, {}), resourceName: 'deployment/coredns', applyPatch: { spec: { template: { spec: { tolerations: [] } } } }, restorePatch: {},
  }));
});

describe('pods that are older than their profile', () => {
  const onFargate = (t) => {
    const cluster = bareCluster(t);
    cluster.addFargateProfile('System', { selectors: [{ namespace: 'kube-system' }] });
    return cluster;
  };
  const profileAndAddon = (t) => {
    const cluster = rawCluster(t, t.vpc(['edge', 'work']).privateSubnets);
    return [cluster.addProfile(), addon(t, cluster, 'coredns')];
  };

  twins('with no patch', STRANDED, (t, broken) => {
    const cluster = onFargate(t);
    if (!broken) new eks.KubernetesPatch(t.stack, 'Patch', { cluster, resourceName: 'deployment/coredns', applyPatch: {}, restorePatch: {} });
  });
  twins('with the compute type EC2 and no nodes', STRANDED, (t, broken) => t.cluster({ coreDnsComputeType: broken ? eks.CoreDnsComputeType.EC2 : undefined }));
  twins('with the add-on first', STRANDED, (t, broken) => {
    const [profile, dns] = profileAndAddon(t);
    (broken ? profile : dns).node.addDependency(broken ? dns : profile);
  });
  noted('an add-on beside the profile', /restarts CoreDNS/, profileAndAddon);
  noted('a custom resource that is given the cluster', /restarts CoreDNS/, (t) =>
    new CustomResource(t.stack, 'Restart', { serviceToken: 'arn', properties: { Cluster: onFargate(t).clusterName } }));
  sound('a CoreDNS of the app\'s own', (t) => onFargate(t).addHelmChart('Dns', { chart: 'coredns', repository: 'https://charts.example.com' }));
});

describe('Karpenter as the only source of nodes', () => {
  function karpenter(t, props, cluster = bareCluster(t)) {
    cluster.addFargateProfile('Karpenter', { selectors: [{ namespace: 'karpenter' }] });
    cluster.addHelmChart('Karpenter', { ...KARPENTER, ...props });
    const nodeRole = new Role(t.stack, 'NodeRole', { assumedBy: new ServicePrincipal('ec2.amazonaws.com') });
    cluster.awsAuth.addRoleMapping(nodeRole, { username: 'system:node:{{EC2PrivateDNSName}}', groups: ['system:nodes'] });
  }
  const unverifiedTwin = { twinIsUnverified: true };
  const DEADLOCK = [...STRANDED, 'unverified'];

  twins('with its default DNS policy', DEADLOCK, (t, broken) => karpenter(t, { values: broken ? {} : { dnsPolicy: 'Default' } }), unverifiedTwin);
  twins('from 0.34 on', DEADLOCK, (t, broken) => karpenter(t, { version: broken ? '0.34.0' : 'v0.33.1' }), unverifiedTwin);
  twins('outside the network of its host', DEADLOCK, (t, broken) => karpenter(t, { values: { hostNetwork: !broken } }), unverifiedTwin);
  noted('one that comes from manifests', /Karpenter/, (t) => t.cluster({ defaultProfile: { selectors: [{ namespace: 'batch' }] } })
    .addManifest('Karpenter', { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'karpenter', namespace: 'batch' } }));
  test.each([{}, { dnsPolicy: 'Default' }])('is not awaited by the CoreDNS step, with the values %j', (values) => {
    const t = new TestApp();
    karpenter(t, { values }, t.cluster({ defaultProfile: { selectors: [{ namespace: 'batch' }] } }));
    expect(ofType(t.synth().templates.Main, COREDNS)[0].Properties).toMatchObject({ Due: 'false', Nodes: 'maybe' });
  });
});
