// The pods of charts and add-ons: where they must be able to run, and what they must be able to reach.
import { imagesOf } from './images';
import { Installed, installedIn, podOf } from './installed';
import { hasKey, isUnknownSetting, settingOf } from './settings';
import { ClusterSite, kubectlMentioning, membersOf, undecidedIfOptional } from './sites';
import { Chart, Host } from '../../cluster/contents';
import { Caller, Feature } from '../../cluster/model';
import { canRun, likelyHosts } from '../../cluster/placement';
import { PodTraits } from '../../cluster/selectors';
import { originOf } from '../../cluster/services';
import { ASSUME_POD_IDENTITY, ASSUME_POD_ROLE, Call } from '../../cluster/software';
import { ANYTHING } from '../../network/unknown-text';
import { orderOf } from '../deploy/order';
import { Resource } from '../template/model';
import { flag, items } from '../template/value';

export interface HostWithCaller {
  readonly host: Host;
  readonly caller?: Caller;
  readonly standbyCaller?: Caller;
}

export const albCharts = (site: ClusterSite): Resource[] =>
  membersOf(site, 'kubectl').filter((chart) => chart.get('Chart') === 'aws-load-balancer-controller');

const UNKNOWN_POD: PodTraits = { namespace: ANYTHING, needsLinux: false };

export function podOfInstalled(installed: Installed): PodTraits {
  const { resource, kind, software } = installed;
  if (kind === 'add-on') return UNKNOWN_POD;
  const moved = ['namespaceOverride', 'namespace'].map((name) => settingOf(installed, name)).find((value) => value && typeof value === 'string');
  const namespace = typeof moved === 'string' && !software?.pod ? moved : resource.text('Namespace') ?? 'default';
  return podOf(installed, namespace, { 'app.kubernetes.io/instance': resource.text('Release') ?? ANYTHING });
}

/** Helm's option --atomic implies --wait. */
const isAwaited = (chart: Resource) => ['Wait', 'Atomic'].some((name) => flag(chart.get(name), false));

export function readCharts(site: ClusterSite, hosts: Host[]): Chart[] {
  const { app } = site.template;
  const replicasOf = (chart: Installed) => ['replicaCount', 'replicas'].map((name) => settingOf(chart, name));
  const hasPods = (chart: Installed) => !chart.software?.needsNoHost && !replicasOf(chart).includes(0);
  return installedIn(site).filter((one) => one.kind === 'chart' && hasPods(one)).map((chart) => {
    const { resource } = chart;
    const comesLater = ({ id }: Host) => {
      const host = app.resource(id);
      return host === resource || (host !== undefined && orderOf(app).waitsFor(host, resource));
    };
    return {
      id: resource.id,
      name: `chart "${chart.name}"`,
      audience: 'l2',
      software: chart.software,
      // A chart that may have no pods is not known to lack a place for them.
      pod: replicasOf(chart).some(isUnknownSetting) ? UNKNOWN_POD : podOfInstalled(chart),
      isAwaited: isAwaited(resource),
      ...imagesOf(chart),
      laterHostIds: isAwaited(resource) ? hosts.filter(comesLater).map(({ id }) => id) : [],
    };
  });
}

/** The pods of a chart or add-on are callers in the subnets of their hosts, if we know of something that they need. */
export function readWorkloadCallers(site: ClusterSite, places: HostWithCaller[]): { callers: Caller[]; standbyCallers: Caller[] } {
  const hosts = places.map(({ host }) => host);
  const callers: Caller[] = [];
  const standbyCallers = places.flatMap(({ standbyCaller }) => standbyCaller ?? []);
  for (const installed of installedIn(site)) {
    const likely = likelyHosts(podOfInstalled(installed), hosts);
    const repaired = albCharts(site).includes(installed.resource) ? hostsForDefaultPod(installed, hosts) : [];
    for (const { host, caller, standbyCaller } of places) {
      if (!caller) continue;
      if (standbyCaller && (repaired.includes(host) || likely.includes(host))) {
        standbyCallers.push(...workloadOn({ ...standbyCaller, repairsOnlyBlocked: !repaired.includes(host) }, installed, site));
      }
      if (repaired.includes(host)) (likely.includes(host) ? callers : standbyCallers).push(...workloadOn(caller, installed, site));
      else if (likely.includes(host)) callers.push(...workloadOn({ ...caller, repairsOnlyBlocked: true }, installed, site));
    }
  }
  return { callers, standbyCallers };
}

/**
 * The repair serves the ALB controller in the profiles that select its default pod, or else on every node group. So a new taint or
 * label deletes no endpoint.
 */
function hostsForDefaultPod(installed: Installed, hosts: Host[]): Host[] {
  const pod = podOfInstalled({ ...installed, settings: {} });
  const profiles = hosts.filter((host) => host.kind === 'profile' && canRun(pod, host) === 'yes');
  return profiles.length > 0 ? profiles : hosts.filter(({ kind }) => kind === 'nodes');
}

function workloadOn(host: Caller, installed: Installed, site: ClusterSite): Caller[] {
  const { resource, kind, name, proxy } = installed;
  const onHost = { ...host, ...undecidedIfOptional([resource], site), startedBy: [resource.id] };
  const workload = (caller: Caller, features: Feature[]): Caller[] => {
    if (features.length === 0) return [];
    return [{ ...caller, kind: 'workload', detail: `${kind} "${name}"`, features, undecided: true, repairsOnlyBlocked: true }];
  };

  // The node pulls the image, so a proxy in the values of the chart carries only the pod's own calls.
  const images = pullsOf(installed);
  const [ofNode, ofPod] = Object.keys(proxy).length > 0 ? [images, []] : [[], images];
  const pod = { ...onHost, ...proxy };
  const calls = callsOf(installed, host, site).map((call): Feature => ({ kind: 'call', ...call }));
  const own: Caller[] = albCharts(site).includes(resource)
    ? [{ ...pod, kind: 'alb-controller', detail: undefined, features: ofPod }]
    : workload(pod, [...ofPod, ...calls]);
  return [...own, ...workload(onHost, ofNode)];
}

function pullsOf(installed: Installed): Feature[] {
  const { kind, software, resource } = installed;
  if (kind !== 'chart') return [];
  return imagesOf(installed).images.flatMap(({ repository, repairsOnlyBlocked, setting }): Feature[] => {
    const image: Feature = { kind: 'image', repository, repairsOnlyBlocked };
    // A default image follows from what we know of the chart's versions, which is not sure enough to fail a deployment.
    if (setting === software?.image?.settings[0]) return [{ ...image, undecided: repository === software.image.repository }];
    // The step's input holds only the host, since the rest of a value that we take for an image may be anything.
    return isAwaited(resource) ? [{ ...image, repository: originOf(repository), undecided: true }] : [];
  });
}

function callsOf(installed: Installed, host: Caller, site: ClusterSite): Call[] {
  const { resource, kind, name, software, settings } = installed;
  // Pod Identity does not work on Fargate, so pods there can only use IRSA.
  const isOnFargate = host.kind === 'fargate-pods';
  if (kind === 'add-on') {
    const usesPodIdentity = items(resource.get('PodIdentityAssociations')).length > 0;
    if (usesPodIdentity) return isOnFargate ? [] : [ASSUME_POD_IDENTITY];
    return resource.get('ServiceAccountRoleArn') ? [ASSUME_POD_ROLE] : [];
  }
  const manifests = kubectlMentioning(site, /role-arn/).filter((manifest) => manifest.text('Manifest')?.includes(name));
  const usesIrsa = isOnFargate || hasKey(settings, /role-arn/) || manifests.length > 0;
  // Values that we cannot read may hold the settings that spare a call.
  return (settings && software?.calls?.({ setting: (path) => settingOf(installed, path), usesIrsa })) ?? [];
}
