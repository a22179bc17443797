import { startsWithDefaultAddons } from './cni';
import { installedIn, podOf } from './installed';
import { isUnknownSetting, settingOf } from './settings';
import { ClusterSite, isOptional, kubectlMentioning, membersOf, setting, unseenUsersOf } from './sites';
import { CoreDns, CoreDnsAddon } from '../../cluster/contents';
import { SOFTWARE } from '../../cluster/software';
import { COREDNS_TYPE } from '../../formats/steps/properties';
import { Answer } from '../../network/answer';
import { isFargateCluster, audienceOf } from '../cdk-internals';
import { orderOf } from '../deploy/order';
import { Resource } from '../template/model';
import { flag, isUnknown } from '../template/value';
import { scriptsIn } from '../vpc/unseen-changes';

export const coreDnsAddons = (site: ClusterSite): Resource[] => membersOf(site, 'addon').filter((addon) => addon.get('AddonName') === 'coredns');

/** With `bootstrapSelfManagedAddons: false` there is no Deployment until an add-on installs one. */
export const hasCoreDnsDeployment = (site: ClusterSite): boolean => coreDnsAddons(site).length > 0 || startsWithDefaultAddons(site) === true;

/** Whether the cluster has a place for pods, but no DNS server for them. Auto Mode brings its own. */
export function lacksDns(site: ClusterSite): boolean {
  if (!site.resource || startsWithDefaultAddons(site) !== false) return false;
  if (flag(setting(site.resource, 'ComputeConfig', 'Enabled'), false) !== false) return false;
  const hasHosts = (['profile', 'nodeGroup', 'autoScalingGroup'] as const).some((kind) => membersOf(site, kind).length > 0);
  return hasHosts && !installedIn(site).some(({ software }) => software?.provides === 'dns');
}

export const coreDnsPatches = (site: ClusterSite): Resource[] => membersOf(site, 'kubectl').filter((resource) => {
  const name = resource.text('ResourceName');
  return isUnknown(name) || name?.endsWith('/coredns');
});

const installedAddons = (site: ClusterSite) => installedIn(site).filter(({ kind, name }) => kind === 'add-on' && name === 'coredns');

/** Whether the app's add-on has `computeType: ec2`. */
export const isPinnedToEc2 = (site: ClusterSite): boolean => installedAddons(site)
  .some((addon) => !isOptional(addon.resource, site) && String(settingOf(addon, 'computeType')).toLowerCase() === 'ec2');

/** The add-ons of which synth cannot read a setting that decides whether and where CoreDNS runs. */
export const addonsWithUnknownSettings = (site: ClusterSite): Resource[] => installedAddons(site)
  .filter((addon) => ['computeType', 'replicaCount'].some((name) => isUnknownSetting(settingOf(addon, name))))
  .map(({ resource }) => resource);

/** Whether the add-on asks for EC2 and a patch sets the compute type too. We cannot tell which of them writes last. */
export const isComputeTypeContested = (site: ClusterSite): boolean =>
  isPinnedToEc2(site) && coreDnsPatches(site).some((patch) => /compute-type/.test(patch.text('ApplyPatchJson') ?? ''));

/** The pod of CoreDNS, as the add-on configures it. If the app changes the Deployment by other means, we do not know its tolerations. */
export function coreDnsPod(site: ClusterSite): CoreDns['pod'] {
  const addon = installedAddons(site).at(0);
  const configured = podOf(addon ?? { software: SOFTWARE.coreDns, settings: {} }, 'kube-system');
  const pod = isPinnedToEc2(site) && !isComputeTypeContested(site) ? { ...configured, isKeptOffFargate: true } : configured;
  const changes = [...coreDnsPatches(site), ...kubectlMentioning(site, /"name":"coredns"/)];
  const changesField = (field: RegExp) => changes.some((change) => field.test(JSON.stringify(change.all)));
  return {
    ...pod,
    tolerations: changesField(/toleration/) ? undefined : pod.tolerations,
    mayAvoidNodes: pod.mayAvoidNodes || changesField(/nodeSelector|nodeAffinity/),
  };
}

/** The result is absent if there is no CoreDNS for us to judge. An imported cluster may have hosts that this app does not know of. */
export function readCoreDns(site: ClusterSite): CoreDns | undefined {
  const servers = installedIn(site).filter(({ software }) => software?.provides === 'dns');
  const mayBeNone = (replicas: unknown) => replicas === 0 || isUnknownSetting(replicas);
  const mayBeReplaced = servers.some((server) => server.kind === 'chart' || mayBeNone(settingOf(server, 'replicaCount')));
  if (!site.resource || !hasCoreDnsDeployment(site) || mayBeReplaced) return undefined;
  const [addon] = coreDnsAddons(site);
  return { pod: coreDnsPod(site), addon: addon && readAddon(addon, site), isRestarted: isRestarted(site), canBeVerified: canBeVerified(site) };
}

function readAddon(addon: Resource, site: ClusterSite): CoreDnsAddon {
  const [order, profiles] = [orderOf(site.template.app), membersOf(site, 'profile')];
  return {
    id: addon.id,
    name: addon.name,
    audience: audienceOf(addon.construct),
    earlierProfileIds: profiles.filter((profile) => order.waitsFor(addon, profile)).map(({ id }) => id),
    laterProfileIds: profiles.filter((profile) => order.waitsFor(profile, addon)).map(({ id }) => id),
  };
}

/** On a `FargateCluster` that needs it, the user has chosen EC2, and `verifyCoreDns` would only wait. */
const canBeVerified = ({ anchor, resource }: ClusterSite): boolean => anchor !== resource?.construct && !isFargateCluster(anchor);

export function isRestarted(site: ClusterSite): Answer {
  const isRolledByUs = membersOf(site, 'ours').some((step) => step.type === COREDNS_TYPE && step.get('Rolls') !== 'never');
  if (isRolledByUs || coreDnsPatches(site).length > 0) return 'yes';
  // Without a profile the answer does not matter, and the search below renders resources that we would otherwise not read.
  if (membersOf(site, 'profile').length === 0) return 'no';
  const mayRestart = kubectlMentioning(site, /"name":"coredns"|deploy\w*[ /]coredns/).length > 0
    || unseenUsersOf(site).length > 0
    || scriptsIn(site.template.app).some(({ script }) => /coredns|kube-dns/.test(script));
  return mayRestart ? 'maybe' : 'no';
}
