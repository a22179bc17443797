// Kubernetes objects for the stand-in, with the fields that the controllers would have filled in.

export const minutesAgo = (minutes: number) => new Date(Date.now() - minutes * 60_000);

export const metadataOf = (name: string, namespace?: string, labels = {}) =>
  ({ name, namespace, labels, uid: name, creationTimestamp: minutesAgo(60) });

export const warningAbout = ({ kind = 'Pod', metadata: { name, uid, namespace = 'default' } }: any, reason: string, message: string) =>
  ({ metadata: metadataOf(`${name}.${reason}`, namespace), type: 'Warning', reason, message, lastTimestamp: minutesAgo(1), involvedObject: { kind, name, uid } });

/** @param waiting The reason of its container's state. With none it is ready, or without a node it is unschedulable. */
export function podOf(name: string, namespace: string, labels: object, spec: any, waiting?: string) {
  const isStarted = spec.nodeName && (!waiting || waiting === 'CrashLoopBackOff');
  const conditions = spec.nodeName
    ? [{ type: 'Ready', status: waiting ? 'False' : 'True' }]
    : [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message: '0/2 nodes are available: 2 Insufficient cpu.' }];
  const containerStatuses = waiting && [{ image: 'example.com/image', state: { waiting: { reason: waiting } } }];
  return { metadata: metadataOf(name, namespace, labels), spec, status: { phase: isStarted ? 'Running' : 'Pending', podIP: isStarted ? '10.0.0.1' : undefined, conditions, containerStatuses } };
}

/** A workload with its pods and their events. A DaemonSet has a pod on each node but those of Fargate, and a Deployment has one on the first. */
export function workloadOf(name: string, settings: any, nodes: any[]) {
  const { kind = 'Deployment', namespace = 'kube-system', waiting, env, volumes, event, refusal, hasNoPlace, runsNowhere, labels: more } = settings;
  const labels = { app: name };
  const spec = { serviceAccountName: name, hostNetwork: kind === 'DaemonSet', volumes, containers: [{ env }] };
  const plain = nodes.filter(({ metadata }) => !metadata.labels['eks.amazonaws.com/compute-type'] && !runsNowhere).map(({ metadata }) => metadata.name);
  const hosts = kind === 'DaemonSet' ? plain : [hasNoPlace ? undefined : plain[0]];
  const pods = refusal ? [] : hosts.map((nodeName, index) => podOf(`${name}-${index}`, namespace, labels, { ...spec, nodeName }, waiting));
  const ready = pods.filter(({ status }) => status.conditions[0].status === 'True').length;
  const conditions = [{ type: 'Available', status: ready > 0 ? 'True' : 'False', lastTransitionTime: minutesAgo(50) }];
  const controller = {
    kind,
    metadata: metadataOf(name, namespace, more),
    spec: { replicas: 1, selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
    status: kind === 'DaemonSet' ? { desiredNumberScheduled: hosts.length, numberReady: ready } : { readyReplicas: ready, conditions },
  };
  const events = [...event ? pods.map((pod) => warningAbout(pod, event[0], event[1])) : [], ...refusal ? [warningAbout(controller, 'FailedCreate', refusal)] : []];
  return { controller, pods, events };
}

/** The Service in front of a workload's pods, and its EndpointSlice. */
export function serviceOf(name: string, namespace: string, port: number, pods: any[], servicePort = 443) {
  const endpoints = pods.filter(({ status }) => status.podIP).map(({ spec: { nodeName }, status }) =>
    ({ addresses: [status.podIP], nodeName, conditions: { ready: status.conditions.at(-1).status === 'True' } }));
  return {
    service: { metadata: metadataOf(name, namespace), spec: { selector: { app: name }, ports: [{ name: 'metrics', port: 80 }, { name: 'https', port: servicePort }] } },
    slice: { metadata: metadataOf(name, namespace, { 'kubernetes.io/service-name': name }), ports: [{ name: 'metrics', port: 8080 }, { name: 'https', port }], endpoints },
  };
}

export const webhookOf = (name: string, service: object, failurePolicy = 'Fail') => ({
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind: 'ValidatingWebhookConfiguration',
  metadata: { name },
  webhooks: [{
    name: `${name}.example.com`,
    failurePolicy,
    clientConfig: { service },
    rules: [{ apiGroups: ['networking.k8s.io'], apiVersions: ['v1'], resources: ['ingresses'], operations: ['CREATE'] }],
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
  }],
});

const conditionOf = (type: string, reason?: string) =>
  ({ type, status: reason ? 'False' : 'True', reason: reason ?? type, lastTransitionTime: minutesAgo(30), observedGeneration: 1 });

/** A NodePool and its EC2NodeClass, which is not ready if it has found no subnet. */
export function poolOf(name: string, subnetIds: string[], groupId: string) {
  const lack = subnetIds.length > 0 ? undefined : 'SubnetsNotFound';
  const ready = conditionOf('Ready', lack && 'UnhealthyDependents');
  const [group, kind] = ['karpenter.k8s.aws', 'EC2NodeClass'];
  const metadata = { name, generation: 1 };
  return {
    nodepools: {
      apiVersion: 'karpenter.sh/v1',
      kind: 'NodePool',
      metadata,
      spec: { template: { spec: { nodeClassRef: { group, kind, name } } } },
      status: { conditions: [ready, conditionOf('NodeClassReady', ready.status === 'True' ? undefined : ready.reason)] },
    },
    ec2nodeclasses: {
      apiVersion: `${group}/v1`,
      kind,
      metadata,
      spec: { role: `${name}-role` },
      status: { subnets: subnetIds.map((id) => ({ id })), securityGroups: [{ id: groupId }], conditions: [ready, conditionOf('SubnetsReady', lack)] },
    },
  };
}
