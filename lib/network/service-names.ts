import { isKnown } from './unknown-text';

const REGION = /^[a-z]{2,4}(-[a-z]+)+-\d+$/;

/**
 * Returns what follows the region in an endpoint's service name, such as `ecr.api` for `cn.com.amazonaws.cn-north-1.ecr.api`.
 * The prefix varies by partition and by service, so we ignore it. The result is absent if the name is for another region.
 */
export function serviceOf(serviceName: string, region: string): string | undefined {
  const labels = serviceName.split('.');
  // A stack with no region can only be deployed where the endpoints that it names are.
  const at = labels.findIndex((label) => label === region || (!isKnown(region) && REGION.test(label)));
  return at < 0 ? undefined : labels.slice(at + 1).join('.');
}

/** Whether a private zone could hold the service's host name: `sts.eu-west-1.amazonaws.com`, or a parent of it. */
export function zoneMayServe(zone: string, service: string): boolean {
  const labels = zone
    .toLowerCase()
    .split('.')
    .filter((label) => label !== '');
  if (labels.length === 0 || !isKnown(labels[labels.length - 1])) return true;
  const domainAt = labels.findIndex((label) => label === 'amazonaws' || REGION.test(label));
  return domainAt === 0 || (domainAt > 0 && (labels.includes(service.split('.')[0]) || !isKnown(labels[0])));
}

export const isInZone = (host: string, zone: string): boolean => `.${host}`.endsWith(`.${zone.toLowerCase().replace(/\.$/, '')}`);
