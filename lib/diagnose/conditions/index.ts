// The six conditions of a cluster that is up. One fails only beside a warning, and is ok only on evidence.
import { ConditionEvidence, EVIDENCE } from './evidence';
import { CONDITION_IDS, ConditionId, Finding, Observation } from '../../findings/finding';
import { readable } from '../../network/unknown-text';
import { TracedCluster } from '../paths/trace';
import { seenIn, Symptom } from '../symptoms/symptom';
import { isFailure, Weighing } from '../weighing';

export interface ClusterCondition {
  readonly id: ConditionId;
  readonly state: 'ok' | 'failing' | 'starting' | 'unknown';
  readonly detail: string;
  /** Set if it is unknown because a call to AWS failed. */
  readonly lacksAws?: boolean;
}

interface Judged extends Pick<Weighing, 'outcomeOf'> {
  readonly warnings: Finding[];
  readonly symptoms: Symptom[];
  readonly observations: Observation[];
}

export function conditionsOf(cluster: TracedCluster, judged: Judged): ClusterCondition[] {
  return CONDITION_IDS.map((id) => {
    const condition = conditionOf(id, cluster, judged);
    return { id, ...condition, detail: readable(condition.detail).replace(/\.$/, '') };
  });
}

function conditionOf(id: ConditionId, cluster: TracedCluster, { warnings, symptoms, observations, outcomeOf }: Judged): Omit<ClusterCondition, 'id'> {
  const own = symptoms.filter(({ conditions }) => conditions.includes(id));
  const symptomIds = new Set(symptoms.map((symptom) => symptom.id));
  const brokenBy = ({ breaks = [], explains = [] }: Finding) => (breaks.length > 0 || explains.some((one) => symptomIds.has(one)) ? breaks : ['nodes']);
  const failing = own.filter((symptom) => isFailure(outcomeOf(symptom.id)));
  const breaking = warnings.find((finding) => brokenBy(finding).includes(id));
  if (failing.length > 0 || breaking) return { state: 'failing', detail: seenIn(failing).at(0) ?? breaking?.headline ?? warnings[0].headline };

  const starting = own.find((symptom) => outcomeOf(symptom.id) === 'starting');
  if (starting) return { state: 'starting', detail: starting.seen.at(0) ?? ('remark' in starting.outlook ? starting.outlook.remark : '') };

  const evidence = evidenceFor(id, cluster);
  if (evidence.unseen !== undefined) return { state: 'unknown', detail: evidence.unseen, lacksAws: evidence.lacksAws };
  const gap = observations.find(({ obscures }) => obscures?.includes(id));
  return gap ? { state: 'unknown', detail: gap.text } : { state: 'ok', detail: evidence.seen };
}

/** What throws here costs only its own condition, as with a rule. */
function evidenceFor(id: ConditionId, cluster: TracedCluster): ConditionEvidence {
  if (id !== 'control-plane' && !cluster.api) return { unseen: `The cluster is ${cluster.status}` };
  const { whyUnread } = cluster.kubernetes;
  if (whyUnread && id !== 'control-plane' && id !== 'nodes') return { unseen: `Kubernetes was not read, because ${whyUnread}` };
  try {
    return EVIDENCE[id](cluster);
  } catch (error) {
    return { unseen: `The check crashed: ${error}` };
  }
}
