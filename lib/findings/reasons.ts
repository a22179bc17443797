// Says why a path is blocked or unknown. Each reason is a clause, and is the same for every path that has the same cause.
import { groupsPhrase, namesOf, trafficPhrase } from './phrases';
import { Path } from '../cluster/assessment';
import { SecurityGroup } from '../network/model';
import { AclTraffic, Coded, DeadEnds, Doubts, EndpointGaps, Filters, Obstacle, Refusals } from '../network/obstacle';
import { isKnown } from '../network/unknown-text';
import { groupBy } from '../util/collections';

const ifUnread = (groups: SecurityGroup[] = []) => (groups.length > 0 && groups.every(({ partial }) => partial) ? ', whose rules the checks cannot all see,' : '');

type Traced = Pick<Path, 'trace'>;

type Causes = DeadEnds & EndpointGaps & Filters & Refusals & Doubts;

function aclTraffic(subjects: AclTraffic): string {
  const { direction, traffic, protocol } = subjects;
  return `${direction} ${traffic === 'requests' ? trafficPhrase(subjects) : `${protocol === 'udp' ? 'UDP ' : ''}replies`}`;
}

const REASONS: { [Code in keyof Causes]: (subjects: Causes[Code]) => string } = {
  'no-internet-route': () => 'there is no route to the internet',
  'stranded-nat': ({ nat, subnet }) => `the route leads to ${nat.name}, whose own subnet ${subnet.name} has no route to an internet gateway`,
  'blackhole': ({ target }) => `the route leads to ${target.name}, which is deleted, detached or stopped`,
  'peering': ({ target }) => `the route leads to peering connection ${target.name}, which carries no internet traffic`,
  'private-nat': ({ nat }) => `the route leads to ${nat.name}, a private NAT gateway, whose traffic an internet gateway drops`,
  'nat-without-address': ({ nat }) => `the route leads to NAT instance ${nat.name}, which has no public IP address`,
  'source-check': ({ nat }) => `the route leads to instance ${nat.name}, whose source/destination check drops forwarded traffic`,
  'no-public-address': () => 'the route leads to an internet gateway, which serves only callers with a public IP address',
  'public-access-blocked': () => 'VPC Block Public Access stops the traffic at the internet gateway',
  'looked-up-isolated': () => 'the VPC lookup saw no route to a NAT gateway or a transit gateway',
  'deployed-later': ({ resources }) => `the callers are deployed before ${namesOf(resources)}`,
  'no-route-to-central': () => 'the service is listed in centralEndpoints, and no route leads to another network, where those could be',
  'attachment-not-accepted': ({ attachment }) => `the owner of transit gateway ${attachment.gateway.name} has not accepted attachment ${attachment.name}`,
  'attachment-failed': ({ attachment }) => `attachment ${attachment.name} to transit gateway ${attachment.gateway.name} has failed or was rejected`,
  'attachment-lacks-zone': ({ attachment, zone }) =>
    `attachment ${attachment.name} to transit gateway ${attachment.gateway.name} has no subnet in ${zone && isKnown(zone) ? `zone ${zone}` : 'the zone of the caller'}`,

  'no-endpoint': () => 'the VPC has no endpoint to use instead',
  'closed-link': ({ closedBy }) => `the VPC has no endpoint to use instead, nor a path to any central one, because ${clauseOf(closedBy)}`,
  'zone-may-be-local': () => 'the checks cannot see whether a private hosted zone or a resolver rule points to an address inside the VPC',
  'gateway-elsewhere': ({ endpoint }) => `gateway endpoint ${endpoint.name} serves only other route tables`,
  'private-dns-off': ({ endpoint }) => `endpoint ${endpoint.name} has private DNS off, so clients do not use it`,
  'central-endpoints': ({ link }) => `the checks cannot see whether there are central endpoints behind ${link.name}`,
  'hidden-endpoints': () => 'the checks cannot see all the endpoints of this VPC',
  'hidden-zone': ({ endpoint }) => `endpoint ${endpoint.name} has private DNS off, and the checks cannot see whether a hosted zone points to it`,

  'group-egress': ({ groups, ...traffic }) => `no outbound rule of ${groupsPhrase(groups)} allows ${trafficPhrase(traffic)} to the destination`,
  'group-ingress': ({ groups, ...traffic }) => `no inbound rule of ${groupsPhrase(groups)} allows ${trafficPhrase(traffic)} from the caller`,
  'acl': (subjects) =>
    `network ACL ${subjects.acl.name} drops ${aclTraffic(subjects)}${subjects.gateway ? ` in the subnet of the attachment to ${subjects.gateway.name}` : ''}`,
  'endpoint-policy': ({ endpoint }) => `the policy of endpoint ${endpoint.name} refuses the call`,
  'api-allow-list': () => 'the allow list of the public API endpoint does not include the public address of the caller',

  'unsure-egress': ({ groups, ...traffic }) => `${groupsPhrase(groups)}${ifUnread(groups)} might not allow outbound ${trafficPhrase(traffic)}`,
  'unsure-ingress': ({ groups, ...traffic }) => `${groupsPhrase(groups)}${ifUnread(groups)} might not allow ${trafficPhrase(traffic)} from the caller`,
  'unsure-acl': (subjects) => `network ACL ${subjects.acl.name} allows ${aclTraffic(subjects)} only for some addresses`,
  'unsure-policy': ({ endpoint }) => `the policy of endpoint ${endpoint.name} might refuse some calls`,
  'unsure-endpoint': ({ service }) => `it is not certain that clients use the endpoint for ${service}`,
  'unsure-public-address': () => 'the caller might have no public IP address',
  'unsure-allow-list': () => 'the allow list of the public API endpoint might not include the public address of the caller',
  'unsure-private-access': () => 'it is not certain that private access to the API is on',
  'hidden-acl': () => 'the checks cannot see all the rules of a network ACL on the path',
  'unlisted-udp': ({ acl }) => `the checks cannot see the rules of network ACL ${acl.name} for UDP`,
  'hidden-routes': ({ filledBy }) => (filledBy ? `the route table may get its routes through ${filledBy.name}` : 'the checks cannot see all the routes of the subnet'),
  'hidden-nat': ({ target }) => `the route leads to ${target.name}, which the checks cannot see`,
  'hidden-internet-gateway': ({ nat }) => `regional NAT gateway ${nat.name} needs an internet gateway, and the checks cannot see one`,
  'part-of-the-internet': () => 'the routes might lead to only a part of the internet',
  'part-of-the-server': ({ server, filter }) => `only some addresses of ${server.name} can be reached${filter ? `, because ${clauseOf(filter)}` : ''}`,
  'forwarder': ({ target }) => `the route leads to ${target.name}, which may forward the traffic or filter it`,
  'diverted-locally': () => 'a route sends traffic inside the VPC through an appliance',
  'nat-software': ({ nat }) => `the checks cannot see the software on NAT instance ${nat.name}`,
  'regional-nat-under-block': ({ nat }) => `VPC Block Public Access might stop regional NAT gateway ${nat.name}`,
  'private-zone': ({ zone, service }) => `the private hosted zone or resolver rule for ${zone === '.' ? 'all names' : zone} may point ${service} to another address`,
  'declared-central': () => 'the service is listed in centralEndpoints, and the checks cannot see those endpoints',
  'proxy': () => 'the caller uses a proxy, and the checks cannot see what that proxy reaches',
  'imported-cluster': () => 'the checks cannot see the API endpoint settings of an imported cluster',
  'other-vpc': () => 'the caller is in another VPC than the cluster',
  'maybe-public-subnet': () => 'the subnet may be public, and then the Fargate profile would not use it',
  'unknown-host': () => 'the host of a chart or image is known only at deploy time',
  'private-host': ({ host }) => `${host} may be a private host`,
  'part-of-the-control-plane': ({ filter }) => `the control plane gets through from only some of the cluster's subnets${filter ? `: ${clauseOf(filter)}` : ''}`,
  'unknown-port': () => 'synth cannot tell which port is used, and not every port is open',
  'unknown-placement': ({ filter }) => `the checks cannot tell on which hosts the pods run, and on some ${clauseOf(filter)}`,
  'other-cni': ({ cni }) => `${cni} may put the pods in an overlay network`,
  'custom-networking': () => 'an ENIConfig gives the pods their subnets and security groups',
  'group-policies': () => 'a SecurityGroupPolicy may give the pods other security groups',
  'unseen-dns-cache': () => 'UDP 53 is blocked, and the checks cannot see whether the nodes run NodeLocal DNSCache, which needs only TCP',
  'ipv6-pods': () => 'the pods use IPv6, whose rules the checks do not read',
};

const clauseOf = <Code extends keyof Causes>(cause: Coded<Causes, Code>): string => REASONS[cause.code](cause);

export function reasonOf(obstacle: Obstacle): string {
  const gap = 'endpointGap' in obstacle ? obstacle.endpointGap : undefined;
  return gap ? `${clauseOf(obstacle.cause)}, and ${clauseOf(gap)}` : clauseOf(obstacle.cause);
}

/** The reason is absent for a path that is open. */
export const reasonOfPath = ({ trace: { obstacle } }: Traced): string | undefined => obstacle && reasonOf(obstacle);

/** These subjects say where a path met its obstacle, or what would get past it. The obstacle is the same whatever they are. */
const CIRCUMSTANCES = new Set(['subnet', 'routeTable', 'cidrs', 'access', 'entry', 'publicIps', 'stack', 'further']);

function identityOf(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(identityOf);
  if ('id' in value) return value.id;
  // An ACL that drops the replies of several callers is one obstacle, though each has its own ports.
  const isOfReplies = 'traffic' in value && value.traffic === 'replies';
  const subjects = Object.entries(value).filter(([name]) => !CIRCUMSTANCES.has(name) && !(isOfReplies && name === 'ports'));
  return subjects.flatMap(([, subject]) => (subject === undefined ? [] : [identityOf(subject)]));
}

/** The key is the same for all paths that the same thing stops in the same way. */
export const obstacleKeyOf = ({ trace: { obstacle } }: Traced): string => (obstacle ? JSON.stringify(identityOf(obstacle)) : 'open');

export const byObstacle = <P extends Traced>(paths: P[]): P[][] => groupBy(paths, obstacleKeyOf);
