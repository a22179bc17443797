// What is known of one cluster. Plain data: the deploy-time checks receive it as JSON, with physical IDs filled in.
import { Answer } from '../network/answer';
import { Reader } from '../network/model';

export interface Cluster {
  /** Such as `1.35`. Absent if unknown. */
  readonly version?: string;
  readonly region: string;
  readonly account: string;
  /** Absent: `l2`, which is what every cluster of a deployed stack is. */
  readonly reader?: Reader;
  /** Absent for a cluster that the app only imports. */
  readonly controlPlane?: ControlPlane;
  readonly callers: Caller[];
  /** The version of kubectl in the handler's layer, if the handler is used and the layer says. */
  readonly kubectlVersion?: string;
  /** Absent unless this is a Fargate cluster or has the CoreDNS add-on. */
  readonly coreDns?: CoreDns;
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
  /** Who may use the public endpoint. An entry that is not a CIDR is unknown. */
  readonly publicCidrs: string[];
  /** A local cluster on an Outpost lives in one zone. */
  readonly onOutpost?: boolean;
}

export interface CoreDns {
  readonly selectedByProfile: Answer;
  readonly nodes: Answer;
  readonly addon: boolean;
}

export type CallerKind =
  | 'kubectl-handler'
  | 'kubectl-handler-v2'
  | 'kubectl-framework'
  | 'cluster-handler'
  | 'cluster-framework'
  | 'preflight-framework'
  | 'preflight-responder'
  | 'coredns-worker'
  | 'fargate-pods'
  | 'managed-nodes'
  | 'self-managed-nodes'
  | 'alb-controller';

/** Something in the app that gives a caller a need beyond those of its kind. */
export type Feature = Undecided & (
  | { readonly kind: 'chart'; readonly name: string; readonly repository: string }
  | { readonly kind: 'chart-asset'; readonly name: string }
  | { readonly kind: 'image'; readonly repository: string }
  | { readonly kind: 'cloudwatch-logging' | 'pod-identity' | 'signals' | 'describes-cluster' }
);

interface Undecided {
  /** Set if a condition, a parameter or a later resource decides it. Synth warns of its needs, and no deployment fails for them. */
  readonly undecided?: boolean;
}

/** Something inside the VPC that must make connections for the cluster to come up. */
export interface Caller extends Undecided {
  readonly kind: CallerKind;
  /** Tells it from others of its kind, or says what it does: `profile "default"`, `applies aws-auth`. */
  readonly detail?: string;
  /** Absent for a Fargate profile that names none, and so gets the cluster's private subnets. */
  readonly subnetIds?: string[];
  readonly groupIds: string[];
  /** Absent: it has none. */
  readonly publicIp?: Answer | 'subnet-default';
  /** Whether it is given a proxy, behind which we cannot see. */
  readonly proxied?: boolean;
  readonly features?: Feature[];
}
