import { IVpc } from 'aws-cdk-lib/aws-ec2';
import { IConstruct } from 'constructs';
import { readCluster } from './cluster';
import { ClusterSite, findClusters, TYPES } from './cluster/sites';
import { ReadOptions, StageIndex } from './template/app-index';
import { AppIndex } from './template/model';
import { AppVpc, PartsInUse, readVpc } from './vpc';
import { evaluateId, ifGiven, importedVpcs } from './vpc/imported';
import { assess, Assessment } from '../cluster/assessment';
import { InsidePath } from '../cluster/inside/model';
import { traceInside } from '../cluster/inside/planned';
import { Cluster } from '../cluster/model';
import { Network } from '../network/model';
import { indexBy, unique } from '../util/collections';

export interface SurveyedCluster {
  readonly site: ClusterSite;
  readonly cluster: Cluster;
  readonly vpc: AppVpc;
  /** Whether the VPC is the dummy that CDK makes up on the first pass of a lookup. */
  readonly isDummy: boolean;
  /** Traces the cluster's paths, once for all the phases that ask. */
  readonly assess: () => Assessment;
  readonly traceInside: () => InsidePath[];
}

/** A cluster that could not be read. */
export interface FailedCluster {
  readonly site: ClusterSite;
  readonly error: unknown;
}

export interface Reading {
  readonly app: AppIndex;
  readonly clusters: (SurveyedCluster | FailedCluster)[];
}

type Located = Pick<SurveyedCluster, 'site' | 'cluster'> & { readonly vpcId: string };

type Options = Omit<ReadOptions, 'clusterTypes'>;

export const indexOf = (stage: IConstruct, options: Options): AppIndex => new StageIndex(stage, { ...options, clusterTypes: TYPES.cluster });

/** The read phase. It reads every cluster of an App or Stage, and reads each VPC once for all the clusters in it. */
export function read(stage: IConstruct, options: Options): Reading {
  const app = indexOf(stage, options);
  const located: Located[] = [];
  const clusters: Reading['clusters'] = [];
  for (const site of findClusters(app)) {
    try {
      const cluster = readCluster(site);
      located.push({ site, cluster, vpcId: vpcIdOf(site, cluster) });
    } catch (error) {
      clusters.push({ site, error });
    }
  }
  for (const [vpcId, neighbours] of indexBy(located, (one) => one.vpcId)) {
    try {
      clusters.push(...surveyVpc(vpcId, neighbours));
    } catch (error) {
      clusters.push(...neighbours.map(({ site }) => ({ site, error })));
    }
  }
  return { app, clusters };
}

function surveyVpc(vpcId: string, neighbours: Located[]): SurveyedCluster[] {
  const [{ site: { template, template: { app } } }] = neighbours;
  const used = partsUsedBy(neighbours.map(({ cluster }) => cluster));
  const vpc = readVpc(vpcId, template, { ...used, subnetIds: used.subnetIds.filter((id) => (vpcOf(app, id) ?? vpcId) === vpcId) });
  const isDummy = importedVpcs(app).vpcs.get(vpcId)?.isDummy ?? false;
  return neighbours.map((located) => {
    const { site, cluster } = located;
    const trace = () => assess(cluster, vpc.network, otherNetworksOf(located));
    return {
      site,
      cluster,
      vpc,
      isDummy,
      assess: () => app.remember(`paths of ${site.anchor.node.path}`, trace),
      traceInside: () => app.remember(`paths inside ${site.anchor.node.path}`, () => traceInside(cluster, vpc.network)),
    };
  });
}

const partsUsedBy = (clusters: Cluster[]): PartsInUse => ({
  subnetIds: unique(clusters.flatMap(({ controlPlane, callers }) => [controlPlane, ...callers].flatMap((user) => user?.subnetIds ?? []))),
  callerGroupIds: clusters.flatMap(({ controlPlane, callers }) =>
    [...controlPlane?.otherGroupIds ?? [], ...callers.flatMap(({ groupIds }) => groupIds)]),
  clusterGroupIds: clusters.flatMap(({ controlPlane }) => controlPlane?.clusterGroupId ?? []),
});

/** A function can be in another VPC than its cluster, as when a property injector puts it there. */
function otherNetworksOf({ site: { template }, cluster, vpcId }: Located): Network[] {
  const vpcIds = cluster.callers.flatMap(({ subnetIds = [] }) => subnetIds).flatMap((id) => vpcOf(template.app, id) ?? []);
  const used = { ...partsUsedBy([cluster]), subnetIds: [], clusterGroupIds: [] };
  return unique(vpcIds).filter((id) => id !== vpcId).map((id) => readVpc(id, template, used).network);
}

export const vpcOf = (app: AppIndex, subnetOrGroupId: string): string | undefined =>
  app.resource(subnetOrGroupId)?.text('VpcId') ?? importedVpcs(app).vpcOfSubnet.get(subnetOrGroupId);

/** A cluster names its subnets and its security groups, but not its VPC. */
function vpcIdOf({ anchor, template }: ClusterSite, { controlPlane, callers }: Cluster): string {
  const vpcOfAny = (ids: string[] = []) => ids.map((id) => vpcOf(template.app, id)).find(Boolean);
  return vpcOfAny([...controlPlane?.subnetIds ?? [], ...callers.flatMap((caller) => caller.subnetIds ?? [])])
    ?? evaluateId(template, ifGiven(() => (anchor as { vpc?: IVpc }).vpc?.vpcId))
    ?? vpcOfAny(controlPlane?.otherGroupIds)
    ?? template.unknown('unknown', ['VPC of', anchor.node.path]);
}
