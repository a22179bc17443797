import { createHash } from 'node:crypto';
import { endpointsFor } from '../../cluster/assessment';
import { Cluster } from '../../cluster/model';
import { Network } from '../../network/model';
import { coversHttps } from '../../network/ports';
import { replaceSymbols } from '../../network/unknown-text';
import { coreDnsAddons } from '../cluster/coredns';
import { ClusterSite, membersOf, setting } from '../cluster/sites';
import { groupsOnPaths } from '../vpc/security-groups';

/**
 * A digest of all that should make the steps run again. CloudFormation sends a custom resource an Update only if a property changes.
 * No construct path goes into it, because `cdk refactor` refuses a move that changes a property.
 */
export function revisionOf(site: ClusterSite, cluster: Cluster, network: Network): string {
  const { resource, template: { app } } = site;
  const { securityGroups, endpoints: _, ...shared } = network;
  const groupIds = groupsOnPaths(cluster, network);
  const ofVpc = app.remember(`digest of ${network.id}`, () => digestOf(withoutNames(shared)));
  const settings = JSON.stringify([
    resource && [setting(resource, 'Version'), setting(resource, 'ResourcesVpcConfig')],
    membersOf(site, 'profile').map((profile) => ['FargateProfileName', 'Selectors', 'Subnets'].map((name) => setting(profile, name))),
    coreDnsAddons(site).map((addon) => [addon.get('AddonVersion'), addon.get('ConfigurationValues')]),
  ]);
  // A rule that lets something else into the cluster bears on no step.
  const groups = securityGroups.filter(({ id }) => groupIds.has(id)).map((group) => ({ ...group, inbound: group.inbound.filter(coversHttps) }));
  const ownParts = withoutNames([endpointsFor(cluster, network), groups]);
  return digestOf(ofVpc.hash + settings + ownParts, ofVpc.numbers).hash;
}

const withoutNames = (parts: object) => JSON.stringify(parts, (key, value) => (key === 'name' || key === 'path' ? undefined : value));

/**
 * A symbol's own number changes when something else in the app does, and its label is a construct path. So the digest numbers the
 * symbols as they come in the text, after those that an earlier digest has numbered.
 */
function digestOf(text: string, earlier = new Map<string, number>()): { hash: string; numbers: Map<string, number> } {
  const numbers = new Map<string, number>();
  const numbered = replaceSymbols(text, (symbol) => {
    if (!earlier.has(symbol) && !numbers.has(symbol)) numbers.set(symbol, earlier.size + numbers.size);
    return `<${earlier.get(symbol) ?? numbers.get(symbol)}>`;
  });
  return { hash: createHash('sha256').update(numbered).digest('hex').slice(0, 16), numbers };
}
