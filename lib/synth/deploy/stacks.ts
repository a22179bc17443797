import { Stack } from 'aws-cdk-lib';
import { closureOf } from '../../util/collections';

/**
 * The top-level stacks that CDK knows to deploy before this one. Until the validation, it knows only what `Stack.addDependency()` has
 * told it. `DeployOrder` also follows references.
 */
export const stacksBefore = (stack: Stack): Set<Stack> => closureOf(stack.dependencies, (other) => other.dependencies);

export const deploysAfter = (stack: Stack, other: Stack): boolean => stacksBefore(stack).has(other);
