// Traces the paths from the control plane to webhooks and aggregated APIs, which it calls at the address and the port of their pods.
import { isInOverlay, partyOfPod } from './interfaces';
import { Callee, InsidePath } from '../../cluster/inside/model';
import { traceFromControlPlane } from '../../cluster/inside/trace';
import { obscuring, Observation } from '../../findings/finding';
import { listed } from '../../findings/phrases';
import { tcp } from '../../network/ports';
import { Topology } from '../../network/topology';
import { groupBy } from '../../util/collections';
import { Backend, ServiceEndpoint } from '../kubernetes-model';
import { LiveCluster } from '../model';
import { backendsIn, endpointsToJudge } from '../workloads';

export function calleeOf({ role, name, target, resources }: Backend): Callee {
  const ifUnreachable = role === 'webhook'
    ? `Kubernetes refuses the changes to ${resources.includes('*') ? 'any resource' : listed(resources, 4)} that the webhook should check`
    : 'the clients of that API get no answer, and the deletion of a namespace hangs';
  return { id: `${target?.namespace}/${target?.name}`, name, ifUnreachable };
}

/** A pod on Fargate, or in its node's network, shares its address with the kubelet. */
export const isKubelets = ({ address, port }: ServiceEndpoint, { kubernetes: { nodes = [] } }: LiveCluster): boolean =>
  nodes.some((node) => node.address === address && node.kubeletPort === port);

export function traceBackends(vpc: Topology, cluster: LiveCluster): { paths: InsidePath[]; gaps: Observation[] } {
  const paths: InsidePath[] = [];
  const gaps: Observation[] = [];
  for (const backend of backendsIn(cluster.kubernetes)) {
    const callee = calleeOf(backend);
    // No rule of a filter would help these.
    const reachable = endpointsToJudge(backend).filter((endpoint) => !isInOverlay(endpoint.address, cluster) && !isKubelets(endpoint, cluster));
    for (const alike of groupBy(reachable, ({ port }) => port)) {
      const servers = alike.flatMap((endpoint) => partyOfPod(endpoint, cluster) ?? []);
      paths.push(...traceFromControlPlane(vpc, cluster.controlPlane, callee, tcp(alike[0].port), servers));
      if (servers.length < alike.length) gaps.push(obscuring(['api-to-nodes'], `Could not trace the path to some pods of ${backend.name}, whose network interfaces EC2 did not show.`));
    }
  }
  return { paths, gaps };
}
