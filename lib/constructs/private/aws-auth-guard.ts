import { CfnResource, IResolveContext, Lazy } from 'aws-cdk-lib';
import { Construct, IConstruct } from 'constructs';
import { Responder } from './responder';
import { StockCluster } from './stock-cluster';
import { AWS_AUTH_TYPE, AwsAuthProperties, WorkerProperties } from '../../formats/steps/properties';
import { awsAuthManifestOf, templateFragment } from '../../synth/cdk-internals';

const ID = 'AwsAuthGuard';

interface GuardProps {
  readonly cluster: StockCluster;
  readonly responder: Responder;
  readonly worker: WorkerProperties;
  /** What must exist before the worker can run. */
  readonly prerequisites: IConstruct[];
}

/**
 * Puts a step before stock CDK's aws-auth manifest, if the app has one. Stacks of formats 1 and 2 map the worker there, so their upgrade
 * writes that ConfigMap once more. Call this when the app is finished, because CDK makes the manifest only for the first mapping.
 */
export function guardAwsAuth(scope: Construct, { cluster, responder, worker, prerequisites }: GuardProps): void {
  const manifest = awsAuthManifestOf(cluster);
  // An app that is synthesized for the second time has its guard already.
  if (!manifest || scope.node.tryFindChild(ID)) return;
  const properties: AwsAuthProperties = { ...worker, Manifest: Lazy.uncachedString({ produce: (context) => manifestPropertyOf(manifest, context) }) };
  const step = responder.addGuard(new Construct(scope, ID), { resourceType: AWS_AUTH_TYPE, properties });
  step.node.addDependency(...prerequisites);
  (step.node.defaultChild as CfnResource).cfnOptions.condition = manifest.cfnOptions.condition;
  manifest.node.addDependency(step);
}

/** The guard must judge what kubectl will really apply, so the app's overrides count. */
function manifestPropertyOf(manifest: CfnResource, context: IResolveContext): string {
  const { Resources }: { Resources: Record<string, { Properties: AwsAuthProperties }> } = context.resolve(templateFragment(manifest)());
  return Object.values(Resources)[0].Properties.Manifest;
}
