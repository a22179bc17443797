import { acknowledgedIds } from './acknowledged';
import { Reading, SurveyedCluster } from './survey';
import { parseNarrowId, FindingPart } from '../cluster/acknowledgements';
import { Note } from '../cluster/assessment';
import { insideSubjectOf } from '../findings/inside-paths';
import { whyUnmatched } from '../findings/narrow-ids';
import { subjectOf } from '../findings/path-rule';
import { Topology } from '../network/topology';

/** Names the narrow acknowledgements that look like typing mistakes. One on a stack or an App has to match only one of its clusters. */
export function notesOnUnmatchedIds({ site: { anchor } }: SurveyedCluster, { app, clusters }: Reading): Note[] {
  return acknowledgedIds(anchor).flatMap((id) => {
    const narrowId = parseNarrowId(id);
    if (!narrowId) return [];
    const subjects = app.remember('subjects by acknowledgement', () => subjectsByAcknowledgement(clusters)).get(id) ?? [];
    const text = whyUnmatched(narrowId, subjects);
    return text ? [{ text, isRemark: true }] : [];
  });
}

function subjectsByAcknowledgement(clusters: Reading['clusters']): Map<string, FindingPart[]> {
  const subjects = new Map<string, FindingPart[]>();
  for (const cluster of clusters) {
    if ('error' in cluster) continue;
    for (const id of acknowledgedIds(cluster.site.anchor)) subjects.set(id, [...subjects.get(id) ?? [], ...subjectsOf(cluster)]);
  }
  return subjects;
}

function subjectsOf({ cluster: { controlPlane, callers }, vpc: { network }, assess, traceInside }: SurveyedCluster): FindingPart[] {
  const subnetIds = [controlPlane, ...callers].flatMap((user) => user?.subnetIds ?? []);
  const subnets = subnetIds.map((id) => ({ subnet: Topology.of(network).subnet(id) }));
  return [...subnets, ...assess().paths.map(subjectOf), ...traceInside().map(insideSubjectOf)];
}
