import { CfnResource, Token } from 'aws-cdk-lib';
import { givenSettings } from './cdk-internals';

/** The resource's subnet IDs as the app gave them, which may be tokens. If one token stands for the whole list, the result holds only that token. */
export function givenSubnetIds(resource: CfnResource): string[] {
  const { resourcesVpcConfig, subnets, vpcZoneIdentifier } = givenSettings(resource);
  const ids = resourcesVpcConfig?.subnetIds ?? subnets ?? vpcZoneIdentifier;
  return Array.isArray(ids) ? ids.map((id) => Token.asString(id)) : [];
}

/** Whether this ID is really a token for a whole list of IDs. */
export const isListToken = (id: string): boolean => Token.isUnresolved([id]);
