// Finds the network interface that holds the address of a pod.
import { Party } from '../../cluster/inside/model';
import { isReady } from '../../kubernetes/coredns-state';
import { isCidr, isIn } from '../../network/addresses';
import { Network } from '../../network/model';
import { Kubernetes } from '../kubernetes-model';
import { Group, Instance, LiveCluster, Member, NetworkInterface } from '../model';
import { backendsIn, endpointsToJudge } from '../workloads';

export interface PlacedPod {
  readonly nodeName: string;
  readonly address: string;
}

export type InterfaceSettings = Pick<NetworkInterface, 'subnetId' | 'groupIds'>;

/** A pod of an overlay network has an address outside the VPC. */
export const isInVpc = (address: string, { cidrs }: Network): boolean => isIn(cidrs, address);

/** The result is false if we cannot tell. The pods of hybrid nodes are outside the VPC too, but the cluster is told their ranges. */
export const isInOverlay = (address: string, { network, remoteCidrs }: LiveCluster): boolean =>
  isCidr(`${address}/32`) && network !== undefined && network.cidrs.length > 0 && !isIn([...network.cidrs, ...remoteCidrs], address);

/** Only a pod that is ready gets queries. */
export const servingCoreDnsPods = ({ coreDns, dnsService }: Kubernetes): PlacedPod[] =>
  (dnsService?.endpoints.length && dnsService.endpoints) || (coreDns?.state.allPods ?? []).filter(isReady)
    .flatMap(({ spec: { nodeName }, status: { podIP } }) => (nodeName && podIP ? [{ nodeName, address: podIP }] : []));

/** The pods that other parts of the cluster call. */
export const calledPods = (kubernetes: Kubernetes): PlacedPod[] =>
  [...servingCoreDnsPods(kubernetes), ...backendsIn(kubernetes).flatMap(endpointsToJudge)];

export function ownInterfaceOf(instance: Instance | undefined): InterfaceSettings | undefined {
  return instance?.subnetId && instance.groupIds.length > 0 ? { subnetId: instance.subnetId, groupIds: instance.groupIds } : undefined;
}

const interfaceHolding = (address: string, { instance }: Member) =>
  instance?.podInterfaces.find(({ addresses, prefixes }) => addresses.includes(address) || isIn(prefixes, address));

/** The instance on which the pod runs. If the nodes could not be listed, its address tells. */
export function memberHosting({ nodeName, address }: PlacedPod, groups: Group[]): Member | undefined {
  return groups.flatMap(({ members }) => members).find((member) => (member.node ? member.node.name === nodeName : interfaceHolding(address, member)));
}

/** The result is absent unless the pod's own instance holds its address. */
export function interfaceOnNode(pod: PlacedPod, groups: Group[]): InterfaceSettings | undefined {
  const member = memberHosting(pod, groups);
  // A pod in its node's network uses the node's own interface. So does every pod of an IPv6 cluster.
  return member && (member.node?.address === pod.address || pod.address.includes(':') ? ownInterfaceOf(member.instance) : interfaceHolding(pod.address, member));
}

/** The result is absent if EC2 did not show the pod's interface. */
export function partyOfPod(pod: PlacedPod, { groups, podInterfaces = [], kubernetes: { nodes } }: LiveCluster): Party | undefined {
  const found = interfaceOnNode(pod, groups) ?? podInterfaces.find(({ addresses }) => addresses.includes(pod.address));
  const member = memberHosting(pod, groups);
  const isOnFargate = nodes?.some(({ name, computeType }) => name === pod.nodeName && computeType === 'fargate');
  const name = groups.find(({ members }) => member && members.includes(member))?.name ?? (isOnFargate ? 'Fargate' : pod.nodeName);
  return found && { name, subnetIds: [found.subnetId], groupIds: found.groupIds, onlyNode: member?.id ?? pod.nodeName };
}
