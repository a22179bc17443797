// The fixes for the attachment of the VPC to a transit gateway.
import { allOf, forResource } from './audience';
import { openFilters } from './filters';
import { Assessment, Path } from '../../cluster/assessment';
import { returnPortsOf } from '../../cluster/callers';
import { EVERYWHERE, prefixLength } from '../../network/addresses';
import { Client, Flow, keyOf } from '../../network/flow';
import { Named, Subnet, TransitAttachment } from '../../network/model';
import { AttachmentFault } from '../../network/obstacle';
import { ALL_EPHEMERAL } from '../../network/ports';
import { isPublic } from '../../network/routes';
import { Topology } from '../../network/topology';
import { filtersIn } from '../../network/trace';
import { entryTo, obstacleInSubnet } from '../../network/transit';
import { shareZone } from '../../network/zones';
import { groupBy, latestBy } from '../../util/collections';
import { fix, Fix } from '../finding';
import { namesOf } from '../phrases';

export function attachmentFaultOf({ trace: { obstacle } }: Path): AttachmentFault | undefined {
  return obstacle && 'attachment' in obstacle.cause ? obstacle.cause : undefined;
}

/** The edits that end these faults of attachments. */
export function mendAttachments(faults: AttachmentFault[], assessment: Assessment): Fix[] {
  return groupBy(faults, ({ attachment }) => attachment.id).map((alike) => {
    const [{ code, attachment, attachment: { name, gateway } }] = alike;
    if (code === 'attachment-not-accepted') return fix(`have the owner of ${gateway.name} accept attachment ${name}`);
    if (code === 'attachment-failed') return fix(`attach the VPC to ${gateway.name} anew, in each zone of these subnets, and have the gateway's owner accept that`);
    return addZones(attachment, alike.flatMap((fault) => (fault.code === 'attachment-lacks-zone' ? [fault.subnet] : [])), assessment);
  });
}

function addZones(attachment: TransitAttachment, callerSubnets: Subnet[], { network, cluster }: Assessment): Fix {
  const vpc = Topology.of(network);
  const byZone = groupBy(latestBy(callerSubnets, ({ id }) => id), ({ zone, zoneId }) => zone ?? zoneId);
  const choices = byZone.map((inZone) => bestSubnet(inZone, attachment, vpc));
  const subnets = choices.map(({ subnet }) => subnet);
  const { id, name } = attachment;
  const add = (where: string) => `add ${namesOf(subnets)} to ${where}, so that it serves the zone of each caller`;
  // EC2 refuses a second attachment to one gateway, so a replacement fails.
  const inApp = add(`the SubnetIds of ${name}${attachment.isReplacedForNewSubnets ? ' (or to its AddSubnetIds, if it is deployed already)' : ''}`);
  const command = ['aws', 'ec2', 'modify-transit-gateway-vpc-attachment', '--transit-gateway-attachment-id', id, '--add-subnet-ids', ...subnets.map((subnet) => subnet.id)];
  const addSubnets = forResource(attachment, { l2: inApp, template: inApp, aws: fix(add(`the subnets of attachment ${name}`), command) });
  const filters = choices.flatMap((choice) => choice.filters);
  return filters.length > 0 ? allOf([addSubnets, openFilters(filters, cluster)]) : addSubnets;
}

/** Of the subnets in the callers' zone, the best lets their traffic pass, and is most like those that the attachment has. */
function bestSubnet(callerSubnets: Subnet[], { subnetIds: [firstId], gateway }: TransitAttachment, vpc: Topology) {
  const model = vpc.subnet(firstId);
  const sizeOf = ({ cidr }: Subnet) => cidr && prefixLength(cidr);
  const choices = vpc.network.subnets.filter((subnet) => shareZone(subnet, callerSubnets[0]) === 'yes').map((subnet) => {
    const filters = callerSubnets.flatMap((from) => {
      const obstacle = obstacleInSubnet(vpc, { subnet: from, returnPorts: ALL_EPHEMERAL }, subnet, gateway);
      return obstacle ? [obstacle.cause, ...obstacle.further] : [];
    });
    const merits = [
      filters.length === 0,
      !isPublic(vpc, subnet),
      subnet.aclId === model.aclId,
      sizeOf(subnet) === sizeOf(model),
      callerSubnets.every(({ id }) => id !== subnet.id),
    ];
    return { subnet, filters, rank: merits.map(Number).join('') };
  });
  return choices.sort((a, b) => b.rank.localeCompare(a.rank) || a.subnet.name.localeCompare(b.subnet.name))[0];
}

/** The edits without which a new route to the gateway would lead these paths to another obstacle. */
export function clearWayInto(gateway: Named, paths: Path[], assessment: Assessment): Fix[] {
  const vpc = Topology.of(assessment.network);
  const clients = paths.map(({ subnet, caller }): Client => ({ subnet, groupIds: caller.groupIds, returnPorts: returnPortsOf(caller) }));
  // We do not know the addresses of central endpoints, so on the way to those only the filters that drop every address count.
  const destinations = paths.some(({ trace }) => trace.obstacle?.cause.code === 'no-route-to-central') ? EVERYWHERE : vpc.internet;
  const ways = latestBy(clients, keyOf).map((client) => {
    const { subnet, fault } = entryTo(vpc, gateway, client.subnet);
    const flow = Flow.from(vpc, client, destinations).outOfGroups(destinations === EVERYWHERE ? undefined : []);
    return { fault, trace: (subnet ? flow.outThroughAttachment(subnet, gateway) : flow.outOfSubnet()).arrives() };
  });
  const filters = filtersIn(ways.map(({ trace }) => trace));
  const edits = mendAttachments(ways.flatMap(({ fault }) => fault ?? []), assessment);
  return filters.length > 0 ? [...edits, openFilters(filters, assessment.cluster)] : edits;
}
