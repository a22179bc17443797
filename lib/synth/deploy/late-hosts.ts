import { Cluster, Feature } from '../../cluster/model';
import { hostOf } from '../../cluster/services';
import { matches } from '../../network/wildcards';
import { AppIndex } from '../template/model';
import { field, items, text } from '../template/value';

/**
 * Marks the charts and images whose host the app itself puts in DNS. The record, or the server behind it, may come after our checks.
 * So a failure to reach such a host says nothing about the network.
 */
export function withLateHosts(cluster: Cluster, app: AppIndex): Cluster {
  const patterns = app.remember('names in DNS', () => namesInDns(app));
  const isLate = (feature: Feature) => 'repository' in feature
    && patterns.some((pattern) => matches(pattern, hostOf(feature.repository).toLowerCase().replace(/:\d+$/, '')) !== 'no');
  return {
    ...cluster,
    callers: cluster.callers.map((caller) => ({
      ...caller,
      features: caller.features?.map((feature) => (isLate(feature) ? { ...feature, undecided: true } : feature)),
    })),
  };
}

/** Each name may hold the wildcard `*`. */
function namesInDns(app: AppIndex): string[] {
  const zones = app
    .ofType('AWS::Route53::HostedZone', 'AWS::ServiceDiscovery::PrivateDnsNamespace', 'AWS::ServiceDiscovery::PublicDnsNamespace')
    .flatMap((zone) => zone.text('Name') ?? []);
  const records = [
    ...app.ofType('AWS::Route53::RecordSet').map((record) => record.all),
    ...app.ofType('AWS::Route53::RecordSetGroup').flatMap((group) => items(group.get('RecordSets'))),
  ];
  const delegated = records.filter((record) => field(record, 'Type') === 'NS').flatMap((record) => text(field(record, 'Name')) ?? []);
  return [...records.flatMap((record) => text(field(record, 'Name')) ?? []), ...zones, ...[...zones, ...delegated].map((zone) => `*.${zone}`)]
    .map((name) => name.toLowerCase().replace(/\.$/, ''));
}
