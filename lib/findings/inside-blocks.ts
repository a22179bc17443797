// The blocked paths inside the cluster. A filter that also stops calls out of the cluster is one cause, and so is told of in that finding.
import { Finding } from './finding';
import { calleesIn, insideSubjectOf } from './inside-paths';
import { subjectOf } from './path-rule';
import { groupPhrase, groupsPhrase, listed, trafficPhrase } from './phrases';
import { Assessment, Path } from '../cluster/assessment';
import { InsidePath, Party } from '../cluster/inside/model';
import { Filter } from '../network/obstacle';
import { Topology } from '../network/topology';
import { filtersIn } from '../network/trace';
import { groupBy, unique } from '../util/collections';

const ID = 'traffic-blocked';

const MOST_CAUSES = 5;
const MOST_NAMES = 5;

type InsideFilter = Exclude<Filter, { code: 'endpoint-policy' }>;

export const filterOf = ({ trace }: InsidePath): InsideFilter => filtersIn([trace])[0] as InsideFilter;

export const isAcknowledgedInside = (path: InsidePath, { acknowledgements }: Assessment): boolean =>
  acknowledgements?.acceptsNarrowly(ID, insideSubjectOf(path)) ?? false;

export const blocksInside = ({ insidePaths = [] }: Assessment): InsidePath[] => insidePaths.filter(({ trace }) => trace.verdict === 'blocked');

/** Names an ACL, or one direction of some security groups. */
function culpritOf(filter: Filter): string {
  if (filter.code === 'endpoint-policy') return filter.endpoint.id;
  return filter.code === 'acl' ? filter.acl.id : `${filter.code} ${filter.groups?.map(({ id }) => id)}`;
}

/** The paths inside the cluster that are stopped by a filter which stops one of these outward paths too. */
export function blockedAlongWith(outward: Path[], assessment: Assessment): InsidePath[] {
  const blocks = blocksInside(assessment);
  if (blocks.length === 0) return [];
  const warnedOf = outward.filter((path) => !assessment.acknowledgements?.acceptsNarrowly(ID, subjectOf(path)));
  const culprits = new Set(filtersIn(warnedOf.map(({ trace }) => trace)).map(culpritOf));
  return blocks.filter((path) => culprits.has(culpritOf(filterOf(path))) && !isAcknowledgedInside(path, assessment));
}

export function describeBlocks(paths: InsidePath[], vpc: Topology): Required<Pick<Finding, 'causes' | 'explanation' | 'callees'>> {
  // One list of rules is one cause, however many ports it lacks.
  const causes = groupBy(paths, (path) => {
    const filter = filterOf(path);
    return filter.code === 'acl' ? `${filter.acl.id} ${filter.direction} ${filter.traffic}` : culpritOf(filter);
  });
  const explanation = calleesIn(paths).map(({ name, ifUnreachable }) => `Without a path to ${name}, ${ifUnreachable}.`);
  if (causes.length > MOST_CAUSES) explanation.unshift(`There are ${causes.length} causes inside the cluster in all.`);
  return {
    causes: causes.slice(0, MOST_CAUSES).map((alike) => ({ text: clauseOf(filterOf(alike[0])), details: callsIn(alike, vpc) })),
    explanation,
    callees: calleesIn(paths).map(({ id }) => id),
  };
}

function clauseOf(filter: InsideFilter): string {
  if (filter.code === 'acl') return `the ${filter.direction} rules of network ACL ${filter.acl.name} drop ${filter.traffic === 'replies' ? 'the replies to ' : ''}these calls`;
  return `no ${filter.code === 'group-ingress' ? 'inbound' : 'outbound'} rule of ${groupsPhrase(filter.groups)} allows these calls`;
}

/** One line for each callee, which names both ends, and their security groups the first time. */
function callsIn(paths: InsidePath[], vpc: Topology): string[] {
  const introduced = new Set<string>();
  const phraseOf = (parties: Party[]) => {
    const { names, groups } = describeParties(parties, vpc);
    const isNew = !introduced.has(names + groups);
    introduced.add(names + groups);
    return isNew ? `${names} (${groups})` : names;
  };
  return groupBy(paths, ({ callee }) => callee.name).map((own) => {
    const [from, to] = [own.flatMap((path) => path.from), own.flatMap((path) => path.to)].map(phraseOf);
    const ports = listed(unique(own.map(({ traffic }) => trafficPhrase(traffic))));
    return `${ports} from ${from} to ${own[0].callee.name} on ${to}`;
  });
}

function describeParties(parties: Party[], vpc: Topology): { names: string; groups: string } {
  const distinct = unique(parties);
  const groups = unique(distinct.flatMap(({ groupIds }) => groupIds)).map((id) => groupPhrase(vpc.securityGroup(id) ?? { name: id }));
  return { names: listed(unique(distinct.map(({ name }) => name)), MOST_NAMES), groups: listed(groups, MOST_NAMES) };
}
