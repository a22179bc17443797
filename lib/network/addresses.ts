import { IPv4 } from 'ipaddr.js';
import { append, intersect, length, MultiIntegerRange, normalize, subtract } from 'multi-integer-range';

/** A set of IPv4 addresses. */
export type Addresses = MultiIntegerRange;

export const isCidr = (text: string): boolean => IPv4.isValidCIDRFourPartDecimal(text);

export const prefixLength = (cidr: string): number => IPv4.parseCIDR(cidr)[1];

const toInteger = (address: IPv4) => Buffer.from(address.toByteArray()).readUInt32BE();

const parsed = new Map<string, Addresses>();

export function addressesOf(cidr: string): Addresses {
  let addresses = parsed.get(cidr);
  if (!addresses) {
    addresses = [[toInteger(IPv4.networkAddressFromCIDR(cidr)), toInteger(IPv4.broadcastAddressFromCIDR(cidr))]];
    parsed.set(cidr, addresses);
  }
  return addresses;
}

export const unionOf = (sets: Addresses[]): Addresses => normalize(sets.flat());

export const overlap = (a: Addresses, b: Addresses): boolean => intersect(a, b).length > 0;

export const isIn = (cidrs: string[], address: string): boolean =>
  isCidr(`${address}/32`) && cidrs.some((cidr) => overlap(addressesOf(cidr), addressesOf(`${address}/32`)));

export const EVERYWHERE = addressesOf('0.0.0.0/0');

export const PRIVATE_CIDRS = ['10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', '100.64.0.0/10'];

const RESERVED_CIDRS = [
  '0.0.0.0/8',
  '127.0.0.0/8',
  '169.254.0.0/16',
  '192.0.2.0/24',
  '198.18.0.0/15',
  '198.51.100.0/24',
  '203.0.113.0/24',
  '224.0.0.0/3',
];

/** The addresses that a public service may have. We do not use AWS's published ranges, because they change too often. */
export const INTERNET = subtract(EVERYWHERE, unionOf([...PRIVATE_CIDRS, ...RESERVED_CIDRS].map(addressesOf)));

/** Many networks deny a few ports or addresses on purpose and still work, so 99% counts as all. */
export const nearlyAll = (part: MultiIntegerRange, whole: MultiIntegerRange): boolean => length(part) >= 0.99 * length(whole);

/** The addresses that a filter lets through for certain, and those that it may. */
export interface Admitted {
  readonly certain: Addresses;
  readonly possible: Addresses;
}

export const exactly = (addresses: Addresses): Admitted => ({ certain: addresses, possible: addresses });

export const perhaps = (addresses: Addresses): Admitted => ({ certain: [], possible: addresses });

export const either = (a: Admitted, b: Admitted): Admitted => ({
  certain: append(a.certain, b.certain),
  possible: append(a.possible, b.possible),
});

export const both = (a: Admitted, b: Admitted): Admitted => ({
  certain: intersect(a.certain, b.certain),
  possible: intersect(a.possible, b.possible),
});
