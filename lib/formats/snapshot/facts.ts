// Puts each field of a stored VPC into words. A fact completes a sentence such as "Subnet subnet-0a1 now ...".
// The types demand an entry for every field, so that a new field cannot be left out of `snapshot --check`.
import { StoredNetwork } from './schema';
import { trafficPhrase } from '../../findings/phrases';
import { GroupRule } from '../../network/model';

export const LISTS = {
  subnets: 'Subnet',
  routeTables: 'Route table',
  acls: 'Network ACL',
  securityGroups: 'Security group',
  nats: 'NAT gateway',
  endpoints: 'Endpoint',
  transitAttachments: 'Transit gateway attachment',
} as const;

export type List = keyof typeof LISTS;

export type ItemOf<Name extends List> = NonNullable<StoredNetwork[Name]>[number];

/** For each field, the facts that its value states. A field that is absent states none. */
export type Facts<Item> = { readonly [Field in Exclude<keyof Item, 'id'>]-?: (value: NonNullable<Item[Field]>) => string[] };

const ignored = () => [];
const when = (fact: string) => (value: boolean) => (value ? [fact] : []);
const each = (words: string) => (value: string | string[]) => [value].flat().map((item) => `${words} ${item}`);

/** A name is the ID, and then the tag in brackets. */
const name = (value: string) => (/\((.*)\)$/s.exec(value)?.slice(1) ?? []).map((tag) => `has the name ${JSON.stringify(tag)}`);
const partial = when('has entries that the checks cannot follow');
const peerOf = ({ cidr, groupId, uncertain }: GroupRule) => `${cidr ?? groupId ?? 'a prefix list'}${uncertain ? ', perhaps' : ''}`;

const aclRules = (direction: string, preposition: string): Facts<StoredNetwork['acls'][number]>['inbound'] => (rules) =>
  rules.map(({ number, allow, cidr, ...scope }) => `has ${direction} rule ${number}, which ${allow ? 'allows' : 'denies'} ${trafficPhrase(scope)} ${preposition} ${cidr}`);

export const VPC_FACTS: Facts<Omit<StoredNetwork, List>> = {
  name,
  ownerId: each('belongs to account'),
  hidden: ignored,
  cidrs: each('has the range'),
  dnsSupport: when('has DNS support'),
  dnsHostnames: when('has DNS hostnames'),
  customResolver: when('has DHCP options that name another resolver than Amazon\'s'),
  dnsZones: each('has an endpoint that takes the name'),
  hostedZones: each('has the private hosted zone'),
  resolverRules: (rules) => rules.map(({ domain, forwards }) =>
    `has a resolver rule that ${forwards ? 'forwards' : 'does not forward'} ${domain === '.' ? 'all names' : domain}`),
  hasInternetGateway: when('has an internet gateway'),
};

export const LIST_FACTS: { readonly [Name in List]: Facts<ItemOf<Name>> } = {
  subnets: {
    name,
    cidr: each('has the range'),
    zone: each('lies in'),
    zoneId: each('lies in the zone with the ID'),
    freeAddresses: ignored,
    routeTableId: each('uses route table'),
    aclId: each('uses network ACL'),
    assignsPublicIp: when('assigns public addresses'),
    hasIpv6: when('has an IPv6 range'),
    assignsIpv6: when('assigns IPv6 addresses'),
    internetBlock: (mode) => [`has Block Public Access in ${mode} mode`],
  },
  routeTables: {
    name,
    partial,
    routes: (routes) => routes.map(({ cidr = 'a prefix list', target: { id, kind }, uncertain }) =>
      `routes ${cidr} to ${kind === 'blackhole' ? `a blackhole (${id})` : id}${uncertain ? ', perhaps' : ''}`),
  },
  acls: { name, partial, inbound: aclRules('inbound', 'from'), outbound: aclRules('outbound', 'to') },
  securityGroups: {
    name,
    partial,
    madeByEks: () => ['belongs to an EKS cluster'],
    inbound: (rules) => rules.map((rule) => `allows ${trafficPhrase(rule)} from ${peerOf(rule)}`),
    outbound: (rules) => rules.map((rule) => `allows ${trafficPhrase(rule)} to ${peerOf(rule)}`),
  },
  nats: { name, kind: (kind) => [`works as a ${kind} gateway`], subnetId: each('lies in'), publicIps: each('has the public address') },
  endpoints: {
    name,
    service: each('serves'),
    kind: each('has the type'),
    uncertain: when('has a state other than available'),
    privateDns: when('has private DNS'),
    routeTableIds: each('serves route table'),
    subnetIds: each('has an interface in'),
    groupIds: each('uses security group'),
    policy: (statements) => statements.map(({ allow, principals, actions, resources, conditions }) => {
      const [who, what, where] = [principals, actions, resources].map(({ patterns, negated }) => `${negated ? 'all but ' : ''}${[...patterns].sort().join(', ')}`);
      const terms = conditions.map(({ operator, key, values }) => `${key} ${operator} ${[...values].sort().join(', ')}`).sort();
      return `has a policy statement that ${allow ? 'allows' : 'denies'} ${what} on ${where} for ${who}${terms.length > 0 ? ` if ${terms.join(' and ')}` : ''}`;
    }),
    stackName: each('belongs to stack'),
  },
  transitAttachments: { name, gateway: ({ id }) => [`leads to ${id}`], state: each('has the state'), subnetIds: each('has an interface in') },
};
