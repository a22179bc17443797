// Finds the images in the values of a chart. Charts have no standard for this, so it follows their common habits.
import { Installed } from './installed';
import { repositoryAt } from './repositories';
import { isUnknownSetting, settingOf } from './settings';
import { ChartImage } from '../../cluster/contents';
import { Repository } from '../../cluster/model';
import { isKnown } from '../../network/unknown-text';

export interface ChartImages {
  readonly images: (ChartImage & Repository)[];
  /** Whether the chart has images whose registry synth cannot tell. */
  readonly hasUnseenImages: boolean;
}

interface Mention {
  readonly setting: string;
  /** Absent if synth cannot tell the host. */
  readonly repository?: string;
}

/** Many charts put one of these before the repository of every image, even before one that has a host. */
const SHARED_REGISTRIES = ['global.imageRegistry', 'global.image.registry', 'global.registry', 'global.hub', 'imageRegistry'];

const isMap = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;
const asText = (value: unknown) => (typeof value === 'string' && value !== '' ? value : undefined);

/** A key such as `logoImage` may hold a URL or a path. */
const mayBeImageName = (text: string) => !/^[./]|:\/\/|\s|\.(png|jpe?g|svg|gif|ico)$/i.test(text);

/** As in Docker's own rule, the first part of a name is a host if it has a dot or a port. */
function withHost(name: string): string | undefined {
  const hasHost = /^[^/]*[.:][^/]*\//.test(name) || !isKnown(name.split(/[/:]/)[0]);
  return hasHost ? name.replace(/@sha256:.*/, '') : undefined;
}

/** A part that is turned off pulls nothing, and an installation does not run the chart's tests. */
const isUnused = (key: string, value: unknown) => /^tests?$|^test[A-Z]/.test(key)
  || (isMap(value) && (String(value.enabled) === 'false' || [value.replicas, value.replicaCount].includes(0)));

/** Whether the values here may turn the images under them off, or put a registry before them. */
const castsDoubt = (values: Record<string, unknown>) => isUnknownSetting(values.enabled)
  || Object.entries(values).some(([key, value]) => /registry$|^hub$/i.test(key) && asText(value));

const inDoubt = ({ setting }: Mention): Mention => ({ setting });

function mentionsIn(values: Record<string, unknown>, path: string[], isInImage: boolean): Mention[] {
  const mentions = Object.entries(values).flatMap(([key, value]): Mention[] => {
    if (isUnused(key, value)) return [];
    const setting = [...path, key].join('.');
    const isImage = isInImage || /^images?$|Image$/.test(key);
    if (isMap(value)) return (isImage ? mentionsOf(value, setting) : undefined) ?? mentionsIn(value, [...path, key], isImage);
    const name = asText(value);
    return isImage && name && mayBeImageName(name) && !/tag|policy|secret|digest|version|registry/i.test(key) ? [{ setting, repository: withHost(name) }] : [];
  });
  return castsDoubt(values) ? mentions.map(inDoubt) : mentions;
}

/** The result is absent if the map is not that of one image. */
function mentionsOf(image: Record<string, unknown>, setting: string): Mention[] | undefined {
  const registry = asText(image.registry);
  const key = ['repository', 'repo', 'name', 'image'].find((name) => asText(image[name]));
  if (registry && (key || !Object.values(image).some(isMap))) return [{ setting: `${setting}.registry`, repository: registry }];
  if (key) return [{ setting: `${setting}.${key}`, repository: withHost(String(image[key])) }];
  // A tag alone belongs to an image that has its default repository.
  return image.tag !== undefined && !setting.startsWith('global.') ? [{ setting }] : undefined;
}

/** A chart takes the containers in such lists as they are, and has an image of its own beside them. */
const isAddedContainer = ({ setting }: Mention) => /init|sidecar|extra/i.test(setting);

function namedImages(chart: Installed): Mention[] {
  const shared = SHARED_REGISTRIES.map((setting) => ({ setting, repository: asText(settingOf(chart, setting)) }))
    .find(({ repository }) => repository);
  const { global, imageRegistry: _, ...values } = Object(chart.settings);
  const mentions = mentionsIn(values, [], false);
  if (shared) return [shared, ...mentions.filter((mention) => isAddedContainer(mention) && /\.\d+\.image$/.test(mention.setting))];
  const unnamed = (chart.software?.otherImages ?? []).filter((part) => !isUnused(part, values[part]) && !mentions.some(({ setting }) => setting.startsWith(`${part}.`)));
  const all = [...mentions, ...mentionsIn({ global }, [], false), ...unnamed.map((setting) => ({ setting }))];
  return isMap(global) && castsDoubt(global) ? all.map(inDoubt) : all;
}

/** The image that we know the chart to have, as its values leave or replace it. */
function mainImage(chart: Installed): Mention[] {
  const known = chart.software?.image;
  if (!known) return [];
  const given = known.settings.map((path) => settingOf(chart, path)).find((value) => typeof value === 'string');
  return [{ setting: known.settings[0], repository: given ?? known.repository }];
}

export function imagesOf(chart: Installed): ChartImages {
  const mainSettings = chart.software?.image?.settings ?? [];
  const others = chart.settings ? namedImages(chart).filter(({ setting }) => !mainSettings.includes(setting)) : [];
  const mentions = [...mainImage(chart), ...others];
  return {
    images: mentions.flatMap(({ setting, repository }) => (repository ? [{ ...repositoryAt(repository, chart.resource), setting }] : [])),
    hasUnseenImages: mentions.every(isAddedContainer) || mentions.some(({ repository }) => !repository),
  };
}
