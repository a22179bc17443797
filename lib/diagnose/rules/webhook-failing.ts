import { Finding, fix, SymptomId } from '../../findings/finding';
import { capitalized, listed, namesOf } from '../../findings/phrases';
import { Rule } from '../../findings/rule';
import { groupBy } from '../../util/collections';
import { Backend, Workload } from '../kubernetes-model';
import { LiveCluster } from '../model';
import { calleeOf, isKubelets } from '../paths/backends';
import { isInOverlay } from '../paths/interfaces';
import { allSymptomsOf, backendSymptom, workloadSymptom } from '../symptoms/symptom';
import { backendsIn, endpointsToJudge, serves, webhookRefusing, workloadsIn, workloadsWith } from '../workloads';

/** The control plane cannot call a webhook or an aggregated API, and no filter is to blame. */
export const webhookFailing: Rule<LiveCluster> = {
  id: 'webhook-failing',
  check: (cluster) => [
    ...workloadsWith('cni', cluster.kubernetes).flatMap((cni) => refusingCni(cni, cluster)),
    ...inOverlay(cluster),
    ...backendsIn(cluster.kubernetes).flatMap((backend) => onKubeletPort(backend, cluster)),
    ...groupBy(backendsIn(cluster.kubernetes), (backend) => calleeOf(backend).id).flatMap((alike) => withoutPod(alike, cluster)),
  ],
};

const rule = 'webhook-failing';

const serversOf = (backend: Backend, { kubernetes }: LiveCluster) => workloadsIn(kubernetes).filter((workload) => serves(workload, backend));

const podsOf = (backends: Backend[], cluster: LiveCluster) => namesOf(backends.flatMap((backend) => serversOf(backend, cluster))) || 'its pods';

const symptomsOf = (backend: Backend, cluster: LiveCluster): SymptomId[] =>
  [backendSymptom(backend), ...serversOf(backend, cluster).flatMap(allSymptomsOf)];

const consequenceOf = (backend: Backend) => `Until that is mended, ${calleeOf(backend).ifUnreachable}.`;

function refusingCni(cni: Workload, cluster: LiveCluster): Finding[] {
  const name = webhookRefusing(cni);
  if (!name) return [];
  const backend = cluster.kubernetes.webhooks?.find(({ webhookNames }) => webhookNames.includes(name));
  const hasNoPod = backend !== undefined && backend.service !== undefined && !backend.service?.endpoints.length;
  const where = backend ? listed(backend.objects) : 'its configuration';
  const refused = workloadsIn(cluster.kubernetes).filter((workload) => webhookRefusing(workload) === name);
  return [{
    rule,
    key: `refuses cni ${name}`,
    headline: `The webhook "${name}" keeps Kubernetes from creating the pods of ${cni.name}, so new nodes do not become Ready.`,
    causes: hasNoPod ? [{ text: 'it fails closed and has no ready pod, and no pod starts on a node that lacks its CNI' }] : [],
    fixes: [fix(`in ${where}, give that webhook a namespaceSelector that leaves out the namespace ${cni.pod.namespace}, by the label kubernetes.io/metadata.name`)],
    explains: [...refused.map((workload) => workloadSymptom(workload, 'refused')), ...hasNoPod ? symptomsOf(backend, cluster) : []],
    unlessNeeded: [],
  }];
}

function inOverlay(cluster: LiveCluster): Finding[] {
  const hiddenPodOf = (backend: Backend) => endpointsToJudge(backend).find(({ address, nodeName }) => nodeName && isInOverlay(address, cluster));
  const backends = backendsIn(cluster.kubernetes).filter(hiddenPodOf);
  if (backends.length === 0) return [];
  const address = hiddenPodOf(backends[0])?.address;
  return [{
    rule,
    key: 'overlay',
    headline: `The control plane cannot reach ${namesOf(backends)}.`,
    causes: [{ text: `the pods have addresses of an overlay network, such as ${address}, which is outside the VPC` }],
    explanation: [consequenceOf(backends[0])],
    fixes: [fix(`set hostNetwork: true for ${podsOf(backends, cluster)}, with a port that is free on the nodes and open to the control plane`)],
    explains: backends.map(backendSymptom),
    breaks: ['api-to-nodes'],
  }];
}

function onKubeletPort(backend: Backend, cluster: LiveCluster): Finding[] {
  const endpoint = endpointsToJudge(backend).find((one) => isKubelets(one, cluster));
  return endpoint ? [{
    rule,
    key: `kubelet port ${backend.name}`,
    headline: `The control plane reaches a kubelet in place of ${backend.name}.`,
    causes: [{ text: `its pod shares its address with the kubelet of ${endpoint.nodeName}, and both are given port ${endpoint.port}` }],
    explanation: [`The calls fail with an error about a certificate. ${consequenceOf(backend)}`],
    fixes: [fix(`have ${podsOf([backend], cluster)} listen on another port, such as 10260, and make that the targetPort of its Service`)],
    explains: [backendSymptom(backend)],
    breaks: ['api-to-nodes'],
  }] : [];
}

/** This stands only where no other finding says why the pods are not ready. */
function withoutPod(backends: Backend[], cluster: LiveCluster): Finding[] {
  const [first] = backends;
  const { target, service } = first;
  if (!target || service === undefined || service?.isExternal || backends.some((backend) => backend.service?.endpoints.length)) return [];
  const serviceName = `${target.namespace}/${target.name}`;
  const servers = serversOf(first, cluster);
  const [pod] = servers.flatMap(({ unreadyPods = [] }) => unreadyPods);
  const stopped = servers.every(({ desired }) => desired === 0) ? servers.find(({ kind }) => kind === 'Deployment') : undefined;
  const objects = backends.flatMap((backend) => backend.objects);
  return [{
    rule,
    key: `no pod ${serviceName}`,
    headline: `${capitalized(namesOf(backends))} has no ready pod.`,
    causes: [{ text: stopped ? `${stopped.name} is scaled to zero` : `its Service ${serviceName} ${service ? `leads to no ready pod on port ${target.port}` : 'does not exist'}` }],
    explanation: [consequenceOf(first)],
    fixes: [
      stopped
        ? fix('scale it up', ['kubectl', '-n', target.namespace, 'scale', 'deployment', stopped.id, '--replicas=1'])
        : fix(servers.length > 0 ? `find out why the pods of ${namesOf(servers)} are not ready, and mend that` : 'install the software that serves it'),
      // To delete a webhook ends the policy that it enforces, so the command is for one whose software is gone.
      fix(`if that software has been removed for good, delete ${listed(objects)}`, ...service ? [] : [['kubectl', 'delete', ...objects]]),
    ],
    nextSteps: pod ? [fix('read the events of one pod, and then its log', ['kubectl', '-n', pod.namespace, 'describe', 'pod', pod.name])] : [],
    explains: backends.flatMap((backend) => symptomsOf(backend, cluster)),
    unlessNeeded: [],
  }];
}
