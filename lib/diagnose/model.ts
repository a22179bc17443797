// What is known of one live cluster. An optional field that is absent could not be read, unless its comment says otherwise.
// Times are in milliseconds since the epoch. The model holds no user data and no console output, because those may hold secrets.
import { Fit, Image } from '../cluster/boot/fit';
import { ControlPlane } from '../cluster/model';
import { ProxySettings } from '../cluster/proxy';
import { Selector } from '../cluster/selectors';
import { Taint } from '../cluster/taints';
import { RoleMapping } from '../kubernetes/aws-auth';
import { CoreDnsProblem } from '../kubernetes/coredns-problem';
import { State } from '../kubernetes/coredns-state';
import { PodProblem } from '../kubernetes/pod-problem';
import { Answer } from '../network/answer';
import { Network } from '../network/model';

/** What DescribeCluster says. */
export interface ClusterFacts {
  readonly name: string;
  readonly region: string;
  readonly account: string;
  readonly status: string;
  readonly createdAt: number;
  readonly issues: Issue[];
  /** Absent until the cluster is ACTIVE. The CA is PEM, in base64. */
  readonly api?: { readonly endpoint: string; readonly certificateAuthority: string };
  readonly authenticationMode: 'API' | 'API_AND_CONFIG_MAP' | 'CONFIG_MAP';
  readonly vpcId: string;
  readonly controlPlane: ControlPlane;
  /** Absent unless Auto Mode is on. */
  readonly autoMode?: { readonly pools: string[]; readonly roleArn?: string };
  readonly hasHybridNodes: boolean;
  readonly isIpv6: boolean;
}

export interface LiveCluster extends ClusterFacts {
  readonly now: number;
  readonly groups: Group[];
  /** Whether `groups` lacks nothing that AWS or Kubernetes could have shown. */
  readonly hasAllGroups: boolean;
  readonly profiles?: FargateProfile[];
  readonly addons?: Addon[];
  readonly network?: Network;
  readonly kubernetes: Kubernetes;
  /** The interfaces of Fargate's pods, and of any pod of CoreDNS whose address its instance does not hold. */
  readonly podInterfaces?: NetworkInterface[];
  /** The roles of the groups and profiles that are not known to work, by their ARNs. */
  readonly roles: Map<string, Role>;
  /** A sentence for each thing that could not be read. */
  readonly gaps: string[];
}

/** An entry in the health of a cluster, a node group, a profile or an add-on. */
export interface Issue {
  readonly code: string;
  readonly message: string;
}

/** A managed node group, an Auto Scaling group, the nodes of Auto Mode, or nodes that belong to none of these. */
export interface Group {
  readonly kind: 'managed' | 'self-managed' | 'auto-mode' | 'other';
  /** The name in AWS. */
  readonly id: string;
  /** The name in messages, such as `node group "main"`. */
  readonly name: string;
  /** Only a managed group has a status and issues. */
  readonly status?: string;
  readonly issues: Issue[];
  /** When the group was made. It is absent for a group that is no resource. */
  readonly createdAt?: number;
  /** How many instances the group should have. It is absent if it has no such number. */
  readonly desired?: number;
  readonly subnetIds: string[];
  /** The taints that keep pods out, in the settings of a managed group. */
  readonly taints?: Taint[];
  readonly image?: Image;
  readonly members: Member[];
  readonly roleArn?: string;
  /** Whether the instances have no instance profile, or one with no role. The default is false. */
  readonly lacksRole?: boolean;
  readonly scalingGroup?: ScalingGroup;
  readonly launch?: LaunchNetworking;
  /** The instance whose user data and console were read. It is absent if the group has none. */
  readonly sampleId?: string;
  readonly userData?: BootFacts;
  readonly consoleSigns?: ConsoleSign[];
  /** Why Auto Scaling's latest launch failed. It is null if that launch did not fail, and is read only if the group lacks instances. */
  readonly launchError?: string | null;
}

export interface ScalingGroup {
  readonly name: string;
  readonly isLaunchSuspended: boolean;
  readonly template?: { readonly id?: string; readonly name?: string; readonly version?: string };
  readonly configurationName?: string;
}

/** How a group that has no instances would attach them to the network. */
export interface LaunchNetworking {
  readonly groupIds: string[];
  readonly publicIp: Answer | 'subnet-default';
}

/** An instance, a node, or both. */
export interface Member {
  /** The instance's ID, or else the node's name. */
  readonly id: string;
  readonly state: MemberState;
  readonly instance?: Instance;
  readonly node?: LiveNode;
}

/**
 * - `ready`: Kubernetes says so.
 * - `not-ready`: the kubelet reaches Kubernetes, and says that the node is not ready.
 * - `silent`: the node joined, and its kubelet has stopped reporting.
 * - `absent`: the instance runs, and has not joined.
 * - `starting`: it is not ready, and is too new, or has not been so for long enough, for that to mean anything.
 * - `presumed`: Kubernetes did not answer, and EKS has tagged the instance as one that joined.
 * - `unknown`: nothing says how it fares.
 */
export type MemberState = 'ready' | 'not-ready' | 'silent' | 'absent' | 'starting' | 'presumed' | 'unknown';

export interface Instance {
  readonly id: string;
  /** An instance that has ended stays listed for an hour. */
  readonly isRunning: boolean;
  /** When it was last started. */
  readonly launchedAt: number;
  readonly vpcId?: string;
  readonly subnetId?: string;
  readonly groupIds: string[];
  readonly hasPublicIp: boolean;
  /** The interfaces that hold addresses for pods. The list leaves out each interface's own address. */
  readonly podInterfaces: NetworkInterface[];
  readonly imageId?: string;
  readonly isWindows: boolean;
  /** Absent if the instance has no instance profile. */
  readonly profileArn?: string;
  readonly tags: Record<string, string | undefined>;
}

export interface NetworkInterface {
  readonly subnetId: string;
  readonly groupIds: string[];
  readonly addresses: string[];
  /** The ranges that it holds under prefix delegation. */
  readonly prefixes: string[];
}

export interface LiveNode {
  readonly name: string;
  /** Absent if the node is no EC2 instance. */
  readonly instanceId?: string;
  readonly computeType?: string;
  readonly nodeGroup?: string;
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
}

export interface FargateProfile {
  readonly id: string;
  readonly name: string;
  readonly status: string;
  readonly issues: Issue[];
  readonly createdAt: number;
  readonly roleArn: string;
  readonly subnetIds: string[];
  readonly selectors: Selector[];
}

export interface Addon {
  readonly name: string;
  readonly status: string;
  readonly issues: Issue[];
  readonly hasOwnRole: boolean;
  readonly setsTolerations: boolean;
}

export interface Kubernetes {
  readonly nodes?: LiveNode[];
  /** It is null if the cluster has no CoreDNS Deployment. `problem` is present unless every pod is ready. */
  readonly coreDns?: { readonly state: State; readonly problem?: CoreDnsProblem } | null;
  /** The DaemonSets that install a CNI. */
  readonly cnis?: Cni[];
  readonly hasNodeLocalDns?: boolean;
  /** The Fargate nodes whose pods ask CoreDNS. */
  readonly fargateDnsClients?: string[];
  /** The role mappings of aws-auth. They are `unsure` if the authenticator may read its YAML otherwise than we do. */
  readonly awsAuth?: RoleMapping[] | 'invalid' | 'unsure' | 'missing';
}

export interface Cni {
  readonly name: string;
  readonly namespace: string;
  /** Its pod on one node that is not ready. It is null if that node has none, and is not read if no node is in that state. */
  readonly pod?: { readonly hasOwnRole: boolean; readonly problem?: PodProblem } | null;
}

export interface Role {
  /** It is null if the role does not exist. */
  readonly createdAt?: number | null;
  /** It is null if the role has no access entry. */
  readonly entry?: { readonly principalArn: string; readonly type: string; readonly createdAt: number } | null;
  /** The calls of a node that IAM's simulator does not allow the role, or cannot decide. It is asked only about a group that is failing. */
  readonly actions?: { readonly refused: string[]; readonly undecided: string[] };
}

/** What a node's user data does. */
export interface BootFacts {
  readonly fit: Fit;
  /** The fit on Amazon Linux 2023. It matters if the console shows that an image which we do not know runs nodeadm. */
  readonly fitForNodeadm: Fit;
  readonly mayHoldMore: boolean;
  readonly describesCluster: boolean;
  readonly mentionsKubernetes: boolean;
  readonly proxy: ProxySettings;
}

export type ConsoleSign = 'no-bootstrap-script' | 'no-node-config' | 'waits-for-ec2' | 'ec2-denies' | 'unauthorized' | 'untrusted-api' | 'no-such-host';
