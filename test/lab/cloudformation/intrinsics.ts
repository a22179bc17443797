// The intrinsic functions that CDK writes into the lab's templates. Any other is an error.

export interface Scope {
  readonly template: any;
  ref(name: string): unknown;
  attribute(logicalId: string, name: string): unknown;
}

const VARIABLE = /\$\{([^!].*?)\}/g;

export function evaluate(node: any, scope: Scope): any {
  if (Array.isArray(node)) return node.map((item) => evaluate(item, scope)).filter((item) => item !== undefined);
  if (typeof node !== 'object' || node === null) return node;
  const [name] = Object.keys(node);
  if (name !== 'Ref' && !name?.startsWith('Fn::')) {
    return Object.fromEntries(Object.entries(node).map(([key, value]) => [key, evaluate(value, scope)]));
  }
  if (name === 'Fn::If') return evaluate(branchOf(node[name], scope), scope);

  const args = evaluate(node[name], scope);
  switch (name) {
    case 'Ref': return scope.ref(args);
    case 'Fn::GetAtt': return scope.attribute(args[0], args[1]);
    case 'Fn::Join': return args[1].join(args[0]);
    case 'Fn::Split': return args[1].split(args[0]);
    case 'Fn::Select': return args[1][args[0]];
    case 'Fn::Equals': return String(args[0]) === String(args[1]);
    case 'Fn::FindInMap': return scope.template.Mappings[args[0]][args[1]][args[2]];
    case 'Fn::GetAZs': return ['a', 'b', 'c'].map((zone) => scope.ref('AWS::Region') + zone);
    case 'Fn::Sub': return args.replace(VARIABLE, (_: string, variable: string) => {
      const [id, ...attribute] = variable.split('.');
      return attribute.length > 0 ? scope.attribute(id, attribute.join('.')) : scope.ref(id);
    });
    default: throw new Error(`The lab does not evaluate ${name}`);
  }
}

export const holds = (condition: string | undefined, scope: Scope): boolean => !condition || isTrue(scope.template.Conditions[condition], scope);

function isTrue(node: any, scope: Scope): boolean {
  if (node.Condition) return holds(node.Condition, scope);
  if (node['Fn::Not']) return !isTrue(node['Fn::Not'][0], scope);
  if (node['Fn::And']) return node['Fn::And'].every((part: unknown) => isTrue(part, scope));
  if (node['Fn::Or']) return node['Fn::Or'].some((part: unknown) => isTrue(part, scope));
  return evaluate(node, scope);
}

const branchOf = ([condition, ifTrue, ifFalse]: any[], scope: Scope) => (holds(condition, scope) ? ifTrue : ifFalse);

/** The names that a part of a template refers to. With a scope, only in the branches that its conditions choose. */
export function references(node: any, scope?: Scope): string[] {
  if (typeof node !== 'object' || node === null) return [];
  if (node.Ref) return [node.Ref];
  if (node['Fn::GetAtt']) return [node['Fn::GetAtt'][0]];
  if (typeof node['Fn::Sub'] === 'string') return [...node['Fn::Sub'].matchAll(VARIABLE)].map(([, variable]) => variable.split('.')[0]);
  if (node['Fn::If'] && scope) return references(branchOf(node['Fn::If'], scope), scope);
  return Object.values(node).flatMap((child) => references(child, scope));
}
