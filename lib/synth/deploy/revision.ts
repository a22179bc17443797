import { createHash } from 'node:crypto';
import { endpointsFor } from '../../cluster/assessment';
import { Cluster } from '../../cluster/model';
import { Network } from '../../network/model';
import { coreDnsAddons } from '../cluster/coredns';
import { ClusterSite, membersOf, setting } from '../cluster/sites';
import { AppIndex } from '../template/model';
import { groupsOnPaths } from '../vpc/security-groups';

/** A digest of all that should make the steps run again. CloudFormation sends a custom resource an Update only if a property changes. */
export function revisionOf(site: ClusterSite, cluster: Cluster, network: Network): string {
  const { resource, template: { app } } = site;
  const { securityGroups, endpoints: _, ...shared } = network;
  const groupIds = groupsOnPaths(cluster, network);
  return digest(app, [
    resource && [setting(resource, 'Version'), setting(resource, 'ResourcesVpcConfig')],
    membersOf(site, 'profile').map((profile) => [profile.name, ...['FargateProfileName', 'Selectors', 'Subnets'].map((name) => setting(profile, name))]),
    coreDnsAddons(site).map((addon) => [addon.get('AddonVersion'), addon.get('ConfigurationValues')]),
    app.remember(`digest of ${network.id}`, () => digest(app, shared)),
    endpointsFor(cluster, network),
    securityGroups.filter(({ id }) => groupIds.has(id)),
  ]);
}

/** The number of a symbol changes when something else in the app does, so the digest is taken of its label. */
const digest = (app: AppIndex, value: unknown) => createHash('sha256').update(app.symbols.label(JSON.stringify(value))).digest('hex').slice(0, 16);
