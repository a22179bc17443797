// The model holds no rule for an IPv6 range.
import { GroupRule, Network, SecurityGroup } from './model';

const namesGroup = ({ groupId }: GroupRule) => groupId !== undefined;

/** The cluster security group of an IPv6 cluster lets all traffic out: https://docs.aws.amazon.com/eks/latest/userguide/sec-group-reqs.html */
const overIpv6 = (group: SecurityGroup): SecurityGroup =>
  ({ ...group, inbound: group.inbound.filter(namesGroup), outbound: group.madeByEks ? group.outbound : group.outbound.filter(namesGroup) });

/** The network with only the filters that are known to pass IPv6. A path that is open in it is open over IPv6, and of any other we know nothing. */
export const knownOverIpv6 = (network: Network): Network => ({
  ...network,
  acls: network.acls.map((acl) => (acl.passesAllIpv6 ? acl : { ...acl, partial: true })),
  securityGroups: network.securityGroups.map(overIpv6),
});
