// What the symptoms and the rules both need to know of add-ons.
import { Addon, LiveCluster } from './model';
import { Command, fix, Fix } from '../findings/finding';

export const addonNamed = ({ addons }: LiveCluster, name: string): Addon | undefined => addons?.find((addon) => addon.name === name);

export const isUnwell = ({ status = '' }: Addon): boolean => /^(DEGRADED|CREATE_FAILED|UPDATE_FAILED)$/.test(status);

export const onlyLacksPods = ({ issues }: Addon): boolean => issues.every(({ code }) => code === 'InsufficientNumberOfReplicas');

/** `update-addon` takes the role of the service account away, unless it is named again. */
export function overwriteAddon({ name, roleArn }: Addon, cluster: LiveCluster): Command {
  const role = roleArn ? ['--service-account-role-arn', roleArn] : [];
  return ['aws', 'eks', 'update-addon', '--cluster-name', cluster.name, '--addon-name', name, ...role, '--resolve-conflicts', 'OVERWRITE'];
}

/** An add-on that could not be described may have a role, which a command would take away. */
export function installAddon(name: string, cluster: LiveCluster): Fix {
  const addon = addonNamed(cluster, name);
  if (!addon) return fix(`install the ${name} add-on`, ['aws', 'eks', 'create-addon', '--cluster-name', cluster.name, '--addon-name', name]);
  const text = `have EKS restore the ${name} add-on`;
  return addon.status ? fix(text, overwriteAddon(addon, cluster)) : fix(`${text}, by an update that resolves conflicts with OVERWRITE and repeats its role`);
}
