// The paths from the control plane to kubelets, and from pods to CoreDNS.
import { CfnParameter, CustomResource } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as eks from 'aws-cdk-lib/aws-eks';
import { tcp, udp } from '../../lib/network/ports';
import { DATA, SIX, TestApp } from '../support/app';
import { admit, chart, DNS, KUBELET, ownNodes, withStockNodes } from '../support/inside';
import { lookedUp, named, snapshotContext, snapshotWith } from '../support/snapshot';
import { guard } from '../support/spoke';
import { addon, autoModeCluster, bareCluster, BATCH_TAINT, KARPENTER, manifest, nodeCluster } from '../support/stock';
import { noted, sound, twins } from '../support/twins';

const BLOCKED = ['traffic-blocked'];
const WORK = [{ subnetGroupName: 'work' }];
const ONLY_TCP = ['in tcp 0-65535', 'out tcp 0-65535'];

function synthesized(build: (t: TestApp) => unknown) {
  const t = new TestApp();
  build(t);
  return t.synth();
}

describe('to the kubelets', () => {
  twins('a group that does not admit the control plane', BLOCKED, (t, broken) => ownNodes(t, bareCluster(t), { fromCluster: broken ? ['udp 10250'] : [KUBELET] }));

  sound('a rule that names the other group of the control plane', (t) => {
    const cluster = bareCluster(t);
    admit(ownNodes(t, cluster, { fromCluster: [] }), cluster.node.findChild('ControlPlaneSecurityGroup'), KUBELET);
  });

  sound('another group of the control plane that may call nobody', (t) => {
    const vpc = t.vpc(['edge', 'work']);
    nodeCluster(t, { vpc, securityGroup: new ec2.SecurityGroup(t.stack, 'Closed', { vpc, allowAllOutbound: false }) });
  });

  twins('an ACL between the subnets that the nodes share with the control plane', BLOCKED, (t, broken) => {
    const vpc = t.vpc(['edge', 'work']);
    guard(t, vpc, 'work', 'out all', 'in udp 0-65535', 'in tcp 53', 'in tcp 443', `in tcp ${broken ? 32768 : 1024}-65535`);
    nodeCluster(t, { vpc, vpcSubnets: WORK });
  });

  noted('an ACL before only some subnets of the control plane', /from only some of the cluster's subnets: network ACL dataAcl/, (t) => {
    const vpc = t.vpc(['edge', 'work', 'data']);
    guard(t, vpc, 'data', 'in all', 'out tcp 32768-65535');
    nodeCluster(t, { vpc, vpcSubnets: [...WORK, ...DATA] }, { subnets: WORK[0] });
  });

  noted('a closed group that a custom resource is given', /reaches the kubelets and CoreDNS was not checked/, (t) => {
    const { securityGroupId } = ownNodes(t, bareCluster(t), { fromCluster: [], fromItself: [] });
    new CustomResource(t.stack, 'Rules', { serviceToken: 'arn:aws:lambda:eu-west-1:111122223333:function:rules', properties: { securityGroupId } });
  });
});

describe('to CoreDNS', () => {
  twins('nodes that do not admit each other on UDP', BLOCKED, (t, broken) => ownNodes(t, bareCluster(t), { fromItself: broken ? ['tcp 53'] : DNS }));
  twins('nodes that do not admit each other on TCP', BLOCKED, (t, broken) => ownNodes(t, bareCluster(t), { fromItself: broken ? ['udp 53'] : DNS }));
  twins('a group that may have a second node', BLOCKED, (t, broken) => ownNodes(t, bareCluster(t), { fromItself: [], desiredSize: 1, maxSize: broken ? 2 : 1 }));

  twins('nodes that may call only TCP', BLOCKED, (t, broken) => {
    const group = ownNodes(t, bareCluster(t), { groupProps: { allowAllOutbound: false } });
    group.addEgressRule(ec2.Peer.anyIpv4(), ec2.Port.allTcp());
    if (!broken) group.addEgressRule(group, ec2.Port.udp(53));
  });

  twins('CoreDNS on Fargate, and nodes in a group of their own', BLOCKED, (t, broken) => {
    const cluster = t.cluster();
    admit(cluster.clusterSecurityGroup, ownNodes(t, cluster), ...broken ? [] : DNS);
  });

  twins('an ACL that passes only TCP between the subnets of Fargate', BLOCKED, (t, broken) => {
    const vpc = t.vpc(['edge', 'work']);
    guard(t, vpc, 'work', ...ONLY_TCP, ...broken ? [] : ['in udp 0-65535 10.0.0.0/16', 'out udp 0-65535 10.0.0.0/16']);
    t.cluster({ vpc });
  });

  sound('that ACL under Auto Mode, whose nodes serve their own DNS', (t) => {
    const vpc = t.vpc(['edge', 'work']);
    guard(t, vpc, 'work', ...ONLY_TCP);
    autoModeCluster(t, { vpc, vpcSubnets: WORK });
  });

  twins('only TCP without NodeLocal DNSCache', BLOCKED, (t, broken) => {
    const cluster = bareCluster(t);
    ownNodes(t, cluster, { fromItself: ['tcp 53'] });
    if (!broken) chart(cluster, 'node-local-dns');
  });

  /** The group `Batch` can call `Nodes`, and admits nobody to DNS. */
  function twoGroups(t, batchProps = {}) {
    const cluster = bareCluster(t);
    admit(ownNodes(t, cluster), ownNodes(t, cluster, { id: 'Batch', ...batchProps }), ...DNS);
    return cluster;
  }
  twins('a closed group on which CoreDNS can run', BLOCKED, (t, broken) => twoGroups(t, { taints: broken ? [] : [BATCH_TAINT] }));

  noted('a closed group from which a node selector may keep CoreDNS', /cannot tell on which hosts the pods run, and on some no inbound rule/, (t) =>
    addon(t, twoGroups(t), 'coredns', { configurationValues: '{"nodeSelector":{"role":"system"}}' }));

  twins('a node selector, where every group is closed', BLOCKED, (t, broken) => {
    const cluster = bareCluster(t);
    ownNodes(t, cluster, { fromItself: broken ? [] : DNS });
    addon(t, cluster, 'coredns', { configurationValues: '{"nodeSelector":{"role":"system"}}' });
  });

  twins('a profile whose pods ask CoreDNS on the nodes', ['traffic-blocked', 'unverified'], (t, broken) => {
    const cluster = bareCluster(t);
    ownNodes(t, cluster);
    cluster.addFargateProfile('Karpenter', { selectors: [{ namespace: 'karpenter' }] });
    cluster.addHelmChart('Karpenter', { ...KARPENTER, values: broken ? {} : { dnsPolicy: 'Default' } });
  }, { twinIsUnverified: true });

  const closedWith = (add: (t, cluster) => unknown, props = {}) => (t) => {
    const cluster = bareCluster(t, props);
    ownNodes(t, cluster, { fromItself: ['udp 8472'] });
    add(t, cluster);
  };
  noted('a closed port under another CNI', /chart "cilium" may put the pods in an overlay/, closedWith((_, cluster) => chart(cluster, 'cilium')));
  noted('a closed port under a SecurityGroupPolicy', /SecurityGroupPolicy/, closedWith((_, cluster) => manifest(cluster, 'SecurityGroupPolicy')));
  noted('custom networking', /ENIConfig/, closedWith((t, cluster) =>
    addon(t, cluster, 'vpc-cni', { configurationValues: '{"env":{"AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG":"true"}}' })));
  sound('another CNI where every port is open', (t) => chart(withStockNodes(t), 'cilium'));

  test('a closed port in an IPv6 cluster is unknown', () => {
    const { findings } = synthesized(closedWith(() => {}, { ipFamily: eks.IpFamily.IP_V6 }));
    expect(findings.map(({ rule }) => rule)).not.toContain('traffic-blocked');
    expect(findings.at(-1).message).toContain('the pods use IPv6');
  });

  test.each<[string, string, (t, cluster) => unknown]>([
    ['stock nodes', 'open', (_, cluster) => cluster.addNodegroupCapacity('Stock')],
    ['nodes that admit an IPv4 range', 'unknown', (t, cluster) =>
      admit(ownNodes(t, cluster, { fromCluster: [], fromItself: [] }), ec2.Peer.ipv4('10.0.0.0/16'), 'all')],
    ['an ACL with rules for IPv4', 'unknown', (t, cluster) => [cluster.addNodegroupCapacity('Stock'), guard(t, cluster.vpc, 'work', 'in all', 'out all')]],
  ])('in an IPv6 cluster with %s, the path to the kubelets is %s', (_, verdict, add) => {
    const { reports: [{ insidePaths }] } = synthesized((t) => add(t, bareCluster(t, { vpc: t.vpc(['edge', 'work']), ipFamily: eks.IpFamily.IP_V6 })));
    expect(insidePaths.filter(({ destination }) => destination === 'kubelet')).toMatchObject([{ verdict }]);
  });

  test('Fargate needs UDP even where the nodes run NodeLocal DNSCache', () => {
    const { reports: [{ insidePaths }] } = synthesized((t) => {
      const cluster = bareCluster(t);
      ownNodes(t, cluster, { fromCluster: [KUBELET, 'tcp 53'] });
      cluster.addFargateProfile('Jobs', { selectors: [{ namespace: 'jobs' }] });
      chart(cluster, 'node-local-dns');
    });
    expect(insidePaths.filter(({ verdict }) => verdict === 'blocked')).toMatchObject([{ destination: 'coredns', protocol: 'udp' }]);
  });
});

noted('UDP in a snapshot of version 1', /CoreDNS was not checked, because the checks cannot see the rules of network ACL acl-1 for UDP/,
  (t) => t.cluster(lookedUp(t)), { context: snapshotContext(snapshotWith(SIX, {}, {}, 1)) });

twins('a rule of a snapshot that names no group which the app may have deployed', ['traffic-blocked'], (t, broken) => {
  const snapshot: any = snapshotWith([...SIX, 'ec2']);
  const everything = { cidr: '10.0.0.0/16', ports: [0, 65535] };
  const inbound = [{ groupId: broken ? 'sg-nodes' : 'sg-deployed', ports: [0, 65535] }, ...[tcp(53), udp(53)].map((dns) => ({ ...everything, ...dns }))];
  snapshot.network.securityGroups.push(
    { ...named('sg-nodes'), inbound, outbound: [{ ...everything, cidr: '0.0.0.0/0' }] }, { ...named('sg-deployed'), inbound: [], outbound: [] });
  Object.entries(snapshotContext(snapshot)).forEach(([key, value]) => t.stack.node.setContext(key, value));
  const cluster = bareCluster(t, lookedUp(t));
  admit(cluster.clusterSecurityGroup, ec2.Peer.ipv4('10.0.0.0/16'), 'all');
  const template = new ec2.CfnLaunchTemplate(t.stack, 'Launch', { launchTemplateData: { securityGroupIds: ['sg-nodes'] } });
  cluster.addNodegroupCapacity('Nodes', { launchTemplateSpec: { id: template.ref }, subnets: DATA[0] });
}, { twinIsUnverified: true });

test('an ACL entry for UDP whose range is unknown leaves the paths on TCP open', () => {
  const { reports: [{ paths, insidePaths }] } = synthesized((t) => {
    const { vpc } = t.cluster({ vpc: t.vpc(['edge', 'work']) });
    const entry = guard(t, vpc, 'work', ...ONLY_TCP, 'in udp 53').node.findChild('Rule2').node.defaultChild as ec2.CfnNetworkAclEntry;
    entry.cidrBlock = new CfnParameter(t.stack, 'Range').valueAsString;
  });
  expect([...paths, ...insidePaths].filter(({ verdict }) => verdict !== 'open')).toMatchObject([{ destination: 'coredns', protocol: 'udp', verdict: 'unknown' }]);
});

test('a stock cluster with every kind of compute is open inside, and the report says which paths were traced', () => {
  const { verdicts, reports: [{ insidePaths }] } = synthesized((t) => {
    const cluster = withStockNodes(t, { albController: { version: eks.AlbControllerVersion.V2_8_2 } });
    cluster.addAutoScalingGroupCapacity('Own', { instanceType: new ec2.InstanceType('m6i.large'), machineImageType: eks.MachineImageType.BOTTLEROCKET });
    cluster.addFargateProfile('Jobs', { selectors: [{ namespace: 'jobs' }] });
  });
  expect(verdicts).toEqual([]);
  expect(insidePaths.map(({ destination, protocol, port, verdict }) => `${destination} ${protocol} ${port} ${verdict}`))
    .toEqual(['kubelet tcp 10250 open', 'aws-load-balancer-controller tcp 9443 open', 'coredns udp 53 open', 'coredns tcp 53 open']);
});

test('the report does not also call a path open that is blocked between two subnets', () => {
  const { reports: [{ insidePaths }] } = synthesized((t) => guard(t, t.cluster({ vpc: t.vpc(['edge', 'work']) }).vpc, 'work', ...ONLY_TCP));
  expect(insidePaths.filter(({ protocol }) => protocol === 'udp')).toMatchObject([{ verdict: 'blocked', callerSubnets: ['Vpc/workSubnet1', 'Vpc/workSubnet2'] }]);
});

describe('a block inside the cluster', () => {
  const closed = (t: TestApp, ports: string[], id?: string) => {
    const cluster = t.privateCluster([]);
    cluster.addVpcEndpoints();
    admit(cluster.clusterSecurityGroup, ownNodes(t, cluster, { fromCluster: ports, subnets: DATA[0] }), ...ports);
    t.acknowledge(cluster, id && `eks-preflight::${id}`);
  };

  test('is one finding, which names both groups and each port, and is not said to stop the deployment', () => {
    const { findings } = synthesized((t) => closed(t, []));
    expect(findings).toMatchObject([{ rule: 'traffic-blocked', services: [], message: expect.not.stringContaining('checks at deploy') }]);
    expect(findings[0].message).toMatchSnapshot();
  });

  test('changes neither what the steps are told nor what the repair adds', () => {
    const ours = (ports: string[]) => Object.values<any>(synthesized((t) => closed(t, ports)).templates.Main.Resources)
      .filter(({ Type }) => /EksPreflight|VPCEndpoint/.test(Type));
    expect(ours([])).toEqual(ours([KUBELET, ...DNS]));
  });

  test('can be acknowledged for one callee', () => {
    const { findings } = synthesized((t) => closed(t, [], 'traffic-blocked[kubelet]'));
    expect(findings.map(({ message }) => message.split('\n')[0])).toEqual(['Inside the cluster, traffic to CoreDNS is blocked.']);
  });
});
