// Finds the network interface that holds the address of a pod.
import { isReady } from '../../kubernetes/coredns-state';
import { addressesOf, isCidr, overlap } from '../../network/addresses';
import { Network } from '../../network/model';
import { Group, Instance, Kubernetes, Member, NetworkInterface } from '../model';

export interface PlacedPod {
  readonly nodeName: string;
  readonly address: string;
}

export type InterfaceSettings = Pick<NetworkInterface, 'subnetId' | 'groupIds'>;

const isIn = (cidrs: string[], address: string) => isCidr(`${address}/32`) && cidrs.some((cidr) => overlap(addressesOf(cidr), addressesOf(`${address}/32`)));

/** A pod of an overlay network has an address outside the VPC. */
export const isInVpc = (address: string, { cidrs }: Network): boolean => isIn(cidrs, address);

/** Only a pod that is ready gets queries. */
export const servingCoreDnsPods = ({ coreDns }: Kubernetes): PlacedPod[] => (coreDns?.state.allPods ?? []).filter(isReady)
  .flatMap(({ spec: { nodeName }, status: { podIP } }) => (nodeName && podIP ? [{ nodeName, address: podIP }] : []));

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
  // A pod in its node's network has the node's address.
  return member && (member.node?.address === pod.address ? ownInterfaceOf(member.instance) : interfaceHolding(pod.address, member));
}
