// The properties of our custom resources. Deployed stacks store them, and a rollback hands old ones to a new handler,
// so a property may be added but never renamed or given a new meaning. CloudFormation delivers every scalar as a string.
import { Answer } from '../../network/answer';
import { NetworkPart } from '../../network/model';

export const NETWORK_TYPE = 'Custom::EksPreflightNetwork';
export const PROBE_TYPE = 'Custom::EksPreflightProbe';
export const AWS_AUTH_TYPE = 'Custom::EksPreflightAwsAuth';
export const COREDNS_TYPE = 'Custom::EksPreflightCoreDns';

/** What a step's input calls the cluster security group, which does not exist before the cluster does. */
export const CLUSTER_GROUP = 'cluster-security-group';

/** The attribute in which every answer carries the step's result, for the cluster's stack output. */
export const RESULT_ATTRIBUTE = 'Result';

interface CommonProperties {
  /** A digest of the version, subnets, profiles, add-on and network, so that a change to one of them sends an Update. */
  readonly Revision?: string;
  /**
   * The attributes that the template reads. CloudFormation asks a resource again only when a property changes, and fails the
   * stack if the last answer lacks an attribute. So a release that reads a new attribute must list it here. The handler ignores it.
   */
  readonly Attributes?: string[];
}

export interface CheckProperties extends CommonProperties {
  readonly Mode: 'ENFORCE' | 'REPORT';
  /** What the app acknowledges, which is logged and not enforced: a rule, or a narrow ID such as `no-egress[sts]` or `no-egress[subnet-0a]`. */
  readonly Acknowledged?: string[];
  /** A `StepInput` as JSON, with the callers of this stack. Absent if synth could not work it out. */
  readonly Input?: string;
  /** The parts of the network to which this stack adds something only after the check has run. */
  readonly Pending?: NetworkPart[];
  /** Formats 1 and 2 have this in place of `Input`. */
  readonly Cluster?: string;
  /** Format 2 has this beside `Cluster`. */
  readonly AppView?: string;
}

export interface NetworkProperties extends CheckProperties {
  readonly VpcId: string;
}

export interface ApiProperties {
  /** The URL of the Kubernetes API. */
  readonly ApiEndpoint: string;
  /** The cluster's CA certificate: PEM, in base64. */
  readonly CertificateAuthority: string;
}

export interface ProbeProperties extends CheckProperties, ApiProperties {
  /** The probe needs the VPC's ID to ask EC2 about a failed connection. Format 1 lacks this property. */
  readonly VpcId?: string;
  /** The ID of the cluster security group. Format 1 lacks it. */
  readonly ClusterGroupId?: string;
  /** The probe needs the cluster's name to ask EKS for the current CA. Format 1 lacks this property. */
  readonly ClusterName?: string;
  /** The domain of the partition, such as `amazonaws.com.cn`. */
  readonly UrlSuffix: string;
  /** One function for each subnet, pinned to it and carrying the cluster security group. */
  readonly Probes: { readonly SubnetId: string; readonly FunctionArn: string }[];
}

/** How a step reaches the cluster through the CoreDNS worker. */
export interface WorkerProperties extends ApiProperties {
  readonly ClusterName: string;
  readonly WorkerArn: string;
  /** The role as which the responder signs the worker's token. Absent if the cluster admits the worker's own role. */
  readonly KubectlRoleArn?: string;
}

export interface AwsAuthProperties extends WorkerProperties {
  /** The `Manifest` property of stock CDK's aws-auth resource. */
  readonly Manifest: string;
}

export interface CoreDnsProperties extends CommonProperties, WorkerProperties {
  /** How long to wait for CoreDNS: 780 at most. */
  readonly TimeoutSeconds: string;
  /** With `never` the step only waits. Otherwise it rolls pods that have no node. `if-stranded` says that the app has not asked for Fargate. */
  readonly Rolls?: 'if-stranded' | 'never';
  /** The logical ID that the stock patch would have. Absent if the stack keeps that patch, or is not meant to have it. */
  readonly StockPatchId?: string;
  /** `true` if the app patches CoreDNS with kubectl itself, so that a trace of kubectl says nothing about the stock patch. */
  readonly OwnPatch?: 'true';
  /** Whether a Fargate profile of the app selects CoreDNS. The default is `maybe`. */
  readonly SelectedByProfile?: Answer;
  /** Whether the app gives the cluster EC2 nodes. The default is `maybe`. */
  readonly Nodes?: Answer;
  /** Whether to wait for CoreDNS, which is the default. We do not if it, or what runs it, is deployed later, or if the app accepts that it cannot run. */
  readonly Due?: 'true' | 'false';
}

/**
 * The name of the worker's Kubernetes group, Role and RoleBinding, by the construct ID of its step. In stacks of formats 1 and 2 it is
 * also the username of a mapping in aws-auth.
 */
export const KUBERNETES_NAMES = { CoreDns: 'eks-preflight-coredns', VerifyCoreDns: 'eks-preflight-verify-coredns' };

/** What the CoreDNS worker does in Kubernetes, and so all that its Role allows. */
export const COREDNS_RBAC_RULES = [
  { apiGroups: ['apps'], resources: ['deployments'], resourceNames: ['coredns'], verbs: ['get', 'patch'] },
  { apiGroups: [''], resources: ['pods', 'events'], verbs: ['list'] },
  { apiGroups: [''], resources: ['configmaps'], resourceNames: ['aws-auth'], verbs: ['get'] },
];
