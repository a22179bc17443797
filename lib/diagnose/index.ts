// Goes from what was collected of a live cluster to its symptoms and their causes. It makes no call, and reads no clock.
import { join } from 'shlex';
import { ClusterCondition, conditionsOf } from './conditions';
import { LiveCluster } from './model';
import { traceInside } from './paths/inside';
import { TracedCluster, tracePaths } from './paths/trace';
import { LIVE_RULES } from './rules';
import { seenIn, Symptom } from './symptoms/symptom';
import { UNEXPLAINED, unhealthy } from './unhealthy';
import { isFailure, weigh, Weighing } from './weighing';
import { CATALOGUE } from '../findings/catalogue';
import { CONDITION_IDS, Finding, isFinding, obscuring, Observation, Result } from '../findings/finding';
import { FindingRecord, recordOf, Shell } from '../findings/render';
import { Rule, runRules } from '../findings/rule';
import { PathsReport } from '../formats/report/model';
import { reportPaths } from '../formats/report/paths';
import { readable } from '../network/unknown-text';
import { unique } from '../util/collections';

export interface Diagnosis extends PathsReport {
  readonly conditions: ClusterCondition[];
  readonly findings: FindingRecord[];
  /** How many of the warnings name a cause. */
  readonly causeCount: number;
  readonly ruledOut: string[];
  readonly notChecked: string[];
}

const isSymptom = (result: Result | Symptom): result is Symptom => !isFinding(result) && result.kind === 'symptom';
const isObservation = (result: Result | Symptom): result is Observation => !isFinding(result) && !isSymptom(result);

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
  const { causes, fallbacks, outcomeOf } = weigh(results.filter(isFinding), symptoms);
  const crashes = causes.filter(({ rule }) => rule === 'internal-error')
    .map(({ key }) => obscuring([...CONDITION_IDS], `Could not check for ${key}, because that check crashed.`));
  const observations = [...results.filter(isObservation), ...fallbacks, ...crashes];
  const shell = shellFor(cluster.region, profile);
  const textsOf = (kind: Observation['kind']) => observations.filter((one) => one.kind === kind)
    .map(({ text, commands = [] }) => readable(commands.length > 0 ? `${text} Run: ${commands.map(shell).join(' && ')}` : text));

  const faults = symptoms.filter(({ id }) => outcomeOf(id) === 'reported');
  const remarks = unique([...textsOf('remark'), ...symptoms.flatMap((symptom) => remarkOn(symptom, outcomeOf))]);
  const findings = causes.map((finding) => withSymptoms(finding, symptoms));
  if (faults.length > 0) findings.push(unhealthy(faults, observations));
  if (remarks.length > 0) findings.push({ rule: 'unverified', key: 'all', headline: remarks[0], explanation: remarks.slice(1) });
  const warnings = findings.filter(({ rule }) => CATALOGUE[rule].level === 'warning');
  return {
    conditions: conditionsOf(cluster, { warnings, symptoms, observations, outcomeOf }),
    ...cluster.assessment ? reportPaths({ ...cluster.assessment, insidePaths: cluster.inside?.paths }) : { subnets: [], paths: [], insidePaths: [] },
    findings: findings.map((finding) => recordOf(finding, shell)),
    causeCount: warnings.filter(({ key }) => key !== UNEXPLAINED).length,
    ruledOut: unique(textsOf('ruled-out')),
    notChecked: unique([...cluster.gaps, ...textsOf('not-checked')]),
  };
}

function remarkOn({ id, seen, outlook, followsFrom = [] }: Symptom, outcomeOf: Weighing['outcomeOf']): string[] {
  if ([id, ...followsFrom].map(outcomeOf).some(isFailure)) return [];
  return ['remark' in outlook ? outlook.remark : `${seen.join(' ')} That may pass once what it waits for has started.`];
}

const AFTER_THE_FIX = 'An instance may have given up at boot. Replace any that has not joined a few minutes after the fix, and create a group that is CREATE_FAILED again.';

function withSymptoms(finding: Finding, symptoms: Symptom[]): Finding {
  const explained = new Set(finding.explains);
  const own = symptoms.filter(({ id }) => explained.has(id));
  // The fix of `bad-bootstrap` says this itself.
  const hasUnjoined = finding.rule !== 'bad-bootstrap' && own.some(({ node }) => node?.member.state === 'absent');
  const { headline, postscript = [] } = finding;
  return { ...finding, seen: seenIn(own).filter((line) => line !== headline), postscript: hasUnjoined ? [...postscript, AFTER_THE_FIX] : postscript };
}

/** Each word is quoted for a POSIX shell, so that a name stays a name whatever it holds. */
function shellFor(region: string, profile: string | undefined): Shell {
  const options = profile ? ['--region', region, '--profile', profile] : ['--region', region];
  return (command) => join(command[0] === 'aws' ? [...command, ...options] : command);
}
