import { Access } from '../network/policy';

export type Destination =
  /** An AWS service of the cluster's region, by its endpoint suffix. */
  | { readonly kind: 'service'; readonly service: string; readonly access: Access }
  /** A host that no VPC endpoint serves. Its name may be unknown before the deployment, and ends in the port if its URL names one. */
  | { readonly kind: 'internet'; readonly host: string; readonly port: number }
  | { readonly kind: 'api' };

/** A connection that a caller must be able to make. AWS services and the Kubernetes API are on TCP 443. */
export interface Need {
  readonly destination: Destination;
  /** The part of the app that causes this need, such as a chart. It is absent if every caller of the kind has the need. */
  readonly purpose?: string;
  /** Whether a deployment is known to fail without this connection. Synth warns of all needs, but only certain ones are enforced. */
  readonly certain: boolean;
  /** Set if the need comes from a feature that has this mark. */
  readonly repairsOnlyBlocked?: boolean;
}

const KUBERNETES_API = 'kubernetes-api';

export function destinationName(destination: Destination): string {
  if (destination.kind === 'api') return KUBERNETES_API;
  return destination.kind === 'service' ? destination.service : destination.host;
}
