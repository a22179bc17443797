import { KubernetesReader } from './reader';
import { conditionOf } from '../../../kubernetes/coredns-state';
import { Node } from '../../../kubernetes/objects';
import { isCidr } from '../../../network/addresses';
import { CniSettings, LiveNode } from '../../kubernetes-model';

/** A node, with what it takes to find its ENIConfig once the settings of the CNI are known. */
export interface ListedNode {
  readonly node: LiveNode;
  readonly metadata: Pick<Node['metadata'], 'labels' | 'annotations'>;
}

export const listNodes = (reader: KubernetesReader): Promise<ListedNode[] | undefined> => reader.list('list nodes', '/api/v1/nodes', (node: Node) =>
  [{ node: toNode(node), metadata: { labels: node.metadata.labels, annotations: node.metadata.annotations } }]);

/** This is the order in which the VPC CNI looks: https://github.com/aws/amazon-vpc-cni-k8s/blob/master/pkg/eniconfig/eniconfig.go */
export function withEniConfig({ node, metadata: { labels = {}, annotations = {} } }: ListedNode, keys: CniSettings['eniConfigKeys']): LiveNode {
  if (!keys) return node;
  return { ...node, eniConfig: labels['vpc.amazonaws.com/externalEniConfig'] ?? annotations[keys.annotation] ?? labels[keys.label] ?? 'default' };
}

export async function readEniConfigs(reader: KubernetesReader): Promise<Map<string, string> | undefined> {
  const pick = ({ metadata, spec }: { metadata: { name: string }; spec?: { subnet?: string } }) => [[metadata.name, spec?.subnet ?? ''] as const];
  const configs = await reader.list('list eniconfigs', '/apis/crd.k8s.amazonaws.com/v1alpha1/eniconfigs', pick);
  return configs && new Map(configs);
}

function toNode(node: Node): LiveNode {
  const { metadata: { name, labels = {}, creationTimestamp, deletionTimestamp }, spec: { providerID = '', taints = [] } } = node;
  const ready = conditionOf(node, 'Ready');
  return {
    name,
    instanceId: /\/(i-[\da-f]+)$/.exec(providerID)?.[1],
    computeType: labels['eks.amazonaws.com/compute-type']?.replace(/^ec2$/, '') || undefined,
    nodeGroup: labels['eks.amazonaws.com/nodegroup'],
    pool: labels['karpenter.sh/nodepool'],
    isWindows: labels['kubernetes.io/os'] === 'windows',
    taints: taints.filter(({ effect }) => effect !== 'PreferNoSchedule').map(({ key, value = '', effect }) => ({ key, value, effect })),
    ready: ready?.status ?? 'Unknown',
    message: ready?.message ?? '',
    createdAt: Date.parse(creationTimestamp),
    changedAt: Date.parse(ready?.lastTransitionTime ?? creationTimestamp),
    isBeingDeleted: Boolean(deletionTimestamp),
    address: node.status.addresses?.find(({ type, address }) => type === 'InternalIP' && isCidr(`${address}/32`))?.address,
    kubeletPort: node.status.daemonEndpoints?.kubeletEndpoint?.Port || undefined,
  };
}
