// What we know beyond aws-cdk-lib's public API of how it makes the `DependsOn` of a resource.
// As in cdk-internals.ts, each item has a test against CDK's real constructs.
import { CfnElement, CfnResource, Lazy } from 'aws-cdk-lib';
import { IConstruct } from 'constructs';
import { moved } from './cdk-internals';

const HOOK_ID = 'DependenciesAdded';

/**
 * Calls `listener` once, when CDK has turned every `node.addDependency()` into `DependsOn`, and has not yet hashed a nested template.
 * Between the two, CDK resolves each element of each stack with `preparing` set. So the hook is an element, which then leaves the tree.
 */
export function whenDependenciesAreAdded(scope: IConstruct, listener: () => void): void {
  // A synthesis that failed may have left its hook behind.
  scope.node.tryRemoveChild(HOOK_ID);
  new Hook(scope, listener);
}

class Hook extends CfnElement {
  constructor(scope: IConstruct, private listener: (() => void) | undefined) {
    super(scope, HOOK_ID);
  }

  public _toCloudFormation(): object {
    return Lazy.uncachedAny({
      produce: ({ preparing }) => {
        if (preparing && this.node.scope?.node.tryRemoveChild(HOOK_ID)) this.callListener();
        return {};
      },
    });
  }

  /** CDK keeps every token until the process ends, and so this hook. The listener holds a whole reading of the app, which must be freed. */
  private callListener() {
    const { listener } = this;
    this.listener = undefined;
    listener?.();
  }
}

/**
 * The set from which CDK renders the resource's `DependsOn`. To delete from it drops that entry.
 * It is absent if an override takes the place of that list.
 */
export function dependsOnOf(resource: CfnResource): Set<CfnResource> | undefined {
  return 'DependsOn' in overridesOf(resource) ? undefined : Reflect.get(resource, 'dependsOn') ?? new Set();
}

export const hasOverrides = (resource: CfnResource): boolean => Object.keys(overridesOf(resource)).length > 0;

const overridesOf = (resource: CfnResource): object => Reflect.get(resource, 'rawOverrides') ?? moved('CfnResource.rawOverrides');
