// What stops a connection, or keeps us from following it. Each cause is a code and its subjects. lib/findings has the words and the fixes.
import { Acl, AclRule, Direction, Endpoint, Named, Nat, RouteTable, RouteTarget, SecurityGroup, Subnet, Traffic, TransitAttachment } from './model';
import { Access } from './policy';

/** A union with one member for each code. */
export type Coded<Subjects, Code extends keyof Subjects = keyof Subjects> = { [C in Code]: { readonly code: C } & Subjects[C] }[Code];

/** Where a route was looked up. */
export interface Routing {
  subnet: Subnet;
  /** Absent if unknown. */
  routeTable?: RouteTable;
  /** Present if the packets have passed a NAT. `subnet` is then the NAT's own. */
  nat?: Nat;
}

/** What keeps a caller out of a transit gateway, whatever its routes say. */
export interface AttachmentFaults {
  'attachment-not-accepted': { attachment: TransitAttachment };
  'attachment-failed': { attachment: TransitAttachment };
  'attachment-lacks-zone': { attachment: TransitAttachment; subnet: Subnet; zone?: string };
}

/** The ways in which a path out of the VPC leads nowhere. */
export interface DeadEnds extends AttachmentFaults {
  'no-route-to-central': Routing;
  'no-internet-route': Routing;
  'stranded-nat': Routing & { nat: Nat };
  'blackhole': Routing & { target: RouteTarget };
  'peering': Routing & { target: RouteTarget };
  'private-nat': { nat: Nat };
  'nat-without-address': { nat: Nat };
  'source-check': { nat: Nat };
  'no-public-address': { subnet: Subnet };
  'public-access-blocked': { subnet: Subnet };
  'looked-up-isolated': Routing;
  /** The path will be open in the end, but `resources` are deployed after the caller. `stack` is the caller's, if theirs is another. */
  'deployed-later': { resources: Named[]; stack?: string };
}

/** What keeps us from seeing an endpoint that may exist. */
export interface HiddenEndpoints {
  'central-endpoints': { link: RouteTarget };
  'hidden-endpoints': object;
  'hidden-zone': { endpoint: Endpoint };
}

/** Why no endpoint takes the place of the internet. */
export interface EndpointGaps extends HiddenEndpoints {
  'no-endpoint': object;
  /** The VPC has no endpoint, and `closedBy` stops the traffic to any central one. */
  'closed-link': { closedBy: AttachmentFault | Filter };
  'zone-may-be-local': object;
  'gateway-elsewhere': Routing & { endpoint: Endpoint };
  'private-dns-off': { endpoint: Endpoint };
}

export interface GroupTraffic extends Traffic {
  /** The security groups of one end of the connection. They are absent if unknown. */
  groups: SecurityGroup[] | undefined;
}

export interface AclTraffic extends Traffic {
  acl: Acl;
  direction: Direction;
  traffic: 'requests' | 'replies';
  /** Present if the ACL acts as that of the subnet in which this transit gateway is attached. */
  gateway?: Named;
}

interface OtherEnd {
  cidrs: string[];
  /** Present if a new rule may name these security groups in place of the ranges. */
  peerGroupIds?: string[];
}

/** The filters that drop every packet. `cidrs` are the ranges of the other end, which a new rule would have to allow. */
export interface Filters {
  'group-egress': GroupTraffic & OtherEnd;
  'group-ingress': GroupTraffic & OtherEnd;
  /** `entry` is the first rule that denies the traffic. It is absent if no rule matches. */
  'acl': AclTraffic & { cidrs: string[]; entry?: AclRule };
  'endpoint-policy': { endpoint: Endpoint; access: Access };
}

/** The Kubernetes API's own refusal of a caller. */
export interface Refusals {
  /** `publicIps` is absent if the caller's addresses are unknown. */
  'api-allow-list': { publicIps?: string[] };
}

/** The reasons for which a path can be called neither open nor blocked. */
export interface Doubts extends HiddenEndpoints {
  'unsure-egress': GroupTraffic;
  'unsure-ingress': GroupTraffic;
  'unsure-acl': AclTraffic;
  'unsure-policy': { endpoint: Endpoint };
  'unsure-endpoint': { service: string };
  'unsure-public-address': object;
  'unsure-allow-list': object;
  'unsure-private-access': object;
  'hidden-acl': object;
  'unlisted-udp': { acl: Acl };
  'hidden-routes': { filledBy?: Named };
  'hidden-nat': { target: RouteTarget };
  'hidden-internet-gateway': { nat: Nat };
  'part-of-the-internet': object;
  /** `filter` is what drops the traffic to the other addresses. */
  'part-of-the-server': { server: Pick<Named, 'name'>; filter?: Filter };
  'forwarder': { target: RouteTarget };
  'diverted-locally': object;
  'nat-software': { nat: Nat };
  'regional-nat-under-block': { nat: Nat };
  'private-zone': { zone: string; service: string };
  'declared-central': object;
  'proxy': object;
  'imported-cluster': object;
  'other-vpc': object;
  'maybe-public-subnet': object;
  'unknown-host': object;
  'private-host': { host: string };
  'part-of-the-control-plane': { filter?: Filter };
  'unknown-port': object;
  'unknown-placement': { filter: Filter };
  'other-cni': { cni: string };
  'custom-networking': object;
  'group-policies': object;
  'ipv6-pods': object;
  'unseen-dns-cache': object;
}

export type AttachmentFault = Coded<AttachmentFaults>;
export type DeadEnd = Coded<DeadEnds>;
export type EndpointGap = Coded<EndpointGaps>;
export type Filter = Coded<Filters>;
export type Doubt = Coded<Doubts>;

export type Obstacle =
  /** No route leads there. With `maybe-no-route`, a part of the network that we cannot see may still carry the connection. */
  | { readonly kind: 'no-route' | 'maybe-no-route'; readonly cause: DeadEnd; readonly endpointGap?: EndpointGap }
  /** `further` holds the later filters that would drop the packets too, once the first is opened. */
  | { readonly kind: 'filter'; readonly cause: Filter; readonly further: Filter[] }
  | { readonly kind: 'api-access'; readonly cause: Coded<Refusals> }
  | { readonly kind: 'unseen'; readonly cause: Doubt };
