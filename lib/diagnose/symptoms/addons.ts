import { addonSymptom, allSymptomsOf, COREDNS_SYMPTOM, profileSymptom, shortfallsOf, Symptom, SymptomRule } from './symptom';
import { ConditionId, fix, SymptomId } from '../../findings/finding';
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

function ofAddon(addon: Addon, cluster: LiveCluster): Symptom[] {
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
  const followsFrom = causesOfLack(addon, own, cluster);
  if (!isChanging && issues.length > 0 && seesItsPods(addon, own, cluster)) {
    // Its workloads have symptoms of their own, which know of spares and of nodes that come and go.
    return [{ ...symptom, followsFrom, outlook: { remark: `${statement} None of its pods shows a fault, so that may be left over from one that has gone.` } }];
  }
  // No pod starts before the cluster is there.
  return cluster.status === 'CREATING' ? [] : [{ ...symptom, followsFrom }];
}

/** The standard labels of a workload mostly name its add-on. Outside kube-system, an add-on has its namespace to itself. */
function workloadsOf({ name, namespace = 'kube-system' }: Addon, { kubernetes }: LiveCluster): Workload[] {
  return workloadsIn(kubernetes).filter(({ aliases, cni, isOfAddon, pod }) =>
    aliases.includes(name) || (name === 'vpc-cni' && cni) || (isOfAddon && pod.namespace === namespace && namespace !== 'kube-system'));
}

function seesItsPods({ name }: Addon, own: Workload[], { kubernetes: { coreDns, deployments, daemonSets } }: LiveCluster): boolean {
  return name === 'coredns' ? Boolean(coreDns) : deployments !== undefined && daemonSets !== undefined && own.length > 0;
}

function causesOfLack(addon: Addon, own: Workload[], cluster: LiveCluster): SymptomId[] {
  const { kubernetes, groups, profiles = [] } = cluster;
  if (addon.name === 'coredns') return [COREDNS_SYMPTOM];
  if (seesItsPods(addon, own, cluster)) return own.flatMap(allSymptomsOf);
  // We cannot tell its pods, which lack whatever the nodes or CoreDNS lack.
  const ofAddons = workloadsIn(kubernetes).filter(({ isOfAddon }) => isOfAddon).flatMap(allSymptomsOf);
  const ofProfiles = profiles.filter(({ status }) => status !== 'CREATING').map(profileSymptom);
  return [...ofAddons, COREDNS_SYMPTOM, ...groups.flatMap(shortfallsOf), ...ofProfiles];
}
