import { RuleId } from './catalogue';
import { Finding, Result } from './finding';
import { internalError } from './internal-error';

/** A rule takes a model and returns results. It shares no state with another rule, so the order of the rules decides only that of the results. */
export interface Rule<Input, Output = Result> {
  readonly id: RuleId;
  check(input: Input): Output[];
}

/** A rule that throws costs only its own results. An `internal-error` takes their place. */
export function runRules<Input, Output>(rules: Rule<Input, Output>[], input: Input): (Output | Finding)[] {
  return rules.flatMap((rule): (Output | Finding)[] => {
    try {
      return rule.check(input);
    } catch (error) {
      return [internalError(error, rule.id)];
    }
  });
}
