// What is known of a live cluster through its Kubernetes API. An optional field that is absent could not be read, unless its comment says otherwise.
// Times are in milliseconds since the epoch.
import { RoleMapping } from '../cluster/aws-auth';
import { PodTraits } from '../cluster/selectors';
import { Taint } from '../cluster/taints';
import { CoreDnsProblem } from '../kubernetes/coredns-problem';
import { State } from '../kubernetes/coredns-state';
import { PodProblemCode } from '../kubernetes/pod-problem';

export interface Kubernetes {
  /** Present if nothing could be read. It is a clause. */
  readonly whyUnread?: string;
  /** Set if the API does not know the caller's IAM identity. */
  readonly refusesCaller?: boolean;
  /** Whether the API was too busy or too ill for some call, which another reading may get through. */
  readonly hasLostCalls?: boolean;
  readonly nodes?: LiveNode[];
  /** It is null if the cluster has no CoreDNS Deployment. `problem` is present unless every pod is ready. */
  readonly coreDns?: { readonly state: State; readonly problem?: CoreDnsProblem } | null;
  /** The Service at which pods ask for DNS. It is null if there is none. */
  readonly dnsService?: LiveService | null;
  /** Only the system workloads are listed, and not CoreDNS. */
  readonly daemonSets?: Workload[];
  readonly deployments?: Workload[];
  /** Those that fail closed. */
  readonly webhooks?: Backend[];
  readonly aggregatedApis?: Backend[];
  /** The Pending pods of every namespace that have no address yet. */
  readonly pendingPods?: UnreadyPod[];
  /** The objects of Karpenter and Auto Mode. The list is empty if the cluster has neither. */
  readonly pools?: NodePool[];
  /** The subnet of each ENIConfig, by its name. They are read only under custom networking. */
  readonly eniConfigs?: Map<string, string>;
  /** Whether Cilium is set to do the work of kube-proxy. It is read only if Cilium is installed. */
  readonly ciliumReplacesProxy?: boolean;
  /** The Fargate nodes whose pods ask CoreDNS. */
  readonly fargateDnsClients?: string[];
  /** The role mappings of aws-auth. They are `unsure` if the authenticator may read its YAML otherwise than we do. */
  readonly awsAuth?: RoleMapping[] | 'invalid' | 'unsure' | 'missing';
}

export interface LiveNode {
  readonly name: string;
  /** Absent if the node is no EC2 instance. */
  readonly instanceId?: string;
  readonly computeType?: string;
  readonly nodeGroup?: string;
  /** Present on a node of Karpenter or Auto Mode. */
  readonly pool?: string;
  readonly isWindows: boolean;
  /** Only the taints that keep pods out are listed. */
  readonly taints: Taint[];
  /** The status of the condition Ready: `True`, `False` or `Unknown`. */
  readonly ready: string;
  readonly message: string;
  readonly createdAt: number;
  /** When that status last changed. */
  readonly changedAt: number;
  readonly isBeingDeleted: boolean;
  /** Its private IPv4 address. */
  readonly address?: string;
  readonly kubeletPort?: number;
  /** The name of the ENIConfig that it asks for. It is present only under custom networking. */
  readonly eniConfig?: string;
}

/** What the rest of the cluster relies on a workload for. */
export type Duty = 'cni' | 'service-proxy' | 'dns-cache' | 'pod-identity' | 'karpenter';

/** A Deployment or a DaemonSet. */
export interface Workload {
  readonly kind: 'Deployment' | 'DaemonSet';
  /** The name in Kubernetes. */
  readonly id: string;
  /** The name in messages, such as `DaemonSet kube-system/aws-node`. */
  readonly name: string;
  readonly duty?: Duty;
  readonly isOfAddon: boolean;
  /** Its name, and the names that its standard labels give to the software. */
  readonly aliases: string[];
  readonly createdAt: number;
  readonly desired: number;
  readonly ready: number;
  /** When a Deployment came to have too few pods, if it has. */
  readonly unavailableSince?: number;
  readonly pod: PodTraits;
  readonly labelSelector: string;
  readonly serviceAccount: string;
  readonly usesHostNetwork: boolean;
  readonly usesClusterDns: boolean;
  /** Present on the VPC CNI. */
  readonly cni?: CniSettings;
  readonly unreadyPods?: UnreadyPod[];
  /** Kubernetes' words for why it cannot create the pods, if it cannot. */
  readonly refusal?: string;
  /** Why a kubelet has turned one of its pods away, if one has. */
  readonly rejection?: string;
  /** The rest is read only if something is wrong with the workload. */
  readonly credentials?: PodCredentials;
  /** The IAM actions that its events say were denied. */
  readonly deniedActions?: string[];
}

export interface CniSettings {
  readonly usesPrefixes: boolean;
  /** The keys by which a node names its ENIConfig. They are present only under custom networking. */
  readonly eniConfigKeys?: { readonly annotation: string; readonly label: string };
}

/** Where the AWS SDK in a pod finds credentials. With `own` the pod has keys or a profile, or may have them from a Secret. */
export type PodCredentials = { readonly source: 'irsa'; readonly roleArn: string } | { readonly source: 'pod-identity' | 'own' | 'node' };

export interface UnreadyPod {
  readonly name: string;
  readonly namespace: string;
  readonly code: PodProblemCode;
  /** The pod's name, its status and its most telling event, in Kubernetes' own words. */
  readonly account: string;
  /** The node that it is on. A pod of a DaemonSet has one before it is placed. */
  readonly nodeName?: string;
  readonly fargateProfile?: string;
  readonly isOfDaemonSet: boolean;
  readonly tolerations: PodTraits['tolerations'];
  readonly createdAt: number;
  /** When it was given its node, or else was created. */
  readonly placedAt: number;
  /** When it stopped being ready, or else was created. */
  readonly changedAt: number;
  /** Present if it cannot pull an image. */
  readonly image?: string;
  /** Whether its node could not give it an address. */
  readonly lacksAddress: boolean;
}

/** What the control plane calls for the webhooks of one Service, or for an aggregated API. */
export interface Backend {
  readonly role: 'webhook' | 'aggregated API';
  /** The name in messages, such as `the webhook "policy.example.com"`. */
  readonly name: string;
  /** The objects that register it, as kubectl names them. */
  readonly objects: string[];
  readonly webhookNames: string[];
  /** The resources that a webhook is asked about. */
  readonly resources: string[];
  /** Absent for a webhook that has a URL. */
  readonly target?: { readonly namespace: string; readonly name: string; readonly port: number };
  /** It is null if it does not exist. */
  readonly service?: LiveService | null;
  /** Kubernetes' own verdict on an aggregated API. */
  readonly availability?: { readonly isAvailable: boolean; readonly words: string; readonly changedAt: number };
  readonly createdAt: number;
}

export interface LiveService {
  readonly selector?: Record<string, string>;
  /** Whether it is only another name for a host. */
  readonly isExternal: boolean;
  /** Those that are ready. */
  readonly endpoints: ServiceEndpoint[];
  /** When the newest pod that it selects was made, or 0 if it selects none. It is read only if no pod is ready. */
  readonly newestPodAt?: number;
}

export interface ServiceEndpoint {
  readonly address: string;
  readonly port: number;
  /** It is empty for what is no pod, such as EKS's own metrics API. */
  readonly nodeName: string;
}

/** A condition of a pool, a class or a claim that is not True. */
export interface Trouble {
  readonly type: string;
  readonly reason: string;
  readonly message: string;
  readonly since: number;
}

export interface NodePool {
  readonly id: string;
  readonly isOfAutoMode: boolean;
  readonly createdAt: number;
  readonly taints: Taint[];
  /** How many nodes a static pool asks for. Other pools have no such number. */
  readonly replicas?: number;
  /** Whether a controller has taken it up. */
  readonly hasStatus: boolean;
  readonly troubles: Trouble[];
  /** Its condition NodeRegistrationHealthy, unless that is Unknown. */
  readonly registration?: 'healthy' | Trouble;
  /** The name of its class in messages, such as `EC2NodeClass "default"`. */
  readonly className: string;
  /** It is null if it does not exist. */
  readonly nodeClass?: NodeClass | null;
  /** Why each of its claims that has no instance yet has none. */
  readonly unlaunched?: Trouble[];
  /** Why each of its claims whose node has joined is not yet of use. */
  readonly uninitialized?: Trouble[];
  /** The latest event that says why it launches nothing. */
  readonly launchEvent?: Trouble;
}

/** The subnets and security groups are those that its selectors have found. */
export interface NodeClass {
  readonly troubles: Trouble[];
  readonly roleName?: string;
  /** Its subnetSelectorTerms, as JSON. */
  readonly subnetTerms?: string;
  readonly subnetIds: string[];
  readonly groupIds: string[];
  readonly associatesPublicIp?: boolean;
}
