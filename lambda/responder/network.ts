import { Check, readCheck } from './check-input';
import { enforce, excuseFor, notEnforced } from './enforcement';
import { LiveNetwork, LiveReading } from './live-network';
import { Evidence, Suspect } from './network-evidence';
import { findingsAfterCleanUp, removalCaveats } from './removals';
import { Outcome, StepContext } from './step';
import { NetworkProperties } from '../../lib/formats/steps/properties';
import { Patience, Sighting } from '../shared/patience';

/** The first call has a short limit, because a responder inside a VPC may have no path to EC2 at all. */
const DESCRIBE_PATIENCE = { firstCallMs: 5_000, restMs: 20_000, optionalMs: 3_000 };

/** Route 53 may have been only slow, so it gets longer when it is asked again. */
const ROUTE_53_AGAIN_MS = 15_000;

const FIRST_PAUSE_MS = 2_000;
const LONGEST_PAUSE_MS = 10_000;

/** Reads the live VPC before the cluster exists, and judges it as synth would. It reads again until a fault is proven, lasts or clears. */
export async function checkNetwork(context: StepContext): Promise<Outcome> {
  const check = readCheck<NetworkProperties>(context, ['VpcId']);
  const { deadline, deadline: { clock }, log } = check;
  const patience = new Patience(clock, log);
  const live = new LiveNetwork(check.properties.VpcId, DESCRIBE_PATIENCE, check);
  let latest: Awaited<ReturnType<typeof read>> | undefined;

  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
    const next = await read(live, check, latest?.reading.lacksDns ? ROUTE_53_AGAIN_MS : undefined);
    // A reading that fails altogether neither clears a fault nor confirms it.
    latest = latest?.evidence?.suspects.length && !next.evidence ? latest : next;
    const { reading, evidence, attemptedAt } = latest;
    const suspects = evidence?.suspects.filter((suspect) => !excuseFor(suspect, check)) ?? [];
    const lateCalls = lateCallsIn(reading, check);

    const lasted = patience.outlasted<Sighting>([...suspects, ...lateCalls], attemptedAt);
    const confirmed = suspects.filter((suspect) => !suspect.awaitsRoute53 && (suspect.isProven || lasted.includes(suspect)));
    const hasWaits = [...suspects, ...lateCalls].some((sighting) => !lasted.includes(sighting));
    if (confirmed.length > 0 || !hasWaits || !await patience.pause(pauseMs, deadline)) return conclude(reading, evidence, confirmed, check);
  }
}

async function read(live: LiveNetwork, check: Check, route53Ms: number | undefined) {
  const attemptedAt = check.deadline.clock.now();
  const reading = await live.read(route53Ms);
  return { reading, evidence: reading.network && new Evidence(reading.network, reading.lacksDns, check), attemptedAt };
}

/** The calls that failed as they would if our role, or the VPC, were too new to be known everywhere. */
function lateCallsIn({ failures }: LiveReading, { event }: Check): Sighting[] {
  if (event.RequestType !== 'Create') return [];
  // Some organisations deny the optional calls for good, and they must not hold up every new cluster.
  const late = failures.find(({ kind, isOptional }) => !isOptional && ['denied', 'not-found', 'throttled'].includes(kind));
  return late ? [{ key: 'late call', wait: 'latePermission', waitingFor: `${late.permission} to succeed (${late.kind})` }] : [];
}

function conclude({ network, gaps }: LiveReading, evidence: Evidence | undefined, confirmed: Suspect[], check: Check<NetworkProperties>): Outcome {
  if (!network || !evidence) {
    return enforce({ findings: [], caveats: gaps, summary: `Could not read ${check.properties.VpcId}. The deployment goes on without this check.` }, check);
  }
  const { paths, suspects, doubts } = evidence;
  const excused = suspects.filter((suspect) => excuseFor(suspect, check));
  const unconfirmed = suspects.filter((suspect) => !confirmed.includes(suspect) && !excused.includes(suspect));
  const logged = (some: Suspect[], why: string) => evidence.findingsAbout(some).map((finding) => notEnforced(finding, why));
  const findings = evidence.findingsAbout([...confirmed, ...excused]);
  const count = (verdict: string) => paths.filter(({ trace }) => trace.verdict === verdict).length;
  return enforce({
    findings: [...findings.filter(({ isEnforced }) => isEnforced), ...findingsAfterCleanUp(paths, check)],
    caveats: [
      ...logged(unconfirmed.filter(({ awaitsRoute53 }) => awaitsRoute53), 'Route 53 did not say whether a private zone or a resolver rule serves these names'),
      ...logged(unconfirmed.filter(({ awaitsRoute53 }) => !awaitsRoute53), 'EC2 may not show the latest changes yet'),
      ...removalCaveats(check),
      ...gaps,
      ...[...findings.filter(({ isEnforced }) => !isEnforced), ...doubts]
        .map((finding) => notEnforced(finding, `it is not certain to stop the deployment (${finding.rule})`)),
    ],
    summary: `Traced ${paths.length} paths in ${network.name}: ${count('open')} open, ${count('unknown')} unknown, ${count('blocked')} blocked.`,
  }, check);
}
