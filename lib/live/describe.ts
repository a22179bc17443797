// Reads one VPC with EC2's Describe calls. Their rights are listed in lib/deploy/describe-actions.ts.
import type { Agent } from 'node:https';
import {
  DescribeDhcpOptionsCommand, DescribeInternetGatewaysCommand, DescribeNatGatewaysCommand, DescribeNetworkAclsCommand,
  DescribeRouteTablesCommand, DescribeSecurityGroupsCommand, DescribeSubnetsCommand, DescribeVpcAttributeCommand,
  DescribeVpcBlockPublicAccessExclusionsCommand, DescribeVpcBlockPublicAccessOptionsCommand, DescribeVpcEndpointsCommand,
  DescribeVpcsCommand, EC2Client, EC2ClientConfig, VpcAttributeName,
} from '@aws-sdk/client-ec2';
import { VpcDescription } from './describe-output';

/** This is the largest page that DescribeRouteTables allows. The other calls allow 1,000. */
const PAGE_SIZE = 100;

export interface DescribePatience {
  /** The time for the first call, which shows whether EC2 can be reached at all. */
  readonly firstCallMs: number;
  /** The time for all the other calls, with their pages and retries. */
  readonly restMs: number;
  /** The time for each call on Block Public Access, which some partitions and organisations do not offer. The default is `restMs`. */
  readonly optionalMs?: number;
}

/** A call that failed after its retries. */
export class DescribeFailure extends Error {
  public readonly kind: 'no-credentials' | 'bad-credentials' | 'denied' | 'throttled' | 'not-found' | 'unreachable' | 'other';

  /** @param action Such as `DescribeSubnets`. */
  constructor(public readonly action: string, cause: unknown) {
    const error: NodeJS.ErrnoException = cause instanceof Error ? cause : new Error(String(cause));
    const timedOut = error.name === 'AbortError' || error.name === 'TimeoutError';
    // Node.js gives no message when every address of a host has refused the connection.
    super(error.code ?? (timedOut ? 'no answer in time' : error.message), { cause });
    this.kind = KINDS[error.name] ?? (timedOut || error.code ? 'unreachable' : 'other');
  }

  /** Whether the VPC can be judged well without this call. */
  public get isOptional(): boolean {
    return this.action.includes('BlockPublicAccess');
  }
}

// https://docs.aws.amazon.com/AWSEC2/latest/APIReference/errors-overview.html
const KINDS: Record<string, DescribeFailure['kind'] | undefined> = {
  'CredentialsProviderError': 'no-credentials',
  'TokenProviderError': 'no-credentials',
  'AccessDenied': 'bad-credentials', // STS gives this error if a profile cannot assume its role.
  'AuthFailure': 'bad-credentials',
  'ExpiredToken': 'bad-credentials',
  'InvalidClientTokenId': 'bad-credentials',
  'RequestExpired': 'bad-credentials',
  'SignatureDoesNotMatch': 'bad-credentials',
  'UnauthorizedOperation': 'denied',
  'RequestLimitExceeded': 'throttled',
  'InvalidVpcID.Malformed': 'not-found',
  'InvalidVpcID.NotFound': 'not-found',
};

/** By default the SDK waits for ever for a connection or an answer. It retries throttling and server errors, with backoff. */
export const ec2Client = (config: Pick<EC2ClientConfig, 'region' | 'profile'>, httpsAgent?: Agent): EC2Client => new EC2Client({
  ...config,
  maxAttempts: 4,
  // Without a logger of ours, the SDK prints a long warning whenever it prefers a profile to keys in the environment.
  logger: { debug() {}, info() {}, warn() {}, error() {} },
  requestHandler: { connectionTimeout: 3_000, requestTimeout: 15_000, throwOnRequestTimeout: true, httpsAgent },
});

/** Throws a `DescribeFailure` if the VPC itself cannot be read. Any other call that fails leaves out only its own part. */
export async function describeVpc(
  client: EC2Client, vpcId: string, patience: DescribePatience,
): Promise<{ description: VpcDescription; failures: DescribeFailure[] }> {
  const vpc = await client.send(new DescribeVpcsCommand({ VpcIds: [vpcId] }), { abortSignal: AbortSignal.timeout(patience.firstCallMs) })
    .then(({ Vpcs }) => Vpcs?.[0] ?? Promise.reject(new Error('the answer lists no VPC')))
    .catch((error) => Promise.reject(new DescribeFailure('DescribeVpcs', error)));

  const failures: DescribeFailure[] = [];
  const attempt = <T>(action: string, call: Promise<T>) => call.catch((error) => void failures.push(new DescribeFailure(action, error)));
  const limit = { abortSignal: AbortSignal.timeout(patience.restMs) };
  const Filters = [{ Name: 'vpc-id', Values: [vpcId] }];
  const attribute = (Attribute: VpcAttributeName) =>
    attempt('DescribeVpcAttribute', client.send(new DescribeVpcAttributeCommand({ VpcId: vpcId, Attribute }), limit));
  // A VPC with no DHCP options has the ID "default".
  const DhcpOptionsIds = vpc.DhcpOptionsId?.startsWith('dopt-') ? [vpc.DhcpOptionsId] : undefined;

  async function describePublicAccess() {
    const briefly = () => ({ abortSignal: AbortSignal.timeout(patience.optionalMs ?? patience.restMs) });
    const answer = await attempt('DescribeVpcBlockPublicAccessOptions', client.send(new DescribeVpcBlockPublicAccessOptionsCommand({}), briefly()));
    const options = answer?.VpcBlockPublicAccessOptions;
    if (!options?.InternetGatewayBlockMode?.startsWith('block-')) return { options };
    const forAllPages = briefly();
    const exclusions = await attempt('DescribeVpcBlockPublicAccessExclusions', allPages((page) =>
      client.send(new DescribeVpcBlockPublicAccessExclusionsCommand(page), forAllPages)));
    return { options, exclusions };
  }

  const [support, hostnames, dhcp, internetGateways, subnets, routeTables, acls, securityGroups, natGateways, endpoints, access] = await Promise.all([
    attribute('enableDnsSupport'),
    attribute('enableDnsHostnames'),
    DhcpOptionsIds ? attempt('DescribeDhcpOptions', client.send(new DescribeDhcpOptionsCommand({ DhcpOptionsIds }), limit)) : { DhcpOptions: [] },
    attempt('DescribeInternetGateways', allPages((page) =>
      client.send(new DescribeInternetGatewaysCommand({ ...page, Filters: [{ Name: 'attachment.vpc-id', Values: [vpcId] }] }), limit))),
    attempt('DescribeSubnets', allPages((page) => client.send(new DescribeSubnetsCommand({ ...page, Filters }), limit))),
    attempt('DescribeRouteTables', allPages((page) => client.send(new DescribeRouteTablesCommand({ ...page, Filters }), limit))),
    attempt('DescribeNetworkAcls', allPages((page) => client.send(new DescribeNetworkAclsCommand({ ...page, Filters }), limit))),
    attempt('DescribeSecurityGroups', allPages((page) => client.send(new DescribeSecurityGroupsCommand({ ...page, Filters }), limit))),
    attempt('DescribeNatGateways', allPages((page) => client.send(new DescribeNatGatewaysCommand({ ...page, Filter: Filters }), limit))),
    attempt('DescribeVpcEndpoints', allPages((page) => client.send(new DescribeVpcEndpointsCommand({ ...page, Filters }), limit))),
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
      publicAccess,
      publicAccessExclusions: exclusions?.flatMap((page) => page.VpcBlockPublicAccessExclusions ?? []),
    },
    failures: failures.sort((a, b) => a.action.localeCompare(b.action)),
  };
}

/**
 * A page may be empty and still not be the last: https://docs.aws.amazon.com/ec2/latest/devguide/ec2-api-pagination.html
 * We do not use the SDK's paginators, because it has none for the exclusions of Block Public Access.
 */
async function allPages<Page extends { NextToken?: string }>(call: (page: { MaxResults: number; NextToken?: string }) => Promise<Page>) {
  const pages: Page[] = [];
  let NextToken: string | undefined;
  do {
    const page = await call({ MaxResults: PAGE_SIZE, NextToken });
    pages.push(page);
    NextToken = page.NextToken;
  } while (NextToken);
  return pages;
}
