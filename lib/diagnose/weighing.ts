// Shares the symptoms out among the findings, and says what each symptom comes to.
import { isFault, Symptom } from './symptoms/symptom';
import { Finding, Observation, SymptomId } from '../findings/finding';
import { byId } from '../util/collections';

/**
 * - `explained`: a finding names its cause.
 * - `reported`: it is a fault that nothing accounts for, and so goes into `unhealthy`.
 * - `consequence`: it is a fault that another brings about.
 * - `starting`: it may pass, as may what it follows from.
 * - `noted`: it is no fault that shows now.
 */
export type SymptomOutcome = 'explained' | 'reported' | 'consequence' | 'starting' | 'noted';

export const isFailure = (outcome: SymptomOutcome | undefined): boolean => outcome === 'explained' || outcome === 'reported' || outcome === 'consequence';

export interface Weighing {
  readonly causes: Finding[];
  /** What takes the place of the findings that do not stand. */
  readonly fallbacks: Observation[];
  readonly outcomeOf: (id: SymptomId) => SymptomOutcome | undefined;
}

/** A finding that is not sure of itself stands only if it explains a symptom which would otherwise be reported with no cause. */
export function weigh(findings: Finding[], all: Symptom[]): Weighing {
  const symptoms = byId(all);
  const standing = new Set(findings.filter(({ unlessNeeded }) => !unlessNeeded));
  let outcomeOf = outcomesGiven(standing, symptoms);
  const fallbacks: Observation[] = [];
  for (const finding of findings) {
    const { explains = [], unlessNeeded } = finding;
    if (!unlessNeeded) continue;
    if (explains.some((id) => outcomeOf(id) === 'reported')) outcomeOf = outcomesGiven(standing.add(finding), symptoms);
    else fallbacks.push(...unlessNeeded);
  }
  return { causes: findings.filter((finding) => standing.has(finding)), fallbacks, outcomeOf };
}

function outcomesGiven(findings: Set<Finding>, symptoms: Map<SymptomId, Symptom>): Weighing['outcomeOf'] {
  const outcomes = new Map<SymptomId, SymptomOutcome | undefined>([...findings].flatMap(({ explains = [] }) => explains).map((id) => [id, 'explained']));

  function outcomeOf(id: SymptomId): SymptomOutcome | undefined {
    const symptom = symptoms.get(id);
    if (!symptom || outcomes.has(id)) return outcomes.get(id);
    // Of symptoms that follow from each other, the one that closes the circle is reported.
    outcomes.set(id, undefined);
    return outcomes.set(id, judge(symptom)).get(id);
  }

  function judge(symptom: Symptom): SymptomOutcome {
    if (!isFault(symptom)) return 'isStarting' in symptom.outlook && symptom.outlook.isStarting ? 'starting' : 'noted';
    const { followsFrom = [] } = symptom;
    if (followsFrom.map(outcomeOf).some(isFailure)) return 'consequence';
    return followsFrom.some((id) => outcomeOf(id) === 'starting' && !symptoms.get(id)?.mayBeOld) ? 'starting' : 'reported';
  }

  return outcomeOf;
}
