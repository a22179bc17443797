import { Direction, PortRange, Protocol, RuleLists, RuleScope, Traffic } from './model';

export const HTTPS = 443;

export const ALL_PORTS: PortRange = [0, 65535];

/** The source ports of Lambda and of NAT gateways: https://docs.aws.amazon.com/vpc/latest/userguide/custom-network-acl.html */
export const ALL_EPHEMERAL: PortRange = [1024, 65535];

/** The source ports of Linux. Fargate's are not documented, and to assume the wider range would raise false alarms. */
export const LINUX_EPHEMERAL: PortRange = [32768, 60999];

export const tcp = (port: number): Traffic => ({ protocol: 'tcp', ports: [port, port] });

export const udp = (port: number): Traffic => ({ protocol: 'udp', ports: [port, port] });

export const ALL_TCP: Traffic = { protocol: 'tcp', ports: ALL_PORTS };

export const ALL_UDP: Traffic = { protocol: 'udp', ports: ALL_PORTS };

const PROTOCOLS: Record<string, Protocol | undefined> = { 6: 'tcp', tcp: 'tcp', 17: 'udp', udp: 'udp' };

/** What an EC2 rule applies to, or nothing if it is for neither TCP nor UDP. Protocol -1 ignores the ports given. */
export function scopeOf(ec2Protocol: string | number | undefined, from?: number, to?: number): RuleScope | undefined {
  const name = String(ec2Protocol).toLowerCase();
  if (name === '-1' || name === 'all') return { ports: ALL_PORTS };
  const protocol = PROTOCOLS[name];
  return protocol && { protocol, ports: from === undefined || to === undefined || from < 0 ? ALL_PORTS : [from, to] };
}

/** The rules as far as they apply to this traffic. Each is cut down to the traffic's protocol and ports. */
export function within<Rule extends RuleScope>(rules: Rule[], { protocol, ports: [first, last] }: Traffic): Rule[] {
  return rules
    .filter((rule) => (rule.protocol ?? protocol) === protocol && rule.ports[0] <= last && first <= rule.ports[1])
    .map((rule) => ({ ...rule, protocol, ports: [Math.max(rule.ports[0], first), Math.min(rule.ports[1], last)] }));
}

/** The ACL or security group as it looks to a reader that is shown only the rules for this traffic. */
export const listingOnly = <Lists extends RuleLists<RuleScope>>(lists: Lists, listsOnly: Record<Direction, Traffic>): Lists =>
  ({ ...lists, listsOnly, inbound: within(lists.inbound, listsOnly.inbound), outbound: within(lists.outbound, listsOnly.outbound) });

/** Whether the rule applies to all of this traffic. */
export const covers = (rule: RuleScope, { protocol, ports: [first, last] }: Traffic): boolean =>
  (rule.protocol ?? protocol) === protocol && rule.ports[0] <= first && last <= rule.ports[1];

export const coversHttps = (rule: RuleScope | undefined): boolean => rule !== undefined && covers(rule, tcp(HTTPS));
