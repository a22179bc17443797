import { COREDNS_SYMPTOM, profileSymptom, shortfallsOf, Symptom, SymptomRule } from './symptom';
import { fix, Observation, remark } from '../../findings/finding';
import { isUnwell, onlyLacksPods } from '../coredns';
import { Addon, LiveCluster } from '../model';
import { reportsOf, sentence } from '../phrases';

export const addonSymptoms: SymptomRule = {
  id: 'unhealthy',
  check: (cluster) => (cluster.addons ?? []).filter(isUnwell).flatMap((addon) => ofAddon(addon, cluster)),
};

function ofAddon(addon: Addon, cluster: LiveCluster): (Symptom | Observation)[] {
  const { name, status, issues } = addon;
  const statement = `The add-on ${name} is ${status}.`;
  const which = ['--cluster-name', cluster.name, '--addon-name', name];
  const next = issues.some(({ code }) => code === 'ConfigurationConflict')
    ? fix('if EKS may overwrite the fields that were changed, create or update the add-on with --resolve-conflicts OVERWRITE',
      ['aws', 'eks', 'update-addon', ...which, '--resolve-conflicts', 'OVERWRITE'])
    : fix('correct what EKS names', ['aws', 'eks', 'describe-addon', ...which]);
  const seen = [statement, ...reportsOf(`the add-on ${name}`, issues).map(sentence)];
  const symptom: Symptom = { kind: 'symptom', id: `add-on ${name}`, about: [], seen, outlook: { next } };
  if (!onlyLacksPods(addon)) return [symptom];

  if (isSeenToWork(addon, cluster)) return [remark(`${statement} Its pods work, so that may be left over from a fault that has gone.`)];
  // CoreDNS has a symptom of its own, and no pod starts before the cluster is there.
  if (name === 'coredns' || cluster.status === 'CREATING') return [];
  // The pods of any add-on lack what the nodes or CoreDNS lack.
  const profiles = (cluster.profiles ?? []).filter((profile) => profile.status !== 'CREATING');
  const followsFrom = [COREDNS_SYMPTOM, ...cluster.groups.flatMap(shortfallsOf), ...profiles.map(profileSymptom)];
  return [{ ...symptom, followsFrom }];
}

/** The add-ons whose pods we can see to work, through CoreDNS or through nodes that are Ready. */
function isSeenToWork({ name }: Addon, { kubernetes: { coreDns, nodes = [] } }: LiveCluster): boolean {
  if (name === 'coredns') return Boolean(coreDns && !coreDns.problem);
  return name === 'vpc-cni' && nodes.length > 0 && nodes.every(({ ready }) => ready === 'True');
}
