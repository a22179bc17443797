// Whether the cluster will get a node that is Ready.
import { CfnParameter, CfnResource, CfnStack, CustomResource } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as eks from 'aws-cdk-lib/aws-eks';
import { CfnFunction } from 'aws-cdk-lib/aws-lambda';
import { TestApp } from '../support/app';
import { addon, autoModeCluster, bareCluster, isolated, laterStack, manifest, NODE_SERVICES, nodeCluster, rawCluster, ROLE } from '../support/stock';
import { noted, sound, twins } from '../support/twins';

const IMAGES = ['ecr.api', 'ecr.dkr', 's3'];
const EDGE = { subnetGroupName: 'edge' };
const withoutAddresses = (vpc) => vpc.publicSubnets.forEach((subnet) => { subnet.node.defaultChild.mapPublicIpOnLaunch = false; });

describe('Auto Mode', () => {
  twins('in isolated subnets', [`no-egress ${IMAGES.join(' ')}`], (t, broken) => autoModeCluster(t, isolated(t, broken ? [] : IMAGES)));
  twins('in the public subnets of the cluster', [`no-egress ${IMAGES.join(' ')}`], (t, broken) => {
    const { vpc } = autoModeCluster(t, { vpc: t.vpc(['edge', 'work']) });
    if (broken) withoutAddresses(vpc);
  });
  twins('with Pod Identity', ['no-egress eks-auth'], (t, broken) => {
    const { clusterName } = autoModeCluster(t, isolated(t, broken ? IMAGES : [...IMAGES, 'eks-auth']));
    new eks.CfnPodIdentityAssociation(t.stack, 'Identity', { clusterName, namespace: 'shop', serviceAccount: 'shop', roleArn: ROLE });
  });
  noted('with no built-in pool', /NodeClass/, (t) => autoModeCluster(t, { ...isolated(t, []), compute: { nodePools: [] } }));
  sound('a NodePool that only refers to the default NodeClass', (t) => {
    const cluster = autoModeCluster(t, { kubectlProviderOptions: { kubectlLayer: t.clusterProps().kubectlLayer } });
    const spec = { template: { spec: { nodeClassRef: { group: 'eks.amazonaws.com', kind: 'NodeClass', name: 'default' } } } };
    cluster.addManifest('Pool', { apiVersion: 'karpenter.sh/v1', kind: 'NodePool', metadata: { name: 'pool' }, spec });
  });
  noted('a node group beside it', /will get a CNI/, (t) => autoModeCluster(t).addNodegroupCapacity('Nodes'));
});

describe('a cluster that starts with no add-ons', () => {
  const NO_CNI = ['no-cni'];
  const withoutAddons = (t) => {
    const cluster = bareCluster(t, { bootstrapSelfManagedAddons: false, version: eks.KubernetesVersion.V1_32 });
    ['coredns', 'kube-proxy'].forEach((name) => addon(t, cluster, name));
    return cluster;
  };
  const withNodes = (t, props = {}) => {
    const cluster = withoutAddons(t);
    return { cluster, nodes: cluster.addNodegroupCapacity('Nodes', props) };
  };
  const chart = (cluster, name) => cluster.addHelmChart('Chart', { chart: name, repository: 'https://charts.example.com' });

  twins('with no CNI', NO_CNI, (t, broken) => addon(t, withNodes(t).cluster, broken ? 'eks-pod-identity-agent' : 'vpc-cni'));
  twins('whose CNI waits for the cluster construct, which holds the nodes', NO_CNI, (t, broken) => {
    const { cluster } = withNodes(t);
    addon(t, cluster, 'vpc-cni').node.addDependency(broken ? cluster : cluster.vpc);
  });
  twins('whose CNI is in a later stack', NO_CNI, (t, broken) => addon(t, withNodes(t).cluster, 'vpc-cni', {}, broken ? laterStack(t) : t.stack));
  twins('whose CNI waits for a group that has nodes', NO_CNI, (t, broken) => {
    const { cluster, nodes } = withNodes(t, { minSize: 0, maxSize: 2, desiredSize: broken ? 1 : 0 });
    addon(t, cluster, 'vpc-cni').node.addDependency(nodes);
  }, { twinIsUnverified: true });
  twins('with a chart that is known to be no CNI', NO_CNI, (t, broken) => chart(withNodes(t).cluster, broken ? 'metrics-server' : 'cilium'));
  twins('with self-managed nodes, for which the CNI may wait', NO_CNI, (t, broken) => {
    const cluster = withoutAddons(t);
    const nodes = cluster.addAutoScalingGroupCapacity('Nodes', { instanceType: new ec2.InstanceType('m5.large') });
    if (!broken) addon(t, cluster, 'vpc-cni').node.addDependency(nodes);
  });
  noted('no kube-proxy', /installs no kube-proxy/, (t) => {
    const cluster = bareCluster(t, { bootstrapSelfManagedAddons: false });
    cluster.addNodegroupCapacity('Nodes');
    ['coredns', 'vpc-cni'].forEach((name) => addon(t, cluster, name));
  });
  noted('a chart that we do not know', /will get a CNI/, (t) => chart(withNodes(t).cluster, 'our-network'));
  noted('a DaemonSet', /will get a CNI/, (t) => manifest(withNodes(t).cluster, 'DaemonSet'));
  noted('a custom resource that is given the cluster', /will get a CNI/, (t) =>
    new CustomResource(t.stack, 'Setup', { serviceToken: 'arn', properties: { Cluster: withNodes(t).cluster.clusterName } }));
});

describe('managed nodes in public subnets', () => {
  const inPublic = (t, groupProps = {}) => {
    const vpc = t.vpc(['edge', 'work']);
    t.endpoints(vpc, NODE_SERVICES);
    return nodeCluster(t, { vpc }, { subnets: EDGE, ...groupProps }).vpc;
  };
  twins('that assign no address, although there are endpoints', ['subnet-unsuitable'], (t, broken) => {
    const vpc = inPublic(t);
    if (broken) withoutAddresses(vpc);
  });
  sound('an address from the launch template', (t) => {
    const launch = new ec2.CfnLaunchTemplate(t.stack, 'Launch', { launchTemplateData: { networkInterfaces: [{ deviceIndex: 0, associatePublicIpAddress: true }] } });
    withoutAddresses(inPublic(t, { launchTemplateSpec: { id: launch.ref } }));
  });
});

describe('Amazon Linux 2', () => {
  const raw = (t, props) => rawCluster(t, t.vpc(['edge', 'work']).privateSubnets, { version: '1.33' }).addNodes(props);
  for (const amiType of ['AL2_x86_64', 'AL2_x86_64_GPU', 'AL2_ARM_64']) {
    twins(amiType, ['unsupported-version'], (t, broken) => raw(t, { amiType, version: broken ? undefined : '1.32' }));
  }
  noted('a cluster that names no version', /names no Kubernetes version/, (t) =>
    rawCluster(t, t.vpc(['edge', 'work']).privateSubnets, { version: undefined }).addNodes({ amiType: 'AL2_x86_64' }));
  sound('its successor', (t) => raw(t, { amiType: 'AL2023_x86_64_STANDARD' }));
  test('in the default capacity is never passed over in silence', () => {
    const t = new TestApp({ context: { '@aws-cdk/aws-eks:defaultToAL2023': false } });
    bareCluster(t, { defaultCapacity: 2 });
    expect(t.synth().findings).toMatchObject([{ message: expect.stringMatching(/Amazon Linux 2.*AL2023/s) }]);
  });
});

describe('an IPv6 cluster', () => {
  const IPV6 = { kubernetesNetworkConfig: { ipFamily: 'ipv6' } };
  const dualStack = (t) => t.vpc(['edge', 'work'], { ipProtocol: ec2.IpProtocol.DUAL_STACK }).privateSubnets;
  const unassigned = (t) => dualStack(t).map((subnet) => {
    subnet.node.defaultChild.assignIpv6AddressOnCreation = false;
    return subnet;
  });
  twins('in subnets with no IPv6 range', ['subnet-unsuitable'], (t, broken) => nodeCluster(t, {
    ipFamily: 'ipv6', vpc: t.vpc(['edge', 'work'], broken ? {} : { ipProtocol: ec2.IpProtocol.DUAL_STACK }),
  }));
  twins('whose ranges are resources of their own', ['subnet-unsuitable'], (t, broken) => {
    const { privateSubnets } = t.vpc(['edge', 'work']);
    rawCluster(t, privateSubnets, IPV6);
    privateSubnets.slice(broken ? 1 : 0).forEach(({ subnetId }, i) => new ec2.CfnSubnetCidrBlock(t.stack, `Range${i}`, { subnetId, ipv6CidrBlock: `2001:db8:${i}::/64` }));
  });
  twins('whose subnets assign no address, which only nodes need', ['subnet-unsuitable'], (t, broken) => {
    const cluster = rawCluster(t, unassigned(t), IPV6);
    if (broken) cluster.addNodes();
  });
  sound('a custom resource that may turn the assignment on', (t) => {
    const subnets = unassigned(t);
    rawCluster(t, subnets, IPV6).addNodes();
    new CustomResource(t.stack, 'Assign', { serviceToken: 'arn', properties: { Subnets: subnets.map(({ subnetId }) => subnetId) } });
  });
  noted('subnets that synth cannot see', /IPv6 ranges of subnets subnet-1 and subnet-2/, (t) => rawCluster(t, ['subnet-1', 'subnet-2'], IPV6));
});

describe('nodes from elsewhere', () => {
  const withCoreDns = (t, props = {}) => {
    const cluster = rawCluster(t, t.vpc(['edge', 'work']).privateSubnets, { name: 'shop', ...props });
    addon(t, cluster, 'coredns');
    return cluster;
  };
  const hyperPod = (t, ClusterArn) => new CfnResource(t.stack, 'HyperPod', { type: 'AWS::SageMaker::Cluster', properties: { Orchestrator: { Eks: { ClusterArn } } } });
  const arnOf = (name) => `arn:aws:eks:eu-west-1:111122223333:cluster/${name}`;

  noted('HyperPod, by the attribute', /HyperPod/, (t) => hyperPod(t, withCoreDns(t).attrArn));
  noted('HyperPod, by an ARN that is built from the name', /HyperPod/, (t) => hyperPod(t, arnOf(withCoreDns(t).ref)));
  noted('HyperPod, by a parameter', /HyperPod/, (t) => [withCoreDns(t), hyperPod(t, new CfnParameter(t.stack, 'Arn').valueAsString)]);
  twins('HyperPod of another cluster', ['coredns-unschedulable'], (t, broken) => [withCoreDns(t), hyperPod(t, arnOf(broken ? 'other' : 'shop'))], { twinIsUnverified: true });
  twins('an outside template that speaks of nodes', ['coredns-unschedulable'], (t, broken) => new CfnStack(t.stack, 'More', {
    templateUrl: 'https://example.com/template', parameters: { Cluster: withCoreDns(t).ref, [broken ? 'Dashboard' : 'InstanceType']: 'large' },
  }), { twinIsUnverified: true });
  noted('a custom resource whose function is told the cluster', /what Create does/, (t) => {
    withCoreDns(t);
    const { attrArn } = new CfnFunction(t.stack, 'Function', { code: { imageUri: 'image' }, role: ROLE, environment: { variables: { HYPERPOD_ON: arnOf('shop') } } });
    new CustomResource(t.stack, 'Create', { serviceToken: attrArn });
  });
  noted('hybrid nodes', /hybrid nodes/, (t) => withCoreDns(t, { remoteNetworkConfig: { remoteNodeNetworks: [{ cidrs: ['10.9.0.0/16'] }] } }));
  noted('a node role that no group uses', /node role/, (t) =>
    new eks.CfnAccessEntry(t.stack, 'Entry', { clusterName: withCoreDns(t).ref, principalArn: ROLE, type: 'EC2_LINUX' }));
});
