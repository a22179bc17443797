// What a template shows of how nodes join and of the order of Kubernetes objects. Only synth has this, and nothing in it is enforced at deploy.
import { RoleMapping } from './aws-auth';
import { DnsAddress } from './boot/dns-address';
import { Fit, Image } from './boot/fit';
import { Cluster } from './model';
import { Named, Network } from '../network/model';

/** Each part is read when a rule asks for it, so that a reader which throws costs only the rules that need it. */
export interface Startup {
  readonly cluster: Cluster;
  readonly network: Network;
  boots(): NodeBoot[];
  nodeRoles(): NodeRole[];
  admissions(): Admissions;
  untrustedHandlers(): UntrustedHandler[];
  earlyObjects(): EarlyObject[];
}

export interface NodeBoot {
  readonly group: Named;
  readonly isManaged: boolean;
  /** The launch template or launch configuration. It is absent if the group has none in the app. */
  readonly launch?: Named;
  /** Absent if unknown. */
  readonly image?: Image;
  /** Present if the image comes from one of AWS's SSM parameters. */
  readonly imageParameter?: { readonly name: string; readonly version: string };
  /** Whether EKS chooses the image, and adds the user data that joins it. */
  readonly isBootedByEks: boolean;
  /** The keys of the labels of a managed group. */
  readonly labelKeys: string[];
  /** Absent if synth cannot read the user data. */
  readonly fit?: Fit;
  readonly isEmpty: boolean;
  readonly dnsAddress?: DnsAddress;
  /** The ranges that the cluster's Services may have: the one that the template sets, or EKS's two defaults. It is empty if unknown. */
  readonly serviceCidrs: string[];
  /** Whether `addAutoScalingGroupCapacity()` made the group, and so chose its image. */
  readonly isMadeByCluster: boolean;
}

/** The role of one group of nodes. A group whose instance profile is not in the app has no such item. */
export interface NodeRole {
  readonly group: Named;
  readonly isManaged: boolean;
  readonly isWindows: boolean;
  /** Whether a cluster of aws-eks-v2 made the group. Unlike one of aws-eks, it does not admit the role that it makes. */
  readonly isLeftOutByCdk: boolean;
  /** Absent if the instances have no role. */
  readonly role?: Named & { readonly arn: string };
  /** Whether code that synth cannot see is given the role, or the cluster, and so may admit it. */
  readonly mayBeAdmittedUnseen: boolean;
  /** The calls that the nodes need and may not make. It is empty unless the app defines the role whole. */
  readonly refusedActions: string[];
  readonly isUntrusted: boolean;
}

/** The ARNs of roles here and in `NodeRole` are in one form, so that they can be compared. */
export interface Admissions {
  /** Absent if unknown. */
  readonly mode?: string;
  /** The access entries that the app or stock CDK makes. */
  readonly entries: (Named & { readonly roleArn: string; readonly type: string })[];
  /** Absent if the app does not write aws-auth. */
  readonly awsAuth?: RoleMapping[] | 'invalid' | 'unsure';
  /** Present if a manifest of the app's own writes aws-auth, and not CDK's `AwsAuth`. */
  readonly awsAuthManifest?: Named;
}

/** A kubectl handler that must assume a role of the app, whose trust policy does not let it. */
export interface UntrustedHandler {
  readonly role: Named;
  /** The manifests and charts that the handler applies. */
  readonly users: Named[];
}

/** A manifest or a chart that can be deployed before something that it needs. */
export interface EarlyObject {
  /** The resource that applies the object. */
  readonly holder: Named;
  /** Such as `ServiceAccount clerk`. */
  readonly object: string;
  readonly need: { readonly kind: 'namespace'; readonly namespace: string; readonly isMadeByChart: boolean } | { readonly kind: 'alb-controller' };
  /** The resource that makes what it needs. That is the holder itself if the object only comes too early in its manifest. */
  readonly maker: Named;
  /** Whether the maker waits for the holder, so that a dependency the other way would be a cycle. */
  readonly isReversed: boolean;
}
