import { NetworkChange } from './network-changes';
import { DeployOrder } from './order';
import { deploysAfter } from './stacks';
import { CoreDns } from '../../cluster/model';
import { CoreDnsProperties } from '../../deploy/properties';
import { acknowledges } from '../annotate';
import { albCharts, coreDnsAddons, hasCoreDnsDeployment, readCoreDns, startsWithCoreDns } from '../cluster/pods';
import { ClusterSite, isOptional, membersOf } from '../cluster/sites';
import { Resource } from '../template/model';
import { isUnknown } from '../template/value';

/** Puts the CoreDNS step after what CoreDNS needs, and returns the members of the cluster that are sure to exist when it runs. */
export function orderCoreDnsStep(step: Resource, site: ClusterSite, order: DeployOrder): Resource[] {
  const [profiles, addons] = [membersOf(site, 'profile'), coreDnsAddons(site)];
  // Fargate takes only pods that are younger than their profile, so the add-on must not make its pods first.
  for (const addon of addons) profiles.forEach((profile) => order.require(addon, profile));

  // An add-on that takes over Pending pods can stay DEGRADED until our step rolls them. So the step waits for the add-on only if there
  // is no CoreDNS without it.
  const awaitedAddons = startsWithCoreDns(site) === false ? addons : [];
  const earlier: Resource[] = [];
  for (const member of [...profiles, ...membersOf(site, 'nodeGroup'), ...membersOf(site, 'autoScalingGroup'), ...awaitedAddons]) {
    const isEarlier = order.require(step, member) || deploysAfter(step.template.root.stack, member.template.root.stack);
    if (isEarlier) earlier.push(member);
  }
  albCharts(site).forEach((chart) => order.require(chart, step));
  return earlier;
}

/** Works out what the CoreDNS step is told. `late` holds the changes to the network that are deployed only after the step. */
export function coreDnsProperties(site: ClusterSite, earlier: Resource[], late: NetworkChange[]): Partial<CoreDnsProperties> {
  // An add-on that a condition may leave out does not promise a Deployment.
  const atTheStep = { ...site, members: earlier.filter((member) => member.type !== 'AWS::EKS::Addon' || !isOptional(member, site)) };
  const inTheEnd = readCoreDns(site);
  const pathComesLater = late.some(({ resource: { type } }) => type === 'AWS::EC2::VPCEndpoint' || type === 'AWS::EC2::Route');
  // If nothing will ever run CoreDNS, the step must say so, unless the app has accepted that.
  const shouldRunByNow = canRun(inTheEnd) ? canRun(readCoreDns(atTheStep)) : !acknowledges(site.anchor, 'coredns-unschedulable');
  return {
    SelectedByProfile: inTheEnd.selectedByProfile,
    Nodes: inTheEnd.nodes,
    Due: hasCoreDnsDeployment(atTheStep) && shouldRunByNow && !pathComesLater ? 'true' : 'false',
    OwnPatch: patchesCoreDns(site) ? 'true' : undefined,
  };
}

const canRun = ({ selectedByProfile, nodes }: CoreDns) => selectedByProfile !== 'no' || nodes !== 'no';

const patchesCoreDns = (site: ClusterSite) => membersOf(site, 'kubectl')
  .map((resource) => resource.text('ResourceName'))
  .some((name) => isUnknown(name) || name?.endsWith('/coredns'));
