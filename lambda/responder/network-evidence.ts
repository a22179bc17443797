// Sorts the faults in one reading of the VPC into those that can fail the deployment and those that are only logged.
import { Check } from './check-input';
import { hingesOnDns } from './live-network';
import { provenByEc2, withoutUnsettledFacts } from './proof';
import { assess, Path } from '../../lib/cluster/assessment';
import { destinationName } from '../../lib/cluster/need';
import { findingsOf, ruleEnforcing } from '../../lib/findings';
import { Finding, isSameFinding } from '../../lib/findings/finding';
import { subjectOf } from '../../lib/findings/path-rule';
import { reasonOfPath } from '../../lib/findings/reasons';
import { PATH_RULES } from '../../lib/findings/rules';
import { Network } from '../../lib/network/model';
import { readable } from '../../lib/network/unknown-text';
import { Sighting } from '../shared/patience';

/** A blocked path, or a fault of the VPC or its subnets, that would stop the deployment. */
export interface Suspect extends Sighting {
  readonly isProven: boolean;
  readonly isAcknowledged: boolean;
  /** Whether an answer of Route 53 could still clear it. Such a suspect never fails the step, however long it lasts. */
  readonly awaitsRoute53?: boolean;
  /** A suspect has either a path or a finding. */
  readonly path?: Path;
  readonly finding?: Finding;
}

export class Evidence {
  public readonly paths: Path[];
  public readonly suspects: Suspect[];

  constructor(private readonly network: Network, private readonly lacksDns: boolean | undefined, private readonly check: Check) {
    this.paths = assess(check.cluster, network).paths;
    this.suspects = [...this.blockedPaths(), ...this.otherFaults()];
  }

  /** The findings that synth would give these suspects. One that is not enforced is the error of a rule. */
  public findingsAbout(suspects: Suspect[]): Finding[] {
    const { cluster, acknowledgements } = this.check;
    const blamed = new Set(suspects.map(({ path }) => path));
    // We keep the open paths too, so that a fix can name the subnets that work.
    const paths = this.paths.filter((path) => blamed.has(path) || (path.need.certain && path.trace.verdict !== 'blocked'));
    const aboutPaths = findingsOf({ cluster, acknowledgements, network: this.network, paths }, PATH_RULES.filter(({ isEnforced }) => isEnforced));
    return [...aboutPaths, ...suspects.flatMap(({ finding }) => finding ?? [])];
  }

  /** The findings that cannot fail a deployment, however long they last. */
  public get doubts(): Finding[] {
    return this.findingsIn(this.network, this.paths.filter((path) => !ruleEnforcing(path))).filter(({ isEnforced }) => !isEnforced);
  }

  private blockedPaths(): Suspect[] {
    const { cluster, view, acknowledgements } = this.check;
    if (!this.paths.some(ruleEnforcing)) return [];
    const proven = new Set(provenByEc2(this.paths, cluster, this.network, view));
    return this.paths.flatMap((path): Suspect[] => {
      const rule = ruleEnforcing(path);
      const awaitsRoute53 = this.lacksDns && hingesOnDns(path);
      return rule ? [{
        key: `${path.subnet.id} ${destinationName(path.need.destination)} ${rule}`,
        wait: 'staleDescription',
        waitingFor: awaitsRoute53
          ? 'Route 53 to list the private hosted zones and resolver rules of the VPC'
          : readable(`EC2 to show an open path from ${path.subnet.name}, where it now shows that ${reasonOfPath(path)}`),
        awaitsRoute53,
        isProven: proven.has(path),
        isAcknowledged: acknowledgements.accepts(rule, subjectOf(path)),
        path,
      }] : [];
    });
  }

  private otherFaults(): Suspect[] {
    const { view } = this.check;
    const settled = this.findingsIn(withoutUnsettledFacts(this.network, view), []);
    return this.findingsIn(this.network, []).filter(({ isEnforced }) => isEnforced).map((finding) => ({
      key: `${finding.rule} ${finding.key}`,
      wait: 'staleDescription',
      waitingFor: readable(`EC2 to stop showing this: ${finding.headline.replace(/\.$/, '')}`),
      isProven: settled.some((other) => other.isEnforced && isSameFinding(other, finding)) || view.warnings.includes(finding.rule),
      isAcknowledged: finding.isAcknowledged ?? false,
      finding,
    }));
  }

  private findingsIn(network: Network, paths: Path[]): Finding[] {
    const { cluster, acknowledgements } = this.check;
    return findingsOf({ cluster, acknowledgements, network, paths });
  }
}
