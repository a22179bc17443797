import { NetworkChange } from './network-changes';
import { DeployOrder } from './order';
import { deploysAfter } from './stacks';
import { Note } from '../../cluster/assessment';
import { Host } from '../../cluster/contents';
import { canRunCoreDns, placesOfCoreDns } from '../../cluster/placement';
import { CoreDnsProperties } from '../../formats/steps/properties';
import { any } from '../../network/answer';
import { acknowledges } from '../acknowledged';
import { awsAuthManifestOf } from '../cdk-internals';
import { readHosts } from '../cluster';
import { startsWithDefaultAddons } from '../cluster/cni';
import { coreDnsAddons, coreDnsPatches, coreDnsPod, hasCoreDnsDeployment, isPinnedToEc2, isRestarted } from '../cluster/coredns';
import { installedIn } from '../cluster/installed';
import { ClusterSite, isOptional, membersOf } from '../cluster/sites';
import { albCharts } from '../cluster/workloads';
import { Resource } from '../template/model';

/** Puts the CoreDNS step after what CoreDNS needs, and returns the members of the cluster that are sure to exist when it runs. */
export function orderCoreDnsStep(step: Resource, site: ClusterSite, order: DeployOrder): Resource[] {
  const [profiles, addons] = [membersOf(site, 'profile'), coreDnsAddons(site)];
  // Fargate takes only pods that are younger than their profile, so the add-on must not make its pods first.
  for (const addon of addons) profiles.forEach((profile) => order.require(addon, profile));

  // An add-on that takes over Pending pods can stay DEGRADED until our step rolls them. So the step waits for the add-on only if there
  // is no CoreDNS without it.
  const awaitedAddons = startsWithDefaultAddons(site) === false ? addons : [];
  const earlier: Resource[] = [];
  // Nodes cannot become Ready before their CNI. If the app puts that after the step, the step must not wait for them.
  const holdsUpTheCni = startsWithDefaultAddons(site) === false
    && installedIn(site).some(({ software, resource }) => software?.provides === 'cni' && order.waitsFor(resource, step));
  const needNodes = holdsUpTheCni ? [] : [...membersOf(site, 'nodeGroup'), ...membersOf(site, 'autoScalingGroup'), ...awaitedAddons];
  for (const member of [...profiles, ...needNodes]) {
    const isEarlier = order.require(step, member) || deploysAfter(step.template.root.stack, member.template.root.stack);
    if (isEarlier) earlier.push(member);
  }
  // Self-managed nodes join only once aws-auth maps their role. And if the guard of aws-auth stops, CoreDNS must not have changed.
  const manifest = awsAuthManifestOf(site.anchor);
  for (const member of [...membersOf(site, 'awsAuthGuard'), ...site.members.filter(({ construct }) => construct === manifest)]) order.require(step, member);
  albCharts(site).forEach((chart) => order.require(chart, step));
  return earlier;
}

interface CoreDnsPlan {
  readonly properties: Partial<CoreDnsProperties>;
  /** What to tell a user who has asked for the wait, if there will be none. */
  readonly notes: Note[];
}

/** Works out what the CoreDNS step is told. `late` holds the changes to the network that are deployed only after the step. */
export function planCoreDnsStep(step: Resource, site: ClusterSite, earlier: Resource[], late: NetworkChange[]): CoreDnsPlan {
  const hosts = readHosts(site);
  const { onFargate, onNodes } = placesOfCoreDns(coreDnsPod(site), hosts);
  // Pods that have no node while the app's nodes are joining must be left to those nodes.
  const onlyWaits = step.get('Rolls') === 'never' || isPinnedToEc2(site) || (step.get('Rolls') === 'if-stranded' && onNodes === 'yes');
  // An add-on that a condition may leave out does not promise a Deployment.
  const hasDeployment = hasCoreDnsDeployment({ ...site, members: earlier.filter((member) => !isOptional(member, site)) });
  const latePath = late.find(({ resource: { type } }) => type === 'AWS::EC2::VPCEndpoint' || type === 'AWS::EC2::Route');
  const whyNoWait = [
    !hasDeployment && 'nothing is sure to have installed CoreDNS when the step runs',
    !shouldRunByNow(site, hosts, earlier, onlyWaits) && (onlyWaits ? NO_NODES_YET : 'no profile or nodes that are sure to run CoreDNS exist when the step runs'),
    latePath && `${latePath.resource.name}, which the cluster may need, is created only after the step`,
  ].find(Boolean);
  const properties: Partial<CoreDnsProperties> = {
    ...onlyWaits && { Rolls: 'never' },
    SelectedByProfile: onFargate,
    // The step fails early if there are no nodes. Nodes that we believe cannot take CoreDNS are not sure enough for that.
    Nodes: any(hosts.filter(({ kind }) => kind !== 'profile').map(({ exists }) => exists)),
    Due: whyNoWait ? 'false' : 'true',
    OwnPatch: coreDnsPatches(site).length > 0 ? 'true' : undefined,
  };
  const isSurprising = whyNoWait && hosts.every(({ kind }) => kind !== 'auto-mode');
  return { properties, notes: isSurprising ? [{ text: `verifyCoreDns will not wait for CoreDNS, and so neither will coreDnsReady, because ${whyNoWait}.` }] : [] };
}

const NO_NODES_YET = 'coreDnsComputeType or the add-on keeps the step from moving CoreDNS to Fargate, and no nodes that are sure to run it exist when the step runs';

function shouldRunByNow(site: ClusterSite, hosts: Host[], earlier: Resource[], onlyWaits: boolean): boolean {
  // Auto Mode serves DNS on each node and needs no Deployment. A cluster with no hosts is usually given its nodes by another app.
  if (hosts.length === 0 || hosts.some(({ kind }) => kind === 'auto-mode')) return false;
  const pod = coreDnsPod(site);
  const canRunOn = (some: Host[]) => some.some((host) => canRunCoreDns(pod, host) !== 'no');
  // A profile takes only new pods, so it is of no use to a step that only waits, unless something else replaces the pods.
  const mayBeReplaced = coreDnsAddons(site).length > 0 || isRestarted(site) !== 'no';
  const usable = hosts.filter(({ kind }) => kind !== 'profile' || !onlyWaits || mayBeReplaced);
  const atTheStep = usable.filter((host) => earlier.some(({ id }) => id === host.id) && (host.kind !== 'profile' || !onlyWaits));
  // Nodes that come later may take CoreDNS after all, whatever their taints are now.
  const mayRunLater = usable.some((host) => !atTheStep.includes(host) && (host.kind === 'nodes' || canRunOn([host])));
  // If nothing will ever run CoreDNS, the step must say so, unless the app has accepted that.
  return canRunOn(atTheStep) || (!mayRunLater && isToFail(site, hosts));
}

/** Karpenter is installed beside the step or after it, so the step cannot tell whether Karpenter will bring a node. */
const isToFail = (site: ClusterSite, hosts: Host[]) => !acknowledges(site.anchor, 'coredns-unschedulable') && hosts.every(({ kind }) => kind !== 'unseen');
