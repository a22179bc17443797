import { CLUSTER_SYMPTOM, Symptom, SymptomRule } from './symptom';
import { fix, Observation } from '../../findings/finding';
import { LiveCluster } from '../model';
import { reportsOf, sentence } from '../phrases';

/** EKS makes a cluster in about ten minutes. */
const CREATING_MS = 45 * 60_000;

export const controlPlaneSymptoms: SymptomRule = { id: 'unhealthy', check };

function check({ name, status, issues, createdAt, now }: LiveCluster): (Symptom | Observation)[] {
  const common = { kind: 'symptom' as const, id: CLUSTER_SYMPTOM, about: [], conditions: ['control-plane' as const] };
  const isStuck = status === 'FAILED' || (status === 'CREATING' && now - createdAt > CREATING_MS);
  if (!isStuck && issues.length === 0) {
    const outlook = { remark: `The cluster is ${status}, so what it shows may change.`, isStarting: status !== 'DELETING' };
    return status === 'ACTIVE' ? [] : [{ ...common, seen: [`The cluster is ${status}.`], outlook }];
  }
  const seen = reportsOf('the cluster', issues).map(sentence);
  if (isStuck) seen.unshift(`The cluster is ${status}, ${Math.round((now - createdAt) / 60_000)} minutes after it was asked for.`);
  const next = fix('look in CloudTrail for calls of the cluster\'s role that failed, and read its description', ['aws', 'eks', 'describe-cluster', '--name', name]);
  return [{ ...common, seen, outlook: { next } }];
}
