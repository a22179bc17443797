// What synth records of each cluster for `cdk-eks-preflight report`, which prints it as its JSON format.
import { FindingRecord } from '../../findings/render';
import { Protocol } from '../../network/model';
import { Hop, Verdict } from '../../network/trace';

/** The type of the construct metadata. Its data is a `ClusterReport` as a JSON string. */
export const REPORT_METADATA = 'eks-preflight:report';

/** The type of the metadata on each cluster resource that the checks have dealt with. Its data is a `CoveredResource`. */
export const COVERED_METADATA = 'eks-preflight:covered';

export interface CoveredResource {
  readonly templateFile: string;
  readonly logicalId: string;
}

/** The CloudFormation types of a cluster. The second is that of the custom resource in aws-eks. */
export const CLUSTER_TYPES = ['AWS::EKS::Cluster', 'Custom::AWSCDK-EKS-Cluster'];

export const REPORT_VERSION = 1;

export interface ClusterReport extends PathsReport {
  readonly version: number;
  /** The construct path. */
  readonly cluster: string;
  readonly vpc: string;
  /** When the VPC's snapshot was taken. It is absent if the checks used no snapshot. */
  readonly snapshotTakenAt?: string;
  /** `reason` is present if the app gives one for its acknowledgement. */
  readonly findings: (FindingRecord & { readonly acknowledged: boolean; readonly reason?: string })[];
  /** A sentence for each thing that the cluster needs in order to come up, and that was not checked. */
  readonly notChecked: string[];
}

export interface PathsReport {
  /** The subnets in which the paths start, and those in which the paths inside the cluster end. */
  readonly subnets: SubnetReport[];
  /** There is one path for each subnet and destination, or several if callers in that subnet get different results. */
  readonly paths: PathReport[];
  /** There is one path for each destination, port and result. */
  readonly insidePaths: InsidePathReport[];
}

/** A field that is absent is unknown. */
export interface SubnetReport {
  readonly name: string;
  readonly range?: string;
  readonly zone?: string;
  readonly routeTable?: string;
}

export interface PathOutcome {
  readonly verdict: Verdict;
  /** Why the path is blocked or unknown. */
  readonly reason?: string;
  /** Present on a blocked path, unless its last hop is itself at fault. */
  readonly stoppedBy?: Stop;
}

export interface Stop {
  readonly kind: 'security-group' | 'network-acl' | 'endpoint-policy' | 'route-table' | 'attachment';
  readonly name: string;
  /** How many of the path's hops the packets have passed by then. */
  readonly afterHops: number;
}

export interface PathReport extends PathOutcome {
  readonly subnet: string;
  /** An endpoint suffix such as `ecr.api`, `kubernetes-api`, or a host on the internet. */
  readonly destination: string;
  /** A port of TCP. */
  readonly port: number;
  readonly callers: string[];
  readonly hops: Hop[];
}

export interface InsidePathReport extends PathOutcome {
  /** `kubelet`, `coredns`, or the chart or add-on that has a webhook. */
  readonly destination: string;
  readonly protocol: Protocol;
  /** Absent if the port is unknown, and so all ports were traced. */
  readonly port?: number;
  readonly callers: string[];
  readonly callerSubnets: string[];
  /** The node groups and profiles on which the destination runs. */
  readonly hosts: string[];
  readonly hostSubnets: string[];
}
