// The spoke's side of a transit gateway: the attachment of this VPC, and the subnet through which a caller enters it.
// https://docs.aws.amazon.com/vpc/latest/tgw/tgw-vpc-attachments.html
import { EVERYWHERE } from './addresses';
import { Client, Flow } from './flow';
import { Named, RouteTarget, Subnet, TransitAttachment } from './model';
import { AttachmentFault, Obstacle } from './obstacle';
import { privateLinks } from './routes';
import { Topology } from './topology';
import { isEdgeZone, shareZone } from './zones';

/** Both fields are absent if we cannot tell how the packets enter the gateway. */
interface GatewayEntry {
  /** The attachment's subnet in the zone of the caller. */
  readonly subnet?: Subnet;
  readonly fault?: AttachmentFault;
}

type FilterObstacle = Extract<Obstacle, { kind: 'filter' }>;

type GatewayObstacle = { readonly kind: 'no-route'; readonly cause: AttachmentFault } | FilterObstacle;

/** A VPC can have only one attachment to each gateway. */
export const attachmentTo = (vpc: Topology, gateway: Named): TransitAttachment | undefined =>
  vpc.network.transitAttachments?.find((attachment) => attachment.gateway.id === gateway.id);

export function entryTo(vpc: Topology, gateway: Named, from: Subnet): GatewayEntry {
  const attachment = attachmentTo(vpc, gateway);
  if (!attachment || attachment.state === 'unsettled') return {};
  if (attachment.state !== 'available') return { fault: { code: `attachment-${attachment.state}`, attachment } };
  // A Local Zone cannot hold an attachment. It uses that of its parent zone, which we do not know.
  if (isEdgeZone(from.zone ?? from.zoneId ?? '')) return {};
  const subnets = attachment.subnetIds.map((id) => vpc.subnet(id));
  if (subnets.some((subnet) => shareZone(subnet, from) !== 'no')) return { subnet: subnets.find((subnet) => shareZone(subnet, from) === 'yes') };
  return { fault: { code: 'attachment-lacks-zone', attachment, subnet: from, zone: from.zone ?? from.zoneId } };
}

/** What is sure to stop the client at the attachment, wherever its packets are bound. */
export function obstacleAtGateway(vpc: Topology, client: Client, gateway: Named): GatewayObstacle | undefined {
  const { subnet, fault } = entryTo(vpc, gateway, client.subnet);
  if (fault) return { kind: 'no-route', cause: fault };
  return subnet && obstacleInSubnet(vpc, client, subnet, gateway);
}

/** What is sure to stop the client in the subnet of an attachment. */
export function obstacleInSubnet(vpc: Topology, client: Client, attached: Subnet, gateway: Named): FilterObstacle | undefined {
  const { obstacle } = Flow.from(vpc, client, EVERYWHERE).intoAttachment(attached, gateway).arrives();
  return obstacle?.kind === 'filter' ? obstacle : undefined;
}

/** A link to another private network that the client may be able to use. */
export const usableLink = (vpc: Topology, client: Client): RouteTarget | undefined =>
  privateLinks(vpc, client.subnet).find((link) => !obstacleAtGateway(vpc, client, link));

/** What stops the client on its first link to another private network. */
export function obstacleOnLink(vpc: Topology, client: Client): GatewayObstacle | undefined {
  const [link] = privateLinks(vpc, client.subnet);
  return link && obstacleAtGateway(vpc, client, link);
}
