import { VpcReading } from './reading';
import { unseenChangers } from './unseen-changes';
import { TransitAttachment } from '../../network/model';
import { ANYTHING, isKnown } from '../../network/unknown-text';
import { groupBy } from '../../util/collections';
import { Attachment } from '../template/model';
import { isUnknown, texts } from '../template/value';

const TYPES = ['AWS::EC2::TransitGatewayAttachment', 'AWS::EC2::TransitGatewayVpcAttachment'];

export function readTransitAttachments(reading: VpcReading): TransitAttachment[] | undefined {
  const { base } = reading;
  const defined = TYPES.flatMap((type) => reading.attachedTo(base.id, type, 'VpcId', 'routes')).map((one) => readAttachment(reading, one));
  if (defined.length === 0) return base.transitAttachments;
  // A snapshot also shows what this app deployed earlier, and a gateway that the app does not name by its ID may be any of those.
  const others = base.transitAttachments?.filter(({ gateway }) => defined.every((own) => isKnown(own.gateway.id) && own.gateway.id !== gateway.id));
  // Conditions can choose between several attachments to one gateway.
  const own = groupBy(defined, ({ gateway }) => gateway.id).map(([first, ...rest]) => (rest.length > 0 ? { ...first, state: 'unsettled' as const } : first));
  return [...others ?? [], ...own];
}

/** Synth cannot know whether another account will accept the attachment, and assumes that it will. */
function readAttachment(reading: VpcReading, { resource, uncertain }: Attachment): TransitAttachment {
  const [listed, added, removed] = ['SubnetIds', 'AddSubnetIds', 'RemoveSubnetIds'].map((name) => resource.get(name));
  const subnetIds = [...texts(listed), ...texts(added)].filter((id) => !texts(removed).includes(id));
  const knowsSubnets = subnetIds.length > 0 && ![listed, added, removed].some(isUnknown);
  const isSettled = !uncertain && knowsSubnets && unseenChangers(reading.app, resource.id).length === 0;
  return {
    ...reading.named(resource.id),
    gateway: reading.named(resource.text('TransitGatewayId') ?? ANYTHING),
    state: isSettled ? 'available' : 'unsettled',
    subnetIds,
  };
}
