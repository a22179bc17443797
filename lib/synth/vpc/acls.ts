import { VpcReading } from './reading';
import { Acl, AclRule, Direction, Subnet } from '../../network/model';
import { ALL_TCP, scopeOf } from '../../network/ports';
import { byId, latestBy, unique } from '../../util/collections';
import { Attachment } from '../template/model';
import { cidr, flag, integer, isUnknown } from '../template/value';

const ALLOW_ALL: AclRule = { number: 100, allow: true, cidr: '0.0.0.0/0', ports: [0, 65535] };

export function readAcls(reading: VpcReading, subnets: Subnet[]): Acl[] {
  const before = byId(reading.base.acls);
  return unique(subnets.flatMap((subnet) => subnet.aclId ?? [])).flatMap((id) => {
    const start = before.get(id) ?? newAcl(reading, id);
    if (!start) return [];
    const added = reading.attachedTo(id, 'AWS::EC2::NetworkAclEntry', 'NetworkAclId', 'acls');
    const entries = added.flatMap(readEntry);
    const rules = (direction: Direction) =>
      latestBy(
        [
          ...start[direction],
          ...entries.flatMap((entry) => (typeof entry === 'object' && entry.direction === direction ? [entry.rule] : [])),
        ],
        (rule) => rule.number,
      );
    const partial = reading.mayChangeUnseen(id, 'acls') || start.partial || entries.includes('unreadable');
    const listsOnly = entries.includes('unreadable-udp') ? { inbound: ALL_TCP, outbound: ALL_TCP } : start.listsOnly;
    const passesAllIpv6 = start.passesAllIpv6 && added.every(({ resource }) => resource.get('Ipv6CidrBlock') === undefined);
    return [{ ...start, partial, listsOnly, passesAllIpv6, inbound: rules('inbound'), outbound: rules('outbound') }];
  });
}

/** The default ACL of a VPC allows everything at first. Any other new ACL denies everything. */
function newAcl(reading: VpcReading, id: string): Acl | undefined {
  if (id === reading.owner?.attribute('DefaultNetworkAcl')) {
    return { ...reading.named(id), inbound: [ALLOW_ALL], outbound: [ALLOW_ALL], passesAllIpv6: true };
  }
  return reading.app.resource(id, 'AWS::EC2::NetworkAcl') && { ...reading.named(id), inbound: [], outbound: [] };
}

/** An entry for UDP that we cannot read leaves the verdicts on TCP as they are. */
type AclEntry = { direction: Direction; rule: AclRule } | 'unreadable' | 'unreadable-udp';

function readEntry({ resource: entry, uncertain }: Attachment): AclEntry[] {
  const [block, protocol, action] = [entry.get('CidrBlock'), entry.text('Protocol'), entry.text('RuleAction')];
  const range = [entry.get('PortRange', 'From'), entry.get('PortRange', 'To')];
  const scope = scopeOf(protocol, integer(range[0]), integer(range[1]));
  if (block === undefined || (!scope && !isUnknown(protocol))) return [];

  const [number, egress, addresses] = [integer(entry.get('RuleNumber')), flag(entry.get('Egress'), false), cidr(block)];
  if (uncertain || !scope || !addresses || number === undefined || egress === undefined || [action, ...range].some(isUnknown)) {
    return [scope?.protocol === 'udp' ? 'unreadable-udp' : 'unreadable'];
  }
  return [{ direction: egress ? 'outbound' : 'inbound', rule: { number, allow: action?.toLowerCase() === 'allow', cidr: addresses, ...scope } }];
}
