import { CustomResource, Fn } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import { allBut, ANYWHERE, DATA, SIX } from '../support/app';
import { sound, twins, unknown } from '../support/twins';

const NO_EGRESS = `no-egress ${SIX.join(' ')}`;

/** A cluster in isolated subnets, to whose tables `routes(vpc)` are added. */
function routed(t, routes) {
  const vpc = t.vpc(['edge', 'data']);
  const all = routes(vpc);
  for (const subnet of vpc.isolatedSubnets) {
    all.forEach((route, i) => new ec2.CfnRoute(subnet, `Route${i}`, { routeTableId: subnet.routeTable.routeTableId, ...route }));
  }
  return t.cluster({ vpc, vpcSubnets: DATA });
}

const nat = (t, subnet, props = {}, id = 'Nat') => new ec2.CfnNatGateway(t.stack, id, { subnetId: subnet?.subnetId, ...props }).ref;
const everything = (target) => [{ destinationCidrBlock: ANYWHERE, ...target }];

describe('a subnet is judged by its routes', () => {
  twins('no route at all', [NO_EGRESS], (t, broken) => routed(t, (vpc) => (broken ? [] : everything({ natGatewayId: nat(t, vpc.publicSubnets[0]) }))));
  twins('the label "with egress" and no NAT', [NO_EGRESS], (t, broken) => t.cluster({ vpc: t.vpc(['edge', 'work'], { natGateways: broken ? 0 : 1 }) }));
  twins('a route removed from the tree', [NO_EGRESS], (t, broken) => t.cluster().vpc.privateSubnets[0].node.tryRemoveChild(broken ? 'DefaultRoute' : 'Nothing'));
  twins('a default route narrowed by an override', [NO_EGRESS], (t, broken) =>
    (t.cluster().vpc.privateSubnets[0].node.findChild('DefaultRoute') as ec2.CfnRoute).addPropertyOverride('DestinationCidrBlock', broken ? '192.168.0.0/16' : ANYWHERE));
  twins('no association, so the main table', [NO_EGRESS], (t, broken) =>
    t.cluster().vpc.privateSubnets[0].node.tryRemoveChild(broken ? 'RouteTableAssociation' : 'Nothing'));
  twins('an IPv6 route only', [NO_EGRESS], (t, broken) =>
    routed(t, (vpc) => [{ [broken ? 'destinationIpv6CidrBlock' : 'destinationCidrBlock']: broken ? '::/0' : ANYWHERE, natGatewayId: nat(t, vpc.publicSubnets[0]) }]));
  twins('longer prefixes that override a good default route', [NO_EGRESS], (t, broken) => routed(t, (vpc) => {
    const [good, bad] = [nat(t, vpc.publicSubnets[0]), nat(t, vpc.publicSubnets[0], { connectivityType: 'private' }, 'Private')];
    return ['0.0.0.0/1', '128.0.0.0/1', ANYWHERE].map((destinationCidrBlock, i) => ({ destinationCidrBlock, natGatewayId: broken === (i < 2) ? bad : good }));
  }));

  sound('a prefix list of the app that covers everything', (t) => routed(t, (vpc) => [{
    natGatewayId: nat(t, vpc.publicSubnets[0]),
    destinationPrefixListId: new ec2.PrefixList(t.stack, 'All', { entries: [{ cidr: '0.0.0.0/1' }, { cidr: '128.0.0.0/1' }] }).prefixListId,
  }]));
  sound('a NAT beside a few other routes', (t) => routed(t, (vpc) => [
    ...everything({ natGatewayId: nat(t, vpc.publicSubnets[0]) }),
    { destinationCidrBlock: '172.16.0.0/12', transitGatewayId: 'tgw-1' },
    { destinationCidrBlock: '8.8.8.0/24', vpcPeeringConnectionId: 'pcx-1' },
  ]));
  unknown('a prefix list that is not in the app', (t) => routed(t, (vpc) => [{ destinationPrefixListId: 'pl-1', natGatewayId: nat(t, vpc.publicSubnets[0]) }]));
  unknown('a route to half of the internet', (t) => routed(t, (vpc) => [{ destinationCidrBlock: '0.0.0.0/1', natGatewayId: nat(t, vpc.publicSubnets[0]) }]));
  unknown('a route that a custom resource may add', (t) => routed(t, () => []).vpc.isolatedSubnets.forEach((subnet, i) =>
    new CustomResource(t.stack, `Route${i}`, { serviceToken: 'arn:aws:lambda:eu-west-1:111122223333:function:f', properties: { Table: subnet.routeTable.routeTableId } })));
});

describe('NAT', () => {
  twins('a private gateway before an internet gateway', [NO_EGRESS], (t, broken) =>
    routed(t, (vpc) => everything({ natGatewayId: nat(t, vpc.publicSubnets[0], { connectivityType: broken ? 'private' : 'public' }) })));
  twins('a gateway in the subnets that route to it', [NO_EGRESS], (t, broken) =>
    routed(t, (vpc) => everything({ natGatewayId: nat(t, broken ? vpc.isolatedSubnets[0] : vpc.publicSubnets[0]) })));
  twins('a gateway whose subnet has lost its route', [NO_EGRESS], (t, broken) => routed(t, (vpc) => {
    vpc.publicSubnets[broken ? 0 : 1].node.tryRemoveChild('DefaultRoute');
    return everything({ natGatewayId: nat(t, vpc.publicSubnets[0]) });
  }));
  twins('an internet gateway that is not attached', [NO_EGRESS], (t, broken) => {
    const { vpc } = t.cluster({ vpc: t.vpc(['edge', 'work'], { natGateways: 1 }) });
    if (broken) (vpc.publicSubnets[0].node.findChild('DefaultRoute') as ec2.CfnRoute).gatewayId = new ec2.CfnInternetGateway(t.stack, 'Loose').ref;
  });

  const withInstance = (t, props = {}) => t.cluster({
    vpc: t.vpc(['edge', 'work'], { natGateways: 1, natGatewayProvider: ec2.NatProvider.instanceV2({ instanceType: new ec2.InstanceType('t4g.nano'), ...props }) }),
  }).vpc.node.findAll().find((construct) => construct instanceof ec2.CfnInstance);
  unknown('the software of a NAT instance', withInstance);
  twins('an instance with its source/destination check on', [NO_EGRESS], (t, broken) => withInstance(t).addPropertyOverride('SourceDestCheck', broken), { twinIsUnverified: true });
  twins('an instance with no public address', [NO_EGRESS], (t, broken) => withInstance(t, { associatePublicIpAddress: !broken }), { twinIsUnverified: true });
  twins('an instance whose group admits nobody', [`traffic-blocked ${SIX.join(' ')}`], (t, broken) =>
    withInstance(t, { defaultAllowedTraffic: broken ? ec2.NatTrafficDirection.OUTBOUND_ONLY : ec2.NatTrafficDirection.INBOUND_AND_OUTBOUND }),
  { twinIsUnverified: true });

  sound('a regional gateway', (t) => routed(t, (vpc) => everything({ natGatewayId: nat(t, undefined, { availabilityMode: 'regional', vpcId: vpc.vpcId }) })));
  twins('an instance that synth cannot read, which may be a VPN server', [`maybe-no-egress ${SIX.join(' ')}`], (t, broken) =>
    routed(t, () => [{ destinationCidrBlock: broken ? '172.16.0.0/12' : ANYWHERE, instanceId: Fn.importValue('vpn') }]), { twinIsUnverified: true });
  unknown('a gateway that is not in the app', (t) => routed(t, () => everything({ natGatewayId: 'nat-1' })));
});

describe('other networks', () => {
  for (const target of [{ transitGatewayId: 'tgw-1' }, { coreNetworkArn: 'arn:core' }, { vpcEndpointId: 'vpce-1' }, { gatewayId: 'vgw-1' }, { networkInterfaceId: 'eni-1' }]) {
    unknown(`a default route to ${Object.values(target)}`, (t) => routed(t, () => everything(target)));
  }
  unknown('what a VPN gateway propagates', (t) => (routed(t, () => []).vpc as ec2.Vpc).enableVpnGateway({ type: 'ipsec.1', vpnRoutePropagation: DATA }));

  for (const route of [{ destinationCidrBlock: '172.16.0.0/12', transitGatewayId: 'tgw-1' }, { destinationCidrBlock: ANYWHERE, vpcPeeringConnectionId: 'pcx-1' }]) {
    twins(`only ${Object.values(route).join(' to ')}`, ['maybe-no-egress eks'], (t, broken) => t.endpoints(routed(t, () => [route]).vpc, broken ? allBut('eks') : SIX));
  }
});
