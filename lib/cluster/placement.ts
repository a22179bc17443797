// Where a pod can run. The rules about CoreDNS and about charts both ask here.
import { Chart, Contents, Host, NodeGroup, Webhook } from './contents';
import { KUBELET_PORT } from './inside/model';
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

const profilesTaking = (pod: PodTraits, hosts: Host[]) => hosts.filter((host) => host.kind === 'profile' && canRun(pod, host) === 'yes');

/** Every host on which the pod may land. */
export function possibleHosts(pod: PodTraits, hosts: Host[]): Host[] {
  const profiles = profilesTaking(pod, hosts);
  return profiles.length > 0 ? profiles : hosts.filter((host) => takes(host, pod) !== 'no');
}

/** The hosts on which nothing is known, or suspected, to keep the pod from landing. Auto Mode has pools and nodes that we cannot see. */
export function sureHosts(pod: PodTraits, hosts: Host[]): Host[] {
  const profiles = profilesTaking(pod, hosts);
  if (profiles.length > 0) return profiles;
  const mayGoElsewhere = pod.mayAvoidNodes || hosts.some((host) => host.kind === 'profile' && takes(host, pod) !== 'no');
  return mayGoElsewhere ? [] : hosts.filter((host) => host.kind === 'nodes' && takes(host, pod) === 'yes');
}

/** Whether the host is a profile that was made for these pods alone. A whole namespace that Kubernetes makes is meant for others too. */
export function holdsOnly(pods: PodTraits[], host: Host): boolean {
  return host.kind === 'profile' && host.selectors.every((selector) => {
    const isNarrow = Object.keys(selector.labels).length > 0 || !['default', 'kube-system'].includes(selector.namespace);
    return isNarrow && pods.some((pod) => pod.namespace === selector.namespace && selects([selector], pod) === 'yes');
  });
}

/**
 * The hosts on which the webhook finds its port taken by the kubelet. A Fargate pod shares its address with its kubelet, and so does a
 * pod in its node's network: https://cert-manager.io/docs/installation/compatibility/
 */
export function hostsOnKubeletPort({ port, pod, usesHostNetwork }: Webhook, hosts: Host[]): Host[] {
  if (port !== KUBELET_PORT) return [];
  return usesHostNetwork === 'yes' ? possibleHosts(pod, hosts) : profilesTaking(pod, hosts);
}
