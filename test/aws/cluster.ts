import { Cluster } from '../../lib/cluster/model';
import { CLUSTER_GROUP } from '../../lib/formats/steps/properties';
import { MOTO_ACCOUNT } from '../lab/moto';

export const REGION = 'eu-west-1';

/** What synth makes of a stock Fargate cluster in these subnets. */
export function fargateCluster(subnetIds: string[], overrides: Partial<Cluster> = {}): Cluster {
  const groupIds = [CLUSTER_GROUP];
  return {
    version: '1.35',
    region: REGION,
    account: MOTO_ACCOUNT,
    controlPlane: { subnetIds, clusterGroupId: CLUSTER_GROUP, otherGroupIds: [], privateAccess: true, publicCidrs: ['0.0.0.0/0'] },
    callers: [
      { kind: 'kubectl-handler', subnetIds, groupIds },
      { kind: 'kubectl-framework', subnetIds, groupIds },
      { kind: 'fargate-pods', detail: 'profile "default"', groupIds },
    ],
    ...overrides,
  };
}
