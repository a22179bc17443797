// The wire phase for one cluster: what its deploy-time steps wait for, and what they are told. Only the finished app shows either.
import { acknowledgedForStep } from './acknowledged-ids';
import { appViewOf } from './app-view';
import { orderCoreDnsStep, planCoreDnsStep } from './coredns-step';
import { withLateHosts } from './late-hosts';
import { changesToAnyNetwork, NetworkChange, networkChangesOf } from './network-changes';
import { DeployOrder } from './order';
import { chooseProbes } from './probes';
import { revisionOf } from './revision';
import { stepInputOf, subnetTokensFor } from './step-input';
import { assess } from '../../cluster/assessment';
import { CheckProperties, COREDNS_TYPE, PROBE_TYPE } from '../../formats/steps/properties';
import { unique } from '../../util/collections';
import { acknowledgedIds } from '../acknowledged';
import { readCluster } from '../cluster';
import { ClusterSite, membersOf } from '../cluster/sites';
import { awaitEndpoints } from '../repair/await-endpoints';
import { PreflightEntry } from '../state';
import { FailedCluster, SurveyedCluster } from '../survey';
import { Resource } from '../template/model';

/** For each step, in the order of deployment, the changes to the network that matter and that come only after it. */
type LateChanges = Map<Resource, NetworkChange[]>;

/** The steps are put in order first, and also for a cluster that we could not read, so that no later crash of ours changes the order. */
export function wireDeployment(cluster: SurveyedCluster | FailedCluster, entry: PreflightEntry, order: DeployOrder): void {
  const { site } = cluster;
  const changes = 'error' in cluster ? changesToAnyNetwork(site.template.app) : networkChangesOf(cluster);
  if (entry.repair) awaitEndpoints(cluster, changes.map(({ resource }) => resource), order);
  const lateChanges = orderAfterNetwork(site, changes, order);
  // The guard of aws-auth waits for the checks, and so for all that they do. Without checks, its worker still needs the network.
  for (const guard of membersOf(site, 'awsAuthGuard')) {
    const [lastCheck] = [...lateChanges].filter(([step]) => step.type !== COREDNS_TYPE).slice(-1);
    for (const { resource } of lastCheck?.[1] ?? changes) order.require(guard, resource);
  }

  for (const [step, late] of lateChanges) {
    if (step.type !== COREDNS_TYPE) continue;
    const { properties, notes } = planCoreDnsStep(step, site, orderCoreDnsStep(step, site, order), late);
    setProperties(step, properties);
    // The user of a ClusterPreflight has asked for the wait, and so must hear if there will be none.
    entry.notes.coreDns = entry.deputy ? notes : [];
  }
  if (!('error' in cluster) && lateChanges.size > 0) describeApp(cluster, entry, changes, lateChanges, order);
}

function orderAfterNetwork(site: ClusterSite, changes: NetworkChange[], order: DeployOrder): LateChanges {
  const lateChanges: LateChanges = new Map();
  // Each step comes after the one before it, so it has to wait only for what that one could not.
  let candidates = changes.filter(({ resource }) => resource.template.root === site.template.root);
  for (const step of membersOf(site, 'ours')) {
    const late: NetworkChange[] = [];
    for (const change of candidates) {
      const isAwaited = order.require(step, change.resource);
      if (!isAwaited && change.matters) late.push(change);
    }
    lateChanges.set(step, late);
    candidates = late;
  }
  return lateChanges;
}

function describeApp(surveyed: SurveyedCluster, entry: PreflightEntry, changes: NetworkChange[], lateChanges: LateChanges, order: DeployOrder) {
  const { site, vpc: { network } } = surveyed;
  // The callers of a later stack are no reason to fail this one.
  const own = { ...site, members: site.members.filter((member) => member.template.root === site.template.root) };
  const isWhole = own.members.length === site.members.length;
  const assessment = isWhole ? surveyed.assess() : assess(readCluster(own), network);
  const cluster = withLateHosts(assessment.cluster, site.template.app);
  const Revision = revisionOf(own, cluster, network);

  for (const [step, late] of lateChanges) {
    setProperties(step, { Revision });
    if (step.type === COREDNS_TYPE) continue;
    const tokens = subnetTokensFor(step, site, order);
    const acknowledged = acknowledgedForStep(acknowledgedIds(site.anchor), assessment, tokens);
    const properties: Partial<CheckProperties> = {
      Input: stepInputOf(cluster, appViewOf(surveyed, assessment, changes, tokens), site, tokens),
      Acknowledged: acknowledged.length > 0 ? acknowledged : undefined,
      Pending: late.length > 0 ? unique(late.map(({ part }) => part)).sort() : undefined,
    };
    setProperties(step, properties);
    if (step.type === PROBE_TYPE) {
      const { probes, notes } = chooseProbes(step, surveyed, entry, tokens);
      entry.addProbes?.(probes);
      entry.notes.wire = notes;
    }
  }
}

function setProperties(step: Resource, properties: object) {
  Object.entries(properties).forEach(([name, value]) => step.construct.addPropertyOverride(name, value));
}
