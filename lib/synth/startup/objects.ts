// The Kubernetes objects in the manifests of a cluster.
import { STOCK_TYPES } from '../cdk-internals';
import { parseSettings } from '../cluster/settings';
import { ClusterSite, membersOf } from '../cluster/sites';
import { Resource } from '../template/model';

/** Any field may be absent, or may be a value that only the deployment will know. */
export interface ManifestObject {
  readonly apiVersion?: unknown;
  readonly kind?: unknown;
  readonly metadata?: { readonly name?: unknown; readonly namespace?: unknown; readonly annotations?: Record<string, unknown> };
  readonly spec?: Record<string, unknown>;
  readonly data?: Record<string, unknown>;
}

export const manifestsOf = (site: ClusterSite): Resource[] => membersOf(site, 'kubectl').filter(({ type }) => type === STOCK_TYPES.manifest);

/** The objects in the order in which kubectl applies them. The list is empty if synth cannot read the manifest. */
export function objectsIn(manifest: Resource): ManifestObject[] {
  const { objects } = Object(parseSettings(`{"objects":${manifest.text('Manifest')}}`));
  return [objects].flat().flatMap((object) => (object?.kind === 'List' ? object.items : object)).filter((object) => typeof object === 'object' && object);
}
