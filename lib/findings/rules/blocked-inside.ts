import { Assessment } from '../../cluster/assessment';
import { InsidePath } from '../../cluster/inside/model';
import { subnetsIn } from '../../cluster/paths';
import { Subnet } from '../../network/model';
import { Topology } from '../../network/topology';
import { filtersIn } from '../../network/trace';
import { groupBy, unique } from '../../util/collections';
import { Finding } from '../finding';
import { addClusterGroup, openInside } from '../fixes/inside';
import { blockedAlongWith, blocksInside, describeBlocks, filterOf, isAcknowledgedInside } from '../inside-blocks';
import { calleesIn } from '../inside-paths';
import { listed, LONGEST_HEADLINE } from '../phrases';
import { Rule } from '../rule';

/** A filter stops the control plane on its way to a kubelet or a webhook, or pods on theirs to CoreDNS. Stock CDK deploys such a cluster. */
export const blockedInside: Rule<Assessment, Finding> = { id: 'traffic-blocked', check };

const isByAcl = (path: InsidePath) => filterOf(path).code === 'acl';

function check(assessment: Assessment): Finding[] {
  const vpc = Topology.of(assessment.network);
  const toldElsewhere = new Set(blockedAlongWith(assessment.paths, assessment));
  const keyOf = (path: InsidePath) => ['inside', isByAcl(path) ? 'acl' : 'group', isAcknowledgedInside(path, assessment)].join();
  return groupBy(blocksInside(assessment).filter((path) => !toldElsewhere.has(path)), keyOf).map((paths) => ({
    rule: 'traffic-blocked',
    key: keyOf(paths[0]),
    headline: headlineOf(paths),
    ...describeBlocks(paths, vpc),
    fixes: [openInside(paths, assessment), ...addClusterGroup(paths, assessment)],
    insidePaths: paths,
    subnets: isByAcl(paths[0]) ? subnetsOfAcls(paths, vpc) : subnetsIn(paths),
    isAcknowledged: isAcknowledgedInside(paths[0], assessment),
  }));
}

function headlineOf(paths: InsidePath[]): string {
  const names = calleesIn(paths).map(({ name }) => name);
  const phrases = [listed(names), listed(names, 1), names.length === 1 ? 'one destination' : `${names.length} destinations`];
  return phrases.map((phrase) => `Inside the cluster, traffic to ${phrase} is blocked.`).find(({ length }) => length <= LONGEST_HEADLINE)!;
}

/** A network ACL is at fault in its own subnets, at whichever end of a path those are. */
function subnetsOfAcls(paths: InsidePath[], vpc: Topology): Subnet[] {
  const aclIds = new Set(filtersIn(paths.map(({ trace }) => trace)).flatMap((filter) => (filter.code === 'acl' ? [filter.acl.id] : [])));
  const parties = unique(paths.flatMap(({ from, to }) => [...from, ...to]));
  return unique(parties.flatMap(({ subnetIds }) => subnetIds)).map((id) => vpc.subnet(id)).filter(({ aclId = '' }) => aclIds.has(aclId));
}
