// A VPC as plain values. Its two subnets route to a NAT gateway, until a test edits them.
import { clusterGroup } from '../../lib/network/security-groups';

export const ANYWHERE = '0.0.0.0/0';

const named = (id: string) => ({ id, name: id });
const ALLOW_ALL = [{ number: 100, allow: true, cidr: ANYWHERE, ports: [0, 65535] }];

export const routeTo = (id: string, kind: string, cidr = ANYWHERE) => ({ cidr, target: { ...named(id), kind } });

export const subnet = (name: string, index: number, routeTableId: string) =>
  ({ ...named(`subnet-${name}`), cidr: `10.0.${index}.0/24`, zone: `zone-${index % 2}`, routeTableId, aclId: 'acl-1', assignsPublicIp: false });

/** A group that admits only its own members, as the cluster security group does. */
export const securityGroup = (id: string) => ({ ...clusterGroup(id), ...named(id), madeByEks: undefined });

export const plainNetwork = (): any => ({
  ...named('vpc-1'),
  hidden: [],
  cidrs: ['10.0.0.0/16'],
  dnsSupport: true,
  dnsHostnames: true,
  dnsZones: [],
  hasInternetGateway: true,
  subnets: [subnet('a', 0, 'rtb-app'), subnet('b', 1, 'rtb-app'), subnet('public', 2, 'rtb-public')],
  routeTables: [
    { ...named('rtb-app'), routes: [routeTo('nat-1', 'nat')] },
    { ...named('rtb-public'), routes: [routeTo('igw-1', 'internet-gateway')] },
    { ...named('rtb-empty'), routes: [] },
  ],
  acls: [{ ...named('acl-1'), inbound: ALLOW_ALL, outbound: ALLOW_ALL }],
  securityGroups: [securityGroup('sg-cluster')],
  nats: [{ ...named('nat-1'), kind: 'public', subnetId: 'subnet-public', publicIps: ['52.9.9.9'] }],
  endpoints: [],
});

/** A gateway for `s3`, and interfaces in the cluster security group for the rest. */
export const endpointsFor = (...services: string[]) => services.map((service) => ({
  ...named(`vpce-${service}`),
  service,
  ...service === 's3'
    ? { kind: 'gateway', routeTableIds: ['rtb-app'] }
    : { kind: 'interface', privateDns: true, subnetIds: ['subnet-a', 'subnet-b'], groupIds: ['sg-cluster'] },
}));
