// Says what differs between a stored snapshot and one that was taken just now.
import { Facts, ItemOf, List, LIST_FACTS, LISTS, VPC_FACTS } from './facts';
import { isOwners, Snapshot } from './schema';
import { Named, RuleLists, RuleScope } from '../../network/model';
import { listingOnly } from '../../network/ports';
import { byId, unique } from '../../util/collections';

/** A snapshot lacks these fields if an earlier release took it, or if an optional call failed. Their absence then says nothing. */
const NOT_ALWAYS_READ = ['hasIpv6', 'assignsIpv6', 'hostedZones', 'resolverRules'];

/** Accounts do not see each other's tags, and have their own names for the zones. Only the owner sees the rest. */
const DEPENDS_ON_THE_ACCOUNT = ['name', 'zone', 'dnsZones', 'hostedZones', 'resolverRules', 'hasInternetGateway', 'internetBlock'];

/** One sentence for each difference. `unread` names the fields that the live snapshot lacks because a call failed. */
export function differences(stored: Snapshot, live: Snapshot, unread: string[]): string[] {
  const skipped = [...unread, ...isOwners(stored) === isOwners(live) ? [] : DEPENDS_ON_THE_ACCOUNT];
  const { acls, securityGroups } = live.network;
  const comparable = {
    ...live.network,
    acls: asStored(acls, stored.network.acls),
    securityGroups: asStored(securityGroups, stored.network.securityGroups),
  };
  const compareList = <Name extends List>(list: Name) => {
    const lists = [stored.network[list], comparable[list]] as (ItemOf<Name>[] | undefined)[];
    if (lists.includes(undefined)) return [];
    const [before, after] = lists.map((items = []) => byId(items));
    return unique([...before.keys(), ...after.keys()]).flatMap((id) => {
      const [old, fresh] = [before.get(id), after.get(id)];
      if (old && fresh) return compare(LISTS[list], old, fresh, LIST_FACTS[list], skipped);
      // An account with which the VPC is shared sees only some of these, so what is missing from its view may well exist.
      if (old) return isOwners(stored) && !isOwners(live) ? [] : [`${LISTS[list]} ${old.name} is gone.`];
      return isOwners(live) && !isOwners(stored) ? [] : [`${LISTS[list]} ${fresh?.name} is new.`];
    });
  };
  return [...compare('VPC', stored.network, live.network, VPC_FACTS, skipped), ...(Object.keys(LISTS) as List[]).flatMap(compareList)];
}

/** Leaves out the rules for traffic that the stored snapshot says nothing of. */
function asStored<Lists extends RuleLists<RuleScope>>(live: Lists[], stored: RuleLists<RuleScope>[]): Lists[] {
  const before = byId(stored);
  return live.map((lists) => {
    const listsOnly = before.get(lists.id)?.listsOnly;
    return listsOnly ? listingOnly(lists, listsOnly) : lists;
  });
}

function compare<Item>(noun: string, stored: Item & Named, live: Item & Named, facts: Facts<Item>, skipped: string[]): string[] {
  const fields = (Object.keys(facts) as (keyof Facts<Item> & string)[])
    .filter((field) => !skipped.includes(field) && !(NOT_ALWAYS_READ.includes(field) && (stored[field] === undefined || live[field] === undefined)));
  const [before, after] = [stored, live].map((item) => unique(fields.flatMap((field) => {
    const value = item[field];
    return value === undefined || value === null ? [] : facts[field](value);
  })));
  return [
    ...before.filter((fact) => !after.includes(fact)).map((fact) => `${noun} ${live.name} no longer ${fact}.`),
    ...after.filter((fact) => !before.includes(fact)).map((fact) => `${noun} ${live.name} now ${fact}.`),
  ];
}
