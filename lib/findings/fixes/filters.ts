// The fixes for a security group, a network ACL or an endpoint policy that drops the traffic.
import { allOf, forCluster, forResource, forResources, Wordings } from './reader';
import { Cluster } from '../../cluster/model';
import { SecurityGroup } from '../../network/model';
import { Coded, Filter, Filters } from '../../network/obstacle';
import { ALL_EPHEMERAL } from '../../network/ports';
import { groupBy, unique } from '../../util/collections';
import { groupPhrase, listed, portsPhrase } from '../phrases';

const cidrsIn = (causes: { cidrs: string[] }[]) => unique(causes.flatMap(({ cidrs }) => cidrs)).sort();

/** The rules of all groups add up, so one new rule is enough. It goes in a group that the app defines, if there is one. */
const groupToEdit = (groups: SecurityGroup[] = []): SecurityGroup | undefined => groups.find(({ reader }) => reader) ?? groups[0];

/** The new rule names a range. To name the caller's group would often make a cycle, because a cluster waits for its whole VPC. */
function addGroupRule(direction: 'Ingress' | 'Egress', causes: Filters['group-ingress'][], cluster: Cluster): string {
  const [method, preposition] = direction === 'Ingress' ? ['allowFrom', 'from'] : ['allowTo', 'to'];
  const cidrs = cidrsIn(causes);
  const calls = listed(cidrs.map((cidr) => `connections.${method}(Peer.ipv4('${cidr}'), Port.tcp(443))`));
  const rule = `TCP 443 ${preposition} ${listed(cidrs)}`;
  const wordings = (groups: SecurityGroup[]): Wordings => {
    const names = listed(unique(groups.map(groupPhrase)));
    return { l2: `call ${calls} on ${names}`, template: `add an AWS::EC2::SecurityGroup${direction} for ${rule} to ${names}`, aws: `allow ${rule} in ${names}` };
  };
  const toEdit = causes.flatMap(({ groups }) => groupToEdit(groups) ?? []);
  return allOf(groupBy(toEdit, ({ madeByEks }) => madeByEks === 'planned').map((groups) => (groups[0].madeByEks === 'planned'
    ? forCluster(cluster, { ...wordings(groups), l2: `call ${calls} on the cluster` })
    : forResources(groups, wordings))));
}

function addAclEntry(causes: Filters['acl'][]): string {
  return allOf(groupBy(causes, ({ acl, direction, traffic }) => `${acl.id} ${direction} ${traffic}`).map((alike) => {
    const [{ acl, direction, traffic, ports }] = alike;
    const firstDeny = Math.min(...alike.map(({ entry }) => entry?.number ?? Infinity));
    const rule = [
      `${direction} ${portsPhrase(traffic === 'replies' ? ALL_EPHEMERAL : ports)}`,
      `${direction === 'inbound' ? 'from' : 'to'} ${listed(cidrsIn(alike))}`,
      ...Number.isFinite(firstDeny) ? [`before rule ${firstDeny}`] : [],
    ].join(' ');
    return forResource(acl, {
      l2: `allow ${rule} with addEntry() on ${acl.name}`,
      template: `allow ${rule} with an AWS::EC2::NetworkAclEntry in ${acl.name}`,
      aws: `allow ${rule} in network ACL ${acl.name}`,
    });
  }));
}

function allowCalls(causes: Filters['endpoint-policy'][]): string {
  return allOf(groupBy(causes, ({ endpoint }) => endpoint.id).map((alike) => {
    const [{ endpoint }] = alike;
    const calls = listed(unique(alike.map(({ access: { action, bucket } }) => (bucket ? `${action} on bucket ${bucket}` : action))).sort());
    const edit = `allow ${calls} for any principal`;
    const rest = endpoint.policy?.some(({ allow }) => !allow) ? ', and exempt that from its Deny statements' : '';
    return forResource(endpoint, {
      l2: `${edit} with addToPolicy() on ${endpoint.name}${rest}`,
      template: `${edit} in the PolicyDocument of ${endpoint.name}${rest}`,
      aws: `${edit} in the policy of endpoint ${endpoint.name}${rest}`,
    });
  }));
}

const FIXES: { [Code in keyof Filters]: (causes: Filters[Code][], cluster: Cluster) => string } = {
  'group-egress': (causes, cluster) => addGroupRule('Egress', causes, cluster),
  'group-ingress': (causes, cluster) => addGroupRule('Ingress', causes, cluster),
  'acl': addAclEntry,
  'endpoint-policy': allowCalls,
};

const fixOf = <Code extends keyof Filters>(causes: Coded<Filters, Code>[], cluster: Cluster) => FIXES[causes[0].code](causes, cluster);

/** The edits that open all of these filters. */
export const openFilters = (causes: Filter[], cluster: Cluster): string =>
  allOf(groupBy(causes, ({ code }) => code).map((alike) => fixOf(alike, cluster)));
