// What the collectors return for workloads and pods.

export const NOW = Date.parse('2026-12-01T12:00:00Z');
export const minutesAgo = (minutes: number) => NOW - minutes * 60_000;

const WORDS = {
  'crashing': 'CrashLoopBackOff',
  'image-pull': 'ImagePullBackOff',
  'not-ready': 'Unhealthy: Readiness probe failed',
  'no-sandbox': 'FailedCreatePodSandBox: failed to assign an IP address to container',
  'unschedulable': 'Unschedulable: 0/2 nodes are available: 2 Too many pods',
};

export const unreadyPod = (name: string, code: string, { age = 60, ...more }: any = {}) => ({
  name,
  namespace: 'default',
  code,
  account: `Pod ${name}: ${WORDS[code] ?? code}`,
  tolerations: [],
  createdAt: minutesAgo(age),
  placedAt: minutesAgo(age),
  changedAt: minutesAgo(age),
  lacksAddress: code === 'no-sandbox',
  ...more,
});

/**
 * A DaemonSet has a pod on each plain node, unless `on` lists the nodes.
 * `trouble` is the code of its pods' problem, which `failing` of them have: by default all.
 */
export function workloadAsRead(id: string, settings: any, nodes: any[]) {
  const { kind = 'Deployment', namespace = 'kube-system', replicas = 1, trouble, failing = Infinity, age = 60, on, pod, ...more } = settings;
  const hosts = on ?? (kind === 'DaemonSet' ? nodes.filter(({ computeType }) => !computeType) : Array(replicas).fill(nodes[0] ?? {})).map(({ name }) => name);
  const isUnplaced = trouble === 'unschedulable' && kind === 'Deployment';
  const unreadyPods = (trouble && !more.refusal ? hosts.slice(0, failing) : []).map((nodeName, index) =>
    unreadyPod(`${id}-${index}`, trouble, { age, namespace, nodeName: isUnplaced ? undefined : nodeName, ...pod }));
  return {
    kind,
    id,
    name: `${kind} ${namespace}/${id}`,
    aliases: [id],
    createdAt: minutesAgo(age),
    desired: hosts.length,
    ready: more.refusal ? 0 : hosts.length - unreadyPods.length,
    pod: { namespace, labels: { app: id }, tolerations: [], needsLinux: false },
    serviceAccount: id,
    usesClusterDns: !more.usesHostNetwork,
    credentials: { source: 'node' },
    unreadyPods,
    ...more,
  };
}
