// The connections between the parts of one cluster. They are reported, but the checks at deploy never fail for them, and the repair does not open them.
import { Subnet, Traffic } from '../../network/model';
import { Trace } from '../../network/trace';

/** Something in the cluster that other parts of it call. */
export interface Callee {
  /** What an acknowledgement calls it: `kubelet`, `coredns`, or the name of a chart or add-on. */
  readonly id: string;
  /** The name in messages, such as "the kubelets". */
  readonly name: string;
  /** What does not work without it, as a clause. */
  readonly ifUnreachable: string;
}

export const KUBELET: Callee = { id: 'kubelet', name: 'the kubelets', ifUnreachable: 'kubectl logs, exec and port-forward time out, though the nodes are Ready' };

export const COREDNS: Callee = { id: 'coredns', name: 'CoreDNS', ifUnreachable: 'the DNS queries of pods time out whenever they go to another node' };

export const KUBELET_PORT = 10250;

/** The network interfaces of one end of a connection, such as those of a node group. */
export interface Party {
  readonly name: string;
  readonly subnetIds: string[];
  readonly groupIds: string[];
  /** The default is false. */
  readonly isFargate?: boolean;
  /** Identifies the node, if the party is on only one. Traffic within a node passes no filter. */
  readonly onlyNode?: string;
}

export interface InsidePath {
  readonly callee: Callee;
  readonly traffic: Traffic;
  /** Parties that fare alike share a path. */
  readonly from: Party[];
  readonly to: Party[];
  /** The subnet of the pods that call CoreDNS, or of what the control plane calls. */
  readonly subnet: Subnet;
  readonly fromSubnetIds: string[];
  readonly toSubnetId: string;
  readonly trace: Trace;
}
