// All that the responder asks of AWS. The steps see only this interface, so that a test can put a late or broken AWS behind it.
import { DescribePatience } from '../../lib/aws/describe';
import { DescribedDns } from '../../lib/aws/describe-dns';
import { VpcDescription } from '../../lib/aws/describe-output';
import { DescribeFailure } from '../../lib/aws/failure';

export interface Aws {
  /** Runs a function once. Never throws. */
  invoke(functionArn: string, request: unknown, timeoutMs: number): Promise<Invocation>;
  /** Never throws for a call that fails. */
  describeVpc(vpcId: string, region: string, patience: DescribePatience): Promise<DescribedVpc>;
  /** Never throws for a call that fails. */
  describeDns(vpcId: string, region: string, timeoutMs: number): Promise<{ dns: DescribedDns['dns']; failures: FailedCall[] }>;
  describeCluster(clusterName: string): Promise<DescribedCluster>;
  /** Assumes the role, in a session that may call nothing in AWS, and signs a bearer token for the cluster. */
  signTokenAs(roleArn: string, clusterName: string): Promise<string>;
  /** Returns nothing if the stack has no such resource. */
  describeResourceStatus(stackId: string, logicalId: string): Promise<string | undefined>;
}

/**
 * - `asleep`: Lambda is making or waking the function, or is throttling it.
 * - `denied`: our role may not invoke it.
 * - `lambda`: the Lambda API failed, or could not be reached.
 * - `died`: the function threw or exited.
 * - `hung`: the function did not answer in time.
 * - `untrusted`: our role may not assume the role that signs the function's token.
 * - `sts`: STS failed, or could not be reached.
 */
export type InvocationProblem = 'asleep' | 'denied' | 'lambda' | 'died' | 'hung' | 'untrusted' | 'sts';

/** `answer` is whatever the worker returned: check its shape before use. */
export type Invocation = { readonly ran: true; readonly answer: unknown } | FailedInvocation;

export interface FailedInvocation {
  readonly ran: false;
  readonly problem: InvocationProblem;
  /** A clause. */
  readonly reason: string;
  /** Present if the fix is known. */
  readonly advice?: string;
}

export interface DescribedCluster {
  /** The CA that the cluster has now: PEM, in base64. */
  readonly certificateAuthority?: string;
  /** Milliseconds since the epoch. */
  readonly createdAt?: number;
}

export type FailedCall = Pick<DescribeFailure, 'permission' | 'kind' | 'message' | 'isOptional'>;

export interface DescribedVpc {
  /** Absent if the VPC itself could not be read. */
  readonly description?: VpcDescription;
  readonly failures: FailedCall[];
}
