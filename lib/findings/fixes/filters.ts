// The fixes for a security group, a network ACL or an endpoint policy that drops the traffic.
import { allOf, forCluster, forResource, forResources, Wordings } from './audience';
import { Cluster } from '../../cluster/model';
import { partitionOf } from '../../cluster/services';
import { SecurityGroup } from '../../network/model';
import { Coded, Filter, Filters } from '../../network/obstacle';
import { Access } from '../../network/policy';
import { ALL_EPHEMERAL, coversHttps } from '../../network/ports';
import { isKnown, replaceSymbols } from '../../network/unknown-text';
import { groupBy, latestBy, unique } from '../../util/collections';
import { fix, Fix } from '../finding';
import { groupPhrase, listed, trafficPhrase } from '../phrases';

/** An ACL holds only 20 rules in each direction, so a range that another covers is left out. */
function cidrsIn(causes: { cidrs: string[] }[]): string[] {
  const cidrs = unique(causes.flatMap((cause) => cause.cidrs)).sort();
  return cidrs.includes('0.0.0.0/0') ? ['0.0.0.0/0'] : cidrs;
}

/** The rules of all groups add up, so one new rule is enough. It goes in a group that the app defines, if there is one. */
const groupToEdit = (groups: SecurityGroup[] = []): SecurityGroup | undefined => groups.find(({ audience }) => audience) ?? groups[0];

/** A security group holds 60 rules in each direction by default, so one range is better than many groups. */
const MOST_PEER_GROUPS = 5;

/** The options of the AWS CLI that name each peer of a new rule. */
function peersIn(causes: Filters['group-ingress'][]): [option: string, peer: string][] {
  const groupIds = unique(causes.flatMap(({ peerGroupIds = [] }) => peerGroupIds));
  const namesGroups = causes.every(({ peerGroupIds }) => peerGroupIds) && groupIds.length <= MOST_PEER_GROUPS;
  return namesGroups ? groupIds.map((id) => ['--source-group', id]) : cidrsIn(causes).map((cidr) => ['--cidr', cidr]);
}

/** An app is told a CIDR range. A rule that names the caller's security group often makes a dependency cycle, because a cluster waits for its whole VPC. */
function addGroupRule(direction: 'Ingress' | 'Egress', causes: Filters['group-ingress'][], cluster: Cluster): Fix {
  const [method, preposition] = direction === 'Ingress' ? ['allowFrom', 'from'] : ['allowTo', 'to'];
  const peers = peersIn(causes);
  const traffic = latestBy(causes, trafficPhrase);
  const calls = listed(traffic.flatMap(({ protocol, ports: [port] }) =>
    cidrsIn(causes).map((cidr) => `connections.${method}(Peer.ipv4('${cidr}'), Port.${protocol}(${port}))`)));
  const rule = `${traffic.length > 1 ? 'each of ' : ''}${listed(traffic.map(trafficPhrase))} ${preposition} ${listed(peers.map(([, peer]) => peer))}`;
  const wordings = (groups: SecurityGroup[]): Wordings => {
    const names = listed(unique(groups.map(groupPhrase)));
    const commands = unique(groups).flatMap(({ id }) => traffic.flatMap(({ protocol, ports: [port] }) => peers.map((peer) =>
      ['aws', 'ec2', `authorize-security-group-${direction.toLowerCase()}`, '--group-id', id, '--protocol', protocol, '--port', String(port), ...peer])));
    return {
      l2: `call ${calls} on ${names}`,
      template: `add an AWS::EC2::SecurityGroup${direction} for ${rule} to ${names}`,
      aws: fix(`allow ${rule} in ${names}`, ...commands),
    };
  };
  const toEdit = causes.flatMap(({ groups }) => groupToEdit(groups) ?? []);
  return allOf(groupBy(toEdit, ({ madeByEks }) => madeByEks === 'planned').map((groups) => (groups[0].madeByEks === 'planned'
    ? forCluster(cluster, { ...wordings(groups), l2: `call ${calls} on the cluster` })
    : forResources(groups, wordings))));
}

function addAclEntry(causes: Filters['acl'][]): Fix {
  return allOf(groupBy(causes, ({ acl, direction, traffic, ports }) => `${acl.id} ${direction} ${traffic === 'replies' || ports}`).map((alike) => {
    const [{ acl, direction, traffic, protocol, ports, gateway }] = alike;
    const name = gateway ? `${acl.name}, which guards the attachment to ${gateway.name}` : acl.name;
    const firstDeny = Math.min(...alike.map(({ entry }) => entry?.number ?? Infinity));
    const peers = `${direction === 'inbound' ? 'from' : 'to'} ${listed(cidrsIn(alike))}`;
    const position = Number.isFinite(firstDeny) ? ` before rule ${firstDeny}` : '';
    const rule = `${direction} ${trafficPhrase({ protocol, ports: traffic === 'replies' ? ALL_EPHEMERAL : ports })} ${peers}${position}`;
    return forResource(acl, {
      l2: `allow ${rule} with addEntry() on ${name}`,
      template: `allow ${rule} with an AWS::EC2::NetworkAclEntry in ${name}`,
      aws: `allow ${rule} in network ACL ${name}`,
    });
  }));
}

/** A part of an action or of a bucket's name that we do not know becomes a wildcard. */
function statementFor({ action, otherActions = [], bucket }: Access, { region }: Cluster): string {
  const partition = isKnown(region) && partitionOf(region) === 'aws' ? 'aws' : '*';
  const resource = bucket ? `arn:${partition}:s3:::${bucket}/*` : '*';
  return replaceSymbols(`${listed([action, ...otherActions])} on the resource ${resource}`, () => '*');
}

function allowCalls(causes: Filters['endpoint-policy'][], cluster: Cluster): Fix {
  return allOf(groupBy(causes, ({ endpoint }) => endpoint.id).map((alike) => {
    const [{ endpoint }] = alike;
    const calls = unique(alike.map(({ access }) => statementFor(access, cluster))).sort().join(', and ');
    const edit = `allow ${calls}, for any principal and with no condition,`;
    const rest = endpoint.policy?.some(({ allow }) => !allow) ? ', and change its Deny statements so that they do not match these calls' : '';
    return forResource(endpoint, {
      l2: `${edit} with addToPolicy() on ${endpoint.name}${rest}`,
      template: `${edit} in the PolicyDocument of ${endpoint.name}${rest}`,
      aws: `${edit} in the policy of endpoint ${endpoint.name}${rest}`,
    });
  }));
}

const FIXES: { [Code in keyof Filters]: (causes: Filters[Code][], cluster: Cluster) => Fix } = {
  'group-egress': (causes, cluster) => addGroupRule('Egress', causes, cluster),
  'group-ingress': (causes, cluster) => addGroupRule('Ingress', causes, cluster),
  'acl': addAclEntry,
  'endpoint-policy': allowCalls,
};

const fixOf = <Code extends keyof Filters>(causes: Coded<Filters, Code>[], cluster: Cluster) => FIXES[causes[0].code](causes, cluster);

/** The edits that open all of these filters. */
export const openFilters = (causes: Filter[], cluster: Cluster): Fix => allOf(groupBy(causes, keyOfEdit).map((alike) => fixOf(alike, cluster)));

/** Filters with the same key are opened by one kind of rule. */
function keyOfEdit(cause: Filter): string {
  if (cause.code === 'endpoint-policy') return cause.code;
  if (cause.code === 'acl') return `${cause.code} ${cause.protocol}`;
  // Many endpoints may lack the same rule for HTTPS. Inside the cluster it is one group that lacks several ports.
  if (coversHttps(cause)) return cause.code;
  return `${cause.code} ${groupToEdit(cause.groups)?.id} ${cause.peerGroupIds ? trafficPhrase(cause) : cause.cidrs}`;
}
