// The charts and add-ons of a cluster, and what their settings say about their pods.
import { parseSettings, settingOf, Settings } from './settings';
import { ClusterSite, membersOf } from './sites';
import { proxyIn, ProxySettings } from '../../cluster/proxy';
import { PodTraits } from '../../cluster/selectors';
import { Software, softwareNamed } from '../../cluster/software';
import { Toleration } from '../../cluster/taints';
import { ANYTHING, isKnown } from '../../network/unknown-text';
import { chartIdIn, STOCK_TYPES } from '../cdk-internals';
import { Resource } from '../template/model';

export interface Installed {
  readonly resource: Resource;
  readonly kind: 'chart' | 'add-on';
  readonly name: string;
  /** Absent if we know nothing of a chart or add-on of this name. */
  readonly software?: Software;
  /** The values of a chart, or the configuration of an add-on. */
  readonly settings: Settings;
  /** What those say of a proxy. */
  readonly proxy: ProxySettings;
}

export function installedIn(site: ClusterSite): Installed[] {
  const charts = membersOf(site, 'kubectl').filter(({ type }) => type === STOCK_TYPES.chart);
  return [
    ...charts.map((chart) => describe(chart, 'chart', chartNameOf(chart), 'Values')),
    ...membersOf(site, 'addon').map((addon) => describe(addon, 'add-on', addon.text('AddonName') ?? '', 'ConfigurationValues')),
  ];
}

/** A chart may be given with its repository, as in `eks/aws-load-balancer-controller`. One from an asset has only its release and its ID. */
function chartNameOf(chart: Resource): string {
  const [given, release = ''] = [chart.text('Chart'), chart.text('Release')];
  // CDK pulls a repository in a registry as the chart itself, whatever the chart is called.
  const pulled = /^oci:.*\/([^/:@]+)/.exec(chart.text('Repository') ?? '')?.[1];
  if (pulled !== undefined && softwareNamed(pulled)) return pulled;
  if (given !== undefined) return given.replace(/\?.*/, '').replace(/.*\//, '');
  return softwareNamed(release) ? release : chartIdIn(chart.path).toLowerCase();
}

function describe(resource: Resource, kind: Installed['kind'], name: string, property: string): Installed {
  return resource.template.app.remember(`installed by ${resource.id}`, () => {
    const text = resource.text(property) ?? '';
    const settings = parseSettings(text);
    return { resource, kind, name, software: softwareNamed(name), settings, proxy: proxyIn(settings ? JSON.stringify(settings) : text) };
  });
}

/** The pods of known software have its default labels and tolerations, and those that the settings add. */
export function podOf(
  installed: { software?: Pick<Software, 'pod'>; settings: Settings }, namespace: string, labels: Record<string, string> = {},
): PodTraits {
  const defaults = installed.software?.pod;
  if (!defaults) return { namespace, needsLinux: false };
  const addedLabels = settingOf(installed, 'podLabels') ?? {};
  const addedTolerations = settingOf(installed, 'tolerations') ?? [];
  const knowsLabels = typeof addedLabels === 'object' && !settingOf(installed, 'nameOverride');
  const knowsTolerations = Array.isArray(addedTolerations) && addedTolerations.every(isToleration);
  const added = Object.entries(addedLabels).map(([key, value]) => [key, String(value)]);
  return {
    namespace,
    labels: knowsLabels ? { ...defaults.labels, ...labels, 'pod-template-hash': ANYTHING, ...Object.fromEntries(added) } : undefined,
    tolerations: knowsTolerations ? [...defaults.tolerations, ...addedTolerations.map(withoutNulls)] : undefined,
    needsLinux: true,
    mayAvoidNodes: mayAvoidNodes(installed.settings),
  };
}

/** Istio's chart has long had the settings of its pods under the key `pilot`. */
export function mayAvoidNodes(settings: Settings): boolean {
  const selectsNodes = (selector: unknown) => (typeof selector === 'object' ? Object.keys(selector ?? {}).some((key) => key !== 'kubernetes.io/os') : selector !== undefined);
  return ['', 'global.', 'pilot.'].some((prefix) =>
    selectsNodes(settingOf({ settings }, `${prefix}nodeSelector`)) || settingOf({ settings }, `${prefix}affinity.nodeAffinity`) !== undefined);
}

/** YAML reads a bare `true` or `1` as something other than text, and we do not know what becomes of such a toleration. */
const isToleration = (item: unknown): item is Toleration => typeof item === 'object' && item !== null
  && Object.entries(item).every(([key, value]) => isKnown(key) && (typeof value === 'string' || value === null || key === 'tolerationSeconds'));

const withoutNulls = (toleration: Toleration): Toleration => Object.fromEntries(Object.entries(toleration).filter(([, value]) => value !== null));
