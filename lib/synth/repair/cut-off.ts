// The words of the error for endpoints that would cut other subnets off.
import { Addition, nameOf, usersOf } from './model';
import { fix } from '../../findings/finding';
import { openFilters } from '../../findings/fixes/filters';
import { listed, namesOf, snapshotCommand, subnetsPhrase } from '../../findings/phrases';
import { reasonOf } from '../../findings/reasons';
import { fixLines } from '../../findings/render';
import { Subnet } from '../../network/model';
import { Filter } from '../../network/obstacle';
import { Topology } from '../../network/topology';
import { latestBy, unique } from '../../util/collections';

/** A subnet that has a way out, and the filters that would drop its calls to the endpoints. */
export interface CutOff {
  readonly subnet: Subnet;
  readonly filters: Filter[];
}

/** @param betterSubnets Where the endpoints would cut nobody off. It is empty if the VPC has no such place. */
export function refusalOf(addition: Addition, cutOff: CutOff[], betterSubnets: Subnet[]): string {
  const users = usersOf(addition);
  const [{ surveyed: { cluster, vpc: { network, snapshot } } }] = users;
  const services = addition.services.filter((service) => service !== 's3');
  const homes = addition.subnetIds.map((id) => Topology.of(network).subnet(id));
  const filters = cutOff.flatMap((one) => one.filters);
  const acls = latestBy(filters.flatMap((filter) => (filter.code === 'acl' ? [filter.acl] : [])), ({ id }) => id);

  const lines = [
    `addVpcEndpoints() would cut ${subnetsPhrase(unique(cutOff.map(({ subnet }) => subnet)))} off from ${listed(services)}.`,
    `The endpoints of ${listed(users.map(nameOf))} would go in ${subnetsPhrase(homes)}. Private DNS sends the whole VPC to all of those, `
      + `even where there is a way out, and ${listed(unique(filters.map((cause) => reasonOf({ kind: 'filter', cause, further: [] }))))}.`,
    ...acls.map(({ id, name }) => `Network ACL ${name} applies to ${subnetsPhrase(network.subnets.filter(({ aclId }) => aclId === id))}.`),
  ];
  if (betterSubnets.length > 0) {
    const move = `put the endpoints in ${namesOf(betterSubnets)} with addVpcEndpoints({ subnets })`;
    lines.push(...fixLines([openFilters(filters, cluster), fix(users.length > 1 ? `${move}, the same in every call that gives subnets` : move)]));
  } else {
    lines.push(
      ...fixLines([openFilters(filters, cluster)]),
      'addVpcEndpoints({ subnets }) can put the endpoints elsewhere, but synth sees no subnet that both these subnets and the callers of the cluster reach.',
    );
  }
  if (snapshot && 'takenAt' in snapshot) {
    lines.push(`This is based on a snapshot of the VPC from ${snapshot.takenAt.slice(0, 10)}. To refresh it, run: ${snapshotCommand(network.id, cluster.region)}`);
  }
  return addition.home.app.symbols.label(lines.join('\n'));
}
