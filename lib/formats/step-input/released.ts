// Formats 1 and 2 of the input, which stand in the properties `Cluster` and `AppView`. An upgrade sends them as the old properties, and
// its rollback as the new ones. Format 1 has no `AppView`.
import * as v from 'valibot';
import { callerKind, clusterFields, controlPlaneFields, flag, networkFields, parseProperty, placeFields, plainFeatures, texts } from './schema';
import { Cluster } from '../../cluster/model';
import { AppView } from '../steps/app-view';
import { CheckProperties } from '../steps/properties';

const Feature = v.variant('kind', [
  v.object({ kind: v.literal('chart'), name: v.string(), repository: v.string(), undecided: flag }),
  v.object({ kind: v.literal('image'), repository: v.string(), undecided: flag }),
  ...plainFeatures,
]);

const StoredCluster = v.object({
  ...clusterFields,
  controlPlane: v.optional(v.object({ subnetIds: texts, clusterGroupId: v.string(), ...controlPlaneFields })),
  callers: v.array(v.object({
    kind: callerKind,
    detail: v.optional(v.string()),
    subnetIds: v.optional(texts),
    undecided: flag,
    features: v.optional(v.array(Feature)),
    ...placeFields,
  })),
});

const StoredView = v.object({
  ...networkFields,
  subnets: v.array(v.object({ id: v.string(), isPublic: flag, blocked: v.optional(texts) })),
  subnetNames: v.optional(v.array(v.object({ id: v.string(), name: v.string(), path: v.optional(v.string()) }))),
});

export function readReleasedInput(properties: Partial<CheckProperties>): { cluster: Cluster; view?: AppView } | undefined {
  if (!properties.Cluster) return undefined;
  const cluster = parseProperty(StoredCluster, 'Cluster', properties.Cluster);
  return {
    cluster: { ...cluster, callers: cluster.callers.map(({ reader: audience, ...caller }) => ({ ...caller, audience })) },
    view: properties.AppView ? parseProperty(StoredView, 'AppView', properties.AppView) : undefined,
  };
}
