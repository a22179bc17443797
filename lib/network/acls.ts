import { append, intersect, MultiIntegerRange, subtract } from 'multi-integer-range';
import { Addresses, addressesOf, EVERYWHERE, nearlyAll, overlap, unionOf } from './addresses';
import { AclRule, PortRange } from './model';

/** A set of addresses that the ACL's rules so far have treated alike, with the ports that those rules have allowed or left open. */
interface Cell {
  readonly addresses: Addresses;
  readonly undecided: MultiIntegerRange;
  readonly allowed: MultiIntegerRange;
}

/**
 * The remote addresses for which one direction of an ACL passes nearly all of `ports`.
 * The first match by rule number decides, and what no rule matches is denied.
 */
export function passedByRules(rules: AclRule[], ports: PortRange): Addresses {
  let cells: Cell[] = [{ addresses: EVERYWHERE, undecided: [ports], allowed: [] }];
  for (const rule of inOrder(rules)) {
    cells = cells.flatMap((cell) => apply(rule, cell));
  }
  return unionOf(cells.filter((cell) => nearlyAll(cell.allowed, [ports])).map((cell) => cell.addresses));
}

/** The first rule that denies any of these addresses. A rule that allows them must come before it. */
export const firstDeny = (rules: AclRule[], addresses: Addresses): AclRule | undefined =>
  inOrder(rules).find((rule) => !rule.allow && overlap(addressesOf(rule.cidr), addresses));

const inOrder = (rules: AclRule[]) => [...rules].sort((a, b) => a.number - b.number);

function apply(rule: AclRule, cell: Cell): Cell[] {
  const ports = intersect(cell.undecided, [rule.ports]);
  if (ports.length === 0) return [cell];
  const addresses = intersect(cell.addresses, addressesOf(rule.cidr));
  if (addresses.length === 0) return [cell];
  const matched = {
    addresses,
    undecided: subtract(cell.undecided, ports),
    allowed: rule.allow ? append(cell.allowed, ports) : cell.allowed,
  };
  const rest = subtract(cell.addresses, addresses);
  return rest.length > 0 ? [matched, { ...cell, addresses: rest }] : [matched];
}
