// The SDK's clients for one reading of a cluster, and the calls that have failed.
import { AutoScalingClient } from '@aws-sdk/client-auto-scaling';
import { EC2Client } from '@aws-sdk/client-ec2';
import { EKSClient } from '@aws-sdk/client-eks';
import { IAMClient } from '@aws-sdk/client-iam';
import { STSClient } from '@aws-sdk/client-sts';
import { ReadAction } from './permissions';
import { AwsAccess } from '../../aws/access';
import { DescribeFailure, Failures, Service } from '../../aws/failure';
import { Sender } from '../../aws/sdk';

export class Calls {
  public readonly eks: Sender<EKSClient>;
  public readonly ec2: Sender<EC2Client>;
  public readonly autoScaling: Sender<AutoScalingClient>;
  public readonly iam: Sender<IAMClient>;
  public readonly sts: Sender<STSClient>;
  public readonly failures = new Failures();

  constructor(public readonly access: AwsAccess) {
    this.eks = access.senderFor(EKSClient);
    this.ec2 = access.senderFor(EC2Client);
    this.autoScaling = access.senderFor(AutoScalingClient);
    this.iam = access.senderFor(IAMClient);
    this.sts = access.senderFor(STSClient);
  }

  /** For the call without which nothing can be said. It throws a `DescribeFailure`. */
  public require<T>(permission: ReadAction, call: () => Promise<T>): Promise<T> {
    const [service, action] = permission.split(':') as [Service, string];
    return call().catch((error) => Promise.reject(new DescribeFailure(service, action, error)));
  }

  /** The result is absent if the call failed, and null if AWS says that the thing does not exist. */
  public ask<T>(permission: ReadAction, call: () => Promise<T>): Promise<T | null | undefined> {
    return this.require(permission, call).catch((failure: DescribeFailure) => (failure.kind === 'not-found' ? null : void this.failures.add(failure)));
  }
}
