// Says what is wrong with user data, and how to mend it. No text here quotes the user data.
import { listed } from './phrases';
import { DnsAddress, dnsAddressIn } from '../cluster/boot/dns-address';
import { BootFault, Image, JoinSettings } from '../cluster/boot/fit';
import { NODE_CONFIG_TYPE } from '../cluster/boot/node-config';

/** Two clauses. In both, "it" is the user data. */
export type BootWords = readonly [cause: string, edit: string];

export const A_NODE_CONFIG = 'a NodeConfig for nodeadm that gives the cluster\'s name, apiServerEndpoint, certificateAuthority and cidr';

const RUN_THE_SCRIPT = 'run /etc/eks/bootstrap.sh with the cluster\'s name';

const SETTINGS: Record<keyof JoinSettings, string> = { name: 'name', endpoint: 'API endpoint', certificateAuthority: 'certificate authority' };

export function wordsFor(fault: BootFault): BootWords {
  switch (fault.code) {
    case 'other-cluster': {
      const settings = listed(fault.settings.map((key) => SETTINGS[key]));
      return [`it gives the ${settings} of another cluster`, `give the ${settings} of this cluster`];
    }
    case 'refused-label':
      return [`it gives the kubelet the label ${listed(fault.labels)}, with which that does not start`, 'use a label under a domain of your own, or under node.kubernetes.io'];
    case 'old-script':
      return ['it runs /etc/eks/bootstrap.sh, which Amazon Linux 2023 does not have', `replace that call by ${A_NODE_CONFIG}`];
    case 'no-node-config':
      return ['it has no NodeConfig, which Amazon Linux 2023 needs', `add ${A_NODE_CONFIG}`];
    case 'misplaced-node-config':
      return ['its NodeConfig is in a MIME part that nodeadm does not read', `put the NodeConfig in a part of its own, of the type ${NODE_CONFIG_TYPE}`];
    case 'bad-mime-header':
      return ['nodeadm does not take it for MIME', 'start with the MIME headers, well formed and not indented, with no #! line or empty line before them'];
    case 'no-boundary':
      return ['no line of its MIME is the boundary that its header names', 'start each part with a line that holds two hyphens and that boundary'];
    case 'no-last-boundary':
      return ['its MIME has no closing boundary', 'end with a line that holds the boundary, with two hyphens before it and two after it'];
    case 'bad-part-header':
      return ['the headers of one of its MIME parts are malformed', 'give each part a valid Content-Type, and then an empty line before its content'];
    case 'bad-yaml':
      return ['its NodeConfig is not valid YAML', 'correct that YAML'];
    case 'bad-api-version':
      return ['its NodeConfig lacks the apiVersion or the kind that nodeadm knows', 'give it apiVersion: node.eks.aws/v1alpha1 and kind: NodeConfig'];
    case 'wrong-type':
      return [`${fault.field} in its NodeConfig has a type that nodeadm refuses`, `give ${fault.field} the type that the API reference of nodeadm names`];
    case 'incomplete-node-config':
      return [`its NodeConfig lacks ${listed(fault.missing)} under spec.cluster`, `add ${listed(fault.missing)} to the NodeConfig`];
    case 'empty':
      return ['it is empty, and Amazon Linux 2 joins only through bootstrap.sh', RUN_THE_SCRIPT];
    case 'only-node-config':
      return ['it has only a NodeConfig for nodeadm, and Amazon Linux 2 joins only through bootstrap.sh', RUN_THE_SCRIPT];
    case 'not-a-script':
      return ['its call of bootstrap.sh is in text that cloud-init does not run as a script', 'make #!/bin/bash the very first line of that script'];
    case 'not-mime':
      return ['it is not a MIME multipart archive, which EKS needs in order to add its own part', `make it a MIME archive, in base64, with each script in a part of its own and any NodeConfig in one of the type ${NODE_CONFIG_TYPE}`];
    case 'not-toml':
      return ['it is not the TOML that Bottlerocket reads', 'give one valid TOML document, with no MIME around it and no table or key in it twice'];
    case 'incomplete-settings':
      return [`it lacks ${listed(fault.missing)} under [settings.kubernetes]`, `set ${listed(fault.missing)} there`];
  }
}

export function dnsSettingOf(image: Image | undefined): string {
  if (image === 'bottlerocket') return 'cluster-dns-ip under [settings.kubernetes]';
  return image === 'al2023' ? 'clusterDNS under spec.kubelet.config of the NodeConfig, if it has one,' : '--dns-cluster-ip of bootstrap.sh';
}

export function wordsForDnsAddress(given: DnsAddress, image: Image | undefined, serviceCidr: string): BootWords {
  const cause = given === 'guessed'
    ? 'bootstrap.sh is given the endpoint and the CA, and no DNS address, so it takes that of a default range'
    : 'the user data gives a DNS address or a range of Services that is not this cluster\'s';
  const setRange = image === 'al2023' ? `set spec.cluster.cidr to ${serviceCidr}, and ` : '';
  return [`${cause}. The Services of the cluster are in ${serviceCidr}`, `${setRange}set ${dnsSettingOf(image)} to ${dnsAddressIn(serviceCidr)}`];
}

/** Clauses that say why user data could not be judged. */
export const BOOT_DOUBTS = {
  yaml: 'its NodeConfig is YAML that parsers disagree on',
  settings: 'it has settings that the checks do not know, and Bottlerocket does not boot with one that it does not know either',
  variables: 'it does not write out the name that it gives to bootstrap.sh',
};
