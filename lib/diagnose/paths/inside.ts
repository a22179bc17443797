// Traces the paths to the kubelets and to CoreDNS, between the network interfaces that the nodes and the pods really have.
import { traceBackends } from './backends';
import { InterfaceSettings, isInOverlay, ownInterfaceOf, partyOfPod, servingCoreDnsPods } from './interfaces';
import { InsidePath, KUBELET, KUBELET_PORT, Party } from '../../cluster/inside/model';
import { traceDns, traceFromControlPlane, unlessEveryHostIsBlocked, unlessOpen } from '../../cluster/inside/trace';
import { obscuring, Observation } from '../../findings/finding';
import { namesOf } from '../../findings/phrases';
import { knownOverIpv6 } from '../../network/ipv6';
import { tcp } from '../../network/ports';
import { Topology } from '../../network/topology';
import { groupBy } from '../../util/collections';
import { addonNamed } from '../addons';
import { coreDnsPod, groupsFitting, profilesSelecting } from '../coredns';
import { Group, LiveCluster } from '../model';
import { workloadsWith } from '../workloads';

export interface TracedInside {
  readonly paths: InsidePath[];
  /** What could not be traced. */
  readonly gaps: Observation[];
}

/** A node that has joined. */
interface JoinedNode {
  /** The name of its group, or "Fargate". */
  readonly host: string;
  readonly group?: Group;
  readonly id: string;
  readonly kubeletPort: number;
  /** Absent if EC2 did not show it. */
  readonly own?: InterfaceSettings;
  /** The interfaces from which its pods call CoreDNS. */
  readonly dnsClients: InterfaceSettings[];
}

const FARGATE = 'Fargate';

const hasDnsCache = ({ kubernetes }: LiveCluster) => workloadsWith('dns-cache', kubernetes).length > 0;

const dnsGap = (text: string) => obscuring(['dns'], text);

/** The result is absent if the VPC could not be read. */
export function traceInside(cluster: LiveCluster): TracedInside | undefined {
  const { network, controlPlane, isIpv6 } = cluster;
  if (!network) return undefined;
  const vpc = Topology.of(isIpv6 ? knownOverIpv6(network) : network);
  const nodes = [...instanceNodes(cluster), ...fargateNodes(cluster)];
  const toKubelets = groupBy(nodes, ({ kubeletPort }) => kubeletPort).flatMap((alike) =>
    traceFromControlPlane(vpc, controlPlane, KUBELET, tcp(alike[0].kubeletPort), partiesOf(alike, ({ own }) => (own ? [own] : []))));
  const dns = cluster.kubernetes.coreDns === undefined ? toWhereCoreDnsCanRun(vpc, nodes, cluster) : toCoreDnsPods(vpc, nodes, cluster);

  const unseen = nodes.filter(({ own }) => !own).map(({ host }) => ({ name: host }));
  const gaps = unseen.length > 0 ? [obscuring(['dns', 'api-to-nodes'],
    `Could not trace the paths inside the cluster for some nodes of ${namesOf(unseen)}, whose network interfaces EC2 did not show.`)] : [];
  const backends = traceBackends(vpc, cluster);
  const paths = [...toKubelets, ...backends.paths, ...dns.paths];
  return { paths: isIpv6 ? paths.map((path) => unlessOpen(path, { code: 'ipv6-pods' })) : paths, gaps: [...gaps, ...backends.gaps, ...dns.gaps] };
}

const isSame = (one: InterfaceSettings, other: InterfaceSettings) => one.subnetId === other.subnetId && `${one.groupIds}` === `${other.groupIds}`;

/** Hybrid nodes, and instances in another VPC, have notes of their own. */
function instanceNodes(cluster: LiveCluster): JoinedNode[] {
  const { groups, vpcId } = cluster;
  const joined = groups.flatMap((group) => group.members
    .filter(({ node, state, instance }) => (node ? node.computeType !== 'hybrid' : state === 'presumed') && (instance?.vpcId ?? vpcId) === vpcId)
    .map((member) => ({ group, ...member, own: ownInterfaceOf(member.instance) })));
  const hasCustomNetworking = joined.some(({ instance, own }) => own && instance?.podInterfaces.some((other) => !isSame(own, other)));
  return joined.map(({ group, id, node, instance, own }) => {
    const { podInterfaces = [] } = instance ?? {};
    // NodeLocal DNSCache asks from the node's own address. So would the first pod on a node that has no addresses for pods yet.
    const asksAsNode = hasDnsCache(cluster) || (podInterfaces.length === 0 && !hasCustomNetworking);
    const dnsClients = asksAsNode && own ? [own] : podInterfaces;
    // Each node of Auto Mode runs a DNS server of its own.
    return { host: group.name, group, id, kubeletPort: node?.kubeletPort ?? KUBELET_PORT, own, dnsClients: group.kind === 'auto-mode' ? [] : dnsClients };
  });
}

/** The node of a pod that has just ended stays listed for a while, and has no interface. */
function fargateNodes({ kubernetes: { nodes = [], fargateDnsClients }, podInterfaces = [] }: LiveCluster): JoinedNode[] {
  const byAddress = new Map(podInterfaces.flatMap((one) => one.addresses.map((address) => [address, one])));
  const clients = new Set(fargateDnsClients);
  return nodes.filter(({ computeType, ready }) => computeType === 'fargate' && ready === 'True').map(({ name, address = '', kubeletPort = KUBELET_PORT }) => {
    const own = byAddress.get(address);
    return { host: FARGATE, id: name, kubeletPort, own, dnsClients: own && clients.has(name) ? [own] : [] };
  });
}

function partiesOf(nodes: JoinedNode[], interfacesOf: (node: JoinedNode) => InterfaceSettings[]): Party[] {
  const all = nodes.flatMap((node) => interfacesOf(node).map(({ subnetId, groupIds }) => ({ node, subnetId, groupIds })));
  return groupBy(all, ({ node, subnetId, groupIds }) => `${node.host} ${subnetId} ${groupIds}`).map((alike) => {
    const [{ node, subnetId, groupIds }] = alike;
    const onlyNode = alike.every((other) => other.node === node) ? node.id : undefined;
    return { name: node.host, subnetIds: [subnetId], groupIds, onlyNode, isFargate: !node.group };
  });
}

function toCoreDns(vpc: Topology, nodes: JoinedNode[], servers: Party[], cluster: LiveCluster): InsidePath[] {
  const paths = traceDns(vpc, partiesOf(nodes, ({ dnsClients }) => dnsClients), servers, hasDnsCache(cluster));
  if (cluster.kubernetes.daemonSets) return paths;
  // The nodes may run NodeLocal DNSCache, and then need no UDP. That cannot be so where TCP is blocked too.
  const needsUdp = paths.some(({ traffic, trace }) => traffic.protocol === 'tcp' && trace.verdict === 'blocked');
  return paths.map((path) => (needsUdp || path.from.some(({ isFargate }) => isFargate) || path.trace.verdict !== 'blocked' ? path : unlessOpen(path, { code: 'unseen-dns-cache' })));
}

function toCoreDnsPods(vpc: Topology, nodes: JoinedNode[], cluster: LiveCluster): TracedInside {
  if (nodes.every(({ dnsClients }) => dnsClients.length === 0)) return { paths: [], gaps: [] };
  const pods = servingCoreDnsPods(cluster.kubernetes);
  const inVpc = pods.filter(({ address }) => !isInOverlay(address, cluster));
  const servers = inVpc.flatMap((pod) => partyOfPod(pod, cluster) ?? []);
  const gaps: Observation[] = [];
  if (inVpc.length < pods.length) gaps.push(dnsGap('Did not trace the paths to CoreDNS, because its pods have addresses of an overlay network, outside the VPC.'));
  if (servers.length < inVpc.length) gaps.push(dnsGap('Could not trace the paths to some pods of CoreDNS, whose network interfaces EC2 did not show.'));
  return { paths: toCoreDns(vpc, nodes, servers, cluster), gaps };
}

/** Without Kubernetes we do not know where CoreDNS runs. An instance that holds addresses for pods, or the add-on, shows that there is no overlay. */
function toWhereCoreDnsCanRun(vpc: Topology, nodes: JoinedNode[], cluster: LiveCluster): TracedInside {
  const { groups, controlPlane, autoMode, hasAllGroups } = cluster;
  const hasVpcCni = addonNamed(cluster, 'vpc-cni') || groups.some(({ members }) => members.some(({ instance }) => instance?.podInterfaces.length));
  if (nodes.every(({ dnsClients }) => dnsClients.length === 0)) return { paths: [], gaps: [] };
  if (!hasVpcCni || autoMode || !hasAllGroups || !cluster.hasAllProfiles) {
    return { paths: [], gaps: [dnsGap('Did not trace the paths to CoreDNS, because only Kubernetes can tell where it runs in this cluster.')] };
  }
  const fitting = new Set(addonNamed(cluster, 'coredns')?.setsTolerations ? groups : groupsFitting(coreDnsPod(), cluster));
  const servers = [
    ...partiesOf(nodes.filter(({ group }) => group && fitting.has(group)), ({ dnsClients }) => dnsClients),
    ...profilesSelecting(coreDnsPod(), cluster).map(({ name, subnetIds }) => ({ name, subnetIds, groupIds: [controlPlane.clusterGroupId] })),
  ];
  return { paths: unlessEveryHostIsBlocked(toCoreDns(vpc, nodes, servers, cluster), servers.length), gaps: [] };
}
