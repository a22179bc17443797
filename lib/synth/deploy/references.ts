import { Resource, Template } from '../template/model';
import { ELSEWHERE } from '../template/render';

/** The resources, in any stack, to which a rendered part of the template refers. Both branches of an `Fn::If` count. */
export function referencesIn(json: unknown, template: Template): Resource[] {
  if (typeof json !== 'object' || json === null) return [];
  const named = (name: unknown) => template.resource(String(name).split('.')[0]) ?? [];
  return Object.entries(json).flatMap(([key, value]) => {
    switch (key) {
      case ELSEWHERE: {
        const owner = template.app.templateAt(value[0]);
        return owner ? referencesIn(value[1], owner) : [];
      }
      case 'Ref':
      case 'Fn::GetAtt':
        return named([value].flat()[0]);
      case 'Fn::Sub':
        return [...variablesIn(String([value].flat()[0])).flatMap(named), ...referencesIn(value, template)];
      default:
        return referencesIn(value, template);
    }
  });
}

const variablesIn = (pattern: string) => [...pattern.matchAll(/\$\{([^!}]+)\}/g)].map(([, name]) => name);
