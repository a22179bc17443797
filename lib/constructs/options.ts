import { Duration } from 'aws-cdk-lib';
import { SubnetSelection } from 'aws-cdk-lib/aws-ec2';
import { ILogGroup } from 'aws-cdk-lib/aws-logs';
import { Construct } from 'constructs';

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

  /**
   * The services, such as `sts` or `ecr.api`, whose endpoints are in another VPC, as behind a transit gateway.
   *
   * Synth warns of them only if no route could lead there, and `addVpcEndpoints()` leaves them out. The probe still tries
   * them at deploy, and fails the creation of the stack if one cannot be reached. There is no probe if the API is public only.
   *
   * @default - none
   */
  readonly centralEndpoints?: string[];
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
   * The services to add no endpoint for, such as `s3`, `ecr.api` or `oidc-eks`.
   *
   * Use it for endpoints that an imported VPC has already: a second one fails the deployment.
   *
   * @default - every endpoint that the cluster lacks is added
   */
  readonly exclude?: string[];

  /**
   * Where the endpoints go, such as the stack of the VPC. It must be in the Stage, account and region of the cluster.
   *
   * The endpoints then belong to the network. They serve all clusters that give this scope, and stay when one of those is removed.
   * To give a scope to endpoints that are deployed already, you must retain and import them.
   *
   * @default - the endpoints go in the stack of a cluster that needs them
   */
  readonly scope?: Construct;

  /**
   * The subnets of the interface endpoints, at most one in each Availability Zone. The S3 gateway stays on the callers' route tables.
   *
   * Private DNS sends the whole VPC to these subnets. Synth fails if a network ACL would cut off a subnet that has a way out.
   *
   * @default - in each zone, one of the subnets that need an endpoint
   */
  readonly subnets?: SubnetSelection;
}
