import { Assessment } from '../../cluster/assessment';
import { forResource } from '../fixes/reader';
import { capitalized, fixLines, listed } from '../phrases';
import { Case, rule } from '../rule';

/** EKS needs both DNS attributes of a VPC: https://docs.aws.amazon.com/eks/latest/userguide/network-reqs.html */
export const vpcDns = rule({ id: 'vpc-dns', level: 'warning', readsVpc: true, find });

function find({ network }: Assessment): Case[] {
  const off = Object.entries({ enableDnsSupport: network.dnsSupport, enableDnsHostnames: network.dnsHostnames })
    .filter(([, value]) => value === false)
    .map(([attribute]) => attribute);
  if (off.length === 0) return [];
  const fix = forResource(network, {
    // The Vpc construct throws if enableDnsHostnames is true and enableDnsSupport is left at its default.
    l2: `set enableDnsSupport: true and enableDnsHostnames: true on ${network.name}`,
    template: `set ${listed(off.map((attribute) => `${capitalized(attribute)}: true`))} on ${network.name}`,
    aws: `turn on ${listed(off)} in the attributes of ${network.name}`,
  });
  return [{
    lines: [
      `The VPC has ${listed(off)} off, and EKS needs both DNS attributes on.`,
      'Nodes and pods could not register, and the private names of the Kubernetes API and of VPC endpoints would not resolve.',
      ...fixLines([fix]),
    ],
    isEnforced: true,
  }];
}
