// The fixes for paths that lead nowhere, in an app that defines its network.
import { CfnResource, Fn } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as eks from 'aws-cdk-lib/aws-eks';
import { ClusterPreflight } from '../../lib';
import { allBut, DATA, lookupContext, SIX } from '../support/app';
import { fixes, itemsOf, named } from '../support/fixes';
import { rawNetwork } from '../support/raw-network';
import { BOTTLEROCKET } from '../support/startup';
import { autoModeCluster, bareCluster, laterStack, manifest, MIRROR, NODE_SERVICES, nodeCluster, rawCluster } from '../support/stock';

const [EDGE, WORK] = [{ subnetGroupName: 'edge' }, { subnetGroupName: 'work' }];
const REPAIR = /call cluster\.addVpcEndpoints\(\)/;

/** The services for which the fix asks the reader to add an endpoint. */
const endpointsAskedFor = (says) => [
  ...says(/add a gateway endpoint for s3 on the route tables of these subnets/) ? ['s3'] : [],
  ...says(/an interface endpoint with private DNS that allows TCP 443 from the VPC for (.*?)(, each as .*)?$/)?.slice(1, 2).flatMap(itemsOf) ?? [],
];

/** Follows a fix that gives a stock cluster a ClusterPreflight. */
const addPreflight = (t, says, cluster) =>
  says(/call addVpcEndpoints\(\) on a ClusterPreflight/) && new ClusterPreflight(t.stack, 'Preflight', { cluster }).addVpcEndpoints();

/** Follows a fix that routes the subnets of an L2 to a NAT gateway, which it names or asks for. */
function addRoutes(t, says, vpc) {
  const [, tables, target] = says(/^in (.*), route 0.0.0.0\/0 to (a new NAT gateway in a public subnet|\S+, as \S+ does), with addRoute\(\)/) ?? [];
  if (!tables) return;
  const [name] = target.split(',');
  const natId = () => (named(t, name) ?? vpc.publicSubnets[0].addNatGateway()).ref;
  const router = name.startsWith('tgw-') ? { routerType: ec2.RouterType.TRANSIT_GATEWAY, routerId: name } : { routerType: ec2.RouterType.NAT_GATEWAY, routerId: natId() };
  for (const table of itemsOf(tables)) named(t, table).node.scope.addRoute('Out', router);
}

describe('in the terms of L2 props', () => {
  function verified(t, says, vpc, props = {}) {
    const cluster = t.cluster({ vpc, vpcSubnets: DATA, ...props });
    addRoutes(t, says, vpc);
    if (says(REPAIR)) cluster.addVpcEndpoints();
    return cluster;
  }
  const withoutNat = (t) => t.vpc(['edge', 'data']);
  const groups = (types: Record<string, string>) => Object.entries(types).map(([name, type]) => ({ name, subnetType: ec2.SubnetType[type] }));

  fixes('dead subnets beside some that work', /to Vpc\/edgeSubnet1\/NATGateway, as Vpc\/workSubnet1 does/, (t, says) =>
    verified(t, says, t.vpc(['edge', 'work', 'data']), { vpcSubnets: says(/leave these subnets out of vpcSubnets/) ? [WORK] : [WORK, ...DATA] }));
  fixes('a VPC with no way out', REPAIR, (t, says) => verified(t, says, withoutNat(t)));
  fixes('a VPC whose other subnets use a transit gateway', /to tgw-0123, as/, (t, says) => {
    const vpc = t.vpc(['work', 'data'], { natGateways: 0 });
    vpc.privateSubnets.forEach((subnet) => subnet.addRoute('Hub', { routerType: ec2.RouterType.TRANSIT_GATEWAY, routerId: 'tgw-0123' }));
    verified(t, says, vpc);
  });
  fixes('a cluster with a ClusterPreflight', /on a ClusterPreflight/, (t, says) => {
    const cluster = new eks.FargateCluster(t.stack, 'Cluster', { ...t.clusterProps(), vpc: withoutNat(t), vpcSubnets: DATA });
    const preflight = new ClusterPreflight(t.stack, 'Preflight', { cluster });
    addRoutes(t, says, cluster.vpc);
    if (says(/call addVpcEndpoints\(\) on a ClusterPreflight/)) preflight.addVpcEndpoints();
  });

  function stock(t, says, addCallers) {
    const vpc = t.vpc(['edge', 'work', 'data']);
    const subnets = (setting) => ({ subnets: [...vpc.privateSubnets, ...says(new RegExp(`leave these subnets out of ${setting}`)) ? [] : vpc.isolatedSubnets] });
    const cluster = bareCluster(t, { vpc, vpcSubnets: [WORK] });
    addCallers(cluster, subnets);
    addRoutes(t, says, vpc);
    addPreflight(t, says, cluster);
  }
  fixes('a node group', /addRoute/, (t, says) => stock(t, says, (cluster, subnets) => cluster.addNodegroupCapacity('Nodes', { subnets: subnets('the subnets of') })));
  fixes('an Auto Scaling group', /addRoute/, (t, says) => stock(t, says, (cluster, subnets) =>
    cluster.addAutoScalingGroupCapacity('Nodes', { ...BOTTLEROCKET, vpcSubnets: subnets('the vpcSubnets of') })));
  fixes('a profile', /addRoute/, (t, says) => stock(t, says, (cluster, subnets) => {
    cluster.addNodegroupCapacity('Nodes');
    cluster.addFargateProfile('Shop', { selectors: [{ namespace: 'shop' }], vpc: cluster.vpc, subnetSelection: subnets('the subnetSelection of') });
  }));

  fixes('an endpoint without private DNS', /privateDnsEnabled/, (t, says) => {
    const vpc = withoutNat(t);
    t.endpoints(vpc, allBut('sts'));
    t.endpoints(vpc, ['sts'], { privateDnsEnabled: !!says(/set privateDnsEnabled: true on Vpc\/sts/) });
    verified(t, says, vpc);
  });
  fixes('a gateway endpoint for other subnets', /to the subnets of/, (t, says) => {
    const vpc = withoutNat(t);
    t.endpoints(vpc, allBut('s3'));
    t.endpoints(vpc, ['s3'], { subnets: [EDGE, ...says(/add Vpc\/dataSubnet1 and Vpc\/dataSubnet2 to the subnets of Vpc\/s3/) ? DATA : []] });
    verified(t, says, vpc);
  });

  function behindNat(t, says, vpcProps = {}) {
    const vpc = t.vpc(['edge', 'work'], { natGateways: 1, ...vpcProps });
    verified(t, says, vpc, { vpcSubnets: [WORK] });
    return vpc;
  }
  const instance = (props = {}) => ({ natGatewayProvider: ec2.NatProvider.instanceV2({ instanceType: new ec2.InstanceType('t4g.nano'), ...props }) });
  fixes('a NAT gateway with no way on', /natGatewaySubnets/, (t, says) => {
    const subnetConfiguration = groups({ edge: 'PUBLIC', front: 'PUBLIC', work: 'PRIVATE_WITH_EGRESS' });
    const natGatewaySubnets = { subnetGroupName: says(/move \S+ to a subnet that routes to an internet gateway, with natGatewaySubnets/) ? 'front' : 'edge' };
    behindNat(t, says, { subnetConfiguration, natGatewaySubnets }).publicSubnets[0].node.tryRemoveChild('DefaultRoute');
  });
  fixes('a NAT instance with no address', /associatePublicIpAddress/, (t, says) =>
    behindNat(t, says, instance({ associatePublicIpAddress: !!says(/set associatePublicIpAddress: true for/) })));
  fixes('a NAT instance that checks sources', /sourceDestCheck/, (t, says) => behindNat(t, says, instance()).node.findAll()
    .find((construct) => construct instanceof ec2.CfnInstance).addPropertyOverride('SourceDestCheck', !says(/set sourceDestCheck: false on/)));
  fixes('Block Public Access', /CfnVPCBlockPublicAccessExclusion/, (t, says) => {
    behindNat(t, says);
    new ec2.CfnVPCBlockPublicAccessOptions(t.stack, 'Block', { internetGatewayBlockMode: 'block-bidirectional' });
    says(/add a CfnVPCBlockPublicAccessExclusion that allows traffic both ways for subnets? (.*)/)?.slice(1).flatMap(itemsOf).forEach((name, i) =>
      new ec2.CfnVPCBlockPublicAccessExclusion(t.stack, `Open${i}`, { subnetId: named(t, name).subnetId, internetGatewayExclusionMode: 'allow-bidirectional' }));
  });

  fixes('self-managed nodes that decline a public address', /associatePublicIpAddress/, (t, says) => {
    const vpc = t.vpc(['edge', 'work']);
    const cluster = bareCluster(t, { vpc });
    cluster.addAutoScalingGroupCapacity('Nodes', {
      ...BOTTLEROCKET,
      vpcSubnets: says(/in place of .*, use private subnets that route to/) ? WORK : EDGE,
      ...says(/use private subnets/) ? {} : { associatePublicIpAddress: !!says(/set associatePublicIpAddress: true on/) },
    });
    addPreflight(t, says, cluster);
  });
  fixes('http_proxy alone', /https_proxy/, (t, says) => {
    const vpc = withoutNat(t);
    t.endpoints(vpc, ['lambda', 's3']);
    const kubectlEnvironment = { http_proxy: 'http://10.0.0.9:3128', ...says(/set https_proxy too for the kubectl handler/) && { https_proxy: 'http://10.0.0.9:3128' } };
    const cluster = bareCluster(t, { vpc, vpcSubnets: DATA, kubectlEnvironment });
    manifest(cluster);
    addPreflight(t, says, cluster);
    addRoutes(t, says, vpc);
  });

  fixes('an endpoint in a later stack', /move Later\/eks to stack Main/, (t, says) =>
    t.endpoints(t.privateCluster(allBut('eks')).vpc, ['eks'], {}, says(/move Later\/eks to stack Main/) ? t.stack : laterStack(t)));
  fixes('an endpoint that waits for the cluster', /remove the dependency/, (t, says) => {
    const cluster = t.privateCluster(allBut('eks'));
    const endpoint = t.endpoints(cluster.vpc, ['eks'], {}, t.stack).eks;
    if (!says(/remove the dependency of Main\/eks on the cluster/)) endpoint.node.addDependency(cluster);
  });

  fixes('a chart and an image from the internet', /copy each chart/, (t, says) => {
    const vpc = withoutNat(t);
    t.endpoints(vpc, [...SIX, 'ec2', 'elasticloadbalancing']);
    verified(t, says, vpc).addHelmChart('Alb', {
      chart: 'aws-load-balancer-controller',
      namespace: 'kube-system',
      repository: says(/copy each chart to ECR in this region/) ? `oci://${MIRROR}/chart` : 'https://charts.example.com',
      values: says(/copy each image to ECR/) && says(/set image.repository of .* to the copy/) ? { image: { repository: `${MIRROR}/image` } } : {},
    });
  });
  fixes('a public API and no way out', /PUBLIC_AND_PRIVATE/, (t, says) => {
    const vpc = withoutNat(t);
    t.endpoints(vpc, SIX);
    verified(t, says, vpc, { endpointAccess: eks.EndpointAccess[says(/endpointAccess: EndpointAccess\.(\w+)/)?.[1] ?? 'PUBLIC'] });
  });
  fixes('a looked-up VPC that may lack endpoints', REPAIR, (t, says) => {
    const cluster = verified(t, says, ec2.Vpc.fromLookup(t.stack, 'Vpc', { vpcId: 'vpc-0123' }));
    t.acknowledge(cluster, says(/acknowledge (\S+)/)?.[1]);
  }, { context: lookupContext('vpc-0123', 'Isolated') });
  fixes('a looked-up VPC that may have no way out', /if there is no way out/, (t, says) => {
    const vpc = ec2.Vpc.fromLookup(t.stack, 'Vpc', { vpcId: 'vpc-0123' });
    t.endpoints(vpc, SIX);
    const cluster = verified(t, says, vpc, { endpointAccess: eks.EndpointAccess[says(/turn private access on/) ? 'PUBLIC_AND_PRIVATE' : 'PUBLIC'] });
    t.acknowledge(cluster, says(/acknowledge (\S+)/)?.[1]);
  }, { context: lookupContext('vpc-0123', 'Isolated') });
  fixes('a chart that may be out of reach', /from a copy in ECR/, (t, says) => {
    const vpc = ec2.Vpc.fromLookup(t.stack, 'Vpc', { vpcId: 'vpc-0123' });
    t.endpoints(vpc, SIX);
    const repository = says(/install each chart and image from a copy in ECR/) ? `oci://${MIRROR}/shop` : 'oci://public.ecr.aws/shop/shop';
    verified(t, says, vpc).addHelmChart('Shop', { chart: 'shop', repository });
    t.acknowledge(t.stack, says(/acknowledge (\S+)/)?.[1]);
  }, { context: lookupContext('vpc-0123', 'Isolated') });
  fixes('the default capacity', /addRoute/, (t, says) => {
    const vpc = t.vpc([], { subnetConfiguration: groups({ edge: 'PUBLIC', work: 'PRIVATE_WITH_EGRESS', dead: 'PRIVATE_WITH_EGRESS' }) });
    vpc.privateSubnets.slice(2).forEach(({ node }) => node.tryRemoveChild('DefaultRoute'));
    const hasOwnGroup = says(/leave these subnets out of the subnets of a node group of your own, in place of the defaultCapacity/);
    addPreflight(t, says, nodeCluster(t, { vpc, vpcSubnets: [WORK], defaultCapacity: hasOwnGroup ? 0 : 2 }, { subnets: WORK }));
    addRoutes(t, says, vpc);
  });
  fixes('Auto Mode in the public subnets of a dual-stack VPC', /leave these subnets out/, (t, says) => {
    const vpc = t.vpc(['edge', 'work'], { ipProtocol: ec2.IpProtocol.DUAL_STACK });
    if (says(/set mapPublicIpOnLaunch: true/)) vpc.publicSubnets.forEach(({ node }) => { node.defaultChild.mapPublicIpOnLaunch = true; });
    addPreflight(t, says, autoModeCluster(t, { vpc, vpcSubnets: says(/leave these subnets out of vpcSubnets/) ? [WORK] : [EDGE, WORK] }));
  });
  fixes('Auto Mode', /ClusterPreflight/, (t, says) => {
    const cluster = autoModeCluster(t, { vpc: withoutNat(t), vpcSubnets: DATA });
    addPreflight(t, says, cluster);
    addRoutes(t, says, cluster.vpc);
  });
});

describe('in the terms of CloudFormation properties', () => {
  const NEW_NAT = /route 0.0.0.0\/0 to a new NAT gateway in a public subnet, with an AWS::EC2::Route/;

  function withNodes(t, says, net = rawNetwork(t), subnets = net.data) {
    rawCluster(t, subnets).addNodes();
    const getsTables = says(/associate a new route table with LooseA and LooseB/);
    const routeTableIds = subnets.flatMap(({ routeTableId, addTable }) => routeTableId ?? (getsTables ? addTable() : []));
    for (const service of endpointsAskedFor(says)) net.addEndpoint(service, service === 's3' ? { routeTableIds } : {}, `New${service}`);
    return net;
  }
  function withEndpointsOrNat(t, says, props: Record<string, (net) => object> = {}) {
    const net = withNodes(t, says);
    for (const service of Object.keys(props)) net.addEndpoint(service, props[service](net));
    if (says(NEW_NAT)) net.routeDataTo(net.addNat());
  }
  const others = (service) => Object.fromEntries(NODE_SERVICES.filter((other) => other !== service).map((other) => [other, () => ({})]));

  fixes('subnets with no routes', /each as an AWS::EC2::VPCEndpoint/, withEndpointsOrNat);
  fixes('subnets with no table', /a new route table for LooseA/, (t, says) => {
    const net = rawNetwork(t);
    const [nat, loose] = [net.addNat(), [net.addSubnet('LooseA', 'a', false), net.addSubnet('LooseB', 'b', false)]];
    net.routeDataTo(nat);
    withNodes(t, says, net, [...net.data, ...says(/leave these subnets out of the Subnets of/) ? [] : loose]);
    if (says(/in a new route table for LooseA and a new route table for LooseB, route 0.0.0.0\/0 to Nat/)) loose.forEach(({ routeTo }) => routeTo(nat));
  });
  fixes('an endpoint without private DNS', /PrivateDnsEnabled/, (t, says) =>
    withEndpointsOrNat(t, says, { ...others('ec2'), ec2: () => ({ privateDnsEnabled: !!says(/set PrivateDnsEnabled: true on ec2/) }) }));
  fixes('a gateway endpoint for other tables', /RouteTableIds/, (t, says) => withEndpointsOrNat(t, says, {
    ...others('s3'),
    s3: (net) => ({ routeTableIds: [net.edge.routeTableId, ...says(/add (.*) to the RouteTableIds of s3/)?.slice(1).flatMap(itemsOf).map((name) => named(t, name).ref) ?? []] }),
  }));

  const routed = (t, says, target) => {
    const net = withNodes(t, says);
    net.routeDataTo(target(net));
  };
  fixes('a NAT gateway with no way on', /SubnetId/, (t, says) =>
    routed(t, says, (net) => net.addNat(says(/set SubnetId of Nat to a subnet that routes to an internet gateway/) ? {} : { subnetId: net.data[0].subnetId })));
  fixes('a private NAT gateway', /ConnectivityType/, (t, says) =>
    routed(t, says, (net) => net.addNat({ connectivityType: says(/set ConnectivityType: (public) and an AllocationId on Nat/)?.[1] ?? 'private' })));
  fixes('an internet gateway that is not attached', /replace the route to Loose/, (t, says) => routed(t, says, (net) =>
    (says(/replace the route to Loose by one to a new NAT gateway/) ? net.addNat() : { gatewayId: new ec2.CfnInternetGateway(t.stack, 'Loose').ref })));

  function natInstance(t, net, { sourceDestCheck = false, hasAddress = true }) {
    const group = net.addGroup('NatGroup', { securityGroupIngress: [{ ipProtocol: '-1', cidrIp: '10.0.0.0/16' }] });
    const { ref: instanceId } = new ec2.CfnInstance(t.stack, 'Nat', { subnetId: net.edge.subnetId, securityGroupIds: [group.ref], sourceDestCheck });
    if (hasAddress) new ec2.CfnEIP(t.stack, 'Address', { instanceId });
    return { instanceId };
  }
  fixes('a NAT instance with no address', /AWS::EC2::EIP/, (t, says) =>
    routed(t, says, (net) => natInstance(t, net, { hasAddress: !!says(/give Nat an AWS::EC2::EIP/) })));
  fixes('a NAT instance that checks sources', /SourceDestCheck/, (t, says) =>
    routed(t, says, (net) => natInstance(t, net, { sourceDestCheck: !says(/set SourceDestCheck: false on Nat/) })));
  fixes('Block Public Access', /AWS::EC2::VPCBlockPublicAccessExclusion/, (t, says) => routed(t, says, (net) => {
    new ec2.CfnVPCBlockPublicAccessOptions(t.stack, 'Block', { internetGatewayBlockMode: 'block-bidirectional' });
    const [, type, name] = says(/add an (\S+) that allows traffic both ways for subnet (\S+)/) ?? [];
    if (type) new CfnResource(t.stack, 'Open', { type, properties: { SubnetId: named(t, name).ref, InternetGatewayExclusionMode: 'allow-bidirectional' } });
    return net.addNat();
  }));

  function selfManaged(t, says, associatePublicIpAddress) {
    const net = rawNetwork(t);
    const cluster = rawCluster(t, net.data);
    net.routeDataTo(net.addNat());
    net.edge.subnet.mapPublicIpOnLaunch = !!says(/set MapPublicIpOnLaunch: true on Edge/);
    const launch = new ec2.CfnLaunchTemplate(t.stack, 'Launch', {
      launchTemplateData: { userData: Fn.base64('nodeadm init'), networkInterfaces: [{ deviceIndex: 0, associatePublicIpAddress, groups: [cluster.attrClusterSecurityGroupId] }] },
    });
    new CfnResource(t.stack, 'Nodes', {
      type: 'AWS::AutoScaling::AutoScalingGroup',
      properties: {
        MinSize: '1',
        MaxSize: '1',
        LaunchTemplate: { LaunchTemplateId: launch.ref, Version: '1' },
        VPCZoneIdentifier: (says(/in place of Edge, use private subnets that route to Nat/) ? net.data : [net.edge]).map(({ subnetId }) => subnetId),
        Tags: [{ Key: `kubernetes.io/cluster/${cluster.ref}`, Value: 'owned', PropagateAtLaunch: true }],
      },
    });
    for (const service of endpointsAskedFor(says)) net.addEndpoint(service, service === 's3' ? { routeTableIds: [net.edge.routeTableId] } : {});
  }
  fixes('nodes in a public subnet that assigns no address', /MapPublicIpOnLaunch/, (t, says) => selfManaged(t, says, undefined));
  fixes('nodes that decline a public address', /AssociatePublicIpAddress/, (t, says) =>
    selfManaged(t, says, !!says(/set AssociatePublicIpAddress: true in the launch template/)));
});
