// The pods of charts and add-ons: where they must be able to run, and what they must be able to reach.
import { Installed, installedIn, podOf, settingOf } from './installed';
import { proxyIn } from './proxy';
import { ClusterSite, kubectlMentioning, membersOf, undecidedIfOptional } from './sites';
import { Chart, ChartImage, Host } from '../../cluster/contents';
import { Caller, Feature } from '../../cluster/model';
import { likelyHosts } from '../../cluster/placement';
import { Pod } from '../../cluster/selectors';
import { ASSUME_POD_IDENTITY, ASSUME_POD_ROLE, Call } from '../../cluster/software';
import { ANYTHING } from '../../network/unknown-text';
import { orderOf } from '../deploy/order';
import { Resource } from '../template/model';
import { flag, items } from '../template/value';

export interface HostWithCaller {
  readonly host: Host;
  readonly caller?: Caller;
}

export const albCharts = (site: ClusterSite): Resource[] =>
  membersOf(site, 'kubectl').filter((chart) => chart.get('Chart') === 'aws-load-balancer-controller');

function podOfInstalled(installed: Installed): Pod {
  const { resource, kind, software } = installed;
  if (kind === 'add-on') return { namespace: ANYTHING, needsLinux: false };
  const moved = ['namespaceOverride', 'namespace'].map((name) => settingOf(installed, name)).find((value) => value && typeof value === 'string');
  const namespace = typeof moved === 'string' && !software?.pod ? moved : resource.text('Namespace') ?? 'default';
  return podOf(installed, namespace, { 'app.kubernetes.io/instance': resource.text('Release') ?? ANYTHING });
}

function imageOf(chart: Installed): ChartImage | undefined {
  const known = chart.software?.image;
  const settings = known?.settings ?? ['image.repository'];
  const given = chart.settings ? settings.map((path) => settingOf(chart, path)).find((value) => typeof value === 'string') : ANYTHING;
  const repository = given ?? known?.repository;
  return repository === undefined ? undefined : { repository, setting: settings[0] };
}

export function readCharts(site: ClusterSite, hosts: Host[]): Chart[] {
  const { app } = site.template;
  const hasPods = (chart: Installed) => !chart.software?.needsNoHost && !['replicaCount', 'replicas'].some((name) => settingOf(chart, name) === 0);
  return installedIn(site).filter((one) => one.kind === 'chart' && hasPods(one)).map((chart) => {
    const { resource } = chart;
    // Helm's option --atomic implies --wait.
    const isAwaited = ['Wait', 'Atomic'].some((name) => flag(resource.get(name), false));
    const comesLater = ({ id }: Host) => {
      const host = app.resource(id);
      return host === resource || (host !== undefined && orderOf(app).waitsFor(host, resource));
    };
    return {
      id: resource.id,
      name: `chart "${chart.name}"`,
      reader: 'l2',
      pod: podOfInstalled(chart),
      isAwaited,
      image: imageOf(chart),
      laterHostIds: isAwaited ? hosts.filter(comesLater).map(({ id }) => id) : [],
    };
  });
}

/** The pods of a chart or add-on are callers in the subnets of their hosts, if we know of something that they need. */
export function readWorkloadCallers(site: ClusterSite, places: HostWithCaller[]): Caller[] {
  return installedIn(site).flatMap((installed) => {
    const hosts = likelyHosts(podOfInstalled(installed), places.map(({ host }) => host));
    return places.flatMap(({ host, caller }) => (caller && hosts.includes(host) ? workloadOn(caller, installed, site) : []));
  });
}

function workloadOn(host: Caller, installed: Installed, site: ClusterSite): Caller[] {
  const { resource, kind, name, software } = installed;
  const image = kind === 'chart' && software?.image ? imageOf(installed) : undefined;
  // A default image follows from what we know of the chart's versions, which is not sure enough to fail a deployment.
  const images: Feature[] = image ? [{ kind: 'image', repository: image.repository, undecided: image.repository === software?.image?.repository }] : [];
  const common = { ...host, ...undecidedIfOptional([resource], site), ...proxyIn(installed.rawSettings), startedBy: [resource.id] };
  if (albCharts(site).includes(resource)) return [{ ...common, kind: 'alb-controller', detail: undefined, features: images }];

  const features = [...images, ...callsOf(installed, host, site).map((call): Feature => ({ kind: 'call', ...call }))];
  return features.length > 0 ? [{ ...common, kind: 'workload', detail: `${kind} "${name}"`, features, undecided: true, repairsOnlyBlocked: true }] : [];
}

function callsOf(installed: Installed, host: Caller, site: ClusterSite): Call[] {
  const { resource, kind, name, software, settings, rawSettings } = installed;
  // Pod Identity does not work on Fargate, so pods there can only use IRSA.
  const isOnFargate = host.kind === 'fargate-pods';
  if (kind === 'add-on') {
    const usesPodIdentity = items(resource.get('PodIdentityAssociations')).length > 0;
    if (usesPodIdentity) return isOnFargate ? [] : [ASSUME_POD_IDENTITY];
    return resource.get('ServiceAccountRoleArn') ? [ASSUME_POD_ROLE] : [];
  }
  const manifests = kubectlMentioning(site, /role-arn/).filter((manifest) => manifest.text('Manifest')?.includes(name));
  const usesIrsa = isOnFargate || rawSettings.includes('role-arn') || manifests.length > 0;
  // Values that we cannot read may hold the settings that spare a call.
  return (settings && software?.calls?.({ setting: (path) => settingOf(installed, path), usesIrsa })) ?? [];
}
