// Maps Describe output to the model that synth also uses. Every list is sorted, whatever order EC2 chose.
import { IPv4 } from 'ipaddr.js';
import * as ec2 from './describe-output';
import { otherEndpointZones, toEndpoints } from './endpoints';
import { aclFinder, toAcl, toSecurityGroup } from './filters';
import { named, sortedById } from './naming';
import { routeTableFinder, toNats, toRouteTable } from './routes';
import { toTransitAttachments } from './transit';
import { Network, NetworkPart, Subnet } from '../network/model';

export function toNetwork(description: ec2.VpcDescription): Network {
  const { vpc, routeTables = [], acls = [], securityGroups = [], subnets = [] } = description;
  const owned = isOwner(description);
  const hidden: Record<NetworkPart, boolean> = {
    'acls': !description.acls,
    'dns-zones': true, // Even Route 53 does not list the zones that come through a Route 53 Profile.
    'endpoints': !owned || !description.endpoints,
    'routes': !description.routeTables,
    'security-groups': !owned || !description.securityGroups,
  };
  const routeTableOf = routeTableFinder(routeTables);
  const aclOf = aclFinder(acls);

  return {
    ...named(vpc.VpcId, vpc.Tags),
    ownerId: vpc.OwnerId,
    hidden: (Object.keys(hidden) as NetworkPart[]).filter((part) => hidden[part]),
    cidrs: cidrsOf(description),
    dnsSupport: description.dnsSupport,
    dnsHostnames: description.dnsHostnames,
    customResolver: mayHaveCustomResolver(description) || undefined,
    dnsZones: otherEndpointZones(description),
    hasInternetGateway: hasInternetGateway(description, owned),
    subnets: sortedById(subnets.map(({ SubnetId: id = '', ...subnet }): Subnet => ({
      ...named(id, subnet.Tags),
      cidr: subnet.CidrBlock,
      zone: subnet.AvailabilityZone,
      zoneId: subnet.AvailabilityZoneId,
      freeAddresses: subnet.AvailableIpAddressCount,
      routeTableId: routeTableOf(id),
      aclId: aclOf(id),
      assignsPublicIp: subnet.MapPublicIpOnLaunch,
      hasIpv6: (subnet.Ipv6CidrBlockAssociationSet ?? []).some(({ Ipv6CidrBlockState }) => Ipv6CidrBlockState?.State?.startsWith('associat')),
      assignsIpv6: subnet.AssignIpv6AddressOnCreation,
      internetBlock: owned ? internetBlock(id, description) : undefined,
    }))),
    routeTables: sortedById(routeTables.map((table) => toRouteTable(table, description))),
    acls: sortedById(acls.map(toAcl)),
    securityGroups: sortedById(securityGroups.map(toSecurityGroup)),
    nats: sortedById(toNats(description)),
    endpoints: sortedById(toEndpoints(description)),
    // The attachments of a shared VPC are its owner's.
    transitAttachments: owned ? toTransitAttachments(description) : undefined,
  };
}

/**
 * In a shared VPC, EC2 leaves the owner's NAT gateways, endpoints and groups out of a participant's answers, with no
 * error: https://docs.aws.amazon.com/vpc/latest/userguide/vpc-share-limitations.html
 * If the caller's account is unknown, the default group tells: every VPC has one, and it cannot be shared.
 */
export function isOwner({ account, vpc, securityGroups = [] }: ec2.VpcDescription): boolean {
  return account ? account === vpc.OwnerId : securityGroups.some((group) => group.GroupName === 'default');
}

/** The primary range comes first. */
function cidrsOf({ vpc }: ec2.VpcDescription): string[] {
  const associated = (vpc.CidrBlockAssociationSet ?? []).filter(({ CidrBlockState }) => CidrBlockState?.State?.startsWith('associat'));
  return [...new Set([vpc.CidrBlock ?? [], associated.flatMap((association) => association.CidrBlock ?? []).sort()].flat())];
}

/** Amazon's resolver has a keyword and three addresses: https://docs.aws.amazon.com/vpc/latest/userguide/AmazonDNS-concepts.html */
function mayHaveCustomResolver({ vpc, dhcpOptions }: ec2.VpcDescription): boolean {
  if (!dhcpOptions) return true;
  const [a, b, c, d] = IPv4.networkAddressFromCIDR(vpc.CidrBlock ?? '0.0.0.0/0').octets;
  const amazon = ['AmazonProvidedDNS', `${a}.${b}.${c}.${d + 2}`, '169.254.169.253', 'fd00:ec2::253'];
  return dhcpOptions
    .flatMap((options) => options.DhcpConfigurations ?? [])
    .filter((option) => option.Key === 'domain-name-servers')
    .flatMap((option) => option.Values ?? [])
    .flatMap(({ Value = '' }) => Value.split(','))
    .some((server) => !amazon.includes(server.trim()));
}

/** EC2 may hide the gateway from an account with which the VPC is shared, so only the owner can be sure that there is none. */
function hasInternetGateway({ internetGateways }: ec2.VpcDescription, owned: boolean): boolean | undefined {
  if (internetGateways?.length) return true;
  return internetGateways && owned ? false : undefined;
}

/**
 * The owner's setting of Block Public Access applies, unless the subnet or its VPC is excluded. We assume that any exclusion lets the
 * traffic out, even one that is only for egress or is still changing: https://docs.aws.amazon.com/vpc/latest/userguide/security-vpc-bpa-basics.html
 */
function internetBlock(subnetId: string, { vpc, publicAccess, publicAccessExclusions }: ec2.VpcDescription): Subnet['internetBlock'] {
  if (!publicAccessExclusions || publicAccess?.State === 'update-in-progress') return undefined;
  const excluded = publicAccessExclusions
    .filter(({ State = '' }) => !['create-failed', 'delete-complete', 'disable-complete'].includes(State))
    .some(({ ResourceArn = '' }) => ResourceArn.endsWith(`/${subnetId}`) || ResourceArn.endsWith(`/${vpc.VpcId}`));
  const modes = { 'off': undefined, 'block-bidirectional': 'bidirectional', 'block-ingress': 'ingress' } as const;
  return excluded ? undefined : modes[publicAccess?.InternetGatewayBlockMode ?? 'off'];
}
