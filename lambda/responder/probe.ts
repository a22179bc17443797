import { Check, readCheck } from './check-input';
import { ClusterCa } from './cluster-ca';
import { enforce } from './enforcement';
import { doubtAboutFailure, doubtAboutUse, Miss } from './probe-evidence';
import { SubnetRounds } from './probe-rounds';
import { LONGEST_READING_MS, Witness } from './probe-witness';
import { describeMisses, logLine } from './probe-wording';
import { removalCaveats } from './removals';
import { Outcome, StepContext } from './step';
import { ProbeProperties } from '../../lib/formats/steps/properties';
import { apiTarget } from '../../lib/kubernetes/connection';
import { Patience, Sighting, waitForApi } from '../shared/patience';

/** The first round is short, so that a fault which EC2 shows too is named within half a minute. The last only confirms a fault. */
const ROUND_MS = { first: 10_000, usual: 20_000, last: 5_000 };

const isWrongCertificate = ({ failure }: Miss) => failure.fault === 'certificate';

/** Connects, from inside each subnet, to each host that a caller there needs. */
export const probeSubnets = (context: StepContext): Promise<Outcome> =>
  new Probing(readCheck<ProbeProperties>(context, ['Probes', 'UrlSuffix', 'ApiEndpoint', 'CertificateAuthority'])).run();

class Probing {
  private readonly subnets: SubnetRounds[];
  private readonly witness: Witness;
  private readonly ca: ClusterCa;

  constructor(private readonly check: Check<ProbeProperties>) {
    const { properties, cluster: { region, account }, event } = check;
    const site = { ...properties, region, account, responseHost: new URL(event.ResponseURL).hostname };
    this.subnets = properties.Probes.map((probe) => new SubnetRounds(probe, site, check));
    this.witness = new Witness(check);
    this.ca = new ClusterCa(properties.CertificateAuthority, properties.ClusterName, check);
  }

  /** Runs rounds until every suspect has cleared, or one is proven or has lasted. */
  public async run(): Promise<Outcome> {
    const { properties, deadline, deadline: { clock }, log } = this.check;
    const patience = new Patience(clock, log);
    this.forgetAbsentCallers();

    for (let roundMs = ROUND_MS.first; ; roundMs = Math.max(ROUND_MS.last, Math.min(ROUND_MS.usual, patience.remainingMs()))) {
      const attemptedAt = clock.now();
      await this.round(roundMs);
      if (this.suspects.some(isWrongCertificate) && await this.ca.refresh()) await this.round(ROUND_MS.first);
      // A slow reading must not delay the end of a wait.
      if (this.suspects.length > 0 && patience.remainingMs() > LONGEST_READING_MS) await this.witness.askEc2();
      this.forgetAbsentCallers();

      const lasted = patience.outlasted(this.suspects.map((miss) => ({ ...this.sightingOf(miss), miss })), attemptedAt).map(({ miss }) => miss);
      const confirmed = this.suspects.filter((miss) => (lasted.includes(miss) || this.witness.proves(miss)) && !this.lastDoubtAbout(miss));
      const hasWaits = properties.Mode === 'ENFORCE' && lasted.length < this.suspects.length;
      const roomForARound = deadline.within(deadline.remainingMs() - ROUND_MS.usual - LONGEST_READING_MS);
      // A round ends early if every address shows a wrong certificate.
      const pauseMs = Math.max(0, attemptedAt + roundMs - clock.now());
      if (confirmed.length > 0 || !hasWaits || !await patience.pause(pauseMs, roomForARound)) return this.conclude(confirmed);
    }
  }

  private get suspects(): Miss[] {
    return this.subnets.flatMap((subnet) => subnet.suspects);
  }

  private async round(patienceMs: number) {
    const { ca } = apiTarget(this.check.properties.ApiEndpoint, this.ca.data);
    await Promise.all(this.subnets.map((subnet) => subnet.run(patienceMs, ca)));
  }

  private forgetAbsentCallers() {
    for (const subnet of this.subnets) subnet.forget(({ caller }) => this.witness.runsThere({ caller, probe: subnet.probe }) === 'no');
  }

  /** A connection that fails at another step than before has a new fault, with a new wait. */
  private sightingOf({ probe, host, need, failure }: Miss): Sighting {
    return {
      key: `${probe.SubnetId} ${host.host} ${failure.fault}`,
      wait: need.destination.kind === 'api' ? waitForApi(this.check.event.RequestType === 'Create') : 'lateConnection',
      waitingFor: `${host.host} to answer in ${probe.SubnetId}`,
    };
  }

  /** A doubt that an answer from AWS could have removed during the wait, as a clause. */
  private lastDoubtAbout(miss: Miss): string | undefined {
    if (this.witness.runsThere(miss) !== 'yes') return 'the subnet may be public, and then the profile would not use it';
    return isWrongCertificate(miss) && this.ca.mayBeStale ? 'the stored CA may be stale, and EKS could not be asked for the current one' : undefined;
  }

  private conclude(confirmed: Miss[]): Outcome {
    const { properties, cluster, log } = this.check;
    const reported = properties.Mode === 'ENFORCE' ? confirmed : this.suspects.filter((miss) => !this.lastDoubtAbout(miss));
    const doubtAbout = (miss: Miss) => doubtAboutUse(miss, this.check) ?? doubtAboutFailure(miss, this.check)
      ?? this.lastDoubtAbout(miss) ?? 'it may yet clear, and the probe did not wait any longer';
    const others = this.subnets.flatMap(({ misses }) => misses).filter((miss) => !reported.includes(miss));
    reported.forEach((miss) => log(logLine(miss)));

    const probed = this.subnets.filter(({ hasRun }) => hasRun);
    const working = probed.filter(({ misses }) => misses.length === 0).map(({ probe }) => probe);
    const explained = reported.map((miss) => ({ ...miss, blockedPath: this.witness.blockedPathOf(miss) }));
    return enforce({
      findings: describeMisses(explained, { working, cluster, assessment: this.witness.assessment }),
      caveats: [
        ...this.subnets.length === 0 ? ['Not checked: no subnet could take a probe function. The note of cdk synth says why.'] : [],
        ...removalCaveats(this.check),
        ...this.subnets.flatMap(({ gaps }) => gaps),
        ...others.map((miss) => `${logLine(miss)} Not enforced, because ${doubtAbout(miss)}.`),
      ],
      summary: `Probed ${probed.length} of ${this.subnets.length} subnets; ${working.length} reached every host.`,
    }, this.check);
  }
}
