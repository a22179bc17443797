import { addressesOf, Admitted, either, EVERYWHERE, exactly, perhaps, unionOf } from './addresses';
import { Peer, SecurityGroup } from './model';
import { ALL_PORTS, covers, HTTPS } from './ports';
import { Topology } from './topology';

/** The group that EKS will make: https://docs.aws.amazon.com/eks/latest/userguide/sec-group-reqs.html */
export const clusterGroup = (id: string): SecurityGroup => ({
  id,
  name: 'the cluster security group',
  madeByEks: 'planned',
  inbound: [{ groupId: id }],
  outbound: [{ cidr: '0.0.0.0/0' }],
  outboundByPort: [{ cidr: '0.0.0.0/0', ports: ALL_PORTS }],
});

const NOBODY = exactly([]);

/**
 * The addresses at which the rules of `groupIds` admit a peer that is in `peerGroupIds`.
 * Rules only allow, and those of all groups add up. Either list is absent if it is unknown.
 */
export function admittedByGroups(
  vpc: Topology,
  groupIds: string[] | undefined,
  direction: 'inbound' | 'outbound',
  peerGroupIds: string[] | undefined,
  port: number,
): Admitted {
  if (!groupIds) return perhaps(EVERYWHERE);
  return vpc.remember(`groups ${groupIds} ${direction} ${peerGroupIds} ${port}`, () =>
    groupIds
      .map((id) => {
        const group = vpc.securityGroup(id);
        const peers = group && peersOn(port, group, direction);
        if (!peers) return perhaps(EVERYWHERE);
        const rules = peers.map((peer) => admittedByRule(vpc, peer, peerGroupIds));
        const certain = unionOf(rules.map((rule) => rule.certain));
        return {
          certain,
          possible: group.partial || vpc.hides('security-groups') ? EVERYWHERE : unionOf(rules.map((rule) => rule.possible)),
        };
      })
      .reduce(either, NOBODY),
  );
}

/** The result is absent if the group's rules for that port are unknown. */
function peersOn(port: number, group: SecurityGroup, direction: 'inbound' | 'outbound'): Peer[] | undefined {
  if (port === HTTPS) return group[direction];
  return direction === 'outbound' ? group.outboundByPort?.filter(({ ports }) => covers(ports, port)) : undefined;
}

function admittedByRule(vpc: Topology, { cidr, groupId, uncertain }: Peer, peerGroupIds: string[] | undefined): Admitted {
  const admit = uncertain ? perhaps : exactly;
  if (cidr) return admit(addressesOf(cidr));
  if (!groupId || !peerGroupIds) return perhaps(EVERYWHERE);
  if (peerGroupIds.includes(groupId)) return admit(EVERYWHERE);
  return peerGroupIds.some((id) => mayBeOneGroup(vpc, id, groupId)) ? perhaps(EVERYWHERE) : NOBODY;
}

/** Two IDs may name the same group if we cannot see one of them, or if the app's cluster has been deployed and its group exists. */
function mayBeOneGroup(vpc: Topology, oneId: string, otherId: string): boolean {
  const [one, other] = [vpc.securityGroup(oneId), vpc.securityGroup(otherId)];
  if (!one || !other || one.partial || other.partial) return true;
  return one.madeByEks !== undefined && other.madeByEks !== undefined && one.madeByEks !== other.madeByEks;
}
