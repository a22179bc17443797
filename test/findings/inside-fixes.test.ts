// The fixes for traffic inside the cluster, and for the spoke's side of a transit gateway.
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import { allBut, ANYWHERE, DATA } from '../support/app';
import { addAclEntries, callConnections, fixes, itemsOf, named } from '../support/fixes';
import { admit, chart, DNS, KUBELET, ownNodes } from '../support/inside';
import { GATEWAY_ID, guard, spoke } from '../support/spoke';
import { addon, bareCluster } from '../support/stock';

describe('inside the cluster', () => {
  const asksForClusterGroup = (says) => says(/add the ClusterSecurityGroupId of the cluster to the security groups of NodesLaunch/);

  fixes('an L2 launch template', /allowFrom/, (t, says) => {
    const cluster = bareCluster(t);
    const securityGroup = new ec2.SecurityGroup(t.stack, 'Own', { vpc: cluster.vpc });
    admit(cluster.clusterSecurityGroup, securityGroup, 'tcp 443');
    callConnections(says, 'security group Own', securityGroup.connections);
    const template = new ec2.LaunchTemplate(t.stack, 'Launch', { securityGroup });
    if (says(/call addSecurityGroup\(cluster.clusterSecurityGroup\) on Launch/)) template.addSecurityGroup(cluster.clusterSecurityGroup);
    cluster.addNodegroupCapacity('Nodes', { launchTemplateSpec: { id: template.launchTemplateId! } });
  });

  fixes('a launch template for which the cluster waits, and which so cannot name its group', /allowFrom/, (t, says) => {
    const cluster = bareCluster(t);
    callConnections(says, 'security group NodesGroup', ownNodes(t, cluster, { fromCluster: [] }).connections);
    cluster.node.findChild('Resource').node.addDependency(named(t, 'NodesLaunch'));
  });

  fixes('nodes that admit nobody', /allowFrom/, (t, says) => {
    const cluster = bareCluster(t);
    const group = ownNodes(t, cluster, { fromCluster: [], fromItself: [], hasClusterGroup: asksForClusterGroup(says) });
    callConnections(says, 'security group NodesGroup', group.connections);
    addon(t, cluster, 'metrics-server');
  });

  fixes('nodes that may not call CoreDNS on Fargate, and are not admitted there', /allowTo/, (t, says) => {
    const cluster = t.cluster();
    const group = ownNodes(t, cluster, { groupProps: { allowAllOutbound: false }, hasClusterGroup: asksForClusterGroup(says) });
    group.addEgressRule(ec2.Peer.anyIpv4(), ec2.Port.tcp(443));
    callConnections(says, 'security group NodesGroup', group.connections);
    callConnections(says, 'the cluster', cluster.connections);
  });

  fixes('a group and a launch template in an earlier stack than the cluster', /allowFrom/, (t, says) => {
    const vpc = t.vpc(['edge', 'work']);
    const group = new ec2.SecurityGroup(vpc, 'Nodes', { vpc });
    admit(group, group, 'all');
    callConnections(says, 'security group Vpc/Nodes', group.connections);
    const later = t.newStack('Later');
    const cluster = t.cluster({ vpc }, later);
    admit(cluster.clusterSecurityGroup, group, 'tcp 443', ...DNS);
    const template = new ec2.CfnLaunchTemplate(t.stack, 'Launch', { launchTemplateData: { securityGroupIds: [group.securityGroupId] } });
    cluster.addNodegroupCapacity('Nodes', { launchTemplateSpec: { id: template.ref } });
  });

  fixes('an ACL that passes only HTTPS and its replies', /addEntry/, (t, says) => {
    const { vpc } = t.cluster({ vpc: t.vpc(['edge', 'work']) });
    addAclEntries(says, guard(t, vpc, 'work', 'out tcp 443', 'in tcp 443', 'in tcp 1024-65535', 'out tcp 32768-65535', 'out tcp 1024-10249', 'out tcp 10251-32767'));
  });

  const portAskedFor = (says, setting: string) => Number(says(new RegExp(`set ${setting} to (\\d+) in the values`))?.[1]) || undefined;
  fixes('cert-manager on Fargate', /securePort/, (t, says) => chart(t.cluster(), 'cert-manager', { webhook: { securePort: portAskedFor(says, 'webhook.securePort') } }));
  fixes('cert-manager with hostNetwork on Fargate', /webhook.hostNetwork to false/, (t, says) =>
    chart(t.cluster(), 'cert-manager', { webhook: { securePort: portAskedFor(says, 'webhook.securePort'), hostNetwork: !says(/hostNetwork to false/) } }));
  fixes('cert-manager whose configuration sets the port', /config/, (t, says) =>
    chart(t.cluster(), 'cert-manager', { webhook: { config: { securePort: portAskedFor(says, 'webhook.config.securePort') ?? 10250 } } }));

  fixes('metrics-server in the network of nodes that admit only the kubelet\'s port', /containerPort.*allowFrom/, (t, says) => {
    const cluster = bareCluster(t);
    callConnections(says, 'security group NodesGroup', ownNodes(t, cluster, { fromCluster: [KUBELET] }).connections);
    chart(cluster, 'metrics-server', { hostNetwork: { enabled: true }, containerPort: portAskedFor(says, 'containerPort') });
  });
});

describe('at a transit gateway', () => {
  /** Makes every edit that such a fix can ask for. */
  function inSpoke(t, says, options, { acls = {}, central = [] as string[], routed = [] as number[] } = {}) {
    const { vpc, attachment, addRoutes, props } = spoke(t, options);
    addRoutes(ANYWHERE, routed.map((index) => vpc.selectSubnets(DATA[0]).subnets[index]));
    Object.entries<string[]>(acls).forEach(([name, rules]) => addAclEntries(says, guard(t, vpc, name, ...rules)));
    const added = says(/add (.*?) to the SubnetIds of Attachment/)?.[1].replace(/.*; and add /, '');
    if (added) attachment.subnetIds.push(...itemsOf(added).map((name) => named(t, name).subnetId));

    const route = new RegExp(`in ([^;]*), route (\\S+|the range of the central endpoints) to ${GATEWAY_ID}, .*, with a CfnRoute that depends on Attachment`);
    const [, tables, range] = says(route) ?? [];
    if (tables) addRoutes(range === ANYWHERE ? range : '10.0.0.0/8', itemsOf(tables).map((name) => named(t, name).node.scope));

    if (central.length > 0) t.endpoints(vpc, allBut(...central));
    const takenOut = itemsOf(says(/take (.*) out of centralEndpoints/)?.[1] ?? '');
    const cluster = t.cluster({ ...props, centralEndpoints: central.filter((service) => !takenOut.includes(service)) });
    if (says(/call cluster\.addVpcEndpoints\(\)/)) cluster.addVpcEndpoints();
  }

  fixes('an attachment that lacks a zone', /add Vpc\/transitSubnet2/, (t, says) => inSpoke(t, says, { zones: 1 }));
  fixes('the ACL of the attachment', /addEntry/, (t, says) => inSpoke(t, says, {}, { acls: { transit: [] } }));
  fixes('an attached VPC with no route', /route 0.0.0.0\/0 to tgw-0123, to which the VPC is attached/, (t, says) => inSpoke(t, says, { route: null }));
  fixes('the same, behind a closed ACL', /addEntry.*route 0.0.0.0/, (t, says) => inSpoke(t, says, { route: null }, { acls: { transit: [] } }));
  fixes('a zone with neither a route nor a subnet of the attachment', /add Vpc\/transitSubnet2.*as Vpc\/dataSubnet1 does/, (t, says) =>
    inSpoke(t, says, { route: null, zones: 1 }, { routed: [0] }));
  fixes('central endpoints with no route', /route the range/, (t, says) => inSpoke(t, says, { route: null }, { central: ['sts'] }));

  fixes('central endpoints in a VPC that is attached to nothing', /attach the VPC/, (t, says) => {
    const isConnected = says(/attach the VPC to the transit gateway .* route their range to it/);
    const isLocal = says(/take sts out of centralEndpoints/);
    const vpc = isConnected ? spoke(t, { route: '10.0.0.0/8' }).vpc : t.vpc(['data']);
    t.endpoints(vpc, allBut('sts'));
    const cluster = t.cluster({ vpc, vpcSubnets: DATA, centralEndpoints: isLocal ? [] : ['sts'] });
    if (says(/call cluster\.addVpcEndpoints\(\)/)) cluster.addVpcEndpoints();
  });
});
