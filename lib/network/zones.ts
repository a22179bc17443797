import { Answer, answerOf } from './answer';
import { Subnet } from './model';
import { isKnown } from './unknown-text';

/** Matches the zones `us-west-2-lax-1a` and `us-east-1-wl1-bos-wlz-1`, and their IDs `usw2-lax1-az1` and `use1-wl1-bos-wlz1`. */
const EDGE_ZONE = /\d-.*-/;

/** Whether this is the name or the ID of a Local Zone or a Wavelength Zone. */
export const isEdgeZone = (zone: string): boolean => EDGE_ZONE.test(zone);

/** Whether two subnets of one VPC lie in the same zone. */
export function shareZone(one: Subnet, other: Subnet): Answer {
  if (one.id === other.id) return 'yes';
  if (one.zoneId && other.zoneId) return answerOf(one.zoneId === other.zoneId);
  if (one.zoneIndex !== undefined && other.zoneIndex !== undefined) return answerOf(one.zoneIndex === other.zoneIndex);
  if (!one.zone || !other.zone) return 'maybe';
  // A template often builds the name of a zone from an unknown region and a letter.
  const [stem, otherStem] = [one.zone, other.zone].map((zone) => zone.replace(/[a-z]$/, ''));
  return stem === otherStem || isKnown(one.zone + other.zone) ? answerOf(one.zone === other.zone) : 'maybe';
}
