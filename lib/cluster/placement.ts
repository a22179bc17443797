// Where a pod can run. The rules about CoreDNS and about charts both ask here.
import { Chart, Contents, Host, NodeGroup } from './contents';
import { PodTraits, selects } from './selectors';
import { Taint, tolerates } from './taints';
import { all, Answer, any, not } from '../network/answer';

export function canRun(pod: PodTraits, host: Host): Answer {
  return all([host.exists, takes(host, pod)]);
}

function takes(host: Host, pod: PodTraits): Answer {
  switch (host.kind) {
    case 'profile':
      return pod.isKeptOffFargate ? 'no' : selects(host.selectors, pod);
    case 'nodes':
      return all([fitsSystem(pod, host), ...host.taints?.map((taint) => isTolerated(taint, pod)) ?? ['maybe' as const]]);
    case 'auto-mode':
      // The other built-in pool is tainted, and we cannot see the user's own pools.
      return host.pools.includes('general-purpose') ? 'yes' : 'maybe';
    case 'unseen':
      return 'maybe';
  }
}

const fitsSystem = ({ needsLinux }: PodTraits, { isWindows }: NodeGroup): Answer => any([not(isWindows), needsLinux ? 'no' : 'maybe']);

export const isTolerated = (taint: Taint, { tolerations }: PodTraits): Answer =>
  any([tolerations ? tolerates(tolerations, taint) : 'maybe', taint.mayBeRemoved ? 'maybe' : 'no']);

/** Whether the host can run CoreDNS. Auto Mode always can, because it runs CoreDNS as a service on each of its nodes. */
export function canRunCoreDns(pod: PodTraits, host: Host): Answer {
  if (host.kind === 'auto-mode') return host.exists;
  return host.kind === 'unseen' && host.needsCoreDns ? 'no' : canRun(pod, host);
}

/** Whether the cluster's profiles can run CoreDNS, and whether its nodes can. */
export function placesOfCoreDns(pod: PodTraits, hosts: Host[]): { onFargate: Answer; onNodes: Answer } {
  const onAny = (some: Host[]) => any(some.map((host) => canRunCoreDns(pod, host)));
  return { onFargate: onAny(hosts.filter(({ kind }) => kind === 'profile')), onNodes: onAny(hosts.filter(({ kind }) => kind !== 'profile')) };
}

/** Whether some host can run the chart's pods while Helm waits for them. */
export const canStart = ({ pod, laterHostIds }: Chart, { hosts }: Contents): Answer =>
  any(hosts.filter(({ id }) => !laterHostIds.includes(id)).map((host) => canRun(pod, host)));

/** The hosts on which the pod is likely to run. A profile that selects a pod always takes it, even if there are nodes. */
export function likelyHosts(pod: PodTraits, hosts: Host[]): Host[] {
  const takers = hosts.filter((host) => takes(host, pod) === 'yes');
  const profiles = takers.filter((host) => host.kind === 'profile' && host.exists === 'yes');
  if (profiles.length > 0) return profiles;
  return takers.length > 0 ? takers : hosts.filter((host) => takes(host, pod) === 'maybe');
}
