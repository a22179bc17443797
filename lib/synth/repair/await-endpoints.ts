import { STACK_TAG } from '../../network/model';
import { usesEndpoint } from '../deploy/network-changes';
import { DeployOrder } from '../deploy/order';
import { FailedCluster, SurveyedCluster } from '../survey';
import { Resource } from '../template/model';
import { field, items } from '../template/value';

/** Creates a repaired cluster after the endpoints of its own stack, and after those which the repair of another stack adds for it. */
export function awaitEndpoints(surveyed: SurveyedCluster | FailedCluster, candidates: Resource[], order: DeployOrder): void {
  const { resource: cluster } = surveyed.site;
  if (!cluster) return;
  for (const endpoint of candidates.filter(({ type }) => type === 'AWS::EC2::VPCEndpoint')) {
    if (endpoint.template.root === cluster.template.root) {
      order.require(cluster, endpoint);
    } else if (isFromRepair(endpoint) && !('error' in surveyed) && usesEndpoint(surveyed, endpoint)) {
      order.requireAcrossStacks(cluster, endpoint);
    }
  }
}

/** The tag also marks the endpoints of another release of this library in the same app. */
const isFromRepair = (endpoint: Resource) => items(endpoint.get('Tags')).some((tag) => field(tag, 'Key') === STACK_TAG);
