import { IVpc } from 'aws-cdk-lib/aws-ec2';
import { readCluster } from './cluster';
import { ClusterSite, findClusters } from './cluster/sites';
import { AppIndex } from './template/app-index';
import { AppVpc, readVpc } from './vpc';
import { evaluateId, ifGiven, importedVpcs } from './vpc/imported';
import { Cluster } from '../cluster/model';
import { groupBy } from '../util/collections';

export interface SurveyedCluster {
  readonly site: ClusterSite;
  readonly cluster: Cluster;
  readonly vpc: AppVpc;
  /** On a lookup's first pass, the VPC is made up. */
  readonly isDummy: boolean;
}

/** A cluster that could not be read. */
export interface FailedCluster {
  readonly site: ClusterSite;
  readonly error: unknown;
}

/** Reads every cluster of the app, and each VPC once for all the clusters in it. */
export function survey(app: AppIndex): (SurveyedCluster | FailedCluster)[] {
  const failed: FailedCluster[] = [];
  const attempt = <T>(sites: ClusterSite[], read: () => T[]): T[] => {
    try {
      return read();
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
        return neighbours.map(({ site, cluster }) => ({ site, cluster, vpc, isDummy }));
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
