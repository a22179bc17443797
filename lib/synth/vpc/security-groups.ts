import { namedIn, VpcReading } from './reading';
import { endpointsFor } from '../../cluster/assessment';
import { Cluster } from '../../cluster/model';
import { Direction, GroupRule, Network, SecurityGroup } from '../../network/model';
import { ALL_PORTS, coversHttps, scopeOf } from '../../network/ports';
import { ALL_TRAFFIC, clusterGroup } from '../../network/security-groups';
import { byId, unique } from '../../util/collections';
import { STOCK_TYPES } from '../cdk-internals';
import { cidr, field, integer, isUnknown, items, text, Value } from '../template/value';

const DIRECTIONS = {
  inbound: { inline: 'SecurityGroupIngress', type: 'AWS::EC2::SecurityGroupIngress', peer: 'Source' },
  outbound: { inline: 'SecurityGroupEgress', type: 'AWS::EC2::SecurityGroupEgress', peer: 'Destination' },
};

/** We read the rules only of `usedIds`, the groups on our paths. The other groups are listed so that a rule which names one is understood. */
export function readSecurityGroups(reading: VpcReading, usedIds: string[], clusterGroupIds: string[]): SecurityGroup[] {
  const { app, base } = reading;
  const before = byId([...base.securityGroups, ...clusterGroupIds.map(clusterGroup), ...defaultGroup(reading)]);
  const defined = app.where('AWS::EC2::SecurityGroup', 'VpcId', base.id).map((group) => group.id);
  const used = new Set([...usedIds, ...clusterGroupIds]);

  return unique([...before.keys(), ...defined, ...used]).map((id) => {
    const resource = app.resource(id, 'AWS::EC2::SecurityGroup');
    const start: SecurityGroup = before.get(id) ?? { ...reading.named(id), partial: !resource, inbound: [], outbound: [] };
    // An app names a group of its own by reference, so one that it uses by its ID is another.
    if (!used.has(id)) return before.has(id) && !start.madeByEks && !start.audience ? { ...start, mayBeOfApp: true } : start;
    if (resource) reading.sources.set(resource, 'security-groups');

    const rulesIn = (direction: Direction): GroupRule[] => [
      ...items(resource?.get(DIRECTIONS[direction].inline)).flatMap((rule) => readRule(reading, rule, direction)),
      ...attachedRules(reading, id, direction),
    ];
    return {
      ...start,
      partial: reading.mayChangeUnseen(id, 'security-groups') || start.partial,
      inbound: [...start.inbound, ...rulesIn('inbound')],
      outbound: [...start.outbound, ...rulesIn('outbound'), ...resource ? defaultEgress(reading, id) : []],
    };
  });
}

/** Only the rules for TCP 443 become sources of the network, for which the steps wait, because no other port is enforced. */
function attachedRules(reading: VpcReading, groupId: string, direction: Direction): GroupRule[] {
  return reading.app.attachedTo(groupId, DIRECTIONS[direction].type, 'GroupId').flatMap(({ resource, uncertain }) => {
    const rules = readRule(reading, resource.all, direction);
    if (rules.some(coversHttps)) reading.sources.set(resource, 'security-groups');
    return rules.map((rule) => ({ ...rule, uncertain: rule.uncertain || uncertain }));
  });
}

/** The groups of the cluster's callers, and of the endpoints and NAT instances through which they may connect. */
export const groupsOnPaths = (cluster: Cluster, network: Network): Set<string> =>
  new Set([...cluster.callers, ...endpointsFor(cluster, network), ...network.nats].flatMap((user) => user.groupIds ?? []));

/** CloudFormation removes EC2's allow-all rule only from a group that is given an egress rule. */
function defaultEgress({ app }: VpcReading, id: string): GroupRule[] {
  const separate = app.attachedTo(id, DIRECTIONS.outbound.type, 'GroupId');
  if (items(app.resource(id)?.get('SecurityGroupEgress')).length > 0 || separate.some(({ uncertain }) => !uncertain)) return [];
  return [{ ...ALL_TRAFFIC, uncertain: separate.length > 0 }];
}

/** The default group of a VPC admits only its own members. CDK's `restrictDefaultSecurityGroup` removes all of its rules. */
function defaultGroup({ app, owner }: VpcReading): SecurityGroup[] {
  if (!owner) return [];
  const id = owner.attribute('DefaultSecurityGroup');
  const emptied = app.where(STOCK_TYPES.defaultGroupRestriction, 'DefaultSecurityGroupId', id).length > 0;
  return [{ ...namedIn(app, id), inbound: emptied ? [] : [{ groupId: id, ports: ALL_PORTS }], outbound: emptied ? [] : [ALL_TRAFFIC] }];
}

function readRule({ app }: VpcReading, rule: Value, direction: Direction): GroupRule[] {
  const [protocol, from, to] = ['IpProtocol', 'FromPort', 'ToPort'].map((name) => field(rule, name));
  const uncertain = [protocol, from, to].some(isUnknown);
  const scope = isUnknown(protocol) ? { ports: ALL_PORTS } : scopeOf(text(protocol), integer(from), integer(to));
  if (!scope) return [];

  const peer = (suffix: string) => field(rule, `${DIRECTIONS[direction].peer}${suffix}`);
  const prefixList = app.resource(peer('PrefixListId'), 'AWS::EC2::PrefixList');
  if (prefixList) return items(prefixList.get('Entries')).map((entry) => ({ cidr: cidr(field(entry, 'Cidr')), ...scope, uncertain }));
  const block = field(rule, 'CidrIp');
  if (block !== undefined) return [{ cidr: cidr(block), ...scope, uncertain }];
  return field(rule, 'CidrIpv6') === undefined ? [{ groupId: text(peer('SecurityGroupId')), ...scope, uncertain }] : [];
}
