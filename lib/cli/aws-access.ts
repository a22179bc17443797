// How the commands reach AWS, and what they say when they cannot.
import { STSClient } from '@aws-sdk/client-sts';
import { Problem } from './problem';
import { AccessOptions, AwsAccess } from '../aws/access';
import { adviceOn } from '../aws/advice';
import { CaBundleError, loadCaBundle } from '../aws/ca-bundle';
import { DescribeFailure } from '../aws/failure';

/** A command makes no call after this long, to which `--wait` adds its minutes. */
export const COMMAND_MS = 5 * 60_000;

const CA_BUNDLE_ADVICE = 'Set it to a PEM file in UTF-8 with the CAs to trust, which `openssl x509 -inform der` can make of a .cer file, or unset it.';

export async function openAccess(options: Omit<AccessOptions, 'caBundle'>): Promise<AwsAccess> {
  const caBundle = await loadCaBundle(options.profile).catch((error) =>
    Promise.reject(error instanceof CaBundleError ? new Problem(error.message, CA_BUNDLE_ADVICE) : error));
  return new AwsAccess({ ...options, caBundle });
}

export async function configuredRegion(profile?: string): Promise<string> {
  try {
    // The SDK ignores AWS_DEFAULT_REGION, which the AWS and CDK CLIs honour.
    return await new STSClient({ profile, region: process.env.AWS_REGION || process.env.AWS_DEFAULT_REGION || undefined }).config.region();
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

export function explainFailure(failure: DescribeFailure, { region, profile, serviceName, toAllow }: Attempt): Problem {
  const { kind, action, permission, message, isOfCredentials } = failure;
  const advice = adviceOn(failure);
  const cannotReach = isOfCredentials ? `Cannot fetch the credentials${forProfile(profile)}` : `Cannot reach ${serviceName} in ${region} for ${action}`;
  switch (kind) {
    case 'no-credentials':
      return new Problem(`No AWS credentials${forProfile(profile)} (${message})`, advice!);
    case 'bad-credentials':
      return new Problem(`AWS refused the credentials in ${region} (${message})`, advice!);
    case 'denied':
      return new Problem(`${permission} was denied in ${region}`, `${toAllow}, or pass another --profile.`);
    case 'throttled':
      return new Problem(isOfCredentials ? `${cannotReach} (throttled)` : `${serviceName} kept throttling ${action} in ${region}`, advice!);
    case 'untrusted':
      return new Problem(`${cannotReach}, because the certificate is not trusted (${message})`, advice!);
    case 'proxy':
    case 'foreign-reply':
      return new Problem(`${cannotReach}, because ${message}`, advice!);
    case 'out-of-time':
      return new Problem(`The command ran out of time at ${permission} in ${region}`, 'Try again, with less to read at once if you can.');
    case 'unreachable':
      return new Problem(`${cannotReach} (${message})`, 'Check --region, your connection, and HTTPS_PROXY if you need a proxy.');
    default:
      return new Problem(`${permission} failed in ${region} (${message})`, 'Check --region and --profile, and try again.');
  }
}

const forProfile = (profile?: string) => (profile ? ` for the profile ${profile}` : '');
