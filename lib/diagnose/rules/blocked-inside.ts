import { InsidePath } from '../../cluster/inside/model';
import { notChecked, Result, ruledOut } from '../../findings/finding';
import { insideGaps } from '../../findings/inside-paths';
import { listed, namesOf, trafficPhrase } from '../../findings/phrases';
import { Rule } from '../../findings/rule';
import { blockedInside as sharedRule } from '../../findings/rules/blocked-inside';
import { groupBy, unique } from '../../util/collections';
import { mayBeAtFault, TracedCluster } from '../paths/trace';

/** A filter keeps the control plane from the kubelets, or pods from CoreDNS. Every node and pod can be Ready all the same. */
export const blockedInside: Rule<TracedCluster> = { id: sharedRule.id, check };

function check({ assessment, inside }: TracedCluster): Result[] {
  if (!assessment || !inside) return [];
  const { paths, gaps } = inside;
  const sound = groupBy(paths, ({ callee }) => callee).filter((own) => own.every(({ trace }) => trace.verdict === 'open'));
  return [
    ...sharedRule.check({ ...assessment, paths: assessment.paths.filter(mayBeAtFault), insidePaths: paths }),
    ...sound.flatMap((own) => ruledOut([own[0].callee], describeOpen(own))),
    ...[...gaps, ...insideGaps(paths)].map(notChecked),
  ];
}

function describeOpen(paths: InsidePath[]): string {
  const [from, to] = [paths.flatMap((path) => path.from), paths.flatMap((path) => path.to)].map(namesOf);
  const ports = listed(unique(paths.map(({ traffic }) => trafficPhrase(traffic))));
  return `Network ACLs and security groups leave open ${ports} from ${from} to ${paths[0].callee.name} on ${to}.`;
}
