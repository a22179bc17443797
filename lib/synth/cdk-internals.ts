// Everything that we take from aws-cdk-lib beyond its public API. Each function has a test, which CI runs on the oldest
// and the newest release, and each says so plainly if what it relies on has moved.
import { CfnElement, CfnResource, Validations } from 'aws-cdk-lib';
import { IConstruct } from 'constructs';

function moved(what: string): never {
  throw new Error(`this version of aws-cdk-lib no longer has ${what}, on which cdk-eks-preflight relies. Upgrade cdk-eks-preflight.`);
}

/** Returns a function that gives the element's part of the template, with escape-hatch overrides applied and tokens unresolved. */
export function templateFragment(element: CfnElement): () => unknown {
  const render = (element as unknown as { _toCloudFormation?: () => unknown })._toCloudFormation;
  return render ? () => render.call(element) : moved('CfnElement._toCloudFormation()');
}

/** The properties as they were given. Unlike a resolve, reading them freezes no lazy value. */
export function givenProperties(resource: CfnResource): Record<string, unknown> {
  return (resource as unknown as { cfnProperties?: Record<string, unknown> }).cfnProperties ?? moved('CfnResource.cfnProperties');
}

/** A resource that a stock construct makes under a fixed path. */
export function stockResource(scope: IConstruct, ...path: string[]): CfnResource {
  const child = path.reduce<IConstruct | undefined>((parent, id) => parent?.node.tryFindChild(id), scope);
  return child && CfnResource.isCfnResource(child) ? child : moved(`the resource ${path.join('/')} under ${scope.node.path}`);
}

/** Adds a `DependsOn` between two resources. Newer releases have renamed the method. */
export function addResourceDependency(source: CfnResource, target: CfnResource): void {
  const renamed = (source as { addResourceDependency?: CfnResource['addDependency'] }).addResourceDependency;
  (renamed ?? source.addDependency).call(source, target);
}

/** Whether an imported VPC came from `Vpc.fromLookup()`. CDK does not export the class. */
export function isLookedUp(vpc: IConstruct): boolean {
  const { PROPERTY_INJECTION_ID: id = '' } = vpc.constructor as { PROPERTY_INJECTION_ID?: string };
  const stockClass = /^aws-cdk-lib\.aws-ec2\.(.*)/.exec(id)?.[1];
  if (stockClass !== undefined && stockClass !== 'LookedUpVpc' && stockClass !== 'ImportedVpc') {
    moved('the classes LookedUpVpc and ImportedVpc');
  }
  return stockClass === 'LookedUpVpc';
}

const ACKNOWLEDGEMENTS = Symbol.for('@aws-cdk/core.Acknowledgements');

/**
 * Whether the construct or a scope above it acknowledges the ID, through `Validations` or `Annotations`.
 * CDK's own test misses an acknowledgement on the App for a warning that comes as late as ours.
 */
export function isAcknowledged(construct: IConstruct, id: string): boolean {
  const root = construct.node.root as { [ACKNOWLEDGEMENTS]?: { acks?: Map<string, { has(key: string): boolean }> } };
  return construct.node.scopes.some(
    (scope) =>
      root[ACKNOWLEDGEMENTS]?.acks?.get(scope.node.path)?.has(id) ||
      scope.node.metadata.some(({ type, data }) => type === Validations.ACKNOWLEDGED_RULES_METADATA_KEY && id in data),
  );
}

/** Where a stock cluster keeps the custom resource of its CoreDNS patch. */
export const STOCK_PATCH_PATH = ['CoreDnsComputeTypePatch', 'Resource', 'Default'];

/** The private method by which the constructor of a stock cluster adds that patch. */
const ADD_STOCK_PATCH = 'defineCoreDnsComputeType';

const DEFERRED_PATCH = Symbol('the deferred call of defineCoreDnsComputeType');

/**
 * Keeps the stock constructor from adding its CoreDNS patch to instances of the subclass. The prop `coreDnsComputeType` could do that
 * too, but then we would never learn which compute type the app's property injectors choose.
 */
export function deferStockPatch({ prototype }: { prototype: object }): void {
  const addPatch: unknown = Reflect.get(prototype, ADD_STOCK_PATCH);
  if (typeof addPatch !== 'function') return;
  Object.defineProperty(prototype, ADD_STOCK_PATCH, {
    value(this: IConstruct, computeType: string) {
      if (computeType !== 'ec2') Object.defineProperty(this, DEFERRED_PATCH, { value: () => addPatch.call(this, computeType) });
    },
  });
}

/** The function that adds the stock patch after all. It is absent if stock CDK would have added no patch. */
export function deferredStockPatch(cluster: IConstruct): (() => void) | undefined {
  const isIntercepted = ADD_STOCK_PATCH in cluster && !cluster.node.tryFindChild(STOCK_PATCH_PATH[0]);
  return isIntercepted ? Reflect.get(cluster, DEFERRED_PATCH) : moved(`the method Cluster.${ADD_STOCK_PATCH}()`);
}
