// What synth records of each cluster for `cdk-eks-preflight report`, which prints it as its JSON format.
import { FindingRecord } from '../../findings/render';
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

export interface ClusterReport {
  readonly version: number;
  /** The construct path. */
  readonly cluster: string;
  readonly vpc: string;
  /** When the VPC's snapshot was taken. It is absent if the checks used no snapshot. */
  readonly snapshotTakenAt?: string;
  /** There is one path for each subnet and destination, or several if callers in that subnet get different results. */
  readonly paths: PathReport[];
  readonly findings: (FindingRecord & { readonly acknowledged: boolean })[];
  /** A sentence for each thing that the cluster needs in order to come up, and that was not checked. */
  readonly notChecked: string[];
}

export interface PathReport {
  readonly subnet: string;
  /** An endpoint suffix such as `ecr.api`, `kubernetes-api`, or a host on the internet. */
  readonly destination: string;
  readonly callers: string[];
  readonly verdict: Verdict;
  readonly hops: Hop[];
  /** Why the path is blocked or unknown. */
  readonly reason?: string;
}
