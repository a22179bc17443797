// Decides whether what the Network and Probe checks found stops a deployment.
import { Check } from './check-input';
import { Outcome } from './step';
import { acknowledgementId, RuleId } from '../../lib/findings/catalogue';
import { Finding } from '../../lib/findings/finding';
import { offerOfNarrowIds } from '../../lib/findings/narrow-ids';
import { render } from '../../lib/findings/render';
import { unique } from '../../lib/util/collections';

export interface StepFinding extends Finding {
  /** The rule of a narrow acknowledgement, if that is another one. */
  readonly narrowRule?: RuleId;
}

export interface CheckResult {
  /** The findings that are proven, have lasted, or are excused anyway, in the order in which to report them. */
  readonly findings: StepFinding[];
  /** Sentences on what was not checked or is not sure, the most important first. */
  readonly caveats: string[];
  /** What was done, in one sentence. */
  readonly summary: string;
}

/** Why the user has asked us not to fail for this, as a clause. Nothing waits for an excused finding. */
export function excuseFor({ isAcknowledged }: Pick<Finding, 'isAcknowledged'>, { properties }: Pick<Check, 'properties'>): string | undefined {
  if (properties.Mode !== 'ENFORCE') return 'deployChecks is REPORT';
  return isAcknowledged ? 'the app acknowledges it' : undefined;
}

export const notEnforced = (finding: Finding, why: string): string => `Not enforced, because ${why}:\n${render(finding)}`;

/** Fails with the findings that are not excused, and logs everything else. */
export function enforce({ findings, caveats, summary }: CheckResult, check: Pick<Check, 'properties' | 'acknowledgements' | 'view' | 'log'>): Outcome {
  const enforced = findings.filter((finding) => !excuseFor(finding, check));
  const excused = findings.filter((finding) => !enforced.includes(finding));
  const warnings = [...excused.map((finding) => notEnforced(finding, excuseFor(finding, check)!)), ...caveats];
  warnings.forEach((warning) => check.log(warning));
  if (enforced.length > 0) {
    const [{ rule, narrowRule = rule, subnets = [], services = [] }] = enforced;
    // The rollback may delete a subnet that the app makes, and the next one has another ID.
    const lasting = subnets.filter(({ id }) => !check.view.subnets.some((subnet) => subnet.id === id && subnet.isMadeByApp));
    const offer = offerOfNarrowIds(narrowRule, { subnets: lasting.map((subnet) => check.acknowledgements.partFor(subnet)), services });
    return { ok: false, reason: enforced.map((finding) => render(finding)).join('\n\n'), advice: [wayPast(enforced), ...offer].join('\n') };
  }
  if (warnings.length === 0) return { ok: true, summary };
  const more = warnings.length > 1 ? ` The log has ${warnings.length} warnings. The first:` : '';
  return { ok: true, isWarning: true, summary: `${summary}${more} ${warnings[0]}` };
}

function wayPast(findings: Finding[]): string {
  const ids = unique(findings.map(({ rule }) => `'${acknowledgementId(rule)}'`));
  const acknowledge = `Validations.of(cluster).acknowledge({ id: ${ids[0]}, reason: '...' })`;
  const others = ids.length > 1 ? ` and likewise for ${ids.slice(1).join(', ')}` : '';
  return `To deploy anyway, set deployChecks: DeployChecks.REPORT, or call ${acknowledge}${others}.`;
}
