import { addressesOf, Admitted, either, EVERYWHERE, exactly, perhaps, unionOf } from './addresses';
import { Direction, GroupRule, SecurityGroup, Traffic } from './model';
import { ALL_PORTS, covers, within } from './ports';
import { Topology } from './topology';

export const ALL_TRAFFIC: GroupRule = { cidr: '0.0.0.0/0', ports: ALL_PORTS };

/** The group that EKS will make: https://docs.aws.amazon.com/eks/latest/userguide/sec-group-reqs.html */
export const clusterGroup = (id: string): SecurityGroup => ({
  id,
  name: 'the cluster security group',
  madeByEks: 'planned',
  inbound: [{ groupId: id, ports: ALL_PORTS }],
  outbound: [ALL_TRAFFIC],
});

const NOBODY = exactly([]);

/**
 * The addresses at which the rules of `groupIds` admit a peer that is in `peerGroupIds`.
 * Rules only allow, and those of all groups add up. Either list is absent if it is unknown.
 */
export function admittedByGroups(
  vpc: Topology,
  groupIds: string[] | undefined,
  direction: Direction,
  peerGroupIds: string[] | undefined,
  traffic: Traffic,
): Admitted {
  if (!groupIds) return perhaps(EVERYWHERE);
  return vpc.remember(`groups ${groupIds} ${direction} ${peerGroupIds} ${traffic.protocol} ${traffic.ports}`, () =>
    groupIds
      .map((id) => {
        const group = vpc.securityGroup(id);
        if (!group) return perhaps(EVERYWHERE);
        const rules = rulesFor(vpc, group, direction, traffic).map((rule) => admittedByRule(vpc, rule, peerGroupIds));
        const listsAll = !group.partial && !vpc.hides('security-groups') && (!group.listsOnly || covers(group.listsOnly[direction], traffic));
        return { certain: unionOf(rules.map((rule) => rule.certain)), possible: listsAll ? unionOf(rules.map((rule) => rule.possible)) : EVERYWHERE };
      })
      .reduce(either, NOBODY),
  );
}

/** A rule for only some ports of a range is not sure to let the traffic pass. */
function rulesFor(vpc: Topology, group: SecurityGroup, direction: Direction, traffic: Traffic): GroupRule[] {
  return vpc.remember(`rules ${group.id} ${direction} ${traffic.protocol} ${traffic.ports}`, () =>
    within(group[direction], traffic).map((rule) => (covers(rule, traffic) ? rule : { ...rule, uncertain: true })));
}

function admittedByRule(vpc: Topology, { cidr, groupId, uncertain }: GroupRule, peerGroupIds: string[] | undefined): Admitted {
  const admit = uncertain ? perhaps : exactly;
  if (cidr) return admit(addressesOf(cidr));
  if (!groupId || !peerGroupIds) return perhaps(EVERYWHERE);
  if (peerGroupIds.includes(groupId)) return admit(EVERYWHERE);
  return peerGroupIds.some((id) => mayBeOneGroup(vpc, id, groupId)) ? perhaps(EVERYWHERE) : NOBODY;
}

/** Two IDs may name the same group if we cannot see one of them, or if the app has been deployed and its group exists. */
function mayBeOneGroup(vpc: Topology, oneId: string, otherId: string): boolean {
  const [one, other] = [vpc.securityGroup(oneId), vpc.securityGroup(otherId)];
  if (!one || !other || one.partial || other.partial) return true;
  if (one.audience && other.mayBeOfApp) return true;
  return one.madeByEks !== undefined && other.madeByEks !== undefined && one.madeByEks !== other.madeByEks;
}

/** Returns a function of a peer's groups. Two peers for which it gives the same result fare alike under these rules of `groupIds`. */
export function likenessUnder(vpc: Topology, groupIds: string[], direction: Direction): (peerGroupIds: string[]) => string {
  const named = new Set(groupIds.flatMap((id) => vpc.securityGroup(id)?.[direction] ?? []).map(({ groupId }) => groupId));
  return (peerGroupIds) => {
    const groups = peerGroupIds.map((id) => vpc.securityGroup(id));
    const mayHaveAnotherId = groups.some((group) => !group || group.partial);
    const isOfApp = groups.some((group) => group?.audience);
    return [mayHaveAnotherId, isOfApp, ...peerGroupIds.filter((id, index) => named.has(id) || groups[index]?.madeByEks)].join();
  };
}
