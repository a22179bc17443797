import { DefaultTokenResolver, IPostProcessor, IResolvable, IResolveContext, Reference, Stack, Tokenization } from 'aws-cdk-lib';

/** This intrinsic is our own. It marks a reference into another stack, as `[path of that stack, the reference as it reads there]`. */
export const ELSEWHERE = 'Fn::Elsewhere';

/**
 * Keeps the target of a reference between stacks. CDK would show an export or a parameter in its place, or, before it
 * has wired the stacks together, a `Ref` that looks local.
 */
class KeepsTargets extends DefaultTokenResolver {
  constructor(private readonly onReferenceTo?: (stack: Stack) => void) {
    super({ join });
  }

  public resolveToken(token: IResolvable, context: IResolveContext, postProcessor: IPostProcessor): unknown {
    const owner = Reference.isReference(token) ? Stack.of(token.target) : undefined;
    if (!owner || owner === context.scope) return super.resolveToken(token, context, postProcessor);
    this.onReferenceTo?.(owner);
    return { [ELSEWHERE]: [owner.node.path, owner.resolve(token)] };
  }
}

function join(left: unknown, right: unknown): unknown {
  if (left === undefined || right === undefined) return left ?? right;
  if (typeof left !== 'object' && typeof right !== 'object') return `${left}${right}`;
  // A text with many references is joined piece by piece, and CDK refuses a value that is nested more than 200 deep.
  return { 'Fn::Join': ['', [...piecesOf(left), ...piecesOf(right)]] };
}

function piecesOf(value: unknown): unknown[] {
  const [delimiter, pieces] = (value as { 'Fn::Join'?: unknown[] } | null)?.['Fn::Join'] ?? [];
  return delimiter === '' && Array.isArray(pieces) ? pieces : [value];
}

/**
 * Resolves tokens into CloudFormation's JSON. This freezes lazy values, so it must wait until every aspect has run.
 *
 * It returns nothing if the app's own code throws. What we cannot render is unknown to us, and CDK reports the error itself if it lasts.
 */
export function render(stack: Stack, produce: () => unknown, onReferenceTo?: (other: Stack) => void): unknown {
  try {
    // We keep only a copy. If V8 sees that the results of CDK's resolver live long, it stops freeing them early, and peak memory rises.
    return JSON.parse(JSON.stringify(Tokenization.resolve(produce(), { scope: stack, resolver: new KeepsTargets(onReferenceTo) })));
  } catch {
    return undefined;
  }
}
