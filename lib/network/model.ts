// What is known of one VPC. This is plain data, into which we read both the construct tree and EC2's answers, and which a
// snapshot stores. Only IPv4 paths are modelled, because every caller that we check is an IPv4 client.
// An optional field that is absent is unknown, unless its comment says otherwise.

/** How the user manages something, and so in which terms a fix speaks of it: the props of an L2, CloudFormation properties, or AWS IDs. */
export type Audience = 'l2' | 'template' | 'aws';

export interface Named {
  /** The ID is unique in its network. It is the physical ID if there is one. */
  readonly id: string;
  /** The name that messages use. */
  readonly name: string;
  /** The default is `aws`, for a resource that the app does not define. */
  readonly audience?: Audience;
}

/** A resource is uncertain if it may not exist, as under a condition that we cannot evaluate. By default it exists. */
export interface Optional {
  readonly uncertain?: boolean;
}

/** A kind of thing of which a network may hold more than we can see. */
export type NetworkPart = 'endpoints' | 'routes' | 'acls' | 'security-groups' | 'dns-zones';

export interface Network extends Named {
  readonly ownerId?: string;
  /** The parts that are listed incompletely. What such a part lacks is unknown, not missing. */
  readonly hidden: NetworkPart[];
  readonly cidrs: string[];
  readonly dnsSupport?: boolean;
  readonly dnsHostnames?: boolean;
  /** Whether the DHCP options name a resolver other than Amazon's. The default is false. */
  readonly customResolver?: boolean;
  /** The domains that the app's zones and rules take, or an endpoint that is not listed. The private DNS of listed endpoints is not included. */
  readonly dnsZones: string[];
  /** The private hosted zones that Route 53 lists for the VPC, without those of AWS's services. */
  readonly hostedZones?: string[];
  /** The resolver rules that Route 53 lists for the VPC, without AWS's own. */
  readonly resolverRules?: ResolverRule[];
  readonly hasInternetGateway?: boolean;
  readonly subnets: Subnet[];
  readonly routeTables: RouteTable[];
  readonly acls: Acl[];
  readonly securityGroups: SecurityGroup[];
  readonly nats: Nat[];
  readonly endpoints: Endpoint[];
  /** The list may lack some, so a route to a gateway that is not in it is unknown. */
  readonly transitAttachments?: TransitAttachment[];
}

export interface ResolverRule {
  /** The domain `.` holds every name. */
  readonly domain: string;
  /** False for a rule that keeps its domain with the VPC's own resolver. */
  readonly forwards: boolean;
}

export interface Subnet extends Named {
  /** The construct path, for a subnet that the app defines. */
  readonly path?: string;
  readonly cidr?: string;
  readonly zone?: string;
  readonly zoneId?: string;
  /** The place of the zone in the list of `Fn::GetAZs`. It tells apart two zones whose names only a deployment will know. */
  readonly zoneIndex?: number;
  readonly freeAddresses?: number;
  /** The table in effect, which is the main table if none is associated. */
  readonly routeTableId?: string;
  /** The ACL in effect, which is the default ACL if none is associated. */
  readonly aclId?: string;
  readonly assignsPublicIp?: boolean;
  /** Whether the subnet has an IPv6 range. */
  readonly hasIpv6?: boolean;
  /** Whether a new network interface gets an IPv6 address. */
  readonly assignsIpv6?: boolean;
  /** The mode of VPC Block Public Access in this subnet. It is absent if we see no block, or if the subnet is excluded. */
  readonly internetBlock?: 'bidirectional' | 'ingress';
  /** The type that `Vpc.fromLookup` guessed. It is a hint, used only where the routes are hidden. */
  readonly lookedUpAs?: 'public' | 'private' | 'isolated';
  /** Whether any import of the VPC lists the subnet as public. This too is used only where the routes are hidden. */
  readonly isImportedAsPublic?: boolean;
}

/** The ID of the main route table of a VPC that the app defines. That table has only the local route, and no template can name it. */
export const MAIN_TABLE = 'main';

export interface RouteTable extends Named {
  /** Whether the table may hold routes that are not listed. The default is false. */
  readonly partial?: boolean;
  /** For a partial table: the part of the app through which it may get more routes. */
  readonly filledBy?: Named;
  /** The list leaves out the local routes and those of gateway endpoints. */
  readonly routes: Route[];
}

export interface Route extends Optional {
  /** Absent for a prefix list whose entries are unknown. */
  readonly cidr?: string;
  readonly target: RouteTarget;
}

export interface RouteTarget extends Named {
  /**
   * - `nat`: a NAT gateway or an instance. If `Network.nats` lacks it, it is hidden from us.
   * - `transit`: a transit gateway, Cloud WAN or a virtual private gateway.
   * - `appliance`: a firewall endpoint, or any other target whose behaviour is unknown.
   * - `blackhole`: a target that is deleted, detached or stopped.
   */
  readonly kind: 'internet-gateway' | 'nat' | 'transit' | 'peering' | 'appliance' | 'blackhole';
}

/** The attachment of this VPC to a transit gateway. */
export interface TransitAttachment extends Named {
  readonly gateway: Named;
  /** It is `unsettled` while it is being made or changed, and if the app leaves its existence or its subnets open. */
  readonly state: 'available' | 'unsettled' | 'not-accepted' | 'failed';
  /** There is one subnet for each zone that it serves. */
  readonly subnetIds: string[];
  /** Whether the app defines it with the type that CloudFormation replaces when its `SubnetIds` change. The default is false. */
  readonly isReplacedForNewSubnets?: boolean;
}

export type Protocol = 'tcp' | 'udp';

/** Both ends are included. */
export type PortRange = [from: number, to: number];

/** What a rule applies to. Rules for neither TCP nor UDP are not listed. */
export interface RuleScope {
  /** Absent if the rule is for all protocols. */
  readonly protocol?: Protocol;
  readonly ports: PortRange;
}

/** What a client sends. If it has several ports, the client may use any one of them. */
export type Traffic = Required<RuleScope>;

export type Direction = 'inbound' | 'outbound';

/** An ACL or a security group. */
export interface RuleLists<Rule> extends Named, Readonly<Record<Direction, Rule[]>> {
  /** Whether there may be rules that are not listed. The default is false. */
  readonly partial?: boolean;
  /** Present if the rules are known only for this traffic, as in a snapshot of version 1. */
  readonly listsOnly?: Readonly<Record<Direction, Traffic>>;
}

export interface Acl extends RuleLists<AclRule> {
  /** The default is that this is unknown. A snapshot does not store it. */
  readonly passesAllIpv6?: boolean;
}

export interface AclRule extends RuleScope {
  readonly number: number;
  readonly allow: boolean;
  readonly cidr: string;
}

export interface SecurityGroup extends RuleLists<GroupRule> {
  /** Set on a cluster security group: one that EKS has made, or one that it will make for a cluster of this app. */
  readonly madeByEks?: 'existing' | 'planned';
  /** Set on a snapshot's group that may be one of the app's own, from an earlier deployment. The default is false. */
  readonly mayBeOfApp?: boolean;
}

/** With neither `cidr` nor `groupId`, as for a prefix list, the peer may be anyone. */
export interface GroupRule extends RuleScope, Optional {
  readonly cidr?: string;
  readonly groupId?: string;
}

export interface Nat extends Named {
  readonly kind: 'public' | 'private' | 'regional' | 'instance';
  /** A regional NAT gateway has no subnet. */
  readonly subnetId?: string;
  /** The addresses that the internet sees. */
  readonly publicIps?: string[];
  /** For an instance: whether it has a public address. */
  readonly hasPublicIp?: boolean;
  /** For an instance: whether EC2 drops the packets that it would forward. */
  readonly sourceDestCheck?: boolean;
  /** For an instance: its security groups. */
  readonly groupIds?: string[];
}

export interface Endpoint extends Named, Optional {
  /** What follows the region in the service name, such as `ecr.api`. Endpoints for other regions are not listed. */
  readonly service?: string;
  readonly kind: 'gateway' | 'interface';
  /** For an interface endpoint: whether clients in the VPC resolve the service's name to it. */
  readonly privateDns?: boolean;
  /** For a gateway endpoint. */
  readonly routeTableIds?: string[];
  /** For an interface endpoint. */
  readonly subnetIds?: string[];
  /** For an interface endpoint. */
  readonly groupIds?: string[];
  /** An endpoint with no policy allows everything. */
  readonly policy?: PolicyStatement[];
  /** For an existing endpoint: the CloudFormation stack that made it, if its tags say so. */
  readonly stackName?: string;
}

export interface PolicyStatement {
  readonly allow: boolean;
  readonly principals: PolicyPatterns;
  readonly actions: PolicyPatterns;
  readonly resources: PolicyPatterns;
  readonly conditions: PolicyCondition[];
}

export interface PolicyPatterns {
  readonly patterns: string[];
  /** Whether the patterns list what is excluded, as in `NotAction`. The default is false. */
  readonly negated?: boolean;
}

export interface PolicyCondition {
  readonly operator: string;
  readonly key: string;
  readonly values: string[];
}

/** The tag by which `addVpcEndpoints()` marks its endpoints with the name of their stack. */
export const STACK_TAG = 'eks-preflight:stack';
