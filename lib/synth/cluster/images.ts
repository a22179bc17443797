// Finds the images in the values of a chart. Charts have no standard for this, so it follows their common habits.
import { Installed } from './installed';
import { repositoryAt } from './repositories';
import { settingOf } from './settings';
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
  /** Absent if the values give no host. */
  readonly repository?: string;
}

/** Many charts put one of these before every image, even before one that has a host. */
const SHARED_REGISTRIES = ['global.imageRegistry', 'global.image.registry', 'global.registry', 'global.hub', 'imageRegistry', 'registry', 'hub'];

const isMap = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;
const asText = (value: unknown) => (typeof value === 'string' && value !== '' ? value : undefined);

/** As in Docker's own rule, the first part of a name is a host if it has a dot or a port. */
const withHost = (name: string | undefined) => (name && (/^[^/\s]*[.:][^/\s]*\//.test(name) || !isKnown(name.split(/[/:]/)[0])) ? name.replace(/@sha256:.*/, '') : undefined);

/** A part that is turned off pulls nothing, and an installation does not run the chart's tests. */
const isUnused = (key: string, value: unknown) => /^tests?$|^test[A-Z]/.test(key) || (isMap(value) && 'enabled' in value && value.enabled !== true);

function mentionsIn(values: Record<string, unknown>, path: string[]): Mention[] {
  return Object.entries(values).flatMap(([key, value]): Mention[] => {
    if (isUnused(key, value)) return [];
    const setting = [...path, key].join('.');
    const isImage = /^image$|Image$/.test(key) || path.at(-1) === 'images' || (path.at(-2) === 'images' && path.at(-1) === 'tags');
    if (!isMap(value)) return isImage && asText(value) && !/tag|policy|secret/i.test(key) ? [{ setting, repository: withHost(asText(value)) }] : [];
    const own = isImage ? mentionOf(value, setting) : undefined;
    return own ? [own] : mentionsIn(value, [...path, key]);
  });
}

function mentionOf(image: Record<string, unknown>, setting: string): Mention | undefined {
  const registry = asText(image.registry);
  if (registry) return { setting: `${setting}.registry`, repository: registry };
  const key = ['repository', 'repo', 'name', 'image'].find((name) => asText(image[name]));
  return key === undefined ? undefined : { setting: `${setting}.${key}`, repository: withHost(asText(image[key])) };
}

/** The images of a chart that we know nothing of. */
function namedImages(chart: Installed): Mention[] {
  const shared = SHARED_REGISTRIES.map((setting) => ({ setting, repository: asText(settingOf(chart, setting)) }))
    .find(({ repository }) => repository);
  if (!shared) return mentionsIn(Object(chart.settings), []);
  // A key at the top may be about something else than images, so it only casts doubt on the others.
  return shared.setting.startsWith('global.') || shared.setting === 'imageRegistry' ? [shared] : [{ setting: shared.setting }];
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
    hasUnseenImages: mentions.length === 0 || mentions.some(({ repository }) => !repository),
  };
}
