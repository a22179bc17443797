import { readReleasedInput } from './released';
import { parseProperty, StepInput, StoredFeature } from './schema';
import { Caller, Cluster, Feature } from '../../cluster/model';
import { AppView } from '../steps/app-view';
import { CheckProperties, CLUSTER_GROUP } from '../steps/properties';

/** What a check knows of the app. */
export interface KnownApp {
  readonly cluster: Cluster;
  /** Absent in format 1. */
  readonly view?: AppView;
}

/** Reads any version of the input. The result is absent if synth could not work it out. Throws if it is malformed. */
export function readStepInput(properties: Partial<CheckProperties>): KnownApp | undefined {
  if (!properties.Input) return readReleasedInput(properties);
  const { version, subnets, controlPlane, places, callers, network, ...cluster } = parseProperty(StepInput, 'Input', properties.Input);
  const idsAt = (indexes: number[]) => indexes.flatMap((index) => subnets[index].id.split(','));

  const callersAt = ({ kind, job, undecided, features = [], places: indexes }: StepInput['callers'][number]) => indexes.map((index): Caller => {
    const { subnets: own, reader: audience, ...place } = places[index];
    return { kind, detail: job, undecided, features: features.flatMap(featuresOf), subnetIds: own && idsAt(own), audience, ...place };
  });
  const withIds = ({ subnets: own, ...settings }: NonNullable<StepInput['controlPlane']>) => ({ ...settings, subnetIds: idsAt(own), clusterGroupId: CLUSTER_GROUP });
  return {
    cluster: { ...cluster, controlPlane: controlPlane && withIds(controlPlane), callers: callers.flatMap(callersAt) },
    view: { ...network, subnets },
  };
}

function featuresOf(feature: StoredFeature): Feature[] {
  if (feature.kind !== 'charts' && feature.kind !== 'image') return [feature];
  const { host, isPlainHttp, undecided } = feature;
  const repository = isPlainHttp ? `http://${host}` : host;
  return feature.kind === 'image' ? [{ kind: 'image', repository, undecided }] : feature.names.map((name) => ({ kind: 'chart', name, repository, undecided }));
}
