// Reads one VPC with EC2's Describe calls. Their permissions are listed in lib/formats/steps/describe-actions.ts.
import {
  DescribeDhcpOptionsCommand, DescribeInternetGatewaysCommand, DescribeNatGatewaysCommand, DescribeNetworkAclsCommand,
  DescribeRouteTablesCommand, DescribeSecurityGroupsCommand, DescribeSubnetsCommand, DescribeTransitGatewayVpcAttachmentsCommand,
  DescribeVpcAttributeCommand, DescribeVpcBlockPublicAccessExclusionsCommand, DescribeVpcBlockPublicAccessOptionsCommand,
  DescribeVpcEndpointsCommand, DescribeVpcsCommand, EC2Client, Vpc, VpcAttributeName,
} from '@aws-sdk/client-ec2';
import { VpcDescription } from './describe-output';
import { DescribeFailure, Failures } from './failure';
import { allPages, Sender, within } from './sdk';

/** This is the largest page that DescribeRouteTables allows. The other calls allow 1,000. */
const PAGE_SIZE = 100;

/** The limits of a handler. A command sets none, because its sender waits for as long as EC2 makes progress. */
export interface DescribePatience {
  /** The time for the first call, which shows whether EC2 can be reached at all. */
  readonly firstCallMs: number;
  /** The time for all the other calls, with their pages and retries. */
  readonly restMs: number;
  /** The time for each call on Block Public Access and on transit gateways, which some organisations do not allow. The default is `restMs`. */
  readonly optionalMs?: number;
}

export interface DescribedParts {
  readonly description: VpcDescription;
  readonly failures: DescribeFailure[];
}

/** Throws a `DescribeFailure` if the VPC itself cannot be read. Any other call that fails leaves out only its own part. */
export async function describeVpc(client: Sender<EC2Client>, vpcId: string, patience?: DescribePatience): Promise<DescribedParts> {
  return describeParts(client, await findVpc(client, vpcId, patience), patience);
}

/** The first half of `describeVpc()`. */
export function findVpc(client: Sender<EC2Client>, vpcId: string, patience?: DescribePatience): Promise<Vpc> {
  return client.send(new DescribeVpcsCommand({ VpcIds: [vpcId] }), within(patience?.firstCallMs))
    .then(({ Vpcs }) => Vpcs?.[0] ?? Promise.reject(new Error('the answer lists no VPC')))
    .catch((error) => Promise.reject(new DescribeFailure('ec2', 'DescribeVpcs', error)));
}

/** The second half of `describeVpc()`. */
export async function describeParts(client: Sender<EC2Client>, vpc: Vpc, patience?: DescribePatience): Promise<DescribedParts> {
  const { VpcId: vpcId = '' } = vpc;
  const failures = new Failures();
  const attempt = <T>(action: string, call: Promise<T>) => failures.attempt('ec2', action, call);
  const limit = within(patience?.restMs);
  const Filters = [{ Name: 'vpc-id', Values: [vpcId] }];
  const attribute = (Attribute: VpcAttributeName) =>
    attempt('DescribeVpcAttribute', client.send(new DescribeVpcAttributeCommand({ VpcId: vpcId, Attribute }), limit));
  // A VPC with no DHCP options has the ID "default".
  const DhcpOptionsIds = vpc.DhcpOptionsId?.startsWith('dopt-') ? [vpc.DhcpOptionsId] : undefined;

  const briefly = () => within(patience?.optionalMs ?? patience?.restMs);

  function describeAttachments() {
    const forAllPages = briefly();
    return attempt('DescribeTransitGatewayVpcAttachments', fullPages((page) =>
      client.send(new DescribeTransitGatewayVpcAttachmentsCommand({ ...page, Filters }), forAllPages)));
  }

  async function describePublicAccess() {
    const answer = await attempt('DescribeVpcBlockPublicAccessOptions', client.send(new DescribeVpcBlockPublicAccessOptionsCommand({}), briefly()));
    const options = answer?.VpcBlockPublicAccessOptions;
    if (!options?.InternetGatewayBlockMode?.startsWith('block-')) return { options };
    const forAllPages = briefly();
    const exclusions = await attempt('DescribeVpcBlockPublicAccessExclusions', fullPages((page) =>
      client.send(new DescribeVpcBlockPublicAccessExclusionsCommand(page), forAllPages)));
    return { options, exclusions };
  }

  const [
    support, hostnames, dhcp, internetGateways, subnets, routeTables, acls, securityGroups, natGateways, endpoints, attachments, access,
  ] = await Promise.all([
    attribute('enableDnsSupport'),
    attribute('enableDnsHostnames'),
    DhcpOptionsIds ? attempt('DescribeDhcpOptions', client.send(new DescribeDhcpOptionsCommand({ DhcpOptionsIds }), limit)) : { DhcpOptions: [] },
    attempt('DescribeInternetGateways', fullPages((page) =>
      client.send(new DescribeInternetGatewaysCommand({ ...page, Filters: [{ Name: 'attachment.vpc-id', Values: [vpcId] }] }), limit))),
    attempt('DescribeSubnets', fullPages((page) => client.send(new DescribeSubnetsCommand({ ...page, Filters }), limit))),
    attempt('DescribeRouteTables', fullPages((page) => client.send(new DescribeRouteTablesCommand({ ...page, Filters }), limit))),
    attempt('DescribeNetworkAcls', fullPages((page) => client.send(new DescribeNetworkAclsCommand({ ...page, Filters }), limit))),
    attempt('DescribeSecurityGroups', fullPages((page) => client.send(new DescribeSecurityGroupsCommand({ ...page, Filters }), limit))),
    attempt('DescribeNatGateways', fullPages((page) => client.send(new DescribeNatGatewaysCommand({ ...page, Filter: Filters }), limit))),
    attempt('DescribeVpcEndpoints', fullPages((page) => client.send(new DescribeVpcEndpointsCommand({ ...page, Filters }), limit))),
    describeAttachments(),
    describePublicAccess(),
  ]);
  const { options: publicAccess, exclusions } = access;

  return {
    description: {
      region: await client.config.region(),
      account: publicAccess?.AwsAccountId,
      vpc,
      dnsSupport: support?.EnableDnsSupport?.Value,
      dnsHostnames: hostnames?.EnableDnsHostnames?.Value,
      dhcpOptions: dhcp?.DhcpOptions,
      internetGateways: internetGateways?.flatMap((page) => page.InternetGateways ?? []),
      subnets: subnets?.flatMap((page) => page.Subnets ?? []),
      routeTables: routeTables?.flatMap((page) => page.RouteTables ?? []),
      acls: acls?.flatMap((page) => page.NetworkAcls ?? []),
      securityGroups: securityGroups?.flatMap((page) => page.SecurityGroups ?? []),
      natGateways: natGateways?.flatMap((page) => page.NatGateways ?? []),
      endpoints: endpoints?.flatMap((page) => page.VpcEndpoints ?? []),
      transitAttachments: attachments?.flatMap((page) => page.TransitGatewayVpcAttachments ?? []),
      publicAccess,
      publicAccessExclusions: exclusions?.flatMap((page) => page.VpcBlockPublicAccessExclusions ?? []),
    },
    failures: failures.all,
  };
}

const fullPages = <Page extends { NextToken?: string }>(call: (page: { MaxResults: number; NextToken?: string }) => Promise<Page>) =>
  allPages((page) => call({ ...page, MaxResults: PAGE_SIZE }));
