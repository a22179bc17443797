import { CfnResource, Stack } from 'aws-cdk-lib';
import { closureOf } from '../../util/collections';

/**
 * The top-level stacks that CDK knows to deploy before this one. Until the validation, it knows only what `Stack.addDependency()` has
 * told it. `DeployOrder` also follows references.
 */
export const stacksBefore = (stack: Stack): Set<Stack> => closureOf(stack.dependencies, (other) => other.dependencies);

export const deploysAfter = (stack: Stack, other: Stack): boolean => stacksBefore(stack).has(other);

/** The resource itself if it is in `stack`, or else the nested stack of `stack` that holds it. */
export function seenFrom(stack: Stack, resource: CfnResource | undefined): CfnResource | undefined {
  return !resource || resource.stack === stack ? resource : seenFrom(stack, resource.stack.nestedStackResource);
}
