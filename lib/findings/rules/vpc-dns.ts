import { Network } from '../../network/model';
import { Finding, fix } from '../finding';
import { forResource } from '../fixes/audience';
import { capitalized, listed } from '../phrases';
import { Rule } from '../rule';

/** EKS needs both DNS attributes of a VPC: https://docs.aws.amazon.com/eks/latest/userguide/network-reqs.html */
export const vpcDns: Rule<{ network: Network }, Finding> = { id: 'vpc-dns', check };

function check({ network }: { network: Network }): Finding[] {
  // EC2 changes one attribute in a call, and DNS hostnames need DNS support, which therefore comes first.
  const off = [
    { name: 'enableDnsSupport', option: '--enable-dns-support', isOn: network.dnsSupport },
    { name: 'enableDnsHostnames', option: '--enable-dns-hostnames', isOn: network.dnsHostnames },
  ].filter(({ isOn }) => isOn === false);
  if (off.length === 0) return [];
  const names = off.map(({ name }) => name);
  const commands = off.map(({ option }) => ['aws', 'ec2', 'modify-vpc-attribute', '--vpc-id', network.id, option]);
  return [{
    rule: 'vpc-dns',
    key: names.join(),
    headline: `The VPC has ${listed(names)} off, and EKS needs both DNS attributes on.`,
    explanation: ['Nodes and pods could not register, and the private names of the Kubernetes API and of VPC endpoints would not resolve.'],
    fixes: [forResource(network, {
      // The Vpc construct throws if enableDnsHostnames is true and enableDnsSupport is left at its default.
      l2: `set enableDnsSupport: true and enableDnsHostnames: true on ${network.name}`,
      template: `set ${listed(names.map((name) => `${capitalized(name)}: true`))} on ${network.name}`,
      aws: fix(`turn on ${listed(names)} in the attributes of ${network.name}`, ...commands),
    })],
    isEnforced: true,
  }];
}
