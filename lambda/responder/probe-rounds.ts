import { is } from 'valibot';
import { Check } from './check-input';
import { invokeWorker } from './invoke';
import { doubtAboutFailure, doubtAboutUse, Miss, Probe, Use } from './probe-evidence';
import { hostOf, ProbeSite } from './probe-hosts';
import { whoNeeds } from './probe-wording';
import { needsOf } from '../../lib/cluster/callers';
import { ProbeProperties } from '../../lib/formats/steps/properties';
import { groupBy } from '../../lib/util/collections';
import { printable } from '../../lib/util/printable';
import { ProbeAnswer, ProbeRequest } from '../probe/contract';

/** The time for a host whose result is only logged. Such a host may be out of reach on a sound network, and must not slow the probe. */
const BRIEF_PATIENCE_MS = 2_500;

/** The probing of one subnet. The first round tries every host, and each later one those that could still fail the deployment. */
export class SubnetRounds {
  /** The connections whose latest attempt failed. */
  public misses: Miss[] = [];
  /** Sentences on what was not checked here. */
  public readonly gaps: string[] = [];
  public hasRun = false;
  private uses: Use[];

  constructor(public readonly probe: Probe, site: ProbeSite, private readonly check: Check<ProbeProperties>) {
    this.uses = this.usesIn(site);
    if (this.uses.length === 0) this.gaps.push(`Not checked: no caller is known to run in ${probe.SubnetId}.`);
  }

  /** The misses that would fail the deployment if they were proven or lasted. */
  public get suspects(): Miss[] {
    return this.misses.filter((miss) => !doubtAboutUse(miss, this.check) && !doubtAboutFailure(miss, this.check));
  }

  /** Forgets a caller that turns out not to run in this subnet. */
  public forget(isAbsent: (use: Use) => boolean): void {
    this.uses = this.uses.filter((use) => !isAbsent(use));
    this.misses = this.misses.filter((miss) => !isAbsent(miss));
  }

  /** @param apiCa The CA to trust for the Kubernetes API, as PEM. */
  public async run(patienceMs: number, apiCa: string): Promise<void> {
    const due: Use[] = this.hasRun ? this.suspects : this.uses;
    if (due.length === 0) return;
    const { probe, check } = this;
    const usesByHost = groupBy(due, ({ host }) => `${host.host}:${host.port}`);
    const request: ProbeRequest = {
      targets: usesByHost.map((uses) => ({
        ...uses[0].host,
        ca: uses[0].host.ca && apiCa,
        patienceMs: uses.every((use) => doubtAboutUse(use, check)) ? BRIEF_PATIENCE_MS : patienceMs,
      })),
    };
    const attempt = (_remainingMs: number, timeoutMs: number) => check.aws.invoke(probe.FunctionArn, request, timeoutMs);
    const invocation = await invokeWorker({ functionArn: probe.FunctionArn, attempt, runMs: patienceMs }, check);
    const answer = invocation.ran ? invocation.answer : undefined;
    if (!is(ProbeAnswer, answer) || answer.connections.length !== usesByHost.length) {
      const reason = invocation.ran ? 'the function\'s answer is not one that we know' : invocation.reason;
      this.gaps.push(`Not checked: the probe in ${probe.SubnetId} could not run: ${reason}.`);
      [this.uses, this.misses, this.hasRun] = [[], [], false];
      return;
    }

    const reached = request.targets.filter((_, index) => answer.connections[index].ok).map((target) => target.host);
    if (reached.length > 0) check.log(`${probe.SubnetId} reached ${reached.join(', ')}.`);
    const failed = answer.connections.flatMap((failure, index) => (failure.ok ? [] : usesByHost[index].map((use) => ({ ...use, failure }))));
    // A host that has answered once is not tried again. That holds for the doubtful uses of the host too.
    const retried = new Set(due);
    this.misses = [...this.misses.filter((miss) => !retried.has(miss) && !reached.includes(miss.host.host)), ...failed];
    this.hasRun = true;
  }

  private usesIn(site: ProbeSite): Use[] {
    const { probe, check: { cluster } } = this;
    // A profile that names no subnets gets the cluster's.
    const callers = cluster.callers.filter((caller) => (caller.subnetIds ?? cluster.controlPlane?.subnetIds)?.includes(probe.SubnetId));
    const needs = callers.flatMap((caller) => needsOf(caller, cluster)
      .map((need) => ({ probe, caller, need, host: hostOf(need.destination, site) })));
    for (const use of needs.filter(({ host }) => !host)) {
      this.gaps.push(`Not checked in ${probe.SubnetId}: a host needed by ${printable(whoNeeds(use))}, whose name is not known.`);
    }
    return needs.filter((use): use is Use => use.host !== undefined);
  }
}
