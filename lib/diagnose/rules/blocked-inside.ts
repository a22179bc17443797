import { COREDNS, InsidePath } from '../../cluster/inside/model';
import { ConditionId, obscuring, Result, ruledOut, SymptomId } from '../../findings/finding';
import { insideGaps } from '../../findings/inside-paths';
import { listed, namesOf, trafficPhrase } from '../../findings/phrases';
import { Rule } from '../../findings/rule';
import { blockedInside as sharedRule } from '../../findings/rules/blocked-inside';
import { groupBy, unique } from '../../util/collections';
import { mayBeAtFault, TracedCluster } from '../paths/trace';
import { backendSymptom } from '../symptoms/symptom';
import { backendsIn } from '../workloads';

/** A filter keeps the control plane from the kubelets, a webhook or an aggregated API, or pods from CoreDNS. Every node and pod can be Ready all the same. */
export const blockedInside: Rule<TracedCluster> = { id: sharedRule.id, check };

const conditionOf = ({ callee }: InsidePath): ConditionId => (callee === COREDNS ? 'dns' : 'api-to-nodes');

export function effectsOfBlocks(blocked: InsidePath[], { kubernetes }: TracedCluster): { breaks: ConditionId[]; explains: SymptomId[] } {
  const names = new Set(blocked.map(({ callee }) => callee.name));
  return { breaks: unique(blocked.map(conditionOf)), explains: backendsIn(kubernetes).filter(({ name }) => names.has(name)).map(backendSymptom) };
}

function check(cluster: TracedCluster): Result[] {
  const { assessment, inside } = cluster;
  if (!assessment || !inside) return [];
  const { paths, gaps } = inside;
  const subjectsOf = ({ callee }: InsidePath) => [callee, ...backendsIn(cluster.kubernetes).filter(({ name }) => name === callee.name)];
  const sound = groupBy(paths, ({ callee }) => callee).filter((own) => own.every(({ trace }) => trace.verdict === 'open'));
  return [
    ...sharedRule.check({ ...assessment, paths: assessment.paths.filter(mayBeAtFault), insidePaths: paths })
      .map((finding) => ({ ...finding, ...effectsOfBlocks(finding.insidePaths ?? [], cluster) })),
    ...sound.flatMap((own) => ruledOut(subjectsOf(own[0]), describeOpen(own))),
    ...gaps,
    ...groupBy(paths, conditionOf).flatMap((own) => insideGaps(own).map((gap) => obscuring([conditionOf(own[0])], gap))),
  ];
}

function describeOpen(paths: InsidePath[]): string {
  const [from, to] = [paths.flatMap((path) => path.from), paths.flatMap((path) => path.to)].map(namesOf);
  const ports = listed(unique(paths.map(({ traffic }) => trafficPhrase(traffic))));
  return `Network ACLs and security groups leave open ${ports} from ${from} to ${paths[0].callee.name} on ${to}.`;
}
