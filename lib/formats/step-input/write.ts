import { StepInput, StoredFeature, VERSION } from './schema';
import { runtimeOf } from '../../cluster/callers';
import { Caller, Cluster, Feature } from '../../cluster/model';
import { hostOf, isHttps } from '../../cluster/services';
import { byId, groupBy, latestBy, unique } from '../../util/collections';
import { AppView } from '../steps/app-view';

/** Numbers the values in the order in which they first come. Equal values get one number. */
class Table<Value> {
  public readonly values: Value[] = [];
  private readonly indexes = new Map<string, number>();

  public readonly indexOf = (value: Value): number => {
    const key = JSON.stringify(value);
    if (!this.indexes.has(key)) this.indexes.set(key, this.values.push(value) - 1);
    return this.indexes.get(key)!;
  };
}

export function writeStepInput(cluster: Cluster, view: AppView): StepInput {
  const { region, account, centralEndpoints, repairableBy } = cluster;
  const { makes, endpointServices, dnsZones, warnings } = view;
  const [subnetIds, places] = [new Table<string>(), new Table<StepInput['places'][number]>()];
  const placeOf = ({ subnetIds: ids, groupIds, publicIp, proxied, hasOnlyHttpProxy, audience }: Caller) =>
    places.indexOf({ subnets: ids?.map(subnetIds.indexOf), groupIds, publicIp, proxied, hasOnlyHttpProxy, reader: audience });

  const controlPlane = controlPlaneOf(cluster, subnetIds);
  const placed = cluster.callers.map((caller) => ({ needs: needsOf(caller), place: placeOf(caller) }));
  const callers = groupBy(placed, ({ needs }) => JSON.stringify(needs))
    .map((alike) => ({ ...alike[0].needs, places: unique(alike.map(({ place }) => place)) }));
  const views = byId(view.subnets);
  return {
    version: VERSION,
    region,
    account,
    centralEndpoints,
    repairableBy,
    subnets: subnetIds.values.map((id) => views.get(id) ?? { id }),
    controlPlane,
    places: places.values,
    callers,
    network: { makes, endpointServices, dnsZones, warnings },
  };
}

function controlPlaneOf({ controlPlane }: Cluster, subnetIds: Table<string>): StepInput['controlPlane'] {
  if (!controlPlane) return undefined;
  const { otherGroupIds, privateAccess, publicAccess, publicCidrs, isIpv6, onOutpost } = controlPlane;
  return { subnets: controlPlane.subnetIds.map(subnetIds.indexOf), otherGroupIds, privateAccess, publicAccess, publicCidrs, isIpv6, onOutpost };
}

/** The detail of a function is its job. That of any other caller is a name, which may come from its construct path. */
function needsOf(caller: Caller): Omit<StepInput['callers'][number], 'places'> {
  const { kind, detail, undecided, features = [] } = caller;
  return { kind, job: runtimeOf(caller) === 'lambda' ? detail : undefined, undecided, features: features.length > 0 ? featuresOf(features) : undefined };
}

function featuresOf(features: Feature[]): StoredFeature[] {
  const charts = features.filter((feature) => feature.kind === 'chart');
  const others = features.filter((feature) => feature.kind !== 'chart')
    .map((feature): StoredFeature => (feature.kind === 'image' ? { kind: 'image', ...repositoryOf(feature) } : feature));
  return [
    ...groupBy(charts, (chart) => JSON.stringify(repositoryOf(chart)))
      .map((alike): StoredFeature => ({ kind: 'charts', names: unique(alike.map(({ name }) => name)), ...repositoryOf(alike[0]) })),
    ...latestBy(others, (feature) => JSON.stringify(feature)),
  ];
}

/** The scheme is not stored. A repository that is not reached by HTTPS can fail no deployment, and so is stored as undecided. */
function repositoryOf({ repository, undecided }: Extract<Feature, { repository: string }>) {
  return { host: hostOf(repository), isPlainHttp: /^http:/i.test(repository) || undefined, undecided: undecided || !isHttps(repository) || undefined };
}
