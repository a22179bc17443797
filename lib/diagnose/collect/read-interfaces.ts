// Reads the network interfaces that pods really have, which need not be in the subnet or the security groups of their nodes.
import { DescribeNetworkInterfacesCommand, Instance as Ec2Instance, InstanceNetworkInterface, NetworkInterface as Ec2Interface } from '@aws-sdk/client-ec2';
import { Calls } from './calls';
import { allPages } from '../../aws/sdk';
import { Network } from '../../network/model';
import { chunksOf, unique } from '../../util/collections';
import { Kubernetes } from '../kubernetes-model';
import { Group, NetworkInterface } from '../model';
import { interfaceOnNode, isInVpc, calledPods } from '../paths/interfaces';

/** EC2 allows 200 values in the filters of one call, and the VPC is one of them. */
const MOST_ADDRESSES = 199;

function toInterface({ SubnetId = '', Groups = [], PrivateIpAddresses = [], Ipv4Prefixes = [] }: Ec2Interface | InstanceNetworkInterface): NetworkInterface {
  return {
    subnetId: SubnetId,
    groupIds: Groups.flatMap(({ GroupId }) => GroupId ?? []).sort(),
    addresses: PrivateIpAddresses.flatMap(({ PrivateIpAddress }) => PrivateIpAddress ?? []),
    prefixes: Ipv4Prefixes.flatMap(({ Ipv4Prefix }) => Ipv4Prefix ?? []),
  };
}

/** The pods on another interface, such as one of Multus, do not ask CoreDNS through it. */
const isOfCni = ({ Attachment, Description = '' }: InstanceNetworkInterface) => !Attachment?.DeviceIndex || /^(aws-K8S-|Cilium-CNI)/.test(Description);

/** The VPC CNI gives pods the secondary addresses of an instance, or addresses from its prefixes. */
export const podInterfacesOf = ({ NetworkInterfaces = [] }: Ec2Instance): NetworkInterface[] => NetworkInterfaces
  .filter(isOfCni)
  .map((one) => toInterface({ ...one, PrivateIpAddresses: one.PrivateIpAddresses?.filter(({ Primary }) => !Primary) }))
  .filter(({ groupIds, addresses, prefixes }) => groupIds.length > 0 && addresses.length + prefixes.length > 0);

/** Looks up the addresses that no instance holds: those of Fargate's pods, and of a pod that is called and has security groups of its own. */
export async function readPodInterfaces(
  calls: Calls, network: Network, groups: Group[], kubernetes: Kubernetes,
): Promise<NetworkInterface[] | undefined> {
  const ofFargate = (kubernetes.nodes ?? []).filter(({ computeType }) => computeType === 'fargate').flatMap(({ address }) => address ?? []);
  const ofCalled = calledPods(kubernetes).filter((pod) => !interfaceOnNode(pod, groups)).map(({ address }) => address);
  const addresses = unique([...ofFargate, ...ofCalled]).filter((address) => isInVpc(address, network));
  const answers = await Promise.all(chunksOf(addresses, MOST_ADDRESSES).map((Values) => calls.ask('ec2:DescribeNetworkInterfaces', () => {
    const Filters = [{ Name: 'vpc-id', Values: [network.id] }, { Name: 'addresses.private-ip-address', Values }];
    // An account may hide the interfaces that Auto Mode manages.
    const IncludeManagedResources = groups.some(({ kind }) => kind === 'auto-mode') || undefined;
    return allPages((page) =>
      calls.ec2.send(new DescribeNetworkInterfacesCommand({ ...page, Filters, IncludeManagedResources, MaxResults: MOST_ADDRESSES })));
  })));
  if (answers.includes(undefined)) return undefined;
  return answers.flatMap((pages) => pages ?? []).flatMap((page) => page.NetworkInterfaces ?? []).map(toInterface);
}
