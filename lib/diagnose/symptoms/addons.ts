import { addonSymptom, allSymptomsOf, COREDNS_SYMPTOM, profileSymptom, shortfallsOf, Symptom, SymptomRule } from './symptom';
import { ConditionId, fix, Observation, remark, SymptomId } from '../../findings/finding';
import { isUnwell, onlyLacksPods } from '../addons';
import { Workload } from '../kubernetes-model';
import { Addon, LiveCluster } from '../model';
import { reportsOf, sentence } from '../phrases';
import { workloadsIn } from '../workloads';

export const addonSymptoms: SymptomRule = {
  id: 'unhealthy',
  check: (cluster) => (cluster.addons ?? []).flatMap((addon) => ofAddon(addon, cluster)),
};

/** An add-on that is sound can take over 20 minutes to be created. */
const CHANGING_MS = 30 * 60_000;

const OF_NETWORK = ['vpc-cni', 'kube-proxy'];

function ofAddon(addon: Addon, cluster: LiveCluster): (Symptom | Observation)[] {
  const { name, status, issues, modifiedAt } = addon;
  const isChanging = status === 'CREATING' || status === 'UPDATING';
  if (!isChanging && !isUnwell(addon)) return [];
  const minutes = Math.round((cluster.now - modifiedAt) / 60_000);
  const statement = isChanging ? `The add-on ${name} has been ${status} for ${minutes} minutes.` : `The add-on ${name} is ${status}.`;
  const own = workloadsOf(addon, cluster);
  const conditions: ConditionId[] = OF_NETWORK.includes(name) && own.length === 0 ? ['system-pods', 'pod-network'] : ['system-pods'];
  const symptom: Symptom = {
    kind: 'symptom',
    id: addonSymptom(addon),
    about: [],
    conditions,
    seen: [statement, ...reportsOf(`the add-on ${name}`, issues).map(sentence)],
    outlook: { next: fix('read its description', ['aws', 'eks', 'describe-addon', '--cluster-name', cluster.name, '--addon-name', name]) },
  };
  if (!onlyLacksPods(addon)) return [symptom];
  if (isChanging && cluster.now - modifiedAt < CHANGING_MS) return [{ ...symptom, outlook: { remark: statement, isStarting: true } }];
  if (!isChanging && issues.length > 0 && isSeenToWork(addon, own, cluster)) {
    return [remark(`${statement} Its pods work, so that may be left over from a fault that has gone.`)];
  }
  // No pod starts before the cluster is there.
  return cluster.status === 'CREATING' ? [] : [{ ...symptom, followsFrom: causesOfLack(addon, own, cluster) }];
}

/** The standard labels of a workload mostly name its add-on. */
const workloadsOf = ({ name }: Addon, { kubernetes }: LiveCluster): Workload[] =>
  workloadsIn(kubernetes).filter(({ aliases, cni }) => aliases.includes(name) || (name === 'vpc-cni' && cni));

function isSeenToWork({ name }: Addon, own: Workload[], { kubernetes: { coreDns, deployments, daemonSets } }: LiveCluster): boolean {
  if (name === 'coredns') return Boolean(coreDns && !coreDns.problem);
  return deployments !== undefined && daemonSets !== undefined && own.length > 0 && own.every(({ ready, desired }) => ready >= desired);
}

function causesOfLack(addon: Addon, own: Workload[], cluster: LiveCluster): SymptomId[] {
  const { kubernetes, groups, profiles = [] } = cluster;
  if (addon.name === 'coredns') return [COREDNS_SYMPTOM];
  const likely = own.length > 0 ? own : workloadsIn(kubernetes)
    .filter(({ isOfAddon, pod }) => isOfAddon && pod.namespace === (addon.namespace ?? pod.namespace));
  if (own.length > 0 && own.every(({ unreadyPods }) => unreadyPods)) {
    // The workload's own symptom says more. It has none if its pods are only on nodes that come or go.
    const passing = groups.flatMap(({ members }) => members).some(({ state }) => state === 'starting') ? groups.flatMap(shortfallsOf) : [];
    return [...own.flatMap(allSymptomsOf), ...passing];
  }
  // We cannot see its pods, which lack whatever the nodes or CoreDNS lack.
  const ofProfiles = profiles.filter(({ status }) => status !== 'CREATING').map(profileSymptom);
  return [...likely.flatMap(allSymptomsOf), COREDNS_SYMPTOM, ...groups.flatMap(shortfallsOf), ...ofProfiles];
}
