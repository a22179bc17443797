import { destinationName } from '../../cluster/need';
import { subnetsIn } from '../../cluster/paths';
import { ConditionId, lead, notChecked, obscuring, Observation, remark, ruledOut } from '../../findings/finding';
import { notCheckedIn } from '../../findings/gaps';
import { listed, namesOf, subnetsPhrase } from '../../findings/phrases';
import { byObstacle, reasonOfPath } from '../../findings/reasons';
import { Rule } from '../../findings/rule';
import { groupBy, unique } from '../../util/collections';
import { LivePath, TracedCluster } from '../paths/trace';

/** Says what is known, and what is not, of the paths that are no finding. */
export const unverified: Rule<TracedCluster> = { id: 'unverified', check: (cluster) => [...aboutPaths(cluster), ...limitsOf(cluster)] };

const subjectsOf = (paths: LivePath[]) => unique(paths.map(({ live }) => live.subject));

const bySubject = (paths: LivePath[]) => groupBy(paths, ({ live }) => live.subject);

const destinationsOf = (paths: LivePath[]) => listed(unique(paths.map(({ need }) => destinationName(need.destination))).sort());

function aboutPaths({ assessment }: TracedCluster): Observation[] {
  if (!assessment) return [];
  const { paths } = assessment;
  const unknown = paths.filter(({ trace }) => trace.verdict === 'unknown');
  const doubts = unknown.filter(({ isOverruled }) => !isOverruled);
  const gapsIn = (some: LivePath[]) => notCheckedIn({ ...assessment, paths: some });
  const sound = bySubject(paths).filter((own) => own.every(({ trace }) => trace.verdict === 'open'));
  return [
    ...byObstacle(paths.filter(({ trace, isOverruled }) => trace.verdict === 'blocked' && isOverruled)).map(remarkOn),
    ...bySubject(doubts).flatMap((own) => gapsIn(own).map((gap) => lead(subjectsOf(own), gap))),
    ...gapsIn(doubts).map(notChecked),
    ...groupBy(sound, destinationsOf).map((alike) => alike.flat()).flatMap((alike) => ruledOut(subjectsOf(alike),
      `Routes, endpoints, network ACLs and security groups leave open the paths from ${namesOf(subjectsOf(alike))} to ${destinationsOf(alike)}.`)),
    ...byObstacle(unknown.filter(({ isOverruled }) => isOverruled)).flatMap((alike) =>
      ruledOut(subjectsOf(alike),
        `What runs in ${subnetsPhrase(subnetsIn(alike))} shows that its paths to ${destinationsOf(alike)} work, although ${reasonOfPath(alike[0])}.`)),
  ];
}

function remarkOn(paths: LivePath[]): Observation {
  const outlook = paths.every(({ standing }) => standing === 'idle')
    ? 'No instance runs there now, and a new one may not join.'
    : 'What runs there now still works, but the next node or pod may not start.';
  return remark(`From ${subnetsPhrase(subnetsIn(paths))}, ${namesOf(subjectsOf(paths))} seems to have no path to ${destinationsOf(paths)}: `
    + `${reasonOfPath(paths[0])}. ${outlook}`);
}

function limitsOf({ hasHybridNodes, isIpv6, groups, vpcId }: TracedCluster): Observation[] {
  const limits: Observation[] = [];
  if (groups.some(({ kind, members, pool }) => kind === 'auto-mode' && members.length === 0 && !pool)) {
    limits.push(notChecked('Could not check that Auto Mode can launch a node. It has none now, and Kubernetes showed no pool of it.'));
  }
  if (isIpv6) limits.push(notChecked('Did not check the paths of the pods out of the cluster over IPv6. Those that are shown are over IPv4.'));
  const inside: ConditionId[] = ['dns', 'api-to-nodes'];
  const runsHybridNodes = groups.some(({ members }) => members.some(({ node }) => node?.computeType === 'hybrid'));
  if (hasHybridNodes || runsHybridNodes) limits.push(obscuring(runsHybridNodes ? inside : [], 'Could not check the paths of the hybrid nodes.'));
  const elsewhere = groups.filter(({ members }) => members.some(({ instance }) => instance?.vpcId && instance.vpcId !== vpcId));
  if (elsewhere.length > 0) limits.push(obscuring(inside, `Could not check the paths of ${namesOf(elsewhere)}, whose instances are in another VPC than the cluster.`));
  return limits;
}
