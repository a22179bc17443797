// What CloudFormation refuses before it touches any resource.
import { holds, references, Scope } from './intrinsics';

/** The entries of a section of the template whose conditions hold. */
export function inForce(section: 'Resources' | 'Outputs', scope: Scope): Map<string, any> {
  return new Map(Object.entries<any>(scope.template[section] ?? {}).filter(([, { Condition }]) => holds(Condition, scope)));
}

/** The names that a resource or an output needs. With a scope, only in the branches that its conditions choose. */
export function needsOf({ DependsOn = [], Properties, Metadata, Value }: any, scope?: Scope): string[] {
  return [DependsOn, references([Properties, Metadata, Value], scope)].flat();
}

/** @param deployed The resources that the stack has now. */
export function validate(scope: Scope, deployed: Map<string, { type: string }>) {
  const { Resources, Parameters = {} } = scope.template;
  refuseCycles(Resources);

  const resources = inForce('Resources', scope);
  const exists = (name: string) => resources.has(name) || name in Parameters || name.startsWith('AWS::');
  for (const section of ['Resources', 'Outputs'] as const) {
    const unresolved = new Set([...inForce(section, scope).values()].flatMap((entry) => needsOf(entry, scope)).filter((name) => !exists(name)));
    if (unresolved.size > 0) {
      throw new Error(`Template format error: Unresolved resource dependencies [${[...unresolved].join(', ')}] in the ${section} block of the template`);
    }
  }

  const retyped = [...resources].filter(([id, { Type }]) => deployed.has(id) && deployed.get(id)!.type !== Type).map(([id]) => id);
  if (retyped.length > 0) {
    throw new Error(`Update of resource type is not permitted. The new template modifies resource type of the following resources: [${retyped.join(', ')}]`);
  }
}

/** Looks at both branches of every condition, since the lab cannot show that CloudFormation looks at only one. */
function refuseCycles(resources: Record<string, any>) {
  const cleared = new Set<string>();
  const visit = (id: string, path: string[]) => {
    if (path.includes(id)) throw new Error(`Circular dependency between resources: ${path.slice(path.indexOf(id)).join(', ')}`);
    if (cleared.has(id) || !(id in resources)) return;
    for (const name of needsOf(resources[id])) visit(name, [...path, id]);
    cleared.add(id);
  };
  for (const id of Object.keys(resources)) visit(id, []);
}
