import type { MetadataBearer } from '@smithy/types';
import { isCertificateError, ProxyError } from '../transport/errors';
import { NO_ANSWER_IN_TIME } from '../transport/watchdog';

/** The services that we read, by the prefix of their permissions. */
export type Service = 'autoscaling' | 'ec2' | 'eks' | 'iam' | 'route53' | 'route53resolver' | 'sts';

export type OptionalPart = 'public-access' | 'attachments' | 'hosted-zones' | 'resolver-rules';

export type FailureKind =
  | 'no-credentials' | 'bad-credentials' | 'denied' | 'throttled' | 'not-found'
  | 'unreachable' | 'proxy' | 'untrusted' | 'foreign-reply' | 'out-of-time' | 'other';

/** The credentials could not be had, so the call was never made. */
export class CredentialsError extends Error {
  /** @param advice A sentence for the case that the credentials themselves are at fault, and not the way to them. */
  constructor(public readonly reason: unknown, public readonly advice: string) {
    super('There are no credentials.');
  }
}

/** A call that failed after its retries. */
export class DescribeFailure extends Error {
  public readonly kind: FailureKind;
  /** Whether what failed was the fetching of credentials, as from SSO or STS, and not the call itself. */
  public readonly isOfCredentials: boolean;
  public readonly credentialsAdvice?: string;

  /** @param action Such as `DescribeSubnets`. */
  constructor(public readonly service: Service, public readonly action: string, thrown: unknown) {
    const cause = thrown instanceof CredentialsError ? thrown.reason : thrown;
    const error: NodeJS.ErrnoException = cause instanceof Error ? cause : new Error(String(cause));
    // Node.js gives no message when every address of a host has refused the connection.
    super(error.code ?? (isTimeout(error) ? NO_ANSWER_IN_TIME : error.message), { cause });
    this.isOfCredentials = thrown instanceof CredentialsError;
    this.credentialsAdvice = thrown instanceof CredentialsError ? thrown.advice : undefined;
    this.kind = this.isOfCredentials ? kindWithCredentials(error) : kindOf(error);
  }

  /** The cause in a few words. The message of a denial holds the caller's ARN, and says no more than the permission does. */
  public get summary(): string {
    if (this.kind === 'denied' || this.kind === 'throttled') return this.kind;
    const message = this.message.replace(/\s+/g, ' ').replace(/\.$/, '');
    return this.kind === 'untrusted' ? `the certificate is not trusted: ${message}` : message;
  }

  /** Whether the same call may work a little later. */
  public get isTransient(): boolean {
    if (this.cause instanceof ProxyError) return this.cause.isTransient;
    const status = (this.cause as Partial<MetadataBearer> | undefined)?.$metadata?.httpStatusCode ?? 0;
    return this.kind === 'throttled' || this.kind === 'unreachable' || status >= 500;
  }

  /** The permission that the call needs, such as `ec2:DescribeSubnets`. */
  public get permission(): string {
    return `${this.service}:${this.action}`;
  }

  /** What the call shows, if the VPC can be judged well without it. */
  public get part(): OptionalPart | undefined {
    if (this.service === 'route53') return 'hosted-zones';
    if (this.service === 'route53resolver') return 'resolver-rules';
    if (this.action.includes('TransitGateway')) return 'attachments';
    return this.action.includes('BlockPublicAccess') ? 'public-access' : undefined;
  }

  public get isOptional(): boolean {
    return this.part !== undefined;
  }
}

const isTimeout = ({ name }: Error) => name === 'AbortError' || name === 'TimeoutError';

function kindOf(error: NodeJS.ErrnoException): FailureKind {
  if (isCertificateError(error)) return 'untrusted';
  return KINDS[error.name] ?? (isTimeout(error) || error.code ? 'unreachable' : 'other');
}

/** A denial then comes from STS, when a profile may not assume its role. */
function kindWithCredentials(error: NodeJS.ErrnoException): FailureKind {
  const kind = kindOf(error);
  if (kind === 'denied') return 'bad-credentials';
  return kind === 'other' || kind === 'not-found' ? 'no-credentials' : kind;
}

// https://docs.aws.amazon.com/AWSEC2/latest/APIReference/errors-overview.html
const KINDS: Record<string, FailureKind | undefined> = {
  'ProxyError': 'proxy',
  'ForeignReply': 'foreign-reply',
  'DeadlineError': 'out-of-time',
  'CredentialsProviderError': 'no-credentials',
  'TokenProviderError': 'no-credentials',
  'AuthFailure': 'bad-credentials',
  'ExpiredToken': 'bad-credentials',
  'ExpiredTokenException': 'bad-credentials',
  'InvalidSignatureException': 'bad-credentials',
  'UnrecognizedClientException': 'bad-credentials',
  'InvalidClientTokenId': 'bad-credentials',
  'RequestExpired': 'bad-credentials',
  'SignatureDoesNotMatch': 'bad-credentials',
  'AccessDenied': 'denied',
  'AccessDeniedException': 'denied',
  'UnauthorizedOperation': 'denied',
  'RequestLimitExceeded': 'throttled',
  'Throttling': 'throttled',
  'ThrottlingException': 'throttled',
  'TooManyRequestsException': 'throttled',
  'NoSuchEntityException': 'not-found',
  'ResourceNotFoundException': 'not-found',
  'InvalidInstanceID.NotFound': 'not-found',
  'InvalidVpcID.Malformed': 'not-found',
  'InvalidVpcID.NotFound': 'not-found',
};

/** Collects the calls that fail, so that each leaves out only its own part of a reading. */
export class Failures {
  private readonly failures: DescribeFailure[] = [];

  public get all(): DescribeFailure[] {
    return [...this.failures].sort((a, b) => a.permission.localeCompare(b.permission));
  }

  public add(...failures: DescribeFailure[]): void {
    this.failures.push(...failures);
  }

  /** The result is absent if the call failed. */
  public attempt<T>(service: Service, action: string, call: Promise<T>): Promise<T | undefined> {
    return call.catch((error) => void this.failures.push(new DescribeFailure(service, action, error)));
  }
}
