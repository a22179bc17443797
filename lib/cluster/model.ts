// What is known of one cluster. This is plain data, into which we read both the construct tree and a step's input.
import { Contents } from './contents';
import { Call } from './software';
import { Answer } from '../network/answer';
import { Audience } from '../network/model';

export interface Cluster {
  /** The name in EKS. Only a live cluster has it. */
  readonly name?: string;
  /** The Kubernetes version, such as `1.35`. It is absent if unknown. */
  readonly version?: string;
  readonly region: string;
  readonly account: string;
  /** The default is `l2`, because only the L2 constructs get deploy-time checks. */
  readonly audience?: Audience;
  /** Absent for a cluster that the app only imports. */
  readonly controlPlane?: ControlPlane;
  readonly callers: Caller[];
  /** The ALB controller on the hosts where it is not expected to run, but might. Only the repair looks at these. The default is none. */
  readonly standbyCallers?: Caller[];
  /** Callers that no rule judges, and that a fix must not cut off. The default is none. */
  readonly bystanders?: Caller[];
  /** The version of kubectl in the handler's layer, if the handler is used and the layer says. */
  readonly kubectlVersion?: string;
  /** The deploy-time checks are not given the contents, because they look only at the network. */
  readonly contents?: Contents;
  /** The services whose endpoints the app declares to be out of sight. The default is none. */
  readonly centralEndpoints?: string[];
  /** The construct on which the user could still call `addVpcEndpoints()`. */
  readonly repairableBy?: 'cluster' | 'preflight';
}

export interface ControlPlane {
  readonly subnetIds: string[];
  /** The group that EKS makes. Before the cluster exists, this is a stand-in for its ID. */
  readonly clusterGroupId: string;
  readonly otherGroupIds: string[];
  /** Absent if unknown. */
  readonly privateAccess?: boolean;
  /** Absent if unknown. */
  readonly publicAccess?: boolean;
  /** Who may use the public endpoint. An entry that is not a CIDR is unknown. */
  readonly publicCidrs: string[];
  /** Whether pods and services get IPv6 addresses. The default is false. */
  readonly isIpv6?: boolean;
  /** A local cluster on an Outpost lives in one zone. */
  readonly onOutpost?: boolean;
}

export type CallerKind =
  | 'kubectl-handler'
  | 'kubectl-handler-v2'
  | 'kubectl-framework'
  | 'cluster-handler'
  | 'cluster-framework'
  | 'preflight-framework'
  | 'preflight-responder'
  | 'preflight-signer'
  | 'coredns-worker'
  | 'fargate-pods'
  | 'managed-nodes'
  | 'self-managed-nodes'
  | 'auto-mode-nodes'
  | 'alb-controller'
  | 'workload';

/** Something in the app that gives a caller a need beyond those of its kind. */
export type Feature = Undecided & (
  | { readonly kind: 'chart'; readonly name: string } & Repository
  | { readonly kind: 'chart-asset'; readonly name: string }
  | { readonly kind: 'image' } & Repository
  | { readonly kind: 'call' } & Call
  | { readonly kind: 'cloudwatch-logging' | 'pod-identity' | 'signals' }
  | { readonly kind: 'describes-cluster' } & Pick<Caller, 'repairsOnlyBlocked'>
);

export interface Repository {
  readonly repository: string;
  /** Set if the host is cut out of the ARN of a repository in the app, as that of an `ecr.Repository` is. The repair serves such needs last. */
  readonly repairsOnlyBlocked?: boolean;
}

interface Undecided {
  /** Set if a condition, a parameter or a later resource decides whether this exists. Synth warns of its needs, but they fail no deployment. */
  readonly undecided?: boolean;
}

/** Something inside the VPC that must make connections for the cluster to come up. */
export interface Caller extends Undecided {
  readonly kind: CallerKind;
  /** A name or a job that tells the caller from others of its kind, such as `profile "default"` or `applies aws-auth`. */
  readonly detail?: string;
  /** Absent for a Fargate profile that names none, and so gets the cluster's private subnets. */
  readonly subnetIds?: string[];
  readonly groupIds: string[];
  /** Whether the caller has a public IP address. The default is `no`. */
  readonly publicIp?: Answer | 'subnet-default';
  /** Whether the caller is given a proxy. We cannot see what a proxy reaches. */
  readonly proxied?: boolean;
  /** Whether the caller is given a proxy for plain HTTP only, which HTTPS calls do not use. */
  readonly hasOnlyHttpProxy?: boolean;
  /** Set if the repair adds an endpoint for the caller only where a path is known to be blocked, and not where it is unknown. */
  readonly repairsOnlyBlocked?: boolean;
  /** How the user edits the caller's own subnets. The default is the cluster's audience. */
  readonly audience?: Audience;
  /** Present on the nodes of a live pool. It names the class that holds their settings, whose launch templates are not the user's to edit. */
  readonly nodeClass?: string;
  /** The IDs of the resources whose creation makes the caller connect. Only synth has them. */
  readonly startedBy?: string[];
  readonly features?: Feature[];
}
