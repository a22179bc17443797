// The host that a caller connects to for each of its needs.
import { partition } from '@aws-sdk/core/client';
import { Cluster } from '../../lib/cluster/model';
import { Destination } from '../../lib/cluster/need';
import { ProbeProperties } from '../../lib/formats/steps/properties';
import { apiTarget, Target } from '../../lib/kubernetes/connection';
import { isKnown } from '../../lib/network/unknown-text';

export interface ProbedHost extends Target {
  /** False if the caller uses another name at the same addresses, which a firewall that reads names may treat differently. */
  readonly exact: boolean;
}

export interface ProbeSite extends Pick<Cluster, 'region' | 'account'>, Pick<ProbeProperties, 'UrlSuffix' | 'ApiEndpoint' | 'CertificateAuthority'> {
  /** The host of the event's response URL. CloudFormation has used several host names, so we copy the name from the event. */
  readonly responseHost: string;
}

/** Returns nothing if the name of the host is not known. */
export function hostOf(destination: Destination, site: ProbeSite): ProbedHost | undefined {
  switch (destination.kind) {
    case 'api': return { ...apiTarget(site.ApiEndpoint, site.CertificateAuthority), exact: true };
    case 'internet': return isKnown(destination.host) && URL.canParse(`https://${destination.host}`) ? parse(`https://${destination.host}`) : undefined;
    case 'service': return { port: 443, ...serviceHost(destination, site) };
  }
}

function parse(url: string): ProbedHost {
  const { hostname, port } = new URL(url);
  return { host: hostname, port: Number(port || 443), exact: true };
}

/** https://docs.aws.amazon.com/general/latest/gr/rande.html#regional-endpoints */
function serviceHost({ service, access }: Destination & { kind: 'service' }, site: ProbeSite): Omit<ProbedHost, 'port'> {
  const domain = `${site.region}.${site.UrlSuffix}`;
  switch (service) {
    case 's3':
      if (access.action === 's3:PutObject') return { host: site.responseHost, exact: true };
      return { host: access.bucket && isKnown(access.bucket) ? `${access.bucket}.s3.${domain}` : `s3.${domain}`, exact: false };
    case 'ecr.api': return { host: `api.ecr.${domain}`, exact: true };
    // All registries of a region have the same addresses. We use the app's account, because the account of AWS's own registry differs by region.
    case 'ecr.dkr': return { host: `${site.account}.dkr.ecr.${domain}`, exact: false };
    case 'eks-auth': return { host: `eks-auth.${site.region}.${partition(site.region).dualStackDnsSuffix}`, exact: true };
    default: return { host: `${service}.${domain}`, exact: true };
  }
}
