// The charts and add-ons of a cluster, and what their settings say about their pods.
import { ClusterSite, membersOf } from './sites';
import { Pod } from '../../cluster/selectors';
import { Software, softwareNamed } from '../../cluster/software';
import { Toleration } from '../../cluster/taints';
import { ANYTHING } from '../../network/unknown-text';
import { STOCK_TYPES } from '../cdk-internals';
import { Resource } from '../template/model';

export interface Installed {
  readonly resource: Resource;
  readonly kind: 'chart' | 'add-on';
  readonly name: string;
  /** Absent if we know nothing of a chart or add-on of this name. */
  readonly software?: Software;
  /** The values of a chart, or the configuration of an add-on, as text. */
  readonly rawSettings: string;
  /** The same, parsed. They are absent if they are not JSON that synth can read. */
  readonly settings?: object;
}

export function installedIn(site: ClusterSite): Installed[] {
  const charts = membersOf(site, 'kubectl').filter(({ type }) => type === STOCK_TYPES.chart);
  return [
    ...charts.map((chart) => describe(chart, 'chart', chartNameOf(chart), chart.text('Values'))),
    ...membersOf(site, 'addon').map((addon) => describe(addon, 'add-on', addon.text('AddonName') ?? '', addon.text('ConfigurationValues'))),
  ];
}

/** A chart may be given with its repository, as in `eks/aws-load-balancer-controller`. One from an asset has only its release and its construct's ID. */
function chartNameOf(chart: Resource): string {
  const lastPart = (path: string) => path.replace(/\?.*/, '').replace(/.*\//, '');
  const [given, release = ''] = [chart.text('Chart'), chart.text('Release')];
  if (given !== undefined) return lastPart(given);
  // The method addHelmChart() puts a prefix before the ID.
  return softwareNamed(release) ? release : lastPart(chart.path.replace(/\/Resource$/, '').toLowerCase()).replace(/^chart-/, '');
}

function describe(resource: Resource, kind: Installed['kind'], name: string, rawSettings = '{}'): Installed {
  return { resource, kind, name, software: softwareNamed(name), rawSettings, settings: parse(rawSettings) };
}

function parse(json: string): object | undefined {
  try {
    return { ...JSON.parse(json) };
  } catch {
    return undefined;
  }
}

/** Returns the setting at a path such as `image.repository`. A setting inside an unknown value is that unknown value. */
export function settingOf({ settings }: Pick<Installed, 'settings'>, path: string): unknown {
  return path.split('.').reduce<unknown>((parent, key) => (typeof parent === 'object' && parent ? Reflect.get(parent, key) : parent), settings) ?? undefined;
}

/** The pods of known software have its default labels and tolerations, and those that the settings add. */
export function podOf(installed: Pick<Installed, 'software' | 'settings' | 'rawSettings'>, namespace: string, labels: Record<string, string> = {}): Pod {
  const defaults = installed.software?.pod;
  if (!defaults) return { namespace, needsLinux: false };
  const [addedLabels = {}, addedTolerations = []] = [settingOf(installed, 'podLabels'), settingOf(installed, 'tolerations')];
  // The configuration of an add-on may be YAML, which we do not parse. It can still be seen not to mention a setting.
  const mayHide = (word: RegExp) => !installed.settings && (word.test(installed.rawSettings) || !/\w/.test(installed.rawSettings));
  const knowsLabels = typeof addedLabels === 'object' && !settingOf(installed, 'nameOverride') && !mayHide(/labels|nameOverride/i);
  const knowsTolerations = Array.isArray(addedTolerations) && addedTolerations.every(isToleration) && !mayHide(/tolerations/);
  const added = Object.entries(addedLabels ?? {}).map(([key, value]) => [key, String(value)]);
  return {
    namespace,
    labels: knowsLabels ? { ...defaults.labels, ...labels, 'pod-template-hash': ANYTHING, ...Object.fromEntries(added) } : undefined,
    tolerations: knowsTolerations ? [...defaults.tolerations, ...addedTolerations] : undefined,
    needsLinux: true,
  };
}

const isToleration = (item: unknown): item is Toleration =>
  typeof item === 'object' && item !== null && Object.values(item).every((value) => typeof value !== 'boolean');
