/** The services that we read, by the prefix of their permissions. */
export type Service = 'autoscaling' | 'ec2' | 'eks' | 'iam' | 'route53' | 'route53resolver' | 'sts';

export type OptionalPart = 'public-access' | 'attachments' | 'hosted-zones' | 'resolver-rules';

/** A call that failed after its retries. */
export class DescribeFailure extends Error {
  public readonly kind: 'no-credentials' | 'bad-credentials' | 'denied' | 'throttled' | 'not-found' | 'unreachable' | 'other';

  /** @param action Such as `DescribeSubnets`. */
  constructor(public readonly service: Service, public readonly action: string, cause: unknown) {
    const error: NodeJS.ErrnoException = cause instanceof Error ? cause : new Error(String(cause));
    const timedOut = error.name === 'AbortError' || error.name === 'TimeoutError';
    // Node.js gives no message when every address of a host has refused the connection.
    super(error.code ?? (timedOut ? 'no answer in time' : error.message), { cause });
    // EC2 and EKS have other codes for a denied call. So there this one comes from STS, when a profile cannot assume its role.
    const isFromSts = error.name === 'AccessDenied' && (service === 'ec2' || service === 'eks');
    this.kind = isFromSts ? 'bad-credentials' : KINDS[error.name] ?? (timedOut || error.code ? 'unreachable' : 'other');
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

// https://docs.aws.amazon.com/AWSEC2/latest/APIReference/errors-overview.html
const KINDS: Record<string, DescribeFailure['kind'] | undefined> = {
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
