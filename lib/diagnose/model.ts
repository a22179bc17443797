// What is known of one live cluster. An optional field that is absent could not be read, unless its comment says otherwise.
// Times are in milliseconds since the epoch. The model holds no user data and no console output, because those may hold secrets.
import { Kubernetes, LiveNode, NodePool } from './kubernetes-model';
import { DnsAddress } from '../cluster/boot/dns-address';
import { Fit, Image } from '../cluster/boot/fit';
import { ControlPlane } from '../cluster/model';
import { ProxySettings } from '../cluster/proxy';
import { Selector } from '../cluster/selectors';
import { Taint } from '../cluster/taints';
import { Answer } from '../network/answer';
import { Network } from '../network/model';

/** What DescribeCluster says. */
export interface ClusterFacts {
  readonly name: string;
  readonly region: string;
  readonly account: string;
  /** The partition in its ARN, such as `aws`. */
  readonly partition: string;
  readonly version: string;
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
  /** The ranges of its hybrid nodes and of their pods. */
  readonly remoteCidrs: string[];
  readonly isIpv6: boolean;
  /** The IPv4 range of its Services. */
  readonly serviceCidr?: string;
  /** The URL of its OIDC issuer, without the scheme. */
  readonly issuer?: string;
}

export interface LiveCluster extends ClusterFacts {
  readonly now: number;
  readonly groups: Group[];
  /** Whether `groups` lacks nothing that AWS or Kubernetes could have shown. */
  readonly hasAllGroups: boolean;
  /** Whether the instances and the Auto Scaling groups could be listed. */
  readonly hasAllInstances: boolean;
  readonly profiles?: FargateProfile[];
  /** Whether each profile could be described. */
  readonly hasAllProfiles: boolean;
  readonly addons?: Addon[];
  readonly network?: Network;
  readonly kubernetes: Kubernetes;
  /** The interfaces of Fargate's pods, and of any pod that is called whose address its instance does not hold. */
  readonly podInterfaces?: NetworkInterface[];
  /** The roles of the groups, profiles and workloads that are not known to work, by their ARNs. */
  readonly roles: Map<string, Role>;
  /** The Pod Identity associations of the workloads that do not work. */
  readonly associations?: Association[];
  /** Whether IAM has a provider for the cluster's issuer. It is read only if a workload that does not work uses IRSA. */
  readonly hasOidcProvider?: boolean;
  /** The caller's own role or user. It is read only if Kubernetes does not know the caller. */
  readonly callerArn?: string;
  /** A sentence for each thing that could not be read. */
  readonly gaps: string[];
}

/** An entry in the health of a cluster, a node group, a profile or an add-on. */
export interface Issue {
  readonly code: string;
  readonly message: string;
  /** What it is about, such as instances. The default is none. */
  readonly resourceIds?: string[];
}

export interface Association {
  readonly namespace: string;
  readonly serviceAccount: string;
  readonly roleArn?: string;
  /** Whether the pod goes on from that role to another. */
  readonly hasTargetRole?: boolean;
}

/** A managed node group, an Auto Scaling group, a pool of Karpenter or Auto Mode, or nodes that belong to none of these. */
export interface Group {
  readonly kind: 'managed' | 'self-managed' | 'karpenter' | 'auto-mode' | 'other';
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
  /** The keys of the labels in the settings of a managed group. */
  readonly labelKeys?: string[];
  readonly image?: Image;
  /** Whether EKS writes what joins the nodes, as it does for a managed group with one of its own images. The default is false. */
  readonly isBootedByEks?: boolean;
  readonly members: Member[];
  /** The instances that have ended without joining, one after another, since the last that joined. The latest comes first. The default is none. */
  readonly lostInstances?: Instance[];
  /** Present on a pool that Kubernetes lists. */
  readonly pool?: NodePool;
  readonly roleArn?: string;
  /** Whether the instances have no instance profile, or one with no role. The default is false. */
  readonly lacksRole?: boolean;
  readonly scalingGroup?: ScalingGroup;
  readonly launch?: LaunchNetworking;
  /** The instance whose user data and console were read. It is absent if the group has none. */
  readonly sampleId?: string;
  readonly userData?: BootFacts;
  readonly consoleSigns?: ConsoleSign[];
  /** Set if that instance is of a type that cannot show its latest console output. */
  readonly lacksLatestConsole?: boolean;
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
  /** Present on an instance that has ended. EC2 may not say when that was. */
  readonly ending?: { readonly code: string; readonly message: string; readonly at?: number };
  readonly vpcId?: string;
  readonly subnetId?: string;
  readonly groupIds: string[];
  readonly hasPublicIp: boolean;
  /** How many hops an answer of its metadata service may make. It is 0 if that service is off. */
  readonly metadataHops?: number;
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
  /** Absent, like all that follows, if the add-on was listed and could not be described. */
  readonly status?: string;
  readonly issues: Issue[];
  readonly modifiedAt: number;
  readonly namespace?: string;
  /** The role of its service account, by IRSA. */
  readonly roleArn?: string;
  readonly hasOwnRole: boolean;
  readonly setsTolerations: boolean;
}

export interface Role {
  /** It is null if the role does not exist. */
  readonly createdAt?: number | null;
  /** With its path. */
  readonly arn?: string;
  readonly trust?: TrustStatement[];
  /** It is null if the role has no access entry. */
  readonly entry?: { readonly principalArn: string; readonly type: string; readonly createdAt: number } | null;
  /** The calls that IAM's simulator does not allow the role, or cannot decide. It is asked only about those that something failing needs. */
  readonly actions?: { readonly refused: string[]; readonly undecided: string[] };
}

/** A statement that allows, in the trust policy of a role. */
export interface TrustStatement {
  readonly principals: string[];
  readonly actions: string[];
  /** The values that it accepts for the subject of a token. They are absent if it tests none. */
  readonly subjects?: string[];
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
  /** Absent if the user data does not show it. */
  readonly dnsAddress?: DnsAddress;
}

export type ConsoleSign = 'no-bootstrap-script' | 'no-node-config' | 'waits-for-ec2' | 'ec2-denies' | 'unauthorized' | 'untrusted-api' | 'no-such-host';
