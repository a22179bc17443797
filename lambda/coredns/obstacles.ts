// What keeps CoreDNS from being ready at one moment, and which wait applies to it.
import { CoreDnsTask } from './contract';
import { ApiError } from '../../lib/kubernetes/client';
import { ConnectionFault } from '../../lib/kubernetes/connection';
import { failedPull, isPlaced, isReady, isReadyOnEc2, isStranded, State } from '../../lib/kubernetes/coredns-state';
import { Sighting, Wait } from '../shared/patience';

type ObstacleTask = Pick<CoreDnsTask, 'selectedByProfile' | 'nodes'>;

export const NOWHERE_TO_RUN = 'nowhere to run';
/** CoreDNS serves from an EC2 node, and only its other replicas have no place. That is a remark and no failure. */
export const SPARE_REPLICAS = 'spare replicas';

export const connectionObstacle = (host: string, fault: ConnectionFault, wait: Wait): Sighting =>
  ({ key: `connection ${fault}`, wait, waitingFor: `the Kubernetes API at ${host} to answer (${fault} fault)` });

export const apiObstacle = ({ action, status, message, isRejection }: ApiError): Sighting =>
  ({ key: `error ${status}`, wait: isRejection ? 'rejectedRequest' : 'progress', waitingFor: `the Kubernetes API to let us ${action} (${message})` });

/** @param previous What the attempt before this one found. */
export function podObstacle(state: State | undefined, { selectedByProfile, nodes }: ObstacleTask, previous: Sighting | undefined): Sighting {
  if (!state) return { key: 'no Deployment', wait: 'lateDeployment', waitingFor: 'the CoreDNS Deployment to exist' };
  const { pods, deployment } = state;
  if (pods.some(failedPull)) return { key: 'no image', wait: 'imagePull', waitingFor: 'the CoreDNS image to be pulled' };

  if (pods.some(isReadyOnEc2) && pods.some(isStranded)) {
    return { key: SPARE_REPLICAS, wait: 'provenDeadEnd', waitingFor: 'a node to take the other CoreDNS pods' };
  }

  // A rollout leaves no pods for a moment, which does not mean that the fault has cleared.
  const isStuck = !pods.some(isPlaced) && (pods.some(isStranded) || previous?.key === NOWHERE_TO_RUN);
  // If the app has nodes, they may still be joining.
  if (isStuck && nodes === 'no') {
    return { key: NOWHERE_TO_RUN, wait: selectedByProfile === 'no' ? 'provenDeadEnd' : 'lateWebhook', waitingFor: 'Fargate to take the CoreDNS pods' };
  }
  return { key: 'not ready', wait: 'progress', waitingFor: `CoreDNS to be ready (${pods.filter(isReady).length} of ${deployment.spec.replicas} pods are)` };
}
