// Sorts what one reading of the VPC shows into what could fail the deployment and what only may.
import { Check } from './check-input';
import { Fault } from './enforcement';
import { provenByEc2, withoutUnsettledFacts } from './proof';
import { assess, Path } from '../../lib/cluster/assessment';
import { DATED_FACTS } from '../../lib/cluster/dated-facts';
import { Cluster } from '../../lib/cluster/model';
import { destinationName } from '../../lib/cluster/need';
import { judge } from '../../lib/findings';
import { Finding, RuleId } from '../../lib/findings/finding';
import { Network } from '../../lib/network/model';
import { readable } from '../../lib/network/unknown-text';
import { groupBy } from '../../lib/util/collections';
import { Sighting } from '../shared/patience';

const ENFORCED: RuleId[] = ['no-egress', 'traffic-blocked', 'needs-internet', 'api-unreachable', 'vpc-dns', 'subnet-unsuitable'];

/** A blocked path, or a fault of the VPC or its subnets, that would stop the deployment. */
export interface Suspect extends Sighting {
  readonly rule: RuleId;
  readonly isProven: boolean;
  /** Either a path or a finding. */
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
    // The open paths let a fix offer the subnets that work.
    const paths = this.paths.filter((path) => blamed.has(path) || (path.need.certain && path.trace.verdict !== 'blocked'));
    const findings = [...this.findingsAboutPaths(paths), ...suspects.flatMap(({ finding }) => finding ?? [])];
    return findings.map(({ rule, message }) => ({ message, rules: [rule] }));
  }

  /** The findings that cannot fail a deployment, however long they last. */
  public get doubts(): Finding[] {
    const paths = this.paths.filter(({ need, trace }) => !need.certain || trace.verdict !== 'blocked');
    const isSuspect = ({ message }: Finding) => this.suspects.some(({ finding }) => finding?.message === message);
    return judge({ cluster: this.check.cluster, network: this.network, paths }).filter((finding) => !isSuspect(finding));
  }

  private blockedPaths(): Suspect[] {
    const { cluster, view } = this.check;
    const blocked = this.paths.filter(({ need, trace }) => need.certain && trace.verdict === 'blocked');
    if (blocked.length === 0) return [];
    const proven = new Set(provenByEc2(this.paths, cluster, this.network, view));
    return blocked.flatMap((path) => this.findingsAboutPaths([path]).map(({ rule }): Suspect => ({
      key: `${path.subnet.id} ${destinationName(path.need.destination)} ${rule}`,
      wait: 'staleDescription',
      waitingFor: readable(`EC2 to show an open path from ${path.subnet.name}, where it now shows that ${path.trace.obstacle?.reason}`),
      rule,
      isProven: proven.has(path),
      path,
    })));
  }

  private otherFaults(): Suspect[] {
    const { cluster, view } = this.check;
    const network = withOnlyFatalShortages(this.network, cluster);
    const settled = this.enforcedFindings(withoutUnsettledFacts(network, view), []).map(({ message }) => message);
    return this.enforcedFindings(network, []).map((finding) => ({
      key: `${finding.rule} ${finding.subnets}`,
      wait: 'staleDescription',
      waitingFor: `EC2 to stop showing this: ${finding.message.split('\n')[0].replace(/\.$/, '')}`,
      rule: finding.rule,
      isProven: settled.includes(finding.message) || view.warnings.includes(finding.rule),
      finding,
    }));
  }

  private findingsAboutPaths(paths: Path[]): Finding[] {
    return this.enforcedFindings(this.network, paths).filter(({ rule }) => rule !== 'vpc-dns' && rule !== 'subnet-unsuitable');
  }

  private enforcedFindings(network: Network, paths: Path[]): Finding[] {
    return judge({ cluster: this.check.cluster, network, paths }).filter(({ rule }) => ENFORCED.includes(rule));
  }
}

/** EKS's documentation asks for six free addresses in each subnet, but its API refuses a cluster only when a whole zone has too few. */
function withOnlyFatalShortages(network: Network, { controlPlane }: Cluster): Network {
  // This check may be added to a live cluster, which took its addresses long ago.
  const mayExist = network.hidden.includes('security-groups') || network.securityGroups.some((group) => group.madeByEks === 'existing');
  const zones = groupBy(network.subnets.filter(({ id }) => controlPlane?.subnetIds.includes(id)), ({ zone }) => zone ?? '');
  const isShort = ({ freeAddresses = Infinity }) => freeAddresses < DATED_FACTS.freeAddressesInEachZone;
  const fatal = mayExist ? [] : zones.filter((subnets) => subnets.every(isShort)).flat();
  return { ...network, subnets: network.subnets.map((subnet) => (fatal.includes(subnet) ? subnet : { ...subnet, freeAddresses: undefined })) };
}
