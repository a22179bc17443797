// Reads the mapRoles of aws-auth as the authenticator does: https://github.com/kubernetes-sigs/aws-iam-authenticator
import { withLowerCaseKeys } from '../util/collections';
import { readYaml } from '../util/yaml';

export interface RoleMapping {
  readonly roleArn: string;
  readonly username: string;
  readonly groups: string[];
}

const textOf = (value: unknown) => (typeof value === 'string' ? value : '');

/** An error in the YAML loses the whole list, but a value of the wrong type loses only that value. The keys may be in any case. */
export function readMapRoles(mapRoles: string): RoleMapping[] | 'invalid' | 'unsure' {
  const yaml = readYaml(mapRoles);
  if (typeof yaml === 'string') return yaml;
  const items = yaml.value ?? [];
  if (!Array.isArray(items)) return 'invalid';
  return items.map((item) => withLowerCaseKeys(Object(item))).map(({ rolearn, username, groups }) =>
    ({ roleArn: textOf(rolearn), username: textOf(username), groups: Array.isArray(groups) ? groups.map(textOf) : [] }));
}
