import { Path } from '../../cluster/assessment';
import { destinationName } from '../../cluster/need';
import { Finding, SymptomId } from '../../findings/finding';
import { isInScope, PathRule } from '../../findings/path-rule';
import { Rule } from '../../findings/rule';
import { PATH_RULES } from '../../findings/rules';
import { isOutOfTouch } from '../groups';
import { membersIn } from '../paths/callers';
import { LivePath, mayBeAtFault, TracedCluster } from '../paths/trace';
import { COREDNS_SYMPTOM, nodeSymptom, symptomsOfProfile } from '../symptoms/symptom';

/** Synth's rules about paths, given the paths that the evidence does not overrule. */
export const pathRules = PATH_RULES.map((rule): Rule<TracedCluster> => ({ id: rule.id, check: (cluster) => check(rule, cluster) }));

function check(rule: PathRule, cluster: TracedCluster): Finding[] {
  const { assessment } = cluster;
  if (!assessment) return [];
  const { paths } = assessment;
  const faults = new Map<Path, LivePath>(paths.filter((path) => isInScope(rule, path) && mayBeAtFault(path)).map((path) => [path, path]));
  // The open paths let a fix name the subnets that work.
  const open = paths.filter(({ trace }) => trace.verdict === 'open');
  return rule.check({ ...assessment, paths: [...faults.keys(), ...open], insidePaths: cluster.inside?.paths }).map((finding) => {
    const own = (finding.paths ?? []).flatMap((path) => faults.get(path) ?? []);
    const isCertain = own.every(({ trace }) => trace.verdict === 'blocked');
    return { ...finding, explains: own.flatMap((path) => explainedBy(path, cluster)), unlessNeeded: isCertain ? undefined : [] };
  });
}

function explainedBy({ live, subnet, need: { destination } }: LivePath, cluster: TracedCluster): SymptomId[] {
  if (!('members' in live.subject)) return symptomsOfProfile(live.subject, cluster);
  const members = membersIn(subnet.id, live);
  if (destination.kind === 'api') return members.filter(isOutOfTouch).map(nodeSymptom);
  const { code, pod } = cluster.kubernetes.coreDns?.problem ?? {};
  const stopsPull = code === 'image-pull' && /^(ecr\.|s3$)/.test(destinationName(destination)) && members.some(({ node }) => node?.name === pod?.spec.nodeName);
  return stopsPull ? [COREDNS_SYMPTOM, ...members.map(nodeSymptom)] : members.map(nodeSymptom);
}
