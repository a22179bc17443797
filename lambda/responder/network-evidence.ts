// Sorts the faults in one reading of the VPC into those that can fail the deployment and those that are only logged.
import { Check } from './check-input';
import { Fault } from './enforcement';
import { provenByEc2, withoutUnsettledFacts } from './proof';
import { assess, Path } from '../../lib/cluster/assessment';
import { destinationName } from '../../lib/cluster/need';
import { judge, judgementsOf, ruleEnforcing } from '../../lib/findings';
import { Finding, RuleId } from '../../lib/findings/finding';
import { reasonOfPath } from '../../lib/findings/reasons';
import { Network } from '../../lib/network/model';
import { readable } from '../../lib/network/unknown-text';
import { Sighting } from '../shared/patience';

/** A blocked path, or a fault of the VPC or its subnets, that would stop the deployment. */
export interface Suspect extends Sighting {
  readonly rule: RuleId;
  readonly isProven: boolean;
  /** A suspect has either a path or a finding. */
  readonly path?: Path;
  readonly finding?: Finding;
}

export class Evidence {
  public readonly paths: Path[];
  public readonly suspects: Suspect[];

  constructor(private readonly network: Network, private readonly check: Check) {
    this.paths = assess(check.cluster, network).paths;
    this.suspects = [...this.blockedPaths(), ...this.otherFaults()];
  }

  /** Puts suspects into the words of synth. */
  public faultsOf(suspects: Suspect[]): Fault[] {
    const blamed = new Set(suspects.map(({ path }) => path));
    // We keep the open paths too, so that a fix can name the subnets that work.
    const paths = this.paths.filter((path) => blamed.has(path) || (path.need.certain && path.trace.verdict !== 'blocked'));
    const findings = [...this.findingsAboutPaths(paths), ...suspects.flatMap(({ finding }) => finding ?? [])];
    return findings.map(({ rule, message }) => ({ message, rules: [rule] }));
  }

  /** The findings that cannot fail a deployment, however long they last. */
  public get doubts(): Finding[] {
    const paths = this.paths.filter((path) => !ruleEnforcing(path));
    const isSuspect = ({ message }: Finding) => this.suspects.some(({ finding }) => finding?.message === message);
    return judge({ cluster: this.check.cluster, network: this.network, paths }).filter((finding) => !isSuspect(finding));
  }

  private blockedPaths(): Suspect[] {
    const { cluster, view } = this.check;
    if (!this.paths.some(ruleEnforcing)) return [];
    const proven = new Set(provenByEc2(this.paths, cluster, this.network, view));
    return this.paths.flatMap((path): Suspect[] => {
      const rule = ruleEnforcing(path);
      return rule ? [{
        key: `${path.subnet.id} ${destinationName(path.need.destination)} ${rule}`,
        wait: 'staleDescription',
        waitingFor: readable(`EC2 to show an open path from ${path.subnet.name}, where it now shows that ${reasonOfPath(path)}`),
        rule,
        isProven: proven.has(path),
        path,
      }] : [];
    });
  }

  private otherFaults(): Suspect[] {
    const { view } = this.check;
    const settled = this.enforced(withoutUnsettledFacts(this.network, view), []).map(({ finding }) => finding.message);
    return this.enforced(this.network, []).map(({ finding }) => ({
      key: `${finding.rule} ${finding.subnets}`,
      wait: 'staleDescription',
      waitingFor: `EC2 to stop showing this: ${finding.message.split('\n')[0].replace(/\.$/, '')}`,
      rule: finding.rule,
      isProven: settled.includes(finding.message) || view.warnings.includes(finding.rule),
      finding,
    }));
  }

  private findingsAboutPaths(paths: Path[]): Finding[] {
    return this.enforced(this.network, paths).filter(({ rule }) => rule.paths).map(({ finding }) => finding);
  }

  private enforced(network: Network, paths: Path[]) {
    return judgementsOf({ cluster: this.check.cluster, network, paths }).filter(({ isEnforced }) => isEnforced);
  }
}
