import { effectsOfBlocks } from './blocked-inside';
import { Path } from '../../cluster/assessment';
import { destinationName } from '../../cluster/need';
import { Finding, SymptomId } from '../../findings/finding';
import { blockedAlongWith } from '../../findings/inside-blocks';
import { isInScope, PathRule } from '../../findings/path-rule';
import { listed } from '../../findings/phrases';
import { Rule } from '../../findings/rule';
import { PATH_RULES } from '../../findings/rules';
import { isKnown } from '../../network/unknown-text';
import { unique } from '../../util/collections';
import { hasLostRunning, isOutOfTouch } from '../groups';
import { failedPullsOn, membersIn } from '../paths/callers';
import { LivePath, mayBeAtFault, TracedCluster } from '../paths/trace';
import { launchSymptom, nodeSymptom, symptomsOfProfile } from '../symptoms/symptom';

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
    const inside = effectsOfBlocks(rule.id === 'traffic-blocked' ? blockedAlongWith(own, { ...assessment, insidePaths: cluster.inside?.paths }) : [], cluster);
    return {
      ...finding,
      explanation: [...groupsOfCallers(own), ...finding.explanation ?? []],
      postscript: unique(own.flatMap(({ caller }) => caller.nodeClass ?? [])).map(aboutSelectors),
      explains: [...own.flatMap((path) => explainedBy(path, cluster)), ...inside.explains],
      breaks: inside.breaks.length > 0 ? ['nodes', ...inside.breaks] : undefined,
      unlessNeeded: isCertain ? undefined : [],
    };
  });
}

/** Whoever writes the rule by hand needs the security groups that it is to admit. */
function groupsOfCallers(paths: LivePath[]): string[] {
  const refused = paths.filter(({ trace }) => trace.obstacle?.cause.code === 'group-ingress');
  const groupIds = unique(refused.flatMap(({ caller }) => caller.groupIds)).filter(isKnown);
  return groupIds.length > 0 ? [`The calls come from security group ${listed(groupIds)}.`] : [];
}

const aboutSelectors = (nodeClass: string) =>
  `The subnetSelectorTerms and securityGroupSelectorTerms of ${nodeClass} choose these subnets and groups. To use others, change those, or move the tags that they select.`;

function explainedBy({ live, subnet, need: { destination } }: LivePath, cluster: TracedCluster): SymptomId[] {
  if (!('members' in live.subject)) return symptomsOfProfile(live.subject, cluster);
  const members = membersIn(subnet.id, live);
  const lost = hasLostRunning(live.subject) ? [launchSymptom(live.subject)] : [];
  if (destination.kind === 'api') return [...members.filter(isOutOfTouch).map(nodeSymptom), ...lost];
  const pulls = /^(ecr\.|s3$)/.test(destinationName(destination)) ? failedPullsOn(members, cluster) : [];
  return [...pulls, ...members.map(nodeSymptom), ...lost];
}
