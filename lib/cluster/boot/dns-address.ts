// The address at which user data has the kubelet tell pods to find DNS.
import { readBottlerocketSettings } from './bottlerocket';
import { Image } from './fit';
import { readNodeConfigs } from './node-config';
import { GIVES_API_ADDRESS, UserData } from './user-data';
import { isCidr, isIn } from '../../network/addresses';
import { isKnown } from '../../network/unknown-text';

/** With `guessed`, bootstrap.sh does not know the range of the Services, and takes the address in one of EKS's two default ranges. */
export type DnsAddress = 'guessed' | {
  readonly address: string;
  /** Present if the address follows from this range in a NodeConfig. */
  readonly range?: string;
};

/** EKS takes one of these for the Services, unless it is given a range. */
export const DEFAULT_SERVICE_CIDRS = ['172.20.0.0/16', '10.100.0.0/16'];

/** CoreDNS has the tenth address of the range. */
export const dnsAddressIn = (serviceCidr: string): string => serviceCidr.replace(/\.\d+\/\d+$/, '.10');

function asAddress(value: unknown): DnsAddress | undefined {
  const [first] = [value].flat();
  return typeof first === 'string' && /^\d+(\.\d+){3}$/.test(first) ? { address: first } : undefined;
}

/** The result is absent if the node finds the address out by itself, or if the user data sets it in a way that we do not read. */
export function dnsAddressOf({ bytes, text, bootstrap: { calls } }: UserData, image: Image | undefined): DnsAddress | undefined {
  if (image === 'bottlerocket') return asAddress(readBottlerocketSettings(bytes)?.kubernetes['cluster-dns-ip']);
  if (/--cluster-dns\b|nodeadm\.d\b/.test(text)) return undefined;
  if (calls.length === 1 && image !== 'al2023') {
    const [words] = calls;
    const option = words.indexOf('--dns-cluster-ip');
    if (/clusterDNS|DNS_CLUSTER_IP|SERVICE_IPV4_CIDR/.test(text) && option < 0) return undefined;
    if (option >= 0) return asAddress(words[option + 1]);
    // The script asks EKS for the range, unless it is given both the endpoint and the CA.
    const asksEks = !GIVES_API_ADDRESS.test(text) || !/--b64-cluster-ca|B64_CLUSTER_CA/.test(text);
    return image === 'al2' && !asksEks && !words.some((word, index) => (word.startsWith('$') || !isKnown(word)) && !words[index - 1]?.startsWith('--')) ? 'guessed' : undefined;
  }
  const configs = readNodeConfigs(bytes);
  if (!Array.isArray(configs)) return undefined;
  const given = configs.map(({ spec }) => spec?.kubelet?.config?.clusterDNS).filter(Boolean).at(-1);
  const cidr = configs.map(({ spec }) => spec?.cluster?.cidr).filter(Boolean).at(-1);
  if (given || !cidr) return asAddress(given);
  return isCidr(cidr) ? { address: dnsAddressIn(cidr), range: cidr } : undefined;
}

/**
 * Any address that does not look like CoreDNS's in another range may be that of a resolver of the user's own.
 * @param vpcCidrs They are absent if unknown.
 */
export function isWrongDnsAddress(given: DnsAddress | undefined, serviceCidr: string, vpcCidrs: string[] | undefined): boolean {
  if (given === 'guessed') {
    const guesses = vpcCidrs ? [vpcCidrs.some((cidr) => cidr.startsWith('10.')) ? '172.20.0.10' : '10.100.0.10'] : DEFAULT_SERVICE_CIDRS.map(dnsAddressIn);
    return !guesses.includes(dnsAddressIn(serviceCidr));
  }
  if (given === undefined || vpcCidrs === undefined) return false;
  return given.address.endsWith('.0.10') && !isIn([serviceCidr, '169.254.0.0/16', ...vpcCidrs], given.address);
}
