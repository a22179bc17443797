import { Finding, fix, Fix } from '../../findings/finding';
import { namesOf } from '../../findings/phrases';
import { Rule } from '../../findings/rule';
import { groupBy } from '../../util/collections';
import { profilesSelecting } from '../coredns';
import { Workload } from '../kubernetes-model';
import { LiveCluster } from '../model';
import { workloadSymptom } from '../symptoms/symptom';
import { isUnplaced, workloadsIn } from '../workloads';

/** The scheduler has no place for a system workload, and no group that could take it is short of nodes. */
export const podsCannotStart: Rule<LiveCluster> = { id: 'pods-cannot-start', check };

type Reason = 'older than profile' | 'no room' | 'no nodes' | 'no fit';

function reasonOf(workload: Workload, cluster: LiveCluster): Reason {
  if (workload.kind === 'Deployment' && profilesSelecting(workload.pod, cluster).some(({ status }) => status === 'ACTIVE')) return 'older than profile';
  if (cluster.kubernetes.nodes?.every(({ computeType }) => computeType === 'fargate')) return 'no nodes';
  // These are the scheduler's words.
  return workload.unreadyPods?.some(({ account }) => /Too many pods|Insufficient /.test(account)) ? 'no room' : 'no fit';
}

const WORDS: Record<Reason, (workloads: Workload[]) => [cause: string, ...Fix[]]> = {
  'older than profile': (workloads) => [
    'a Fargate profile selects the pods, but Fargate takes only those that are made after it',
    fix('replace the pods', ...workloads.map(({ id, pod }) => ['kubectl', '-n', pod.namespace, 'rollout', 'restart', `deployment/${id}`])),
  ],
  'no room': ([{ kind }]) => [
    'the nodes that could take the pods are full',
    fix(kind === 'Deployment' ? 'add a node, or use a larger instance type' : 'use a larger instance type, or give the pods a priority class that lets them evict others'),
    fix('free what the scheduler says is lacking'),
  ],
  'no nodes': () => [
    'the cluster has no nodes, and no Fargate profile selects the pods',
    fix('create a node group'),
    fix('create a Fargate profile that selects them, and then replace the pods'),
  ],
  'no fit': () => [
    'no node fits the pods, for the reason that the scheduler gives',
    fix('change their tolerations, node selector or affinity, or add nodes that fit them'),
  ],
};

function check(cluster: LiveCluster): Finding[] {
  const unplaced = workloadsIn(cluster.kubernetes).filter(({ kind, ready, unreadyPods }) => unreadyPods?.some(isUnplaced) && (kind === 'DaemonSet' || ready === 0));
  return groupBy(unplaced, (workload) => `${reasonOf(workload, cluster)} ${workload.kind}`).map((workloads) => {
    const reason = reasonOf(workloads[0], cluster);
    const [cause, ...fixes] = WORDS[reason](workloads);
    return {
      rule: 'pods-cannot-start',
      key: `${reason} ${workloads[0].kind}`,
      headline: `${namesOf(workloads)} has no place to run.`,
      causes: [{ text: cause }],
      fixes,
      explains: workloads.map((workload) => workloadSymptom(workload, 'unplaced')),
      unlessNeeded: [],
    };
  });
}
