// The permissions that the manual lists.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readYaml } from '../../lib/util/yaml';

const page = readFileSync(join(__dirname, '..', '..', 'docs', 'diagnose.md'), 'utf8');

export const POLICY: string[] = JSON.parse(/```json\n([^]*?)```/.exec(page)![1]).Statement[0].Action;

export const CLUSTER_ROLE = (readYaml(/```yaml\n(apiVersion: rbac[^]*?)```/.exec(page)![1]) as any).value;

/** Each is a verb, an API group, a resource and perhaps a name. */
export const GRANTS: string[] = CLUSTER_ROLE.rules.flatMap(({ apiGroups: [group], resources, verbs, resourceNames = [''] }) =>
  resources.flatMap((resource) => verbs.flatMap((verb) => resourceNames.map((name) => `${verb} ${group} ${resource} ${name}`))));
