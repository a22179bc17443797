// The SDK's clients for one diagnosis, and the calls that have failed.
import type { Agent } from 'node:https';
import { AutoScalingClient } from '@aws-sdk/client-auto-scaling';
import { EC2Client } from '@aws-sdk/client-ec2';
import { EKSClient } from '@aws-sdk/client-eks';
import { IAMClient } from '@aws-sdk/client-iam';
import { STSClient } from '@aws-sdk/client-sts';
import pLimit from 'p-limit';
import { ReadAction } from './permissions';
import { DnsAccess } from '../../aws/describe-dns';
import { DescribeFailure, Failures, Service } from '../../aws/failure';
import { clientSettings, Limit } from '../../aws/sdk';
import { Memo } from '../../util/memo';

/** More calls at once to one service are only throttled. */
const MOST_CALLS_AT_ONCE = 10;

/** The time for one call, with its pages and retries. The first also waits for the credentials, which may come from another program. */
const CALL_MS = 20_000;
const FIRST_CALL_MS = 60_000;

export interface AwsAccess {
  readonly region: string;
  readonly profile?: string;
  /** Gives the proxy for a host, if it has one. */
  readonly agentFor: (host: string) => Agent | undefined;
}

export class Calls {
  public readonly eks: EKSClient;
  public readonly ec2: EC2Client;
  public readonly autoScaling: AutoScalingClient;
  public readonly iam: IAMClient;
  public readonly sts: STSClient;
  public readonly dnsAccess: DnsAccess;
  /** Those of the current reading. */
  public failures = new Failures();

  private readonly queues = new Memo();

  constructor({ region, profile, agentFor }: AwsAccess) {
    // EKS allows an account few calls a second, so a large cluster needs more retries than a VPC does.
    const settings = (host: string) => ({ region, profile, ...clientSettings(agentFor(`${host}.amazonaws.com`)), maxAttempts: 6 });
    this.eks = new EKSClient(settings(`eks.${region}`));
    // The clients share one set of credentials, so that a credential process or an SSO cache is asked only once.
    const { credentials } = this.eks.config;
    this.ec2 = new EC2Client({ ...settings(`ec2.${region}`), credentials });
    this.autoScaling = new AutoScalingClient({ ...settings(`autoscaling.${region}`), credentials });
    this.iam = new IAMClient({ ...settings('iam'), credentials });
    this.sts = new STSClient({ ...settings(`sts.${region}`), credentials });
    this.dnsAccess = { region, profile, credentials, agentFor };
  }

  /** For the call without which nothing can be said. It throws a `DescribeFailure`. */
  public require<T>(permission: ReadAction, call: (limit: Limit) => Promise<T>): Promise<T> {
    return this.send(permission, call, FIRST_CALL_MS);
  }

  /** The result is absent if the call failed, and null if AWS says that the thing does not exist. */
  public ask<T>(permission: ReadAction, call: (limit: Limit) => Promise<T>): Promise<T | null | undefined> {
    return this.send(permission, call, CALL_MS).catch((failure: DescribeFailure) => (failure.kind === 'not-found' ? null : void this.failures.add(failure)));
  }

  /** Forgets the failures of the last reading, and keeps the connections and the credentials. */
  public startOver(): void {
    this.failures = new Failures();
  }

  public close(): void {
    [this.eks, this.ec2, this.autoScaling, this.iam, this.sts].forEach((client) => client.destroy());
  }

  private send<T>(permission: ReadAction, call: (limit: Limit) => Promise<T>, timeoutMs: number): Promise<T> {
    const [service, action] = permission.split(':') as [Service, string];
    const inTurn = this.queues.get(service, () => pLimit(MOST_CALLS_AT_ONCE));
    return inTurn(() => call({ abortSignal: AbortSignal.timeout(timeoutMs) }))
      .catch((error) => Promise.reject(new DescribeFailure(service, action, error)));
  }
}
