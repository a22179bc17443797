import { subtract } from 'multi-integer-range';
import { Addresses, addressesOf, EVERYWHERE, INTERNET, overlap, PRIVATE_CIDRS, unionOf } from './addresses';
import { Acl, Nat, Network, NetworkPart, RouteTable, SecurityGroup, Subnet } from './model';
import { byId } from '../util/collections';
import { Memo } from '../util/memo';

/** A network with its parts indexed, and a memory of what has been worked out from it. */
export class Topology {
  public static of(network: Network): Topology {
    const topology = Topology.known.get(network) ?? new Topology(network);
    Topology.known.set(network, topology);
    return topology;
  }

  private static readonly known = new WeakMap<Network, Topology>();

  /** The addresses that are known to be the VPC's own. */
  public readonly addresses: Addresses;
  /** The addresses that a public service may have. */
  public readonly internet: Addresses;

  private readonly subnets: Map<string, Subnet>;
  private readonly routeTables: Map<string, RouteTable>;
  private readonly acls: Map<string, Acl>;
  private readonly securityGroups: Map<string, SecurityGroup>;
  private readonly nats: Map<string, Nat>;
  private readonly memo = new Memo();

  private constructor(public readonly network: Network) {
    this.addresses = unionOf(network.cidrs.map(addressesOf));
    this.internet = subtract(INTERNET, this.addresses);
    this.subnets = byId(network.subnets);
    this.routeTables = byId(network.routeTables);
    this.acls = byId(network.acls);
    this.securityGroups = byId(network.securityGroups);
    this.nats = byId(network.nats);
  }

  public hides(part: NetworkPart): boolean {
    return this.network.hidden.includes(part);
  }

  /** If the network does not list the subnet, the result holds only its ID. */
  public subnet(id: string): Subnet {
    return this.subnets.get(id) ?? { id, name: id };
  }

  public routeTable(id: string | undefined): RouteTable | undefined {
    return id === undefined ? undefined : this.routeTables.get(id);
  }

  /** The subnet's ACL, but only if all of its rules are known, because a rule that we cannot see might come first. */
  public aclOf(subnet: Subnet): Acl | undefined {
    const acl = subnet.aclId === undefined || this.hides('acls') ? undefined : this.acls.get(subnet.aclId);
    return acl?.partial ? undefined : acl;
  }

  public securityGroup(id: string): SecurityGroup | undefined {
    return this.securityGroups.get(id);
  }

  public nat(id: string): Nat | undefined {
    return this.nats.get(id);
  }

  /** The addresses that a network interface in the subnet may have. */
  public addressesIn(subnet: Subnet): Addresses {
    return subnet.cidr ? addressesOf(subnet.cidr) : EVERYWHERE;
  }

  public addressesInAll(subnetIds: string[]): Addresses {
    return unionOf(subnetIds.map((id) => this.addressesIn(this.subnet(id))));
  }

  /** The ranges that a new rule should name in order to allow these addresses. The VPC's own are preferred, because they outlast a subnet. */
  public cidrsAround(addresses: Addresses): string[] {
    if (overlap(addresses, this.internet)) return ['0.0.0.0/0'];
    const among = (cidrs: string[]) => cidrs.filter((cidr) => overlap(addressesOf(cidr), addresses));
    const own = among(this.network.cidrs);
    return own.length > 0 ? own : among(PRIVATE_CIDRS);
  }

  public remember<T>(question: string, workOut: () => T): T {
    return this.memo.get(question, workOut);
  }
}
