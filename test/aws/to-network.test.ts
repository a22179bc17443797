import { REGION } from './cluster';
import { DESCRIPTION } from './description';
import { VpcDescription } from '../../lib/aws/describe-output';
import { toNetwork } from '../../lib/aws/to-network';
import { STACK_TAG } from '../../lib/network/model';

const read = (changes: Partial<Record<keyof VpcDescription, any>>) => toNetwork({ ...DESCRIPTION, ...changes });
const DEFAULT = { DestinationCidrBlock: '0.0.0.0/0' };

describe('routes', () => {
  const routesOf = (Routes: object[], changes = {}) => read({ routeTables: [{ RouteTableId: 'rtb-1', Routes }], ...changes }).routeTables[0].routes;

  test.each([
    ['an internet gateway', { GatewayId: 'igw-1' }, 'internet-gateway'],
    ['an internet gateway with a firewall', { GatewayId: 'igw-1', IgwFirewall: { Status: 'active' } }, 'appliance'],
    ['a NAT gateway', { NatGatewayId: 'nat-1' }, 'nat'],
    ['an instance', { InstanceId: 'i-1', NetworkInterfaceId: 'eni-1' }, 'nat'],
    ['an interface', { NetworkInterfaceId: 'eni-1' }, 'appliance'],
    ['a transit gateway', { TransitGatewayId: 'tgw-1' }, 'transit'],
    ['Cloud WAN', { CoreNetworkArn: 'arn:aws:networkmanager::1:core-network/core-network-1' }, 'transit'],
    ['a virtual private gateway', { GatewayId: 'vgw-1' }, 'transit'],
    ['a peering connection', { VpcPeeringConnectionId: 'pcx-1' }, 'peering'],
    ['a firewall endpoint', { GatewayId: 'vpce-firewall' }, 'appliance'],
    ['a local gateway', { LocalGatewayId: 'lgw-1' }, 'appliance'],
    ['a target of a kind that is yet to come', {}, 'appliance'],
    ['a stopped instance', { InstanceId: 'i-1', State: 'blackhole' }, 'blackhole'],
    ['a detached internet gateway', { GatewayId: 'igw-1', State: 'blackhole' }, 'blackhole'],
  ])('a route to %s has the right kind', (_, target, kind) => {
    expect(routesOf([{ ...DEFAULT, ...target }])).toMatchObject([{ cidr: '0.0.0.0/0', target: { kind } }]);
  });

  test.each([
    ['local', { DestinationCidrBlock: '10.0.0.0/16', GatewayId: 'local' }],
    ['for IPv6', { DestinationIpv6CidrBlock: '::/0', GatewayId: 'igw-1' }],
    ['to an egress-only gateway', { DestinationPrefixListId: 'pl-6', EgressOnlyInternetGatewayId: 'eigw-1' }],
    ['a gateway endpoint\'s', { DestinationPrefixListId: 'pl-s3', GatewayId: 'vpce-s3' }],
    ['filtered out', { ...DEFAULT, NetworkInterfaceId: 'eni-1', State: 'filtered' }],
  ])('a route that is %s is left out', (_, route) => {
    expect(routesOf([route])).toEqual([]);
  });

  test('a route to a prefix list has no range, and one to a hidden endpoint may be to a firewall', () => {
    const routes = [{ DestinationPrefixListId: 'pl-1', NatGatewayId: 'nat-1' }, { DestinationPrefixListId: 'pl-s3', GatewayId: 'vpce-s3' }];
    expect(routesOf(routes, { endpoints: undefined }).map(({ cidr, target }) => [cidr, target.kind])).toEqual([[undefined, 'nat'], [undefined, 'appliance']]);
  });

  test('a static route beats a propagated one to the same range only', () => {
    const propagated = { GatewayId: 'vgw-1', Origin: 'EnableVgwRoutePropagation' };
    const routes = routesOf([{ ...DEFAULT, ...propagated }, { ...DEFAULT, NatGatewayId: 'nat-1' }, { DestinationCidrBlock: '172.16.0.0/12', ...propagated }]);
    expect(routes.map(({ cidr, target }) => `${cidr} ${target.id}`)).toEqual(['0.0.0.0/0 nat-1', '172.16.0.0/12 vgw-1']);
  });

  test.each([
    ['available', 'active', 'nat', 1], ['pending', 'blackhole', 'nat', 1],
    ['deleting', 'active', 'blackhole', 0], ['deleted', 'active', 'blackhole', 0], ['failed', 'active', 'blackhole', 0],
  ])('a NAT gateway that is %s, with a route that is %s, is a %s', (State, routeState, kind, listed) => {
    const natGateways = [{ NatGatewayId: 'nat-1', State }];
    expect(routesOf([{ ...DEFAULT, NatGatewayId: 'nat-1', State: routeState }], { natGateways })[0].target.kind).toBe(kind);
    expect(read({ natGateways }).nats).toHaveLength(listed);
  });

  test('private and regional NAT gateways keep their kind, but a regional one behind a firewall is unknown', () => {
    const natGateways = [
      { NatGatewayId: 'nat-1', ConnectivityType: 'private', SubnetId: 'subnet-c' },
      { NatGatewayId: 'nat-2', AvailabilityMode: 'regional', RouteTableId: 'rtb-igw', NatGatewayAddresses: [{ PublicIp: '198.51.100.7' }] },
      { NatGatewayId: 'nat-3', AvailabilityMode: 'regional', RouteTableId: 'rtb-firewall' },
    ];
    const routeTables = [
      { RouteTableId: 'rtb-igw', Routes: [{ ...DEFAULT, GatewayId: 'igw-1' }] },
      { RouteTableId: 'rtb-firewall', Routes: [{ ...DEFAULT, GatewayId: 'vpce-firewall' }] },
    ];
    expect(read({ natGateways, routeTables }).nats).toEqual([
      { id: 'nat-1', name: 'nat-1', kind: 'private', subnetId: 'subnet-c' },
      { id: 'nat-2', name: 'nat-2', kind: 'regional' },
    ]);
  });

  test('a subnet with no association in effect gets the main table', () => {
    const gone = { RouteTableId: 'rtb-old', Associations: [{ SubnetId: 'subnet-b', AssociationState: { State: 'disassociated' } }] };
    expect(read({ routeTables: [...DESCRIPTION.routeTables!, gone] }).subnets.map((subnet) => subnet.routeTableId)).toEqual(['rtb-a', 'rtb-main', 'rtb-c']);
  });
});

describe('filters', () => {
  test('an ACL keeps its IPv4 rules for TCP and UDP, in order, and other subnets get the default ACL', () => {
    const rule = { Egress: false, RuleAction: 'allow', CidrBlock: '10.0.0.0/8', Protocol: '6' };
    const Entries = [
      { ...rule, RuleNumber: 200, PortRange: { From: 1024, To: 65535 } },
      { ...rule, RuleNumber: 90, Protocol: '-1', RuleAction: 'deny' },
      { ...rule, RuleNumber: 110, Protocol: '17', PortRange: { From: 53, To: 53 } },
      { ...rule, RuleNumber: 115, Protocol: '1' },
      { ...rule, RuleNumber: 120, CidrBlock: undefined, Ipv6CidrBlock: '::/0' },
      { ...rule, RuleNumber: 32767, Protocol: '-1', RuleAction: 'deny', Egress: true },
    ];
    const { acls, subnets } = read({ acls: [...DESCRIPTION.acls!, { NetworkAclId: 'acl-2', Entries, Associations: [{ SubnetId: 'subnet-b' }] }] });
    expect(acls[1]).toMatchObject({
      inbound: [
        { number: 90, allow: false, ports: [0, 65535] },
        { number: 110, protocol: 'udp', ports: [53, 53] },
        { number: 200, allow: true, cidr: '10.0.0.0/8', protocol: 'tcp', ports: [1024, 65535] },
      ],
      outbound: [],
    });
    expect(subnets.map((subnet) => subnet.aclId)).toEqual(['acl-1', 'acl-2', 'acl-1']);
  });

  test('a group has a rule for each peer on TCP or UDP, and a prefix list may be anyone', () => {
    const IpRanges = [{ CidrIp: '10.0.0.0/8' }];
    const [group] = read({
      securityGroups: [{
        GroupId: 'sg-1',
        Tags: [{ Key: 'aws:eks:cluster-name', Value: 'live' }],
        IpPermissions: [
          { IpProtocol: 'tcp', FromPort: 0, ToPort: 1000, IpRanges },
          { IpProtocol: '-1', IpRanges, UserIdGroupPairs: [{ GroupId: 'sg-2' }], Ipv6Ranges: [{ CidrIpv6: '::/0' }] },
          { IpProtocol: 'icmp', FromPort: 3, ToPort: 4, IpRanges: [{ CidrIp: '0.0.0.0/0' }] },
          { IpProtocol: 'udp', FromPort: 443, ToPort: 443, IpRanges: [{ CidrIp: '0.0.0.0/0' }] },
        ],
        IpPermissionsEgress: [{ IpProtocol: 'tcp', FromPort: 443, ToPort: 443, PrefixListIds: [{ PrefixListId: 'pl-s3' }] }],
      }],
    }).securityGroups;
    expect(group).toEqual({
      id: 'sg-1',
      name: 'sg-1',
      madeByEks: 'existing',
      inbound: [
        { cidr: '0.0.0.0/0', protocol: 'udp', ports: [443, 443] },
        { cidr: '10.0.0.0/8', ports: [0, 65535] },
        { cidr: '10.0.0.0/8', protocol: 'tcp', ports: [0, 1000] },
        { groupId: 'sg-2', ports: [0, 65535] },
      ],
      outbound: [{ protocol: 'tcp', ports: [443, 443] }],
    });
    expect(read({}).securityGroups[0].madeByEks).toBeUndefined();
  });
});

describe('endpoints', () => {
  const withEndpoint = (changes: object) => read({ endpoints: [{ ...DESCRIPTION.endpoints![1], ...changes }] });

  test.each([['available', undefined], ['pending', true], ['pendingAcceptance', true], ['partial', true]])('one that is %s is listed', (State, uncertain) => {
    expect(withEndpoint({ State }).endpoints).toMatchObject([{ service: 'sts', kind: 'interface', privateDns: true, uncertain }]);
  });

  test.each([
    ...['deleting', 'deleted', 'Failed', 'rejected', 'expired'].map((State) => ({ State })),
    { ServiceName: 'com.amazonaws.us-west-2.sts', ServiceRegion: 'us-west-2' },
    { ServiceName: `com.amazonaws.vpce.${REGION}.vpce-svc-0123` },
    { VpcEndpointType: 'ServiceNetwork', ServiceName: undefined },
  ])('one with %j is not', (changes) => {
    expect(withEndpoint(changes).endpoints).toEqual([]);
  });

  test('the prefix of a service in China is understood', () => {
    const endpoints = [{ ...DESCRIPTION.endpoints![1], ServiceName: 'cn.com.amazonaws.cn-north-1.ecr.dkr' }];
    expect(read({ region: 'cn-north-1', endpoints }).endpoints[0].service).toBe('ecr.dkr');
  });

  test('private DNS for the inbound resolver only does not count', () => {
    expect(withEndpoint({ DnsOptions: { PrivateDnsOnlyForInboundResolverEndpoint: true } }).endpoints[0].privateDns).toBe(false);
  });

  test('the private names of other endpoints count as hosted zones', () => {
    const DnsEntries = [{ DnsName: 'vpce-1-x.dkr.ecr.us-west-2.vpce.amazonaws.com' }, { DnsName: '*.dkr.ecr.us-west-2.amazonaws.com' }];
    expect(withEndpoint({ ServiceName: 'com.amazonaws.us-west-2.ecr.dkr', DnsEntries }).dnsZones).toEqual(['dkr.ecr.us-west-2.amazonaws.com']);
    expect(withEndpoint({ DnsEntries }).dnsZones).toEqual([]);
  });

  test('our tag names the stack before CloudFormation\'s does', () => {
    expect(withEndpoint({}).endpoints[0].stackName).toBe('Network');
    expect(withEndpoint({ Tags: [...DESCRIPTION.endpoints![1].Tags!, { Key: STACK_TAG, Value: 'App' }] }).endpoints[0].stackName).toBe('App');
  });

  test('a policy is read, and one that is not JSON is held against nobody', () => {
    expect(read({}).endpoints[0].policy).toMatchObject([{ allow: true, actions: { patterns: ['s3:*'] } }]);
    expect(withEndpoint({ PolicyDocument: '{' }).endpoints[0].policy).toBeUndefined();
  });
});

describe('the VPC', () => {
  test('has its primary range first, and no range that is gone', () => {
    const CidrBlockAssociationSet = [['10.9.0.0/16', 'associated'], ['10.1.0.0/16', 'associated'], ['10.2.0.0/16', 'disassociated']]
      .map(([CidrBlock, State]) => ({ CidrBlock, CidrBlockState: { State } }));
    expect(read({ vpc: { ...DESCRIPTION.vpc, CidrBlock: '10.9.0.0/16', CidrBlockAssociationSet } }).cidrs).toEqual(['10.9.0.0/16', '10.1.0.0/16']);
  });

  test.each([
    [['AmazonProvidedDNS'], undefined], [['10.0.0.2', '169.254.169.253'], undefined], [[], undefined],
    [['10.0.5.53'], true], [['AmazonProvidedDNS', '10.0.5.53'], true],
  ])('with the name servers %j, has customResolver: %s', (servers, expected) => {
    const DhcpConfigurations = [{ Key: 'domain-name', Values: [{ Value: 'corp' }] }, { Key: 'domain-name-servers', Values: servers.map((Value) => ({ Value })) }];
    expect(read({ dhcpOptions: [{ DhcpConfigurations }] }).customResolver).toBe(expected);
  });

  test('may have a custom resolver if its DHCP options could not be read', () => {
    expect(read({ dhcpOptions: undefined }).customResolver).toBe(true);
  });

  test('lacks an internet gateway only if its owner sees none', () => {
    expect([{ internetGateways: [] }, { internetGateways: undefined }, { internetGateways: [], account: '999999999999' }]
      .map((changes) => read(changes).hasInternetGateway)).toEqual([false, undefined, undefined]);
  });

  const exclusion = (resource: string, State = 'create-complete') => [{ ResourceArn: `arn:aws:ec2:${REGION}:1:${resource}`, State }];
  const all = 'bidirectional';
  test.each([
    ['with no exclusion', {}, [all, all, all]],
    ['for ingress', { publicAccess: { InternetGatewayBlockMode: 'block-ingress' } }, ['ingress', 'ingress', 'ingress']],
    ['with a subnet excluded', { publicAccessExclusions: exclusion('subnet/subnet-c') }, [all, all, undefined]],
    ['with the VPC excluded', { publicAccessExclusions: exclusion('vpc/vpc-1') }, [undefined, undefined, undefined]],
    ['with another VPC excluded', { publicAccessExclusions: exclusion('vpc/vpc-11') }, [all, all, all]],
    ['with an exclusion that was deleted', { publicAccessExclusions: exclusion('vpc/vpc-1', 'delete-complete') }, [all, all, all]],
    ['whose exclusions could not be read', { publicAccessExclusions: undefined }, [undefined, undefined, undefined]],
    ['of a participant', { account: '999999999999' }, [undefined, undefined, undefined]],
  ])('under Block Public Access %s, blocks the right subnets', (_, changes, expected) => {
    const { subnets } = read({ publicAccess: { InternetGatewayBlockMode: 'block-bidirectional' }, publicAccessExclusions: [], ...changes });
    expect(subnets.map((subnet) => subnet.internetBlock)).toEqual(expected);
  });

  test('is named by ID and tag, with control characters spelled out', () => {
    const Tags = [{ Key: 'Name', Value: '生产 \x1b[31m\n\u202e' }];
    expect(read({ vpc: { ...DESCRIPTION.vpc, Tags } }).name).toBe('vpc-1 (生产 \\u001b[31m\\u000a\\u202e)');
  });

  test('is the same in whatever order EC2 lists things', () => {
    const reversed = (value: any): any => Array.isArray(value) ? value.map(reversed).reverse()
      : typeof value === 'object' ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, reversed(item)])) : value;
    expect(toNetwork(reversed(DESCRIPTION))).toEqual(toNetwork(DESCRIPTION));
  });
});

describe('transit gateway attachments', () => {
  const attachment = (State: string, id = 'tgw-attach-1') =>
    ({ TransitGatewayAttachmentId: id, TransitGatewayId: 'tgw-1', VpcId: DESCRIPTION.vpc.VpcId, State, SubnetIds: ['subnet-b', 'subnet-a'] });
  const statesOf = (...transitAttachments: object[]) => read({ transitAttachments }).transitAttachments?.map(({ state }) => state);

  test.each([
    ['available', ['available']], ['pendingAcceptance', ['not-accepted']], ['rejected', ['failed']], ['failing', ['failed']],
    ['pending', ['unsettled']], ['modifying', ['unsettled']], ['a state that is yet to come', ['unsettled']], ['deleted', []],
  ])('one that is %s gives %j', (state, states) => expect(statesOf(attachment(state))).toEqual(states));

  test('a failed one does not count beside the one that replaces it', () => {
    expect(statesOf(attachment('failed'), attachment('available', 'tgw-attach-2'))).toEqual(['available']);
  });

  test('they are unknown in a shared VPC, and if the call failed', () => {
    expect([read({ transitAttachments: [attachment('failed')], account: '999999999999' }).transitAttachments, statesOf()]).toEqual([undefined, []]);
    expect(read({ transitAttachments: undefined }).transitAttachments).toBeUndefined();
  });
});
