import { Symptom, SymptomRule } from './symptom';
import { fix, Observation, remark } from '../../findings/finding';
import { LiveCluster } from '../model';
import { reportsOf, sentence } from '../phrases';

/** EKS makes a cluster in about ten minutes. */
const CREATING_MS = 45 * 60_000;

export const controlPlaneSymptoms: SymptomRule = { id: 'unhealthy', check };

function check({ name, status, issues, createdAt, now }: LiveCluster): (Symptom | Observation)[] {
  const isStuck = status === 'FAILED' || (status === 'CREATING' && now - createdAt > CREATING_MS);
  const remarks = isStuck || status === 'ACTIVE' ? [] : [remark(`The cluster is ${status}, so what it shows may change.`)];
  if (!isStuck && issues.length === 0) return remarks;

  const seen = reportsOf('the cluster', issues).map(sentence);
  if (isStuck) seen.unshift(`The cluster is ${status}, ${Math.round((now - createdAt) / 60_000)} minutes after it was asked for.`);
  const next = issues.length > 0
    ? fix('restore what EKS names. The health of a cluster can take three hours to show that')
    : fix('look in CloudTrail for calls of the cluster\'s role that failed, and read its description', ['aws', 'eks', 'describe-cluster', '--name', name]);
  return [...remarks, { kind: 'symptom', id: 'cluster', about: [], seen, outlook: { next } }];
}
