// Asks the rules about an assessment. No list here names a rule: each follows from the files in `rules/`.
import { RuleId } from './catalogue';
import { Finding } from './finding';
import { isInScope } from './path-rule';
import { runRules } from './rule';
import { PATH_RULES, RULES } from './rules';
import { Assessment, Path } from '../cluster/assessment';
import { Destination } from '../cluster/need';

export const findingsOf = (assessment: Assessment, rules = RULES): Finding[] => runRules(rules, assessment)
  .map((finding) => (assessment.acknowledgements?.accepts(finding.rule) ? { ...finding, isAcknowledged: true } : finding));

/** The rule under which this path fails a deployment, if there is one. */
export const ruleEnforcing = (path: Path): RuleId | undefined =>
  PATH_RULES.find((rule) => rule.isEnforced && path.need.certain && isInScope(rule, path))?.id;

/**
 * The rules whose acknowledgement excuses a path to this kind of destination at deploy. Under `maybe-no-egress` the user says that
 * something out of sight leads out of the VPC, which is no excuse for the private API inside it.
 */
export const rulesExcusing = (kind: Destination['kind']): RuleId[] => rulesAbout(kind).filter((id) => kind !== 'api' || id !== 'maybe-no-egress');

/** The rules that can be about a path to this kind of destination. The rule that is only about this kind comes first. */
export const rulesAbout = (kind: Destination['kind']): RuleId[] => PATH_RULES
  .filter(({ destinations }) => destinations.includes(kind))
  .sort((a, b) => a.destinations.length - b.destinations.length)
  .map(({ id }) => id);
