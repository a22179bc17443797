// Tells what the rest of the cluster relies on a workload for.
import { PodSpec } from '../../../kubernetes/objects';
import { CniSettings, Duty, Workload } from '../../kubernetes-model';

const KNOWN_CNIS = /^(aws-node|cilium|calico-node|canal|antrea-agent|weave-net|kube-(flannel.*|ovn-cni|router))$/;

/** These only add to a CNI, and make no node Ready without one. */
const CHAINED_PLUGINS = /istio|linkerd|multus|whereabouts|consul|kuma/;

/** @param aliases The workload's own name comes first. */
export function dutyOf(kind: Workload['kind'], aliases: string[], { volumes = [], containers = [] }: PodSpec): Duty | undefined {
  const [name] = aliases;
  if (kind === 'Deployment') {
    return aliases.includes('karpenter') || containers.some(({ image = '' }) => image.includes('karpenter/controller')) ? 'karpenter' : undefined;
  }
  if (aliases.includes('kube-proxy')) return 'service-proxy';
  if (aliases.includes('eks-pod-identity-agent')) return 'pod-identity';
  if (/node-?local-?dns/.test(name)) return 'dns-cache';
  // A CNI that we do not know by name still has to write its configuration or its program to the node.
  const writesCni = volumes.some(({ hostPath }) => /^\/(etc|opt)\/cni(\/|$)/.test(hostPath?.path ?? ''));
  return KNOWN_CNIS.test(name) || (writesCni && !CHAINED_PLUGINS.test(name)) ? 'cni' : undefined;
}

const DEFAULT_KEY = 'k8s.amazonaws.com/eniConfig';

/** https://github.com/aws/amazon-vpc-cni-k8s#cni-configuration-variables */
export function cniSettingsOf({ containers = [] }: PodSpec): CniSettings {
  const variables = new Map(containers.flatMap(({ env = [] }) => env).map(({ name, value }) => [name, value]));
  const isOn = (name: string) => variables.get(name)?.toLowerCase() === 'true';
  const keys = { annotation: variables.get('ENI_CONFIG_ANNOTATION_DEF') || DEFAULT_KEY, label: variables.get('ENI_CONFIG_LABEL_DEF') || DEFAULT_KEY };
  return { usesPrefixes: isOn('ENABLE_PREFIX_DELEGATION'), eniConfigKeys: isOn('AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG') ? keys : undefined };
}
