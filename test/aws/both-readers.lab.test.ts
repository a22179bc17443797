// One network, as a CDK app and as what EC2 says once the app is deployed, must give the same findings in the same words.
// Only the fixes differ, because they speak of props at synth and of IDs for a live VPC.
import { EC2Client } from '@aws-sdk/client-ec2';
import { CfnResource, Stack } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import { EndpointAccess } from 'aws-cdk-lib/aws-eks';
import { AnyPrincipal, PolicyStatement } from 'aws-cdk-lib/aws-iam';
import { REGION } from './cluster';
import { VerifiedFargateClusterProps } from '../../lib';
import { describeVpc } from '../../lib/aws/describe';
import { briefClient } from '../../lib/aws/sdk';
import { toNetwork } from '../../lib/aws/to-network';
import { assess } from '../../lib/cluster/assessment';
import { traceToCoreDns } from '../../lib/cluster/inside/trace';
import { findingsOf } from '../../lib/findings';
import { recordOf } from '../../lib/findings/render';
import { readStepInput } from '../../lib/formats/step-input/read';
import { CLUSTER_GROUP, NETWORK_TYPE } from '../../lib/formats/steps/properties';
import { Network } from '../../lib/network/model';
import { tcp, udp } from '../../lib/network/ports';
import { clusterGroup } from '../../lib/network/security-groups';
import { Topology } from '../../lib/network/topology';
import { read, SurveyedCluster } from '../../lib/synth/survey';
import { describeWith } from '../lab/availability';
import { motoLab } from '../lab/moto';
import { LabEc2 } from '../lab/moto-ec2';
import { deployNetwork } from '../lab/moto-template';
import { ACCOUNT, allBut, ANYWHERE, DATA, SIX, TestApp } from '../support/app';
import { admit } from '../support/inside';
import { guard, spoke } from '../support/spoke';

type Build = (t: TestApp) => Partial<VerifiedFargateClusterProps>;

const isolated = (arrange: (t: TestApp, vpc: ec2.Vpc) => unknown, props: ec2.VpcProps = {}): Build => (t) => {
  const vpc = t.vpc(['data'], props);
  arrange(t, vpc);
  return { vpc, vpcSubnets: DATA };
};

const withAcl = (replies: ec2.AclTraffic): Build => (t) => {
  const vpc = t.vpc(['edge', 'work']);
  const acl = new ec2.NetworkAcl(vpc, 'Acl', { vpc, subnetSelection: { subnetGroupName: 'work' } });
  const [cidr, direction] = [ec2.AclCidr.anyIpv4(), ec2.TrafficDirection.EGRESS];
  acl.addEntry('Out', { ruleNumber: 100, cidr, traffic: ec2.AclTraffic.allTraffic(), direction });
  acl.addEntry('Local', { ruleNumber: 100, cidr: ec2.AclCidr.ipv4('10.0.0.0/16'), traffic: ec2.AclTraffic.allTraffic() });
  acl.addEntry('Replies', { ruleNumber: 110, cidr, traffic: replies });
  return { vpc };
};

const inSpoke = (zones: number, ...aclRules: string[]): Build => (t) => {
  const { vpc, props } = spoke(t, { zones, gatewayId: new ec2.CfnTransitGateway(t.stack, 'Hub').ref });
  if (aclRules.length > 0) guard(t, vpc, 'transit', ...aclRules);
  return props;
};

const NETWORKS: [string, Build, string[]][] = [
  ['subnets behind NAT', (t) => ({ vpc: t.vpc(['edge', 'work']) }), []],
  ['isolated subnets with every endpoint', isolated((t, vpc) => t.endpoints(vpc, SIX)), []],
  ['an ACL that admits every reply', withAcl(ec2.AclTraffic.tcpPortRange(1024, 65535)), []],
  ['dead subnets among good ones', (t) => ({ vpc: t.vpc(['edge', 'work', 'data']), vpcSubnets: [{ subnetGroupName: 'work' }, ...DATA] }), ['no-egress']],
  ['no endpoint for Lambda', isolated((t, vpc) => t.endpoints(vpc, allBut('lambda'))), ['no-egress']],
  ['an ACL that drops replies to Lambda', withAcl(ec2.AclTraffic.tcpPortRange(32768, 65535)), ['traffic-blocked']],
  ['an endpoint that admits nobody', isolated((t, vpc) => [t.endpoints(vpc, allBut('sts')), t.endpoints(vpc, ['sts'], { open: false })]), ['traffic-blocked']],
  ['an S3 policy for one\'s own bucket', isolated((t, vpc) => t.endpoints(vpc, SIX).s3.addToPolicy(
    new PolicyStatement({ principals: [new AnyPrincipal()], actions: ['s3:*'], resources: ['arn:aws:s3:::mine/*'] }))), ['traffic-blocked']],
  ['DNS hostnames off', (t) => ({ vpc: t.vpc(['edge', 'work'], { enableDnsHostnames: false }), endpointAccess: EndpointAccess.PUBLIC }), ['vpc-dns']],
  ['a default route to a transit gateway', isolated((_, vpc) => {
    const transitGatewayId = new ec2.CfnTransitGateway(vpc, 'Hub').ref;
    vpc.isolatedSubnets.forEach((subnet) =>
      new ec2.CfnRoute(subnet, 'Out', { routeTableId: subnet.routeTable.routeTableId, destinationCidrBlock: ANYWHERE, transitGatewayId }));
  }), ['unverified']],
  ['an attachment that lacks a zone', inSpoke(1), ['no-egress', 'unverified']],
  ['an attachment behind a closed ACL', inSpoke(2, 'in udp 0-65535', 'out all'), ['traffic-blocked']],
  ['a private route to a network interface', isolated((_, vpc) => {
    const networkInterfaceId = new ec2.CfnNetworkInterface(vpc, 'Vpn', { subnetId: vpc.isolatedSubnets[0].subnetId }).ref;
    vpc.isolatedSubnets.forEach((subnet) =>
      new ec2.CfnRoute(subnet, 'Office', { routeTableId: subnet.routeTable.routeTableId, destinationCidrBlock: '172.16.0.0/12', networkInterfaceId }));
  }), ['maybe-no-egress']],
];

describeWith([motoLab], 'both readers', () => {
  let lab: LabEc2;
  beforeAll(async () => {
    lab = await LabEc2.start();
    process.env.AWS_ENDPOINT_URL = lab.url;
  }, 180_000);
  afterAll(() => lab?.stop());

  test.each(NETWORKS)('agree on %s', async (_, build, rules) => {
    const t = new TestApp({ region: REGION });
    t.cluster(build(t));
    const { findings, templates } = t.synth();
    expect(findings.map(({ rule }) => rule)).toEqual(rules);

    const { resources } = await deployNetwork(lab.admin(REGION), templates.Main);
    const { VpcId, Input } = [...resources.values()].find(({ type }) => type === NETWORK_TYPE)!.properties;
    const { description, failures } = await describeVpc(briefClient(EC2Client, REGION), VpcId, { firstCallMs: 30_000, restMs: 30_000 });
    const network = { ...toNetwork(description), ownerId: ACCOUNT };
    const securityGroups = [...network.securityGroups, clusterGroup(CLUSTER_GROUP)];
    const live = findingsOf(assess(readStepInput({ Input })!.cluster, { ...network, securityGroups })).map((finding) => recordOf(finding));
    expect(failures).toEqual([]);

    // Synth knows a resource by its construct path, and EC2 by its ID.
    const paths = new Map(t.stack.node.findAll()
      .filter((construct): construct is CfnResource => CfnResource.isCfnResource(construct) && Stack.of(construct) === t.stack)
      .map((resource) => [resources.get(t.stack.resolve(resource.logicalId))?.physicalId, resource.node.path.replace(/\/(Resource|Subnet)$/, '')]));
    const renamed = JSON.stringify(live).replace(/\b((?:tgw-)?[a-z]+-[0-9a-f]{8,})( \((group-\d+|Main\/[^)]+)\))?/g, (_match, id) => paths.get(id) ?? id);
    const comparable = (json: string) => JSON.parse(json.replaceAll('Main/', '').replaceAll(' (profile \\"default\\")', ''))
      .map(({ message, ...rest }) => ({ ...rest, message: message.split('\nFix: ')[0].replace(/^.*\n(Subnets?: .*\n)?/, '') }));
    expect(comparable(renamed)).toEqual(comparable(JSON.stringify(findings)));
  });

  test('give one verdict for each port and protocol between each two subnets and security groups', async () => {
    const t = new TestApp({ region: REGION });
    const vpc = t.vpc(['edge', 'work', 'data']);
    guard(t, vpc, 'data', 'in tcp 1024-65535', 'in udp 53 10.0.2.0/24', 'out all');
    const [one, other] = ['One', 'Other'].map((id, index) => new ec2.SecurityGroup(t.stack, id, { vpc, allowAllOutbound: index === 0 }));
    admit(one, other, 'udp 53', 'tcp 9443');
    admit(other, ec2.Peer.ipv4('10.0.2.0/23'), 'tcp 10250');
    admit(other, one, 'all');
    other.addEgressRule(one, ec2.Port.udpRange(0, 100));
    const cluster = t.cluster({ vpc });
    const launch = new ec2.CfnLaunchTemplate(t.stack, 'Launch', { launchTemplateData: { securityGroupIds: [one.securityGroupId, other.securityGroupId] } });
    cluster.addNodegroupCapacity('Nodes', { launchTemplateSpec: { id: launch.ref } });
    const { templates } = t.synth();
    const [{ vpc: { network: ofApp } }] = read(t.app, { parameters: 'defaults' }).clusters as SurveyedCluster[];

    const { resources } = await deployNetwork(lab.admin(REGION), templates.Main);
    const idOf = (construct) => resources.get(t.stack.resolve(construct.node.defaultChild.logicalId))!.physicalId;
    const { description } = await describeVpc(briefClient(EC2Client, REGION), idOf(vpc), { firstCallMs: 30_000, restMs: 30_000 });

    function verdictsIn(network: Network, groupIds: string[]) {
      const subnets = [...network.subnets].sort((a, b) => a.cidr!.localeCompare(b.cidr!));
      const parties = subnets.flatMap(({ id, cidr }) => groupIds.map((groupId, index) => ({ name: `${cidr} ${index}`, subnetIds: [id], groupIds: [groupId] })));
      return [udp(53), tcp(53), tcp(9443), tcp(10250)].flatMap((traffic) => parties.flatMap((from) => parties.map((to) =>
        `${from.name} to ${to.name} on ${traffic.protocol} ${traffic.ports}: ${traceToCoreDns(Topology.of(network), [from], [to], traffic)[0].trace.verdict}`)));
    }
    const atSynth = verdictsIn(ofApp, ['One', 'Other'].map((name) => ofApp.securityGroups.find((group) => group.name === name)!.id));
    expect(verdictsIn(toNetwork(description), [one, other].map(idOf))).toEqual(atSynth);
    expect(new Set(atSynth.map((line) => line.split(': ')[1]))).toEqual(new Set(['open', 'blocked']));
  });
});
