// What runs in a cluster, and on what. An optional field that is absent is unknown, unless its comment says otherwise.
import { PodTraits, Selector } from './selectors';
import { PodServer } from './servers';
import { Software } from './software';
import { Taint } from './taints';
import { Answer } from '../network/answer';
import { Named } from '../network/model';

export interface Contents {
  readonly hosts: Host[];
  readonly charts: Chart[];
  /** Absent if the cluster has no CoreDNS Deployment, or if the app only imports the cluster. */
  readonly coreDns?: CoreDns;
  readonly outsiders: Outsider[];
  readonly webhooks: Webhook[];
  readonly podNetwork: PodNetwork;
  /** The pods that are known to ask the VPC's resolver, and not CoreDNS. */
  readonly podsWithoutCoreDns: PodTraits[];
}

/** A webhook or an aggregated API. It has the name of its chart or add-on. */
export interface Webhook extends Named {
  readonly softwareName: string;
  readonly server: PodServer;
  readonly pod: PodTraits;
  /** False if it is known not to be registered with the control plane. */
  readonly isCalled: boolean;
  readonly port?: number;
  /** The key of the values that decides the port. It is absent if the port is fixed. */
  readonly portSetting?: string;
  readonly usesHostNetwork: Answer;
}

export interface PodNetwork {
  /** The chart or add-on of another CNI than AWS's, which may make an overlay. It is absent if there is none. */
  readonly otherCni?: string;
  /** Whether an ENIConfig gives pods other subnets and security groups than their nodes have. */
  readonly hasCustomNetworking: boolean;
  /** Whether a SecurityGroupPolicy gives some pods security groups of their own. */
  readonly hasGroupPolicies: boolean;
  readonly hasNodeLocalDns: boolean;
}

/** Something on which pods can run. */
export type Host = Profile | NodeGroup | AutoMode | UnseenNodes;

interface AnyHost extends Named {
  readonly exists: Answer;
}

export interface Profile extends AnyHost {
  readonly kind: 'profile';
  readonly selectors: Selector[];
}

/** A managed node group, or an Auto Scaling group of self-managed nodes. */
export interface NodeGroup extends AnyHost {
  readonly kind: 'nodes';
  readonly isManaged: boolean;
  readonly isWindows: Answer;
  /** Only the taints that keep pods out are listed. */
  readonly taints?: Taint[];
  /** The image type of a managed group, such as `AL2_x86_64`. */
  readonly imageType?: string;
  readonly instanceTypes?: string[];
  readonly maxSize?: number;
  /** Present if the group's launch template leaves out the cluster security group, and could name it. */
  readonly templateLackingClusterGroup?: Named;
  /** Whether this is the `defaultCapacity` of an L2 cluster, which has no props of its own. The default is false. */
  readonly isDefaultCapacity?: boolean;
  /** The Kubernetes version of the group. It is absent if the group follows the cluster. */
  readonly version?: string;
  /** Whether the nodes get a CNI in time. */
  readonly hasCni: Answer;
  /** The CNIs that come too late, because they are deployed only after this group has become ready. */
  readonly lateCnis: Named[];
}

export interface AutoMode extends AnyHost {
  readonly kind: 'auto-mode';
  /** The built-in node pools that are turned on. */
  readonly pools: string[];
}

/** Nodes that something other than a node group of the app may bring. */
export interface UnseenNodes extends AnyHost {
  readonly kind: 'unseen';
  readonly source: 'karpenter' | 'hyperpod' | 'hybrid' | 'admitted-role' | 'unseen-code';
  /** Whether what launches the nodes cannot start until CoreDNS runs. The default is false. */
  readonly needsCoreDns?: boolean;
}

/** A Helm chart that has pods, or may have. */
export interface Chart extends Named {
  /** Absent if we know nothing of a chart of this name. */
  readonly software?: Software;
  readonly pod: PodTraits;
  /** Whether the deployment fails unless the pods become ready. */
  readonly isAwaited: boolean;
  /** The images that synth knows the chart to have, or finds in its values. */
  readonly images: ChartImage[];
  readonly hasUnseenImages: boolean;
  /** The hosts that cannot run the pods in time, because they come only after the chart. */
  readonly laterHostIds: string[];
}

export interface ChartImage {
  readonly repository: string;
  /** The key of the chart's values that sets the repository. */
  readonly setting: string;
}

export interface CoreDns {
  readonly pod: PodTraits;
  /** Absent if the cluster has no `coredns` add-on. */
  readonly addon?: CoreDnsAddon;
  /** Whether something other than the add-on replaces the first pods once the profiles exist. */
  readonly isRestarted: Answer;
  /** Whether `verifyCoreDns` can be turned on for this cluster, and would then replace those pods. */
  readonly canBeVerified?: boolean;
}

export interface CoreDnsAddon extends Named {
  /** The profiles that are created before the add-on, and those that are created after it. Any other is created at the same time. */
  readonly earlierProfileIds: string[];
  readonly laterProfileIds: string[];
}

/** A function outside any VPC that calls the Kubernetes API. */
export interface Outsider {
  /** Such as "the kubectl handler". */
  readonly name: string;
  /** The path of the construct that imports the cluster for this function. It is absent if the cluster made the function itself. */
  readonly importedAt?: string;
  readonly module: 'aws-eks' | 'aws-eks-v2';
}
