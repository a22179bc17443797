import { Duration } from 'aws-cdk-lib';
import { ILogGroup } from 'aws-cdk-lib/aws-logs';

/**
 * What the two network checks do during a deployment.
 */
export enum DeployChecks {
  /** A fault that is proven, or that lasts for minutes, fails the creation of the stack with its cause. */
  ENFORCE = 'ENFORCE',

  /** Faults are logged and shown in the stack's output, and fail nothing. */
  REPORT = 'REPORT',

  /** Neither check is in the template. */
  OFF = 'OFF',
}

/**
 * Options of the checks that run during a deployment.
 */
export interface PreflightOptions {
  /**
   * What the two network checks do: the reading of the live VPC, and the probes from inside its subnets.
   *
   * It has no effect on the checks at synth, or on the CoreDNS step.
   *
   * @default DeployChecks.ENFORCE
   */
  readonly deployChecks?: DeployChecks;

  /**
   * Where the functions of the checks write their logs.
   *
   * @default - a new log group that keeps a month of logs, and outlives the stack so that a rollback can be diagnosed
   */
  readonly preflightLogGroup?: ILogGroup;
}

/**
 * Options that a verified cluster adds to those of a stock `FargateCluster`.
 */
export interface VerifiedClusterOptions extends PreflightOptions {
  /**
   * How long to wait for CoreDNS to be ready. At most 13 minutes.
   *
   * @default Duration.minutes(10)
   */
  readonly coreDnsTimeout?: Duration;

  /**
   * Keep the stock CoreDNS patch in the stack, and make its deletion harmless.
   *
   * A stack that was deployed with a stock `FargateCluster` must deploy once with this on, because deleting the stock
   * patch takes CoreDNS off Fargate. After that you may turn it off.
   *
   * @default false
   */
  readonly migrateFromStockPatch?: boolean;
}

/**
 * Options of `addVpcEndpoints()`.
 */
export interface VpcEndpointsOptions {
  /**
   * The services to add no endpoint for, such as `s3` or `ecr.api`.
   *
   * Use it for endpoints that an imported VPC has already: a second one fails the deployment.
   *
   * @default - every endpoint that the cluster lacks is added
   */
  readonly exclude?: string[];
}
