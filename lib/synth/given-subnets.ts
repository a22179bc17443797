import { CfnResource, Token } from 'aws-cdk-lib';
import { givenProperties, STOCK_SETTINGS } from './cdk-internals';

interface Given {
  readonly clusterName?: unknown;
  readonly resourcesVpcConfig?: { readonly subnetIds?: unknown; readonly endpointPrivateAccess?: unknown };
  readonly subnets?: unknown;
  readonly vpcZoneIdentifier?: unknown;
}

/** The unresolved settings of a cluster, a profile or a group of nodes, from aws-eks or aws-eks-v2. */
export function givenSettings(resource: CfnResource): Given {
  const properties = givenProperties(resource);
  return properties[STOCK_SETTINGS] ?? properties;
}

/** The resource's subnet IDs as the app gave them, which may be tokens. If one token stands for the whole list, the result holds only that token. */
export function givenSubnetIds(resource: CfnResource): string[] {
  const { resourcesVpcConfig, subnets, vpcZoneIdentifier } = givenSettings(resource);
  const ids = resourcesVpcConfig?.subnetIds ?? subnets ?? vpcZoneIdentifier;
  return Array.isArray(ids) ? ids.map((id) => Token.asString(id)) : [];
}

/** Whether this ID is really a token for a whole list of IDs. */
export const isListToken = (id: string): boolean => Token.isUnresolved([id]);
