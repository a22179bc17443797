// What the rules about paths have in common.
import { Finding } from './finding';
import { Rule } from './rule';
import { FindingPart } from '../cluster/acknowledgements';
import { Assessment, Path } from '../cluster/assessment';
import { Destination } from '../cluster/need';
import { servicesIn, subnetsIn } from '../cluster/paths';
import { groupBy } from '../util/collections';

interface PathScope {
  /** The kinds of destination that the rule can be about. */
  readonly destinations: Destination['kind'][];
  /** Whether the rule reports a path to one of those destinations. */
  readonly covers: (path: Path) => boolean;
  /** Whether such a path fails a deployment, if the caller is certain to need it. */
  readonly isEnforced: boolean;
}

export type PathRule = Rule<Assessment, Finding> & PathScope;

interface PathRuleDefinition extends PathScope, Pick<PathRule, 'id'> {
  /** Paths with different keys get separate findings. By default all the paths are one finding, because one edit can cure them. */
  readonly keyOf?: (path: Path) => string | undefined;
  readonly describe: (paths: Path[], assessment: Assessment) => Omit<Finding, 'rule' | 'key'>;
}

export function pathRule({ id, keyOf, describe, ...scope }: PathRuleDefinition): PathRule {
  function check(assessment: Assessment): Finding[] {
    const isAcknowledged = (path: Path) => assessment.acknowledgements?.acceptsNarrowly(id, subjectOf(path));
    const fullKeyOf = (path: Path) => [path.otherVpc?.id, keyOf?.(path), isAcknowledged(path)].join();
    return groupBy(assessment.paths.filter((path) => isInScope(scope, path)), fullKeyOf).map((paths) => ({
      ...describe(paths, seenFrom(paths[0], assessment)),
      rule: id,
      key: fullKeyOf(paths[0]),
      paths,
      subnets: subnetsIn(paths),
      services: servicesIn(paths),
      isEnforced: scope.isEnforced && paths.some(({ need }) => need.certain),
      // The checks at deploy do not hear of an acknowledgement on a chart, but they never fail for its pods.
      resourceIds: paths.every(({ caller }) => caller.kind === 'workload') ? paths.flatMap(({ caller }) => caller.startedBy ?? []) : undefined,
      isAcknowledged: isAcknowledged(paths[0]),
    }));
  }
  return { id, check, ...scope };
}

export const subjectOf = ({ subnet, need: { destination } }: Path): FindingPart => ({ subnet, destination });

/** The fixes for a caller in another VPC must be about that VPC, in which `addVpcEndpoints()` adds nothing. */
function seenFrom({ otherVpc }: Path, assessment: Assessment): Assessment {
  const paths = assessment.paths.filter((path) => path.otherVpc === otherVpc);
  return otherVpc ? { cluster: { ...assessment.cluster, repairableBy: undefined }, network: otherVpc, paths } : { ...assessment, paths };
}

export const isInScope = ({ destinations, covers }: PathScope, path: Path): boolean =>
  destinations.includes(path.need.destination.kind) && covers(path);
