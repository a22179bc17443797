// The webhooks and aggregated APIs that the app installs, and the ports on which their values make them listen.
import { Installed, installedIn, mayAvoidNodes, podOf } from './installed';
import { isUnknownSetting, settingOf } from './settings';
import { ClusterSite } from './sites';
import { Webhook } from '../../cluster/contents';
import { PodTraits } from '../../cluster/selectors';
import { LATEST, PodServer, ServerInstallation, Version } from '../../cluster/servers';
import { answerOf } from '../../network/answer';
import { ANYTHING } from '../../network/unknown-text';

export const readWebhooks = (site: ClusterSite): Webhook[] =>
  installedIn(site).flatMap((installed) => (installed.software?.server ? readWebhook(installed, installed.software.server) : []));

function readWebhook(installed: Installed, server: PodServer): Webhook[] {
  const { resource, kind, name } = installed;
  const setting = (path: string) => settingOf(installed, path);
  const podSetting = (key: string) => setting(server.valuesAt ? `${server.valuesAt}.${key}` : key);
  if (['replicaCount', 'replicas'].some((key) => podSetting(key) === 0)) return [];

  const installation: ServerInstallation = { setting, version: versionOf(installed), isAddon: kind === 'add-on' };
  const isCalled = server.isCalled?.(installation) ?? 'yes';
  const givenAt = server.portSettings.find((path) => setting(path) !== undefined);
  const port = givenAt === undefined ? server.defaultPort(installation) : Number(setting(givenAt));
  const hostNetwork = setting(server.hostNetworkSetting);
  return [{
    id: resource.id,
    name: `${kind} "${name}"`,
    softwareName: name,
    server,
    isCalled: isCalled !== 'no',
    port: isCalled !== 'maybe' && Number.isInteger(port) ? port : undefined,
    portSetting: givenAt ?? server.portSettings.at(-1),
    usesHostNetwork: answerOf(isUnknownSetting(hostNetwork) ? undefined : Boolean(hostNetwork)),
    pod: podOfServer(installed, server),
  }];
}

/** A chart from an asset may be of any version. Bitnami's charts have the same names as the projects' own, but other values. */
function versionOf({ resource }: Installed): Version {
  if (resource.get('ChartAssetURL') !== undefined || /bitnami/.test(`${resource.text('Repository')} ${resource.text('Chart')}`)) return undefined;
  const text = resource.text('Version');
  if (text === undefined) return LATEST;
  const [, major, minor, patch = '0'] = /^v?(\d+)\.(\d+)(?:\.(\d+))?/.exec(text) ?? [];
  return major === undefined ? undefined : [Number(major), Number(minor), Number(patch)];
}

function podOfServer(installed: Installed, { valuesAt, labels, addonNamespace }: PodServer): PodTraits {
  const { resource, kind, software } = installed;
  const values = valuesAt === undefined ? installed.settings : settingOf(installed, valuesAt) ?? {};
  const settings = typeof values === 'object' && values !== null ? values : undefined;
  const defaults = { pod: labels ? { labels, tolerations: [] } : software?.pod };
  // We do not know which tolerations an add-on adds to those of its chart.
  if (kind === 'add-on') return { ...podOf({ software: defaults, settings }, addonNamespace ?? ANYTHING), labels: undefined, tolerations: undefined };
  const moved = ['namespaceOverride', 'namespace'].map((key) => settingOf(installed, key)).find((value) => value && typeof value === 'string');
  const namespace = typeof moved === 'string' ? moved : resource.text('Namespace') ?? 'default';
  const pod = podOf({ software: defaults, settings }, namespace, { 'app.kubernetes.io/instance': resource.text('Release') ?? ANYTHING });
  // The values under `global` apply to every pod of a chart.
  return { ...pod, mayAvoidNodes: pod.mayAvoidNodes || mayAvoidNodes({ global: settingOf(installed, 'global') }) };
}
