// The connections inside a cluster that an app defines. Synth does not know where a pod will land, so it traces every host that can take it.
import { Callee, InsidePath, KUBELET, KUBELET_PORT, Party } from './model';
import { traceDns, traceFromControlPlane, traceToCoreDns, unlessEveryHostIsBlocked, unlessOpen } from './trace';
import { knownOverIpv6 } from '../../network/ipv6';
import { Network } from '../../network/model';
import { ALL_TCP, ALL_UDP, tcp } from '../../network/ports';
import { Topology } from '../../network/topology';
import { unseen } from '../../network/trace';
import { subnetsOf } from '../assessment';
import { CALLERS } from '../callers';
import { Contents, Host, Webhook } from '../contents';
import { Cluster, ControlPlane } from '../model';
import { hostsOnKubeletPort, holdsOnly, possibleHosts, sureHosts } from '../placement';
import { PodTraits } from '../selectors';

interface HostParty extends Party {
  readonly host: Host;
  readonly callsCoreDns: boolean;
}

interface Inside {
  readonly vpc: Topology;
  readonly controlPlane: ControlPlane;
  readonly contents: Contents;
  readonly parties: HostParty[];
}

/** The result is absent for a cluster that the app only imports. */
function insideOf(cluster: Cluster, network: Network): Inside | undefined {
  const { controlPlane, contents } = cluster;
  if (!controlPlane || !contents) return undefined;
  const vpc = Topology.of(controlPlane.isIpv6 ? knownOverIpv6(network) : network);
  const callers = new Map(cluster.callers.filter(({ kind }) => CALLERS[kind].inside).map((caller) => [caller.startedBy?.[0], caller]));
  const parties = contents.hosts.flatMap((host): HostParty[] => {
    const caller = callers.get(host.id);
    return caller ? [{
      host,
      name: host.name,
      subnetIds: subnetsOf(caller, cluster, vpc).map(({ id }) => id),
      groupIds: caller.groupIds,
      isFargate: host.kind === 'profile',
      onlyNode: host.kind === 'nodes' && host.maxSize === 1 ? host.id : undefined,
      callsCoreDns: CALLERS[caller.kind].inside?.includes('coredns') ?? false,
    }] : [];
  });
  return { vpc, controlPlane, contents, parties };
}

export function traceInside(cluster: Cluster, network: Network): InsidePath[] {
  const inside = insideOf(cluster, network);
  if (!inside) return [];
  const { hosts, webhooks } = inside.contents;
  // The kubelet answers on the port of such a webhook, so to open that port would not help.
  const reachable = webhooks.filter((webhook) => webhook.isCalled && hostsOnKubeletPort(webhook, hosts).length === 0);
  return [...toKubelets(inside), ...reachable.flatMap((webhook) => toWebhook(webhook, inside)), ...toCoreDns(inside)]
    .map((path) => (inside.controlPlane.isIpv6 ? unlessOpen(path, { code: 'ipv6-pods' }) : path));
}

/** The paths that the webhook would have on another port. */
export function traceWebhookOn(port: number, webhook: Webhook, cluster: Cluster, network: Network): InsidePath[] {
  const inside = insideOf(cluster, network);
  return inside ? toWebhook({ ...webhook, port }, inside) : [];
}

function toKubelets({ vpc, controlPlane, parties, contents: { podNetwork } }: Inside): InsidePath[] {
  const trace = (some: Party[]) => traceFromControlPlane(vpc, controlPlane, KUBELET, tcp(KUBELET_PORT), some);
  if (!podNetwork.hasGroupPolicies) return trace(parties);
  // A Fargate pod shares its network interface with its kubelet.
  const onFargate = trace(parties.filter(({ host }) => host.kind === 'profile')).map((path) => unlessOpen(path, { code: 'group-policies' }));
  return [...trace(parties.filter(({ host }) => host.kind !== 'profile')), ...onFargate];
}

function toWebhook(webhook: Webhook, inside: Inside): InsidePath[] {
  const { vpc, controlPlane, contents: { podNetwork } } = inside;
  const { port, pod, usesHostNetwork } = webhook;
  const callee: Callee = { id: webhook.softwareName, name: `the ${webhook.server.role} of ${webhook.name}`, ifUnreachable: webhook.server.ifUnreachable };
  return onHostsOf(pod, inside, (servers) => {
    const paths = traceFromControlPlane(vpc, controlPlane, callee, port === undefined ? ALL_TCP : tcp(port), servers)
      .map((path) => (port === undefined ? unlessOpen(path, { code: 'unknown-port' }) : path));
    if (usesHostNetwork === 'yes') return paths;
    // The control plane cannot reach an address of an overlay, however open the network is.
    const { otherCni } = podNetwork;
    if (otherCni && servers.some(({ host }) => host.kind === 'nodes')) return paths.map((path) => ({ ...path, trace: unseen({ code: 'other-cni', cni: otherCni }) }));
    return allowForPodInterfaces(paths, inside);
  });
}

function toCoreDns(inside: Inside): InsidePath[] {
  const { vpc, parties, contents: { coreDns, podNetwork: { otherCni, hasNodeLocalDns }, podsWithoutCoreDns } } = inside;
  if (!coreDns) return [];
  const callers = parties.filter(({ callsCoreDns, host }) => callsCoreDns && !holdsOnly([coreDns.pod, ...podsWithoutCoreDns], host));
  return onHostsOf(coreDns.pod, inside, (servers) => {
    if (!otherCni) return allowForPodInterfaces(traceDns(vpc, callers, servers, hasNodeLocalDns), inside);
    // An overlay sends the queries through a tunnel, whose port we do not know.
    return [ALL_UDP, ALL_TCP].flatMap((traffic) => traceToCoreDns(vpc, callers, servers, traffic))
      .map((path) => unlessOpen(path, { code: 'other-cni', cni: otherCni }));
  });
}

/** Synth traces a pod by the subnets and the security groups of its host, and these settings give it others. */
function allowForPodInterfaces(paths: InsidePath[], { parties, contents: { podNetwork } }: Inside): InsidePath[] {
  if (podNetwork.hasCustomNetworking && parties.some(({ host }) => host.kind === 'nodes')) {
    return paths.map((path) => ({ ...path, trace: unseen({ code: 'custom-networking' }) }));
  }
  return podNetwork.hasGroupPolicies ? paths.map((path) => unlessOpen(path, { code: 'group-policies' })) : paths;
}

/** A block counts on a host that is sure to be offered the pod. On any other it counts only if the pod would meet one wherever it ran. */
function onHostsOf(pod: PodTraits, { parties, contents: { hosts } }: Inside, trace: (servers: HostParty[]) => InsidePath[]): InsidePath[] {
  const [sure, possible] = [new Set(sureHosts(pod, hosts)), new Set(possibleHosts(pod, hosts))];
  const ofSure = sure.size > 0 ? trace(parties.filter(({ host }) => sure.has(host))) : [];
  const others = parties.filter(({ host }) => possible.has(host) && !sure.has(host));
  return others.length > 0 ? [...ofSure, ...unlessEveryHostIsBlocked(trace(others), possible.size)] : ofSure;
}
