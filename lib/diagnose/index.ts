// Goes from what was collected of a live cluster to its symptoms and their causes. It makes no call, and reads no clock.
import { join } from 'shlex';
import { LiveCluster } from './model';
import { traceInside } from './paths/inside';
import { TracedCluster, tracePaths } from './paths/trace';
import { LIVE_RULES } from './rules';
import { seenIn, Symptom } from './symptoms/symptom';
import { unhealthy } from './unhealthy';
import { Finding, isFinding, Observation, Result, SymptomId } from '../findings/finding';
import { FindingRecord, recordOf, Shell } from '../findings/render';
import { Rule, runRules } from '../findings/rule';
import { PathsReport } from '../formats/report/model';
import { reportPaths } from '../formats/report/paths';
import { readable } from '../network/unknown-text';
import { unique } from '../util/collections';

export interface Diagnosis extends PathsReport {
  readonly findings: FindingRecord[];
  readonly ruledOut: string[];
  readonly notChecked: string[];
}

const isSymptom = (result: Result | Symptom): result is Symptom => !isFinding(result) && result.kind === 'symptom';
const isObservation = (result: Result | Symptom): result is Observation => !isFinding(result) && !isSymptom(result);
const isFault = ({ outlook }: Symptom) => 'next' in outlook;

/** Each is run as a rule is, so that one which throws costs only its own paths. */
const TRACERS: Rule<LiveCluster, Partial<TracedCluster>>[] = [
  { id: 'no-egress', check: (cluster) => [{ assessment: tracePaths(cluster) }] },
  { id: 'traffic-blocked', check: (cluster) => [{ inside: traceInside(cluster) }] },
];

/** @param profile The AWS profile that the user named, which the commands in the fixes then name too. */
export function diagnose(collected: LiveCluster, profile?: string, rules = LIVE_RULES): Diagnosis {
  const traces = runRules(TRACERS, collected);
  const cluster: TracedCluster = Object.assign({}, collected, ...traces.filter((trace) => !isFinding(trace)));
  const results = [...runRules(rules, cluster), ...traces.filter(isFinding)];

  const symptoms = results.filter(isSymptom);
  const { causes, explained, fallbacks } = weigh(results.filter(isFinding), symptoms);
  const observations = [...results.filter(isObservation), ...fallbacks];
  const textsOf = (kind: Observation['kind']) => observations.filter((one) => one.kind === kind).map(({ text }) => readable(text));

  const left = unexplained(symptoms, explained);
  const faults = left.filter(isFault);
  const remarks = unique([...textsOf('remark'), ...left.flatMap(({ outlook }) => ('remark' in outlook ? [outlook.remark] : []))]);

  const findings = causes.map((finding) => withSymptoms(finding, symptoms));
  if (faults.length > 0) findings.push(unhealthy(faults, observations));
  if (remarks.length > 0) findings.push({ rule: 'unverified', key: 'all', headline: remarks[0], explanation: remarks.slice(1) });
  const crashes = causes.filter(({ rule }) => rule === 'internal-error').map(({ key }) => `Could not check for ${key}, because that check crashed.`);
  return {
    ...cluster.assessment ? reportPaths({ ...cluster.assessment, insidePaths: cluster.inside?.paths }) : { subnets: [], paths: [], insidePaths: [] },
    findings: findings.map((finding) => recordOf(finding, shellFor(cluster.region, profile))),
    ruledOut: unique(textsOf('ruled-out')),
    notChecked: unique([...cluster.gaps, ...textsOf('not-checked'), ...crashes]),
  };
}

/** A finding that is not sure of itself stands only if it explains a symptom that no surer one does. */
function weigh(findings: Finding[], symptoms: Symptom[]): { causes: Finding[]; explained: Set<SymptomId>; fallbacks: Observation[] } {
  const faults = new Set(symptoms.filter(isFault).map(({ id }) => id));
  const explained = new Set(findings.filter(({ unlessNeeded }) => !unlessNeeded).flatMap(({ explains = [] }) => explains));
  const causes: Finding[] = [];
  const fallbacks: Observation[] = [];
  for (const finding of findings) {
    const { explains = [], unlessNeeded } = finding;
    if (unlessNeeded && !explains.some((id) => faults.has(id) && !explained.has(id))) {
      fallbacks.push(...unlessNeeded);
    } else {
      causes.push(finding);
      explains.forEach((id) => explained.add(id));
    }
  }
  return { causes, explained, fallbacks };
}

/** The symptoms that neither a finding nor another fault accounts for. One that follows from something which is only starting becomes a remark. */
function unexplained(symptoms: Symptom[], explained: Set<SymptomId>): Symptom[] {
  const idsOf = (some: Symptom[]) => new Set(some.map(({ id }) => id));
  const faults = idsOf(symptoms.filter(isFault));
  const starting = idsOf(symptoms.filter(({ outlook }) => 'remark' in outlook && outlook.isStarting));
  return symptoms
    .filter(({ id, followsFrom = [] }) => !explained.has(id) && !followsFrom.some((other) => faults.has(other) || explained.has(other)))
    .map((symptom) => (isFault(symptom) && symptom.followsFrom?.some((other) => starting.has(other))
      ? { ...symptom, outlook: { remark: `${symptom.seen.join(' ')} That may pass when the rest has started.` } }
      : symptom));
}

function withSymptoms(finding: Finding, symptoms: Symptom[]): Finding {
  const explained = new Set(finding.explains);
  return { ...finding, seen: seenIn(symptoms.filter(({ id }) => explained.has(id))) };
}

/** Each word is quoted for a POSIX shell, so that a name stays a name whatever it holds. */
function shellFor(region: string, profile: string | undefined): Shell {
  const options = profile ? ['--region', region, '--profile', profile] : ['--region', region];
  return (command) => join(command[0] === 'aws' ? [...command, ...options] : command);
}
