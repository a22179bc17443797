// What the deploy-time resources wait for and are told. Only the finished app shows either.
import { createHash } from 'node:crypto';
import { clusterJson } from './cluster-json';
import { DeployOrder } from './order';
import { deploysAfter } from './stacks';
import { needsOf } from '../../cluster/callers';
import { destinationName } from '../../cluster/need';
import { CheckProperties, COREDNS_TYPE, CoreDnsProperties } from '../../deploy/properties';
import { NetworkPart } from '../../network/model';
import { isInZone, zoneMayServe } from '../../network/service-names';
import { unique } from '../../util/collections';
import { addResourceDependency } from '../cdk-internals';
import { readCluster } from '../cluster';
import { albCharts, coreDnsAddons, hasCoreDnsDeployment, readCoreDns } from '../cluster/pods';
import { ClusterSite, membersOf, setting } from '../cluster/sites';
import { isRepairScope, repairRequestOf } from '../repair/request';
import { SurveyedCluster } from '../survey';
import { Resource } from '../template/resource';

export function wireDeployment(surveyed: SurveyedCluster, order: DeployOrder): void {
  const { site, vpc } = surveyed;
  if (site.resource && repairRequestOf(site.anchor)) awaitEndpoints(site.resource, [...vpc.sources.keys()], order);
  const steps = membersOf(site, 'ours');
  if (steps.length === 0) return;

  const inStack = (resource: Resource) => resource.template.root === site.template.root;
  const own = { ...site, members: site.members.filter(inStack) };
  const revision = revisionOf(own);
  const matters = mattersTo(surveyed);
  // A parameter that is overridden at deploy can bring in what its default leaves out.
  site.template.app
    .leftOut(/^AWS::EC2::/)
    .filter(inStack)
    .forEach((resource) => order.require(steps[0], resource));

  // Each step comes after the one before, and so has to wait only for what that one could not.
  let late = [...vpc.sources].filter(([source]) => inStack(source));
  for (const step of steps) {
    late = late.filter(([source]) => !order.require(step, source) && matters(source));
    const properties = step.type === COREDNS_TYPE ? wireCoreDns(step, site, late, order) : wireCheck(step, own, late, order);
    Object.entries({ ...properties, Revision: revision }).forEach(([name, value]) => step.construct.addPropertyOverride(name, value));
  }
}

/** The resources that bear on the network and come only after a step. */
type Late = [Resource, NetworkPart][];

/** A late endpoint or zone for something that the deployment does not need is no reason to check less. */
function mattersTo({ cluster, vpc: { network } }: SurveyedCluster): (source: Resource) => boolean {
  const destinations = cluster.callers
    .flatMap((caller) => needsOf(caller, cluster))
    .filter((need) => need.certain)
    .map((need) => destinationName(need.destination));
  return (source) => {
    if (source.type === 'AWS::EC2::VPCEndpoint') {
      return network.endpoints.some(
        ({ id, service }) => id === source.id && (service === undefined || destinations.includes(service)),
      );
    }
    const zone = source.type === 'AWS::Route53::HostedZone' ? source.text('Name') : undefined;
    return zone === undefined || destinations.some((name) => zoneMayServe(zone, name) || isInZone(name, zone));
  };
}

function awaitEndpoints(cluster: Resource, sources: Resource[], order: DeployOrder) {
  for (const endpoint of sources.filter(({ type }) => type === 'AWS::EC2::VPCEndpoint')) {
    const [ours, theirs] = [cluster.template.root, endpoint.template.root];
    if (ours === theirs) {
      order.require(cluster, endpoint);
    } else if (isRepairScope(endpoint.construct.node.scope) && !deploysAfter(theirs.stack, ours.stack)) {
      // Another cluster's repair made it for both.
      addResourceDependency(cluster.construct, endpoint.construct);
    }
  }
}

function wireCheck(step: Resource, site: ClusterSite, late: Late, order: DeployOrder): Partial<CheckProperties> {
  return {
    Cluster: clusterJson(readCluster(site), site, (subnet) => order.require(step, subnet)),
    Pending: late.length > 0 ? unique(late.map(([, part]) => part)).sort() : undefined,
  };
}

function wireCoreDns(step: Resource, site: ClusterSite, late: Late, order: DeployOrder): Partial<CoreDnsProperties> {
  const [profiles, addons] = [membersOf(site, 'profile'), coreDnsAddons(site)];
  // Fargate takes only pods that are younger than their profile, so the add-on must not make its pods first.
  addons.forEach((addon) => profiles.forEach((profile) => order.require(addon, profile)));
  const prerequisites = [...profiles, ...membersOf(site, 'nodeGroup'), ...membersOf(site, 'autoScalingGroup'), ...addons];
  const before = {
    ...site,
    members: prerequisites.filter(
      (member) => order.require(step, member) || deploysAfter(step.template.root.stack, member.template.root.stack),
    ),
  };
  albCharts(site).forEach((chart) => order.require(chart, step));

  const [atThatPoint, inTheEnd] = [readCoreDns(before), readCoreDns(site)];
  const canRun = ({ selectedByProfile, nodes }: typeof inTheEnd) => selectedByProfile !== 'no' || nodes !== 'no';
  const pathComesLater = late.some(([{ type }]) => type === 'AWS::EC2::VPCEndpoint' || type === 'AWS::EC2::Route');
  const due = hasCoreDnsDeployment(before) && (canRun(atThatPoint) || !canRun(inTheEnd)) && !pathComesLater;
  return { SelectedByProfile: inTheEnd.selectedByProfile, Nodes: inTheEnd.nodes, Due: due ? 'true' : 'false' };
}

/** Labels, unlike symbols, do not change when something else in the app does. */
function revisionOf(site: ClusterSite): string {
  const inputs = [
    ...(site.resource ? [setting(site.resource, 'Version'), setting(site.resource, 'ResourcesVpcConfig')] : []),
    ...membersOf(site, 'profile').map((profile) => [
      profile.name,
      ...['FargateProfileName', 'Selectors', 'Subnets'].map((name) => setting(profile, name)),
    ]),
    ...coreDnsAddons(site).map((addon) => [addon.get('AddonVersion'), addon.get('ConfigurationValues')]),
  ];
  return createHash('sha256')
    .update(site.template.app.symbols.label(JSON.stringify(inputs)))
    .digest('hex')
    .slice(0, 16);
}
