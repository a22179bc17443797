// Reads the private hosted zones and resolver rules of one VPC. The permissions are listed in lib/formats/steps/describe-actions.ts.
import { ListHostedZonesByVPCCommand, Route53Client, VPCRegion } from '@aws-sdk/client-route-53';
import { ListResolverRuleAssociationsCommand, ListResolverRulesCommand, Route53ResolverClient } from '@aws-sdk/client-route53resolver';
import { DescribeFailure, Failures } from './failure';
import { allPages, Limit, SdkClient, Sender } from './sdk';
import { Network, ResolverRule } from '../network/model';
import { sorted, unique } from '../util/collections';
import { printable } from '../util/printable';

export interface DescribedDns {
  /** A field is absent if its call failed. */
  readonly dns: Pick<Network, 'hostedZones' | 'resolverRules'>;
  readonly failures: DescribeFailure[];
}

export type OpenClient = <Made extends SdkClient>(ClientClass: new (config: object) => Made) => Sender<Made>;

/** Never throws. Route 53 does not list the zones and rules that reach a VPC through a Route 53 Profile. */
export async function describeDns(vpcId: string, region: string, open: OpenClient, limit: Limit = {}): Promise<DescribedDns> {
  const failures = new Failures();
  const [hostedZones, resolverRules] = await Promise.all([
    failures.attempt('route53', 'ListHostedZonesByVPC', listZones(open(Route53Client), vpcId, region, limit)),
    listRules(open(Route53ResolverClient), vpcId, limit, failures),
  ]);
  return { dns: { ...hostedZones && { hostedZones }, ...resolverRules && { resolverRules } }, failures: failures.all };
}

/** A zone that has an owning service, such as that of a VPC endpoint, is not one through which someone has pointed a name elsewhere. */
async function listZones(client: Sender<Route53Client>, VPCId: string, region: string, limit: Limit): Promise<string[]> {
  const pages = await allPages((page) => client.send(new ListHostedZonesByVPCCommand({ ...page, VPCId, VPCRegion: region as VPCRegion }), limit));
  const zones = pages.flatMap((page) => page.HostedZoneSummaries ?? []).filter(({ Owner }) => !Owner?.OwningService);
  return sorted(unique(zones.map(({ Name }) => domainOf(Name))));
}

async function listRules(
  client: Sender<Route53ResolverClient>, vpcId: string, limit: Limit, failures: Failures,
): Promise<ResolverRule[] | undefined> {
  const associations = await failures.attempt('route53resolver', 'ListResolverRuleAssociations', allPages((page) =>
    client.send(new ListResolverRuleAssociationsCommand({ ...page, Filters: [{ Name: 'VPCId', Values: [vpcId] }] }), limit)));
  // An association gives only the ID of its rule. Every ordinary VPC has AWS's own rule, which resolves the internet's names.
  const ids = associations?.flatMap((page) => page.ResolverRuleAssociations ?? [])
    .filter(({ Status, ResolverRuleId }) => Status !== 'DELETING' && Status !== 'FAILED' && !ResolverRuleId?.startsWith('rslvr-autodefined-'))
    .map(({ ResolverRuleId }) => ResolverRuleId);
  if (!ids?.length) return ids && [];

  const pages = await failures.attempt('route53resolver', 'ListResolverRules', allPages((page) => client.send(new ListResolverRulesCommand(page), limit)));
  return pages && sorted(pages.flatMap((page) => page.ResolverRules ?? []).filter(({ Id }) => ids.includes(Id)).map((rule) => ({
    domain: domainOf(rule.DomainName ?? rule.DelegationRecord),
    forwards: rule.RuleType === 'FORWARD' || rule.RuleType === 'DELEGATE',
  })));
}

/** Route 53 ends every name with a dot, which we keep only for the root. */
const domainOf = (name = '.') => printable(name).toLowerCase().replace(/(?<=.)\.$/, '');
