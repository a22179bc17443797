// Finds the target that a new route should name.
import { Assessment } from '../../cluster/assessment';
import { subnetsIn } from '../../cluster/paths';
import { traceInternet } from '../../network/internet-path';
import { RouteTarget, Subnet, TransitAttachment } from '../../network/model';
import { ALL_EPHEMERAL } from '../../network/ports';
import { defaultTarget, privateLinks } from '../../network/routes';
import { Topology } from '../../network/topology';
import { attachmentTo } from '../../network/transit';

/** A target that the VPC has already. */
export interface WayOut {
  readonly target: RouteTarget;
  /** The target, and why it is chosen, as in "Nat, as SubnetA does". */
  readonly phrase: string;
  /** Whether the VPC is evidently meant to be left this way. Most have a NAT gateway somewhere, so one that only other workloads use says little. */
  readonly isTheCustom: boolean;
  /** Present if the target is a transit gateway whose attachment is known. */
  readonly attachment?: TransitAttachment;
}

const byName = (subnets: Subnet[]) => [...subnets].sort((a, b) => a.name.localeCompare(b.name));

/** The way to the internet. */
export function wayOutOf({ network, paths, cluster }: Assessment): WayOut | undefined {
  const vpc = Topology.of(network);
  const ofCluster = subnetsIn(paths);
  for (const subnet of [...ofCluster, ...byName(network.subnets)]) {
    const target = defaultTarget(vpc, subnet);
    if (!target || !['nat', 'transit', 'appliance'].includes(target.kind)) continue;
    if (traceInternet(vpc, { subnet, hasPublicIp: false, returnPorts: ALL_EPHEMERAL }).verdict === 'blocked') continue;
    return asNeighbourDoes(vpc, subnet, target, ofCluster.includes(subnet) || target.kind !== 'nat');
  }
  return (cluster.audience === 'aws' ? unusedNat(vpc) : undefined) ?? unusedGateway(vpc);
}

/** The way to the company's other networks. */
export function wayToHubOf({ network }: Assessment): WayOut | undefined {
  const vpc = Topology.of(network);
  const subnet = byName(network.subnets).find((one) => privateLinks(vpc, one).length > 0);
  return subnet ? asNeighbourDoes(vpc, subnet, privateLinks(vpc, subnet)[0], true) : ownGateway(vpc);
}

const asNeighbourDoes = (vpc: Topology, subnet: Subnet, target: RouteTarget, isTheCustom: boolean): WayOut =>
  ({ target, phrase: `${target.name}, as ${subnet.name} does`, isTheCustom, attachment: attachmentTo(vpc, target) });

/** In a live VPC, a sound NAT gateway that no subnet uses is most likely the one to which a route was lost. */
function unusedNat(vpc: Topology): WayOut | undefined {
  const isPublic = (subnet: Subnet) => defaultTarget(vpc, subnet)?.kind === 'internet-gateway'
    && traceInternet(vpc, { subnet, hasPublicIp: true, returnPorts: ALL_EPHEMERAL }).verdict !== 'blocked';
  const nat = vpc.network.nats.find(({ kind, subnetId }) => kind === 'public' && subnetId !== undefined && isPublic(vpc.subnet(subnetId)));
  return nat && { target: { ...nat, kind: 'nat' }, phrase: `${nat.name}, which is in the public subnet ${vpc.subnet(nat.subnetId!).name}`, isTheCustom: true };
}

/** A gateway that carries only some ranges is a link to other networks, and a VPC that has lost its NAT was not meant to be left through one. */
function unusedGateway(vpc: Topology): WayOut | undefined {
  const targets = vpc.network.routeTables.flatMap(({ routes }) => routes).map(({ target }) => target);
  const way = ownGateway(vpc);
  if (!way || targets.some(({ id, kind }) => id === way.target.id || (kind === 'blackhole' && !id.startsWith('tgw-')))) return undefined;
  return { ...way, phrase: `${way.phrase} (if the hub has a way to the internet)` };
}

function ownGateway({ network: { transitAttachments = [] } }: Topology): WayOut | undefined {
  const attachment = transitAttachments.find(({ state }) => state === 'available') ?? transitAttachments.find(({ state }) => state !== 'failed');
  if (!attachment) return undefined;
  return { target: { ...attachment.gateway, kind: 'transit' }, phrase: `${attachment.gateway.name}, to which the VPC is attached`, isTheCustom: true, attachment };
}
