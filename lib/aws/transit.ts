// Transit gateway attachments: https://docs.aws.amazon.com/AWSEC2/latest/APIReference/API_TransitGatewayVpcAttachment.html
import * as ec2 from './describe-output';
import { named, sortedById } from './naming';
import { DESCRIBE_ATTACHMENTS } from '../formats/steps/describe-actions';
import { TransitAttachment } from '../network/model';

/** Any other state is on its way to one of these. */
const STATES: Record<string, TransitAttachment['state'] | undefined> = {
  available: 'available',
  pendingAcceptance: 'not-accepted',
  failed: 'failed',
  failing: 'failed',
  rejected: 'failed',
  rejecting: 'failed',
};

export function toTransitAttachments({ transitAttachments, vpc }: ec2.VpcDescription): TransitAttachment[] | undefined {
  if (!transitAttachments) return undefined;
  // The route to a deleted attachment is a blackhole, which says enough.
  const all = transitAttachments.filter(({ State = '', VpcId }) => VpcId === vpc.VpcId && !State.startsWith('delet')).map(toAttachment);
  // A failed attachment stays listed for two hours, beside the one that replaces it.
  const isReplaced = ({ state, gateway }: TransitAttachment) => state === 'failed' && all.some((other) => other.gateway.id === gateway.id && other.state !== 'failed');
  return sortedById(all.filter((attachment) => !isReplaced(attachment)));
}

function toAttachment(attachment: ec2.TransitGatewayVpcAttachment): TransitAttachment {
  const { TransitGatewayAttachmentId, TransitGatewayId, State, SubnetIds = [], Tags } = attachment;
  const state = State === 'available' && SubnetIds.length === 0 ? undefined : STATES[State ?? ''];
  return { ...named(TransitGatewayAttachmentId, Tags), gateway: named(TransitGatewayId), state: state ?? 'unsettled', subnetIds: [...SubnetIds].sort() };
}

/** Whether a verdict could depend on the call that failed. The attachments bear on one only where a route leads to a transit gateway. */
export function leavesAGap({ permission }: { permission: string }, description: ec2.VpcDescription | undefined): boolean {
  if (permission !== DESCRIBE_ATTACHMENTS) return true;
  return description?.routeTables?.some(({ Routes = [] }) => Routes.some(({ TransitGatewayId }) => TransitGatewayId)) ?? false;
}
