import { allSymptomsOf, backendSymptom, Symptom, SymptomRule } from './symptom';
import { fix, obscuring, Observation } from '../../findings/finding';
import { Backend } from '../kubernetes-model';
import { LiveCluster } from '../model';
import { quoted, sentence } from '../phrases';
import { backendsIn, failingCallTo, POD_START_MS, serves, workloadsIn } from '../workloads';

/** A webhook or an aggregated API has no ready pod, or Kubernetes says that it does not answer. */
export const backendSymptoms: SymptomRule = {
  id: 'unhealthy',
  check: (cluster) => backendsIn(cluster.kubernetes).flatMap((backend) => ofBackend(backend, cluster)),
};

function ofBackend(backend: Backend, { kubernetes, now }: LiveCluster): (Symptom | Observation)[] {
  const { name, target, service, availability, objects, createdAt } = backend;
  if (availability?.isAvailable) return [];
  const unsure = (why: string) => [obscuring(['api-to-nodes'], `Could not check that the control plane reaches ${name}, because ${why}.`)];
  const refused = service?.endpoints.length ? failingCallTo(backend, kubernetes) : undefined;
  if (!availability && !refused) {
    if (!target || service?.isExternal) return unsure('it is outside the cluster');
    if (service === undefined) return unsure('its Service was not read');
    if (service?.endpoints.length) return [];
    if (service && service.newestPodAt === undefined) return unsure('none of its pods is ready, and they were not read');
  }
  const words = availability?.words ?? refused?.refusal;
  const seen = words === undefined ? [sentence(`${name} has no ready pod`)] : [sentence(`${name} does not answer`), `Kubernetes says: ${quoted(words)}.`];
  const changedAt = service?.endpoints.length ? availability?.changedAt : service?.newestPodAt;
  const isNew = now - Math.max(createdAt, changedAt ?? 0) < POD_START_MS;
  return [{
    kind: 'symptom',
    id: backendSymptom(backend),
    about: [backend],
    conditions: ['api-to-nodes'],
    seen,
    followsFrom: service?.endpoints.length ? [] : workloadsIn(kubernetes).filter((workload) => serves(workload, backend)).flatMap(allSymptomsOf),
    outlook: isNew
      ? { remark: `${seen[0]} That may pass in a few minutes.`, isStarting: true }
      : { next: fix('read its description, and then the log of its pods. A network policy or a certificate may be at fault', ['kubectl', 'describe', ...objects]) },
  }];
}
