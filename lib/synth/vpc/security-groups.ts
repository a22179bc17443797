import { namedIn, VpcReading } from './reading';
import { Cluster } from '../../cluster/model';
import { Network, Peer, SecurityGroup } from '../../network/model';
import { coversHttps } from '../../network/ports';
import { clusterGroup } from '../../network/security-groups';
import { byId, unique } from '../../util/collections';
import { STOCK_TYPES } from '../cdk-internals';
import { cidr, field, integer, isUnknown, items, text, Value } from '../template/value';

const ANYWHERE: Peer = { cidr: '0.0.0.0/0' };

const DIRECTIONS = {
  inbound: { inline: 'SecurityGroupIngress', type: 'AWS::EC2::SecurityGroupIngress', peer: 'Source' },
  outbound: { inline: 'SecurityGroupEgress', type: 'AWS::EC2::SecurityGroupEgress', peer: 'Destination' },
};
type Direction = keyof typeof DIRECTIONS;

/** We read the rules only of `usedIds`, the groups on our paths. The other groups are listed so that a rule which names one is understood. */
export function readSecurityGroups(reading: VpcReading, usedIds: string[], clusterGroupIds: string[]): SecurityGroup[] {
  const { app, base } = reading;
  const before = byId([...base.securityGroups, ...clusterGroupIds.map(clusterGroup), ...defaultGroup(reading)]);
  const defined = app.where('AWS::EC2::SecurityGroup', 'VpcId', base.id).map((group) => group.id);
  const used = new Set([...usedIds, ...clusterGroupIds]);

  return unique([...before.keys(), ...defined, ...used]).map((id) => {
    const resource = app.resource(id, 'AWS::EC2::SecurityGroup');
    const start = before.get(id) ?? { ...reading.named(id), partial: !resource, inbound: [], outbound: [] };
    if (!used.has(id)) return start;
    if (resource) reading.sources.set(resource, 'security-groups');

    const peers = (direction: Direction) => [
      ...start[direction],
      ...items(resource?.get(DIRECTIONS[direction].inline)).flatMap((rule) => readRule(reading, rule, direction)),
      ...reading
        .attachedTo(
          id,
          DIRECTIONS[direction].type,
          'GroupId',
          'security-groups',
          (rule) => readRule(reading, rule.all, direction).length > 0,
        )
        .flatMap(({ resource: rule, uncertain }) =>
          readRule(reading, rule.all, direction).map((peer) => ({ ...peer, uncertain: peer.uncertain || uncertain })),
        ),
    ];
    const partial = reading.mayChangeUnseen(id, 'security-groups') || start.partial;
    return {
      ...start,
      partial,
      inbound: peers('inbound'),
      outbound: [...peers('outbound'), ...(resource ? defaultEgress(reading, id) : [])],
    };
  });
}

/** The groups of the cluster's callers, and of the endpoints and NAT instances through which they may connect. */
export const groupsOnPaths = ({ callers }: Cluster, { endpoints, nats }: Network): Set<string> =>
  new Set([...callers, ...endpoints, ...nats].flatMap((user) => user.groupIds ?? []));

/** CloudFormation removes EC2's allow-all rule only from a group that is given an egress rule. */
function defaultEgress({ app }: VpcReading, id: string): Peer[] {
  const separate = app.attachedTo(id, DIRECTIONS.outbound.type, 'GroupId');
  if (items(app.resource(id)?.get('SecurityGroupEgress')).length > 0 || separate.some(({ uncertain }) => !uncertain)) return [];
  return [{ ...ANYWHERE, uncertain: separate.length > 0 }];
}

/** The default group of a VPC admits only its own members. CDK's `restrictDefaultSecurityGroup` removes all of its rules. */
function defaultGroup({ app, owner }: VpcReading): SecurityGroup[] {
  if (!owner) return [];
  const id = owner.attribute('DefaultSecurityGroup');
  const emptied = app.where(STOCK_TYPES.defaultGroupRestriction, 'DefaultSecurityGroupId', id).length > 0;
  return [{ ...namedIn(app, id), inbound: emptied ? [] : [{ groupId: id }], outbound: emptied ? [] : [ANYWHERE] }];
}

function readRule({ app }: VpcReading, rule: Value, direction: Direction): Peer[] {
  const [protocol, from, to] = ['IpProtocol', 'FromPort', 'ToPort'].map((name) => field(rule, name));
  const uncertain = [protocol, from, to].some(isUnknown);
  if (!isUnknown(protocol) && !coversHttps(text(protocol), integer(from), integer(to))) return [];

  const peer = (suffix: string) => field(rule, `${DIRECTIONS[direction].peer}${suffix}`);
  const prefixList = app.resource(peer('PrefixListId'), 'AWS::EC2::PrefixList');
  if (prefixList) return items(prefixList.get('Entries')).map((entry) => ({ cidr: cidr(field(entry, 'Cidr')), uncertain }));
  const block = field(rule, 'CidrIp');
  if (block !== undefined) return [{ cidr: cidr(block), uncertain }];
  return field(rule, 'CidrIpv6') === undefined ? [{ groupId: text(peer('SecurityGroupId')), uncertain }] : [];
}
