// Questions about a synthesized template.

export const idsOf = (template, type): string[] => Object.keys(template.Resources ?? {}).filter((id) => template.Resources[id].Type === type);

export const ofType = (template, type) => idsOf(template, type).map((id) => template.Resources[id]);

/** Everything that CloudFormation creates before the resource. */
export function waitsFor(template, id): Set<string> {
  const direct = (other) => {
    const { DependsOn = [], Properties, Metadata } = template.Resources[other];
    const named = [...JSON.stringify([Properties, Metadata]).matchAll(/"(?:Ref":|Fn::GetAtt":\[)"(\w+)"/g)].map(([, name]) => name);
    return [DependsOn, named].flat().filter((name) => template.Resources[name]);
  };
  const found = new Set<string>(direct(id));
  for (const next of found) direct(next).forEach((name) => found.add(name));
  return found;
}

export const cyclesIn = (template) => Object.keys(template.Resources ?? {}).filter((id) => waitsFor(template, id).has(id));

/** The references that would dangle if a condition were false, such as `Role -> Subnet`. */
export function unguardedReferences({ Resources = {}, Outputs = {}, Conditions = {} }: any): string[] {
  return Object.keys(Conditions).flatMap((condition) => {
    const whenFalse = (entry) => JSON.stringify(entry, (_, value) => (value?.['Fn::If']?.[0] === condition ? value['Fn::If'][2] : value));
    const gone = Object.keys(Resources).filter((id) => Resources[id].Condition === condition);
    return Object.entries<any>({ ...Resources, ...Outputs })
      .filter(([, entry]) => entry.Condition !== condition)
      .flatMap(([id, entry]) => gone.filter((other) => new RegExp(`"${other}"(?!:)`).test(whenFalse(entry))).map((other) => `${id} -> ${other}`));
  });
}
