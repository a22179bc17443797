import { firstDeny, passedByRules } from './acls';
import { Addresses, Admitted, both, EVERYWHERE, exactly, nearlyAll, perhaps } from './addresses';
import { Direction, Named, PortRange, SecurityGroup, Subnet, Traffic } from './model';
import { AclTraffic, DeadEnd, Doubt, Filter } from './obstacle';
import { covers, HTTPS, tcp, within } from './ports';
import { admittedByGroups } from './security-groups';
import { Topology } from './topology';
import { Hop, open, stopped, Trace, unseen } from './trace';

/** The client is whoever opens the connection. After a NAT, that is the NAT. */
export interface Client {
  readonly subnet: Subnet;
  /** Absent if unknown. */
  readonly groupIds?: string[];
  /** Absent if unknown. */
  readonly hasPublicIp?: boolean;
  /** The client's source ports, to which the replies come. */
  readonly returnPorts: PortRange;
  /** The protocol, and the port of the server. The default is TCP 443. */
  readonly traffic?: Traffic;
}

/** Two clients with the same key get the same trace. */
export const keyOf = ({ subnet, groupIds, hasPublicIp, returnPorts, traffic = tcp(HTTPS) }: Client): string =>
  `${subnet.id} ${groupIds} ${hasPublicIp} ${returnPorts} ${traffic.protocol} ${traffic.ports}`;

/** One end of the connection. */
interface End {
  /** All the addresses that this end may have. */
  readonly all: Addresses;
  /** The addresses that the filters so far have let through. */
  readonly admitted: Admitted;
}

type Side = 'source' | 'destination';

interface FlowState extends Readonly<Record<Side, End>> {
  readonly hops: Hop[];
  /** The filters that drop every packet, in the order of the path. */
  readonly drops: Filter[];
  /** How many hops lie before the first of those filters. */
  readonly hopsPassed?: number;
  /** The first thing that may drop some packets. */
  readonly doubt?: Doubt;
}

const endAt = (all: Addresses): End => ({ all, admitted: exactly(all) });

/** The connections of one client on their way. Each method passes them through one hop or filter, and returns what is left. */
export class Flow {
  public static from(vpc: Topology, client: Client, destinations: Addresses): Flow {
    return new Flow(vpc, client, { source: endAt(vpc.addressesIn(client.subnet)), destination: endAt(destinations), hops: [], drops: [] });
  }

  private constructor(
    public readonly vpc: Topology,
    public readonly client: Client,
    private readonly state: FlowState,
  ) {}

  public get destinations(): Addresses {
    return this.state.destination.all;
  }

  private get traffic(): Traffic {
    return this.client.traffic ?? tcp(HTTPS);
  }

  public get hops(): Hop[] {
    return this.state.hops;
  }

  /** Returns the part of the flow that goes to these addresses. */
  public toward(addresses: Addresses): Flow {
    const admitted = both(this.state.destination.admitted, exactly(addresses));
    return this.with({ destination: { all: addresses, admitted } });
  }

  public via(hop: Hop): Flow {
    return this.with({ hops: [...this.hops, hop] });
  }

  public translatedTo(client: Client): Flow {
    return new Flow(this.vpc, { ...client, traffic: this.traffic }, { ...this.state, source: endAt(this.vpc.addressesIn(client.subnet)) });
  }

  public doubted(doubt: Doubt): Flow {
    return this.with({ doubt: this.state.doubt ?? doubt });
  }

  public dropped(filter: Filter): Flow {
    // A hop is added when a route chooses it, and the filters on the way to it come after that.
    const { drops, hopsPassed = Math.max(0, this.hops.length - 1) } = this.state;
    return this.with({ drops: [...drops, filter], hopsPassed });
  }

  /** Applies the outbound rules of the client's groups, for a server that is in `serverGroupIds`. */
  public outOfGroups(serverGroupIds: string[] | undefined): Flow {
    const subjects = { groups: this.groupsOf(this.client.groupIds), ...this.traffic };
    const admitted = admittedByGroups(this.vpc, this.client.groupIds, 'outbound', serverGroupIds, this.traffic);
    return this.filtered('destination', admitted, { code: 'unsure-egress', ...subjects }, (cidrs) => ({ code: 'group-egress', ...subjects, cidrs }));
  }

  public intoGroups(serverGroupIds: string[] | undefined): Flow {
    const subjects = { groups: this.groupsOf(serverGroupIds), ...this.traffic };
    const admitted = admittedByGroups(this.vpc, serverGroupIds, 'inbound', this.client.groupIds, this.traffic);
    return this.filtered('source', admitted, { code: 'unsure-ingress', ...subjects }, (cidrs) => ({ code: 'group-ingress', ...subjects, cidrs }));
  }

  /** An ACL keeps no state, so the request goes out through one list of its rules and the reply comes in through the other. */
  public outOfSubnet(): Flow {
    const { subnet } = this.client;
    return this.throughAcl(subnet, 'destination', 'outbound', 'requests').throughAcl(subnet, 'destination', 'inbound', 'replies');
  }

  public intoSubnet(subnet: Subnet): Flow {
    return this.throughAcl(subnet, 'source', 'inbound', 'requests').throughAcl(subnet, 'source', 'outbound', 'replies');
  }

  /**
   * Applies the ACLs between the client and a transit gateway that is attached in this subnet. If that is the client's own, the replies
   * pass no ACL: https://docs.aws.amazon.com/vpc/latest/tgw/tgw-nacls.html
   */
  public outThroughAttachment(subnet: Subnet, gateway: Named): Flow {
    const isOwn = subnet.id === this.client.subnet.id;
    return (isOwn ? this.throughAcl(subnet, 'destination', 'outbound', 'requests') : this.outOfSubnet()).intoAttachment(subnet, gateway);
  }

  /** Applies the rules of the attachment's subnet that look at the client's address. */
  public intoAttachment(subnet: Subnet, gateway: Named): Flow {
    const flow = this.throughAcl(subnet, 'source', 'inbound', 'requests', gateway);
    return subnet.id === this.client.subnet.id ? flow : flow.throughAcl(subnet, 'source', 'outbound', 'replies', gateway);
  }

  /** Ends a path that leads all the way to the server. The filters that it has passed decide the verdict. */
  public arrives(): Trace {
    const { drops: [cause, ...further], doubt, hopsPassed } = this.state;
    if (cause) return { ...stopped({ kind: 'filter', cause, further }, this.hops), hopsPassed };
    return doubt ? unseen(doubt, this.hops) : open(this.hops);
  }

  /** Ends a path that we cannot follow any further. It is still blocked if a filter has already dropped every packet. */
  public cannotBeFollowed(doubt: Doubt): Trace {
    return this.state.drops.length > 0 ? this.arrives() : unseen(doubt, this.hops);
  }

  /** Ends a path that leads nowhere, whatever the filters do. */
  public endsNowhere(cause: DeadEnd): Trace {
    return stopped({ kind: 'no-route', cause }, this.hops);
  }

  private throughAcl(subnet: Subnet, side: Side, direction: Direction, traffic: AclTraffic['traffic'], gateway?: Named): Flow {
    const acl = this.vpc.aclOf(subnet);
    if (!acl) return this.filtered(side, perhaps(EVERYWHERE), { code: 'hidden-acl' });
    const { protocol } = this.traffic;
    const ports = traffic === 'requests' ? this.traffic.ports : this.client.returnPorts;
    if (acl.listsOnly && !covers(acl.listsOnly[direction], { protocol, ports })) {
      return this.filtered(side, perhaps(EVERYWHERE), { code: 'unlisted-udp', acl });
    }
    const rules = () => within(acl[direction], { protocol, ports });
    const admitted = this.vpc.remember(`acl ${acl.id} ${direction} ${protocol} ${ports}`, () => exactly(passedByRules(rules(), ports)));
    const subjects = { acl, direction, traffic, protocol, ports, gateway };
    return this.filtered(side, admitted, { code: 'unsure-acl', ...subjects }, (cidrs) =>
      ({ code: 'acl', ...subjects, cidrs, entry: firstDeny(rules(), this.state[side].all) }));
  }

  /** @param side The end whose address the filter looks at. */
  private filtered(side: Side, admitted: Admitted, doubt: Doubt, drop?: (cidrs: string[]) => Filter): Flow {
    const { all } = this.state[side];
    const left = both(this.state[side].admitted, admitted);
    // A filter that drops everything takes nothing away, so that the filters after it are judged as if it had been opened.
    if (drop && left.possible.length === 0) return this.dropped(drop(this.vpc.cidrsAround(all)));
    const flow = this.with({ [side]: { all, admitted: left } });
    return nearlyAll(left.certain, all) ? flow : flow.doubted(doubt);
  }

  private groupsOf(groupIds: string[] | undefined): SecurityGroup[] | undefined {
    return groupIds?.map((id) => this.vpc.securityGroup(id) ?? { id, name: id, partial: true, inbound: [], outbound: [] });
  }

  private with(change: Partial<FlowState>): Flow {
    // To spread objects of so many shapes is slow, and tracing spends most of its time here.
    const { state } = this;
    const {
      source = state.source, destination = state.destination, hops = state.hops,
      drops = state.drops, hopsPassed = state.hopsPassed, doubt = state.doubt,
    } = change;
    return new Flow(this.vpc, this.client, { source, destination, hops, drops, hopsPassed, doubt });
  }
}
