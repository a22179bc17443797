import { seenIn, Symptom } from './symptoms/symptom';
import { Finding, Observation } from '../findings/finding';
import { groupBy, unique } from '../util/collections';

export const UNEXPLAINED = 'unexplained';

/** The finding for the symptoms that no other explains. It says what hints at a cause, what was ruled out, and where to look next. */
export function unhealthy(symptoms: Symptom[], observations: Observation[]): Finding {
  const subjects = new Set(symptoms.flatMap(({ about }) => about));
  const relevant = observations.filter(({ about = [] }) => about.some((subject) => subjects.has(subject)));
  const leads = relevant.filter(({ kind }) => kind === 'lead');
  return {
    rule: 'unhealthy',
    key: UNEXPLAINED,
    headline: `The cluster is not healthy, and the checks found no ${leads.length > 0 ? 'certain ' : ''}cause.`,
    seen: seenIn(symptoms),
    leads,
    ruledOut: unique(relevant.filter(({ kind }) => kind === 'ruled-out').map(({ text }) => text)),
    // One node stands for the others of its group.
    nextSteps: groupBy(symptoms, (symptom) => symptom.node?.group ?? symptom).flatMap(([{ outlook }]) => ('next' in outlook ? [outlook.next] : [])),
    explains: symptoms.map(({ id }) => id),
  };
}
