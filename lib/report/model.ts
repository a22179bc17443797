// What synth records of each cluster for `cdk-eks-preflight report`, which prints it as its JSON format.
import { Finding } from '../findings/finding';
import { Hop, Verdict } from '../network/trace';

/** The type of the construct metadata. Its data is a `ClusterReport` as a JSON string. */
export const REPORT_METADATA = 'eks-preflight:report';

export const REPORT_VERSION = 1;

export interface ClusterReport {
  readonly version: number;
  /** The construct path. */
  readonly cluster: string;
  readonly vpc: string;
  /** When the VPC's snapshot was taken, if the verdicts rest on one. */
  readonly snapshotTakenAt?: string;
  /** There is one path for each subnet and destination, or several if callers in that subnet get different results. */
  readonly paths: PathReport[];
  readonly findings: (Finding & { readonly acknowledged: boolean })[];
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
