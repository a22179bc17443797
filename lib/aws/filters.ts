// Network ACLs and security groups.
import * as ec2 from './describe-output';
import { named, tagValue } from './naming';
import { Acl, AclRule, GroupRule, SecurityGroup } from '../network/model';
import { scopeOf } from '../network/ports';
import { latestBy, sorted } from '../util/collections';

/** The number of an ACL's final deny rule, which the console shows as `*`. We leave that rule out, because the model assumes it. */
const FINAL_RULE = 32767;

export function toAcl(acl: ec2.NetworkAcl): Acl {
  const rules = (egress: boolean) =>
    (acl.Entries ?? []).filter((entry) => entry.Egress === egress).flatMap(toAclRule).sort((a, b) => a.number - b.number);
  const passesAllIpv6 = [false, true].every((egress) => startsByAllowingIpv6((acl.Entries ?? []).filter((entry) => entry.Egress === egress)));
  return { ...named(acl.NetworkAclId, acl.Tags), inbound: rules(false), outbound: rules(true), passesAllIpv6: passesAllIpv6 || undefined };
}

function startsByAllowingIpv6(entries: ec2.NetworkAclEntry[]): boolean {
  const [first] = entries.filter(({ Ipv6CidrBlock }) => Ipv6CidrBlock).sort((a, b) => (a.RuleNumber ?? FINAL_RULE) - (b.RuleNumber ?? FINAL_RULE));
  return first?.RuleAction === 'allow' && first.Protocol === '-1' && first.Ipv6CidrBlock === '::/0';
}

function toAclRule({ RuleNumber: number = FINAL_RULE, CidrBlock: cidr, Protocol = '-1', PortRange, RuleAction }: ec2.NetworkAclEntry): AclRule[] {
  const scope = scopeOf(Protocol, PortRange?.From, PortRange?.To);
  return cidr && scope && number < FINAL_RULE ? [{ number, allow: RuleAction === 'allow', cidr, ...scope }] : [];
}

/** The ID of the ACL in effect in each subnet. EC2 lists an association for every subnet, even with the default ACL. */
export function aclFinder(acls: ec2.NetworkAcl[]): (subnetId: string) => string | undefined {
  const associated = new Map(acls.flatMap((acl) => (acl.Associations ?? []).map((association) => [association.SubnetId, acl.NetworkAclId])));
  const fallback = acls.find((acl) => acl.IsDefault)?.NetworkAclId;
  return (subnetId) => associated.get(subnetId) ?? fallback;
}

export function toSecurityGroup(group: ec2.SecurityGroup): SecurityGroup {
  return {
    ...named(group.GroupId, group.Tags, group.GroupName),
    // https://docs.aws.amazon.com/eks/latest/userguide/sec-group-reqs.html
    madeByEks: tagValue(group.Tags, 'aws:eks:cluster-name') ? 'existing' : undefined,
    inbound: toGroupRules(group.IpPermissions),
    outbound: toGroupRules(group.IpPermissionsEgress),
  };
}

function peersOf(rule: ec2.IpPermission): Pick<GroupRule, 'cidr' | 'groupId'>[] {
  return [
    ...(rule.IpRanges ?? []).map((range) => ({ cidr: range.CidrIp })),
    ...(rule.UserIdGroupPairs ?? []).map((pair) => ({ groupId: pair.GroupId })),
    ...(rule.PrefixListIds ?? []).map(() => ({})),
  ];
}

function toGroupRules(permissions: ec2.IpPermission[] = []): GroupRule[] {
  const rules = permissions.flatMap((rule) => {
    const scope = scopeOf(rule.IpProtocol ?? '-1', rule.FromPort, rule.ToPort);
    return scope ? peersOf(rule).map((peer) => ({ ...peer, ...scope })) : [];
  });
  return sorted(latestBy(rules, (rule) => JSON.stringify(rule)));
}
