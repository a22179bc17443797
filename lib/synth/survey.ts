import { IVpc } from 'aws-cdk-lib/aws-ec2';
import { IConstruct } from 'constructs';
import { readCluster } from './cluster';
import { ClusterSite, findClusters } from './cluster/sites';
import { AppIndex, ReadOptions } from './template/app-index';
import { AppVpc, readVpc } from './vpc';
import { evaluateId, ifGiven, importedVpcs } from './vpc/imported';
import { assess, Assessment } from '../cluster/assessment';
import { Cluster } from '../cluster/model';
import { groupBy } from '../util/collections';

export interface SurveyedCluster {
  readonly site: ClusterSite;
  readonly cluster: Cluster;
  readonly vpc: AppVpc;
  /** On a lookup's first pass, the VPC is made up. */
  readonly isDummy: boolean;
  /** Traces the cluster's paths, once for all the phases that ask. */
  readonly assess: () => Assessment;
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

/** The read phase. It reads every cluster of an App or Stage, and each VPC once for all the clusters in it. */
export function read(stage: IConstruct, options: ReadOptions): Reading {
  const app = new AppIndex(stage, options);
  return { app, clusters: survey(app) };
}

function survey(app: AppIndex): (SurveyedCluster | FailedCluster)[] {
  const failed: FailedCluster[] = [];
  const attempt = <T>(sites: ClusterSite[], work: () => T[]): T[] => {
    try {
      return work();
    } catch (error) {
      failed.push(...sites.map((site) => ({ site, error })));
      return [];
    }
  };

  const clusters = findClusters(app).flatMap((site) =>
    attempt([site], () => {
      const cluster = readCluster(site);
      return [{ site, cluster, vpcId: vpcIdOf(site, cluster) }];
    }),
  );
  const surveyed = groupBy(clusters, ({ vpcId }) => vpcId).flatMap((neighbours) =>
    attempt(
      neighbours.map(({ site }) => site),
      () => {
        const [
          {
            vpcId,
            site: { template },
          },
        ] = neighbours;
        const vpc = readVpc(vpcId, template, {
          ofCallers: neighbours.flatMap(({ cluster }) => [
            ...(cluster.controlPlane?.otherGroupIds ?? []),
            ...cluster.callers.flatMap((caller) => caller.groupIds),
          ]),
          ofClusters: neighbours.flatMap(({ cluster }) => cluster.controlPlane?.clusterGroupId ?? []),
        });
        const isDummy = importedVpcs(app).vpcs.get(vpcId)?.isDummy ?? false;
        return neighbours.map(({ site, cluster }) => ({
          site, cluster, vpc, isDummy, assess: () => app.remember(`paths of ${site.anchor.node.path}`, () => assess(cluster, vpc.network)),
        }));
      },
    ),
  );
  return [...surveyed, ...failed];
}

/** A cluster names its subnets and groups, but not its VPC. */
function vpcIdOf({ anchor, template }: ClusterSite, { controlPlane, callers }: Cluster): string {
  const { app } = template;
  const subnetIds = [...(controlPlane?.subnetIds ?? []), ...callers.flatMap((caller) => caller.subnetIds ?? [])];
  const vpcOf = (id: string) => app.resource(id)?.text('VpcId') ?? importedVpcs(app).vpcOfSubnet.get(id);
  return (
    subnetIds.map(vpcOf).find(Boolean) ??
    evaluateId(
      template,
      ifGiven(() => (anchor as { vpc?: IVpc }).vpc?.vpcId),
    ) ??
    controlPlane?.otherGroupIds.map(vpcOf).find(Boolean) ??
    template.unknown('unknown', ['VPC of', anchor.node.path])
  );
}
