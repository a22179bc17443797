// Decides whether what the Network and Probe checks found stops a deployment.
import { Outcome } from './step';
import { CheckProperties } from '../../lib/deploy/properties';
import { RuleId } from '../../lib/findings/finding';
import { acknowledgementId } from '../../lib/findings/rule';
import { Log } from '../../lib/util/clock';

/** Something that a check has found. */
export interface Fault {
  readonly message: string;
  /** The rules under which synth would report it. Acknowledging any of them excuses it, and we suggest the first. */
  readonly rules: RuleId[];
}

type Settings = Pick<CheckProperties, 'Mode' | 'Acknowledged'>;

export interface Findings {
  /** The faults that are proven, have lasted, or are excused anyway, in the order in which to report them. */
  readonly faults: Fault[];
  /** Sentences on what was not checked or is not sure, the most important first. */
  readonly caveats: string[];
  /** What was done, in one sentence. */
  readonly summary: string;
}

export const isAcknowledged = (settings: Settings, rules: RuleId[]): boolean => rules.some((rule) => settings.Acknowledged?.includes(rule));

/** Why the user has asked us not to fail for these rules, as a clause. Nothing waits for an excused fault. */
export function excuseFor(settings: Settings, rules: RuleId[]): string | undefined {
  if (settings.Mode !== 'ENFORCE') return 'deployChecks is REPORT';
  return isAcknowledged(settings, rules) ? 'the app acknowledges it' : undefined;
}

/** Fails with the faults that are not excused, and logs everything else. */
export function enforce(settings: Settings, { faults, caveats, summary }: Findings, log: Log): Outcome {
  const enforced = faults.filter(({ rules }) => !excuseFor(settings, rules));
  const excused = faults.filter((fault) => !enforced.includes(fault));
  const warnings = [...excused.map(({ rules, message }) => `Not enforced, because ${excuseFor(settings, rules)}:\n${message}`), ...caveats];
  warnings.forEach((warning) => log(warning));
  if (enforced.length > 0) {
    return { ok: false, reason: enforced.map((fault) => fault.message).join('\n\n'), advice: wayPast(enforced) };
  }
  if (warnings.length === 0) return { ok: true, summary };
  const more = warnings.length > 1 ? ` The log has ${warnings.length} warnings. The first:` : '';
  return { ok: true, isWarning: true, summary: `${summary}${more} ${warnings[0]}` };
}

function wayPast(faults: Fault[]): string {
  const ids = [...new Set(faults.map((fault) => `'${acknowledgementId(fault.rules[0])}'`))];
  const acknowledge = `Validations.of(cluster).acknowledge({ id: ${ids[0]}, reason: '...' })`;
  const others = ids.length > 1 ? ` and likewise for ${ids.slice(1).join(', ')}` : '';
  return `To deploy anyway, set deployChecks: DeployChecks.REPORT, or call ${acknowledge}${others}.`;
}
