// How the commands reach AWS, and what they say when they cannot.
import { HttpsProxyAgent } from 'https-proxy-agent';
import { getProxyForUrl } from 'proxy-from-env';
import { Problem } from './problem';
import { ec2Client } from '../aws/describe';
import { DescribeFailure } from '../aws/failure';

/** The SDK ignores HTTPS_PROXY and NO_PROXY, which the AWS and CDK CLIs honour. */
export function agentFor(host: string): HttpsProxyAgent<string> | undefined {
  const proxy = getProxyForUrl(`https://${host}`);
  return proxy ? new HttpsProxyAgent(proxy) : undefined;
}

export async function configuredRegion(profile?: string): Promise<string> {
  try {
    // The SDK ignores AWS_DEFAULT_REGION, which the AWS and CDK CLIs honour.
    return await ec2Client({ profile, region: process.env.AWS_REGION || process.env.AWS_DEFAULT_REGION || undefined }).config.region();
  } catch {
    throw new Problem(`No valid region is configured${forProfile(profile)}`, 'Pass --region, or set AWS_REGION.');
  }
}

/** What a command knows of the call that failed. */
export interface Attempt {
  readonly region: string;
  readonly profile?: string;
  /** The service's name for people, such as `EC2`. */
  readonly serviceName: string;
  /** What to do about a denied call. */
  readonly toAllow: string;
}

export function explainFailure({ kind, action, permission, message }: DescribeFailure, { region, profile, serviceName, toAllow }: Attempt): Problem {
  switch (kind) {
    case 'no-credentials':
      return new Problem(`No AWS credentials${forProfile(profile)} (${message})`, `Log in, or pass ${profile ? 'another ' : ''}--profile.`);
    case 'bad-credentials':
      return new Problem(`AWS refused the credentials in ${region} (${message})`, 'Log in again, or pass --profile.');
    case 'denied':
      return new Problem(`${permission} was denied in ${region}`, `${toAllow}, or pass another --profile.`);
    case 'throttled':
      return new Problem(`${serviceName} kept throttling ${action} in ${region}`, 'Try again in a minute.');
    case 'unreachable':
      return new Problem(`Cannot reach ${serviceName} in ${region} for ${action} (${message})`, 'Check --region and your connection.');
    default:
      return new Problem(`${permission} failed in ${region} (${message})`, 'Check --region and --profile, and try again.');
  }
}

const forProfile = (profile?: string) => (profile ? ` for the profile ${profile}` : '');
