// What EC2's Describe calls say of one VPC. This file holds only types, so that the code which maps them to our model loads no SDK.
import type * as ec2 from '@aws-sdk/client-ec2';

export type {
  IpPermission, NatGateway, NetworkAcl, NetworkAclEntry, Route, RouteTable, SecurityGroup, Subnet, Tag, TransitGatewayVpcAttachment, VpcEndpoint,
} from '@aws-sdk/client-ec2';

/** A field is absent if its call failed. */
export interface VpcDescription {
  readonly region: string;
  /** The account that made the calls, if known. */
  readonly account?: string;
  readonly vpc: ec2.Vpc;
  readonly dnsSupport?: boolean;
  readonly dnsHostnames?: boolean;
  /** The list is empty if the VPC has no DHCP options. */
  readonly dhcpOptions?: ec2.DhcpOptions[];
  readonly internetGateways?: ec2.InternetGateway[];
  readonly subnets?: ec2.Subnet[];
  readonly routeTables?: ec2.RouteTable[];
  readonly acls?: ec2.NetworkAcl[];
  readonly securityGroups?: ec2.SecurityGroup[];
  readonly natGateways?: ec2.NatGateway[];
  readonly endpoints?: ec2.VpcEndpoint[];
  readonly transitAttachments?: ec2.TransitGatewayVpcAttachment[];
  readonly publicAccess?: ec2.VpcBlockPublicAccessOptions;
  readonly publicAccessExclusions?: ec2.VpcBlockPublicAccessExclusion[];
}
