// What the two EKS modules have in common, and where they differ.
import { CfnResource, Stack } from 'aws-cdk-lib';
import * as eks from 'aws-cdk-lib/aws-eks';
import * as eksV2 from 'aws-cdk-lib/aws-eks-v2';
import { CfnFunction } from 'aws-cdk-lib/aws-lambda';
import { givenSettings, stockResource } from '../../synth/cdk-internals';
import { givenSubnetIds } from '../../synth/given-subnets';

export type StockCluster = eks.Cluster | eksV2.Cluster;

/** A Lambda function takes at most this many subnets. */
const MOST_SUBNETS = 16;

export function asStockCluster(cluster: eks.IClusterRef): StockCluster {
  if (cluster instanceof eks.Cluster || cluster instanceof eksV2.Cluster) return cluster;
  throw new Error(
    `ClusterPreflight needs a Cluster of aws-eks or aws-eks-v2 that this app defines, but got ${cluster?.node?.path ?? cluster}. ` +
      'For an imported cluster or a CfnCluster, use Aspects.of(stack).add(new ClusterChecks()).',
  );
}

export const clusterResource = (cluster: StockCluster): CfnResource =>
  stockResource(cluster, cluster instanceof eks.Cluster ? 'clusterOfV1' : 'clusterOfV2');

/** Whether aws-auth is the only way into the cluster. */
export const lacksAccessEntries = (cluster: StockCluster): boolean =>
  cluster instanceof eks.Cluster && (cluster.authenticationMode ?? eks.AuthenticationMode.CONFIG_MAP) === eks.AuthenticationMode.CONFIG_MAP;

/** The subnets in which stock CDK would put the cluster's functions. */
export const functionSubnetIds = (cluster: StockCluster): string[] =>
  givenSubnetIds(clusterResource(cluster))
    .filter((subnetId) => !cluster.vpc.publicSubnets.some((subnet) => subnet.subnetId === subnetId))
    .slice(0, MOST_SUBNETS);

/** With a public-only API, stock CDK puts no function in the VPC, and neither do we. */
export const hasPrivateApi = (cluster: StockCluster): boolean =>
  givenSettings(clusterResource(cluster)).resourcesVpcConfig?.endpointPrivateAccess === true && functionSubnetIds(cluster).length > 0;

/** A cluster does not expose the prop `placeClusterHandlerInVpc`, so we look at whether its handler function is in a VPC. */
export function hasHandlerInVpc(cluster: StockCluster): boolean {
  if (!(cluster instanceof eks.Cluster) || functionSubnetIds(cluster).length === 0) return false;
  const handler = stockResource(Stack.of(cluster), 'clusterHandler');
  return (handler as CfnFunction).vpcConfig !== undefined;
}
