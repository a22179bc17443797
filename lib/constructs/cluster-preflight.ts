import { IClusterRef } from 'aws-cdk-lib/aws-eks';
import { Construct } from 'constructs';
import { PreflightOptions, VpcEndpointsOptions } from './options';
import { Preflight } from './private/preflight';
import { asStockCluster } from './private/stock-cluster';

/**
 * Properties of a `ClusterPreflight`.
 */
export interface ClusterPreflightProps extends PreflightOptions {
  /**
   * A `Cluster` or `FargateCluster` of `aws-eks` or `aws-eks-v2` that this app defines.
   */
  readonly cluster: IClusterRef;

  /**
   * Run the functions that answer CloudFormation inside the VPC. Use this if your organisation forbids functions outside a VPC.
   *
   * They then need a path to Lambda and S3. If they have none, they cannot tell CloudFormation why they fail.
   *
   * @default - as the cluster's own `placeClusterHandlerInVpc`
   */
  readonly placeClusterHandlerInVpc?: boolean;
}

/**
 * Checks the network of a stock EKS cluster, at synth and during its deployment. It does not change CoreDNS or wait for it.
 *
 * Its resources go under the cluster, so they keep their logical IDs wherever this construct is.
 *
 * @example
 * declare const cluster: eks.Cluster;
 * new ClusterPreflight(this, 'Preflight', { cluster });
 */
export class ClusterPreflight extends Construct {
  private readonly preflight: Preflight;

  constructor(scope: Construct, id: string, props: ClusterPreflightProps) {
    super(scope, id);
    this.preflight = new Preflight(asStockCluster(props.cluster), props, { hasCoreDnsStep: false, deputy: this });
  }

  /**
   * Adds the VPC endpoints that the finished app lacks, and creates the cluster after them.
   *
   * Interface endpoints are billed by the hour in each Availability Zone.
   */
  public addVpcEndpoints(options: VpcEndpointsOptions = {}): void {
    this.preflight.addVpcEndpoints(options);
  }
}
