import { VpcReading } from './reading';
import { RouteTable, Subnet, TransitAttachment } from '../../network/model';
import { ANYTHING, isKnown } from '../../network/unknown-text';
import { groupBy } from '../../util/collections';
import { Attachment } from '../template/model';
import { isUnknown, texts } from '../template/value';

const TYPES = ['AWS::EC2::TransitGatewayAttachment', 'AWS::EC2::TransitGatewayVpcAttachment'];

export function readTransitAttachments(reading: VpcReading, subnets: Subnet[], tables: RouteTable[]): TransitAttachment[] | undefined {
  const { base } = reading;
  const inApp = TYPES.flatMap((type) => reading.attachedTo(base.id, type, 'VpcId', 'routes'));
  const defined = inApp.map((one) => readAttachment(reading, one));
  // No step needs to wait for an attachment that carries no traffic.
  if (inApp.length > 0 && !mayRouteToTransit(subnets, tables)) inApp.forEach(({ resource }) => reading.sources.delete(resource));
  const existing = base.transitAttachments?.map((one) => (reading.mayChangeUnseen(one.id, 'routes') ? { ...one, state: 'unsettled' as const } : one));
  if (defined.length === 0) return existing;
  // A snapshot also shows what this app deployed earlier, and a gateway that the app does not name by its ID may be any of those.
  const others = existing?.filter(({ gateway }) => defined.every((own) => isKnown(own.gateway.id) && own.gateway.id !== gateway.id));
  // Conditions can choose between several attachments to one gateway.
  const own = groupBy(defined, ({ gateway }) => gateway.id).map(([first, ...rest]) => (rest.length > 0 ? { ...first, state: 'unsettled' as const } : first));
  return [...others ?? [], ...own];
}

function mayRouteToTransit(subnets: Subnet[], tables: RouteTable[]): boolean {
  const withoutTransit = new Set(tables.filter(({ partial, routes }) => !partial && routes.every(({ target }) => target.kind !== 'transit')).map(({ id }) => id));
  return subnets.some(({ routeTableId = '' }) => !withoutTransit.has(routeTableId));
}

/** Synth cannot know whether another account will accept the attachment, and assumes that it will. */
function readAttachment(reading: VpcReading, { resource, uncertain }: Attachment): TransitAttachment {
  const [listed, added, removed] = ['SubnetIds', 'AddSubnetIds', 'RemoveSubnetIds'].map((name) => resource.get(name));
  const subnetIds = [...texts(listed), ...texts(added)].filter((id) => !texts(removed).includes(id));
  const knowsSubnets = subnetIds.length > 0 && ![listed, added, removed].some(isUnknown);
  const isSettled = !reading.mayChangeUnseen(resource.id, 'routes') && !uncertain && knowsSubnets;
  return {
    ...reading.named(resource.id),
    gateway: reading.named(resource.text('TransitGatewayId') ?? ANYTHING),
    state: isSettled ? 'available' : 'unsettled',
    subnetIds,
    isReplacedForNewSubnets: resource.type === 'AWS::EC2::TransitGatewayVpcAttachment',
  };
}
