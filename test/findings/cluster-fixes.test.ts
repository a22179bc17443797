// The fixes that change the cluster, its nodes or what it installs.
import { Aspects, Stage } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as eks from 'aws-cdk-lib/aws-eks';
import * as eksV2 from 'aws-cdk-lib/aws-eks-v2';
import { Construct } from 'constructs';
import { ClusterPreflight, ClusterChecks } from '../../lib';
import { fixes, itemsOf, named } from '../support/fixes';
import { rawNetwork } from '../support/raw-network';
import { addon, bareCluster, BATCH_TAINT, KARPENTER, laterStack, manifest, nodeCluster, rawCluster, ROLE } from '../support/stock';

const [EDGE, WORK] = [{ subnetGroupName: 'edge' }, { subnetGroupName: 'work' }];

/** A raw cluster in subnets that have a way out. */
function soundRawCluster(t, props = {}, access?) {
  const net = rawNetwork(t);
  net.routeDataTo(net.addNat());
  return Object.assign(rawCluster(t, net.data, props, access), { net });
}

const tolerationsAskedFor = (says, where) => JSON.parse(says(new RegExp(`add (.*) to the tolerations in ${where}`))?.[1] ?? '[]');

describe('where pods run, in the terms of L2 props', () => {
  /** Makes the edits that give pods a place, and returns the hosts that it has added. */
  function addHosts(says, cluster) {
    const [, namespace] = says(/give a Fargate profile the selector \{ namespace: '(.*?)' \}/) ?? [];
    return [
      ...namespace ? [cluster.addFargateProfile('More', { selectors: [{ namespace }] })] : [],
      ...says(/add a Linux node group with no taints, with addNodegroupCapacity/) ? [cluster.addNodegroupCapacity('More')] : [],
    ];
  }
  function addCoreDns(t, says, cluster, profile = addHosts(says, cluster)[0]) {
    const [, configurationValues] = says(/add a CfnAddon for coredns that depends on .*, with configurationValues '(.*?)' and resolveConflicts 'OVERWRITE'/) ?? [];
    if (configurationValues) addon(t, cluster, 'coredns', { configurationValues, resolveConflicts: 'OVERWRITE' }).node.addDependency(profile);
  }
  function addTainted(t, says, taint = BATCH_TAINT, props = {}) {
    const cluster = bareCluster(t, props);
    cluster.addNodegroupCapacity('Nodes', { taints: says(/remove \S+ from the taints of/) ? [] : [taint] });
    return cluster;
  }

  fixes('CoreDNS, which no profile selects', /selector/, (t, says) => addHosts(says, t.cluster({ defaultProfile: { selectors: [{ namespace: 'shop' }] } })));
  fixes('CoreDNS on tainted nodes', /taints/, (t, says) => addCoreDns(t, says, addTainted(t, says)));
  fixes('its add-on on tainted nodes', /tolerations/, (t, says) => {
    const cluster = addTainted(t, says);
    const [profile, tolerations] = [addHosts(says, cluster)[0], tolerationsAskedFor(says, 'the configuration values of add-on')];
    const comesLast = says(/make add-on \S+ depend on that profile with node.addDependency/);
    const dns = new eks.Addon(t.stack, 'Dns', { cluster, addonName: 'coredns', configurationValues: comesLast ? { computeType: 'fargate' } : { tolerations } });
    if (comesLast) dns.node.addDependency(profile);
  });
  fixes('an add-on that keeps CoreDNS on EC2, with no nodes', /computeType/, (t, says) => {
    const cluster = t.cluster();
    addHosts(says, cluster);
    const computeType = says(/set computeType to fargate in the configuration values of add-on/) ? 'fargate' : 'ec2';
    new eks.Addon(t.stack, 'Dns', { cluster, addonName: 'coredns', configurationValues: { computeType } });
  });
  fixes('CoreDNS on self-managed nodes with a taint', /from the user data/, (t, says) => {
    const cluster = bareCluster(t, { version: eks.KubernetesVersion.V1_32 });
    const kubeletExtraArgs = says(/remove batch=true:NoSchedule from the user data of/) ? '' : '--register-with-taints=batch=true:NoSchedule';
    cluster.addAutoScalingGroupCapacity('Nodes', { instanceType: new ec2.InstanceType('m5.large'), bootstrapOptions: { kubeletExtraArgs } });
    addCoreDns(t, says, cluster);
  });
  fixes('CoreDNS on Windows', /Linux/, (t, says) => {
    const cluster = bareCluster(t);
    cluster.addNodegroupCapacity('Nodes', { amiType: eks.NodegroupAmiType.WINDOWS_CORE_2022_X86_64 });
    addCoreDns(t, says, cluster);
  });
  fixes('CoreDNS that nothing restarts', /verifyCoreDns/, (t, says) => {
    const cluster = bareCluster(t);
    if (says(/set verifyCoreDns: true on a ClusterPreflight/)) new ClusterPreflight(t.stack, 'Preflight', { cluster, verifyCoreDns: true });
    addHosts(says, cluster);
    addCoreDns(t, says, cluster, cluster.addFargateProfile('System', { selectors: [{ namespace: 'kube-system' }] }));
  });
  fixes('CoreDNS that waits for Karpenter', /dnsPolicy/, (t, says) => {
    const cluster = bareCluster(t);
    cluster.addFargateProfile('Karpenter', { selectors: [{ namespace: 'karpenter' }] });
    cluster.addHelmChart('Karpenter', { ...KARPENTER, values: { dnsPolicy: says(/set dnsPolicy: '(\w+)' in the values of chart/)?.[1] } });
    addCoreDns(t, says, cluster);
  });

  const SHOP = { chart: 'shop', repository: 'https://charts.example.com', namespace: 'shop', wait: true };
  fixes('a chart that no profile selects', /selector/, (t, says) => {
    const cluster = t.cluster();
    cluster.addHelmChart('Shop', SHOP);
    addHosts(says, cluster);
  });
  fixes('a chart on tainted nodes', /tolerations/, (t, says) => {
    const cluster = addTainted(t, says, { ...BATCH_TAINT, key: 'CriticalAddonsOnly' });
    cluster.addHelmChart('Alb', { ...SHOP, chart: 'aws-load-balancer-controller', values: { tolerations: tolerationsAskedFor(says, 'the values of chart') } });
    addHosts(says, cluster);
  });
  fixes('an AlbController on tainted nodes', /additionalHelmChartValues/, (t, says) => {
    const additionalHelmChartValues = { tolerations: tolerationsAskedFor(says, 'the values of .* its additionalHelmChartValues') };
    const albController = { version: eks.AlbControllerVersion.V2_8_2, additionalHelmChartValues };
    addHosts(says, addTainted(t, says, { ...BATCH_TAINT, key: 'CriticalAddonsOnly' }, { albController }));
  });
  fixes('an AlbController in a cluster with no hosts', /node group/, (t, says) =>
    addCoreDns(t, says, bareCluster(t, { albController: { version: eks.AlbControllerVersion.V2_8_2 } })));
  fixes('a chart whose nodes wait for it', /^create .* before/, (t, says) => {
    const cluster = bareCluster(t);
    const [nodes, chart] = [cluster.addNodegroupCapacity('Nodes'), cluster.addHelmChart('Shop', SHOP)];
    const [later, earlier] = says(/create .*Nodes.* before chart "shop"/) ? [chart, nodes] : [nodes, chart];
    later.node.addDependency(earlier);
    addHosts(says, cluster);
  });
  fixes('an image in another partition', /repository/, (t, says) => {
    const repository = says(/the repository prop of an AlbController, to a copy of the image in ECR in cn-north-1/) ? '111122223333.dkr.ecr.cn-north-1.amazonaws.com.cn/alb' : undefined;
    bareCluster(t, { albController: { version: eks.AlbControllerVersion.V2_8_2, repository } }).addNodegroupCapacity('Nodes');
  }, { region: 'cn-north-1' });
});

describe('where pods run, in the terms of CloudFormation properties', () => {
  const addLinux = (t, says, cluster) => says(/add an AWS::EKS::Nodegroup that runs Linux and has no Taints/) && cluster.addNodes({}, new Construct(t.stack, 'More'));

  function addCoreDns(t, says, cluster, profile) {
    const [, configurationValues] = says(/add an AWS::EKS::Addon for coredns that DependsOn .*, with ConfigurationValues '(.*?)' and ResolveConflicts OVERWRITE/) ?? [];
    if (configurationValues) addon(t, cluster, 'coredns', { configurationValues, resolveConflicts: 'OVERWRITE' }).addDependency(profile);
  }
  fixes('CoreDNS on tainted nodes', /Taints/, (t, says) => {
    const cluster = soundRawCluster(t);
    cluster.addNodes({ taints: says(/remove batch=true:NoSchedule from the Taints of/) ? [] : [BATCH_TAINT] });
    addLinux(t, says, cluster);
    const [, namespace] = says(/add Namespace: (\S+) to the Selectors of an AWS::EKS::FargateProfile/) ?? [];
    addCoreDns(t, says, cluster, namespace && cluster.addProfile(namespace));
  });
  fixes('an add-on that comes before its profile', /DependsOn/, (t, says) => {
    const cluster = soundRawCluster(t);
    const [, configurationValues] = says(/make add-on \S+ depend on .* with DependsOn or addDependency\(\), and not the other way, and put '(.*)' in its configuration values/) ?? [];
    const [profile, dns] = [cluster.addProfile(), addon(t, cluster, 'coredns', { configurationValues })];
    (configurationValues ? dns : profile).addDependency(configurationValues ? profile : dns);
    addLinux(t, says, cluster);
  });
});

describe('a CNI', () => {
  const NO_ADDONS = { bootstrapSelfManagedAddons: false };
  const accept = (t, says) => t.acknowledge(t.stack, says(/acknowledge (\S+)/)?.[1]);

  fixes('an L2 that has none', /CfnAddon/, (t, says) => {
    const cluster = bareCluster(t, NO_ADDONS);
    cluster.addNodegroupCapacity('Nodes');
    if (says(/add a CfnAddon for vpc-cni that does not depend on/)) addon(t, cluster, 'vpc-cni');
    accept(t, says);
  });
  fixes('an L1 that has none', /AWS::EKS::Addon/, (t, says) => {
    const cluster = soundRawCluster(t, NO_ADDONS);
    cluster.addNodes();
    if (says(/add an AWS::EKS::Addon for vpc-cni that does not depend on/)) addon(t, cluster, 'vpc-cni');
    accept(t, says);
  });
  fixes('one that comes late', /or an earlier one/, (t, says) => {
    const cluster = bareCluster(t, NO_ADDONS);
    cluster.addNodegroupCapacity('Nodes');
    addon(t, cluster, 'vpc-cni', {}, says(/create .*vpc-cni.* in the stack of .* or an earlier one/) ? t.stack : laterStack(t));
    accept(t, says);
  });
});

describe('a kubectl handler outside the VPC', () => {
  const accessAskedFor = (says) => eks.EndpointAccess[says(/set endpointAccess: EndpointAccess\.(\w+), without onlyFrom/)?.[1] ?? 'PRIVATE'];
  function importInto(t, stack, says, cluster, { vpc, subnetIds, groupId }) {
    const inVpc = says(/give the import \S+ the attributes vpc, kubectlPrivateSubnetIds, and kubectlSecurityGroupId with the cluster security group/)
      && { vpc: vpc(), kubectlPrivateSubnetIds: subnetIds, kubectlSecurityGroupId: groupId };
    const { kubectlLayer } = t.clusterProps(stack);
    manifest(eks.Cluster.fromClusterAttributes(stack, 'Shop', { clusterName: cluster.clusterName ?? cluster.ref, kubectlRoleArn: ROLE, kubectlLayer, ...inVpc }));
  }

  fixes('an import of an L2', /attributes/, (t, says) => {
    const cluster = bareCluster(t, { endpointAccess: accessAskedFor(says) });
    const subnetIds = cluster.vpc.privateSubnets.map(({ subnetId }) => subnetId);
    importInto(t, laterStack(t), says, cluster, { vpc: () => cluster.vpc, subnetIds, groupId: cluster.clusterSecurityGroupId });
  });
  fixes('an import of an L1 with an allow list', /EndpointPrivateAccess/, (t, says) => {
    const cluster = soundRawCluster(t, {}, {
      endpointPrivateAccess: !!says(/set ResourcesVpcConfig.EndpointPrivateAccess: true/),
      publicAccessCidrs: says(/EndpointPublicAccess: true on the cluster, and remove its PublicAccessCidrs/) ? undefined : ['52.1.2.0/24'],
    });
    const vpc = () => ec2.Vpc.fromVpcAttributes(t.stack, 'Imported', { vpcId: cluster.net.vpc.ref, availabilityZones: ['eu-west-1a', 'eu-west-1b'] });
    const subnetIds = cluster.net.data.map(({ subnetId }) => subnetId);
    importInto(t, t.stack, says, cluster, { vpc, subnetIds, groupId: cluster.attrClusterSecurityGroupId });
  });
  fixes('an import of aws-eks-v2', /kubectlProvider/, (t, says) => {
    const cluster = nodeCluster(t, { endpointAccess: eksV2.EndpointAccess[says(/EndpointAccess\.(\w+), without onlyFrom/)?.[1] ?? 'PRIVATE'] });
    const stack = laterStack(t);
    const isInVpc = says(/give the import \S+ a kubectlProvider that has privateSubnets, and the cluster security group in securityGroups/);
    const { clusterName, vpc, clusterSecurityGroupId } = cluster;
    const attributes = { clusterName, ...isInVpc && { vpc, clusterSecurityGroupId } };
    const kubectlProvider = new eksV2.KubectlProvider(stack, 'Provider', {
      cluster: eksV2.Cluster.fromClusterAttributes(stack, 'Target', attributes),
      kubectlLayer: t.clusterProps(stack).kubectlLayer,
      ...isInVpc && { privateSubnets: cluster.vpc.privateSubnets },
    });
    manifest(eksV2.Cluster.fromClusterAttributes(stack, 'Shop', { ...attributes, kubectlProvider }));
  });
});

describe('subnets that EKS refuses', () => {
  fixes('one zone', /vpcSubnets/, (t, says) => t.cluster({ vpc: t.vpc(['edge', 'work'], { maxAzs: says(/add a subnet in another zone to vpcSubnets/) ? 2 : 1 }) }));
  fixes('one zone, in an L1', /SubnetIds/, (t, says) =>
    rawCluster(t, rawNetwork(t).data.slice(0, says(/add a subnet in another zone to ResourcesVpcConfig.SubnetIds/) ? 2 : 1)));
  fixes('a profile in a public subnet', /only private subnets/, (t, says) => {
    const cluster = soundRawCluster(t);
    cluster.addNodes();
    const profile = cluster.addProfile('shop');
    if (!says(/select only private subnets in the Subnets of/)) profile.subnets = [cluster.net.edge.subnetId];
  });
  fixes('a profile that names no subnets, in a public cluster', /add private subnets/, (t, says) => {
    const vpc = t.vpc(['edge', 'work']);
    const cluster = rawCluster(t, [...vpc.publicSubnets, ...says(/add private subnets to ResourcesVpcConfig.SubnetIds/) ? vpc.privateSubnets : []]);
    cluster.addNodes();
    cluster.addProfile('shop').subnets = undefined;
  });
  fixes('managed nodes in public subnets that assign no address', /mapPublicIpOnLaunch/, (t, says) => {
    const mapPublicIpOnLaunch = !!says(/set mapPublicIpOnLaunch: true in the subnetConfiguration of Vpc\/edgeSubnet1/);
    const subnetConfiguration = [{ name: 'edge', subnetType: ec2.SubnetType.PUBLIC, mapPublicIpOnLaunch }, { name: 'work', subnetType: ec2.SubnetType.PRIVATE_WITH_EGRESS }];
    const vpc = t.vpc([], { subnetConfiguration });
    nodeCluster(t, { vpc }, { subnets: says(/select only private subnets in the subnets of|use private subnets that route to/) ? WORK : EDGE });
  });

  fixes('no IPv6 range', /DUAL_STACK/, (t, says) =>
    nodeCluster(t, { ipFamily: 'ipv6', vpc: t.vpc(['edge', 'work'], { ipProtocol: ec2.IpProtocol[says(/set ipProtocol: IpProtocol\.(\w+) on the Vpc/)?.[1] ?? 'IPV4_ONLY'] }) }));
  fixes('no IPv6 assignment', /ipv6AssignAddressOnCreation/, (t, says) => {
    const { vpc } = nodeCluster(t, { ipFamily: 'ipv6', vpc: t.vpc(['edge', 'work'], { ipProtocol: ec2.IpProtocol.DUAL_STACK }) });
    if (!says(/and remove any override of it/)) vpc.privateSubnets.forEach(({ node }) => { node.defaultChild.assignIpv6AddressOnCreation = false; });
  });
  function rawIpv6(t, ranged, assigning) {
    const cluster = soundRawCluster(t, { kubernetesNetworkConfig: { ipFamily: 'ipv6' } });
    cluster.addNodes();
    if (ranged) new ec2.CfnVPCCidrBlock(t.stack, 'Range', { vpcId: cluster.net.vpc.ref, amazonProvidedIpv6CidrBlock: true });
    if (ranged) itemsOf(ranged).forEach((name, i) => { named(t, name).ipv6CidrBlock = `2001:db8:${i}::/64`; });
    if (assigning) itemsOf(assigning).forEach((name) => { named(t, name).assignIpv6AddressOnCreation = true; });
  }
  fixes('no IPv6 range, in L1s', /Ipv6CidrBlock/, (t, says) => {
    const [, names] = says(/an IPv6 AWS::EC2::VPCCidrBlock, and set Ipv6CidrBlock and AssignIpv6AddressOnCreation: true on (.*)/) ?? [];
    rawIpv6(t, names, names);
  });
  fixes('no IPv6 assignment, in L1s', /AssignIpv6AddressOnCreation/, (t, says) => rawIpv6(t, 'DataA and DataB', says(/set AssignIpv6AddressOnCreation: true on (.*)/)?.[1]));
});

describe('settings', () => {
  fixes('the DNS of an L2', /enableDnsHostnames/, (t, says) => {
    const settings = says(/set (.*) on Vpc/)?.slice(1).flatMap(itemsOf).map((setting) => [setting.replace(': true', ''), true]) ?? [];
    rawCluster(t, t.vpc(['data'], { enableDnsHostnames: false, ...Object.fromEntries(settings) }).isolatedSubnets);
  });
  fixes('the DNS of an L1', /EnableDnsSupport/, (t, says) => {
    const isOn = !!says(/set EnableDnsSupport: true and EnableDnsHostnames: true on Vpc/);
    rawCluster(t, rawNetwork(t, { enableDnsSupport: isOn, enableDnsHostnames: isOn }).data);
  });
  fixes('the version of an L2', /version/, (t, says) => t.cluster({ version: eks.KubernetesVersion.of(says(/set version to (\S+) or later/)?.[1] ?? '1.26') }));
  fixes('the version of an L1', /Version/, (t, says) => soundRawCluster(t, { version: says(/set Version to (\S+) or later/)?.[1] ?? '1.26' }));
  fixes('the kubectl layer', /KubectlV35Layer/, (t, says) => {
    const [, name = 'KubectlV26Layer', module = '@aws-cdk/lambda-layer-kubectl-v26'] = says(/set kubectlLayer to (\w+) from (\S+)/) ?? [];
    t.cluster({ kubectlLayer: new (jest.requireActual(module)[name])(t.stack, 'Layer') });
  });
  for (const type of ['AL2_X86_64', 'AL2_X86_64_GPU', 'AL2_ARM_64']) {
    fixes(`the image ${type}`, /amiType/, (t, says) => {
      const amiType = eks.NodegroupAmiType[says(/set amiType: NodegroupAmiType\.(\w+) on/)?.[1] ?? type];
      expect(amiType).toBeDefined();
      bareCluster(t).addNodegroupCapacity('Nodes', { amiType });
    });
  }
  fixes('the image of Inferentia nodes', /AL2023_x86_64_NEURON/, (t, says) =>
    soundRawCluster(t).addNodes({ instanceTypes: ['inf2.xlarge'], amiType: says(/set AmiType: (\w+) on/)?.[1] ?? 'AL2_x86_64_GPU' }));
  fixes('the image of an L1', /AmiType/, (t, says) => soundRawCluster(t).addNodes({ amiType: says(/set AmiType: (\w+) on/)?.[1] ?? 'AL2_x86_64' }));
  fixes('an aspect above a Stage', /inside that Stage/, (t, says) => {
    const stage = new Stage(t.app, 'Prod');
    const stack = t.newStack('Eks', stage);
    new eks.FargateCluster(stack, 'Cluster', t.clusterProps(stack));
    Aspects.of(t.app).add(new ClusterChecks());
    if (says(/Aspects.of\(stage\).add\(new ClusterChecks\(\)\)/)) Aspects.of(stage).add(new ClusterChecks());
  });
});
