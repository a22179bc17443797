import { VpcReading } from './reading';
import { Network } from '../../network/model';
import { ANYTHING } from '../../network/unknown-text';
import { indexBy } from '../../util/collections';
import { field, items, text, texts } from '../template/value';

/** Reads the DHCP options, hosted zones and resolver rules, which decide, together with endpoints, what a host name resolves to. */
export function readDns(reading: VpcReading): Pick<Network, 'customResolver' | 'dnsZones'> {
  const { app, base } = reading;
  const dhcp = reading
    .attachedTo(base.id, 'AWS::EC2::VPCDHCPOptionsAssociation', 'VpcId', 'dns-zones')
    .map(({ resource }) => app.resource(resource.get('DhcpOptionsId'), 'AWS::EC2::DHCPOptions'));
  const forwarded = reading
    .attachedTo(base.id, 'AWS::Route53Resolver::ResolverRuleAssociation', 'VPCId', 'dns-zones')
    .map(({ resource }) => app.resource(resource.get('ResolverRuleId'))?.text('DomainName') ?? ANYTHING);
  const fromProfiles = reading
    .attachedTo(base.id, 'AWS::Route53Profiles::ProfileAssociation', 'ResourceId', 'dns-zones')
    .map(() => ANYTHING);
  for (const { resource } of app.attachedTo(base.id, 'AWS::Route53Resolver::FirewallRuleGroupAssociation', 'VpcId')) {
    reading.notes.push({ text: `The rules of DNS Firewall ${resource.name} were not checked. They must let the cluster resolve the hosts that it needs.` });
  }
  return {
    customResolver:
      dhcp.length === 0
        ? base.customResolver
        : dhcp.some((options) => !options || texts(options.get('DomainNameServers')).some((server) => server !== 'AmazonProvidedDNS')),
    dnsZones: [...base.dnsZones, ...hostedZones(reading), ...forwarded, ...fromProfiles],
  };
}

function hostedZones({ app, base, sources }: VpcReading): string[] {
  const links = app.remember('hosted zones', () => indexBy(
    app.ofType('AWS::Route53::HostedZone').flatMap((zone) => items(zone.get('VPCs')).map((vpc) => ({ zone, vpcId: text(field(vpc, 'VPCId')) }))),
    ({ zone, vpcId }) => (zone.isUnreadable ? ANYTHING : vpcId),
  ));
  const zones = [base.id, ANYTHING].flatMap((vpcId) => links.get(vpcId) ?? []).map(({ zone }) => zone);
  zones.forEach((zone) => sources.set(zone, 'dns-zones'));
  return zones.map((zone) => zone.text('Name') ?? ANYTHING);
}
