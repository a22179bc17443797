import { whyNotReady } from '../../lib/kubernetes/pod-problem';

const pod = (spec: object, status: object = {}): any =>
  ({ metadata: { name: 'p' }, spec: { schedulerName: 'default-scheduler', ...spec }, status: { phase: 'Pending', ...status } });
const onNode = (state: object) => pod({ nodeName: 'node-1' }, { containerStatuses: [{ state }] });
const waiting = (reason: string) => onNode({ waiting: { reason } });

const ON_FARGATE = pod({ schedulerName: 'fargate-scheduler' });
const STRANDED = pod({}, { conditions: [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message: 'no nodes' }] });

const NO_NODES = 'FailedScheduling: no nodes';
const NO_ADDRESS = 'FailedCreatePodSandBox: failed to assign an IP address to container';
const NO_ANSWER = 'Failed: Failed to pull image "coredns": i/o timeout';
const PROBE = 'Unhealthy: Readiness probe failed: HTTP probe failed with statuscode: 503';
const NOT_ADMITTED = 'FailedScheduling: Misconfigured Fargate Profile: Pod execution role is not found in auth config';
const NOT_TRUSTED = 'FailedScheduling: Misconfigured Fargate Profile: Failed to assume PodExecutionRole';
const TIMED_OUT = 'FailedScheduling: Pod provisioning timed out';

// The events of each row are in the order in which they happened.
test.each<[string, string, object, string[]]>([
  ['not-scheduled', 'Pending', pod({}), []],
  ['unschedulable', 'Unschedulable: no nodes', STRANDED, [NO_NODES]],
  ['fargate-not-started', TIMED_OUT, ON_FARGATE, [TIMED_OUT, 'LoggingDisabled: no ConfigMap']],
  ['fargate-role-not-admitted', NOT_ADMITTED, ON_FARGATE, [NOT_ADMITTED, TIMED_OUT]],
  ['fargate-cannot-assume-role', NOT_TRUSTED, ON_FARGATE, [NOT_TRUSTED, TIMED_OUT]],
  ['no-sandbox', `ContainerCreating | ${NO_ADDRESS}`, waiting('ContainerCreating'), [NO_ADDRESS, 'FailedSync: try again']],
  ['not-ready', 'ContainerCreating | FailedMount: no volume', waiting('ContainerCreating'), ['FailedMount: no volume', NO_NODES]],
  ['image-pull', `ImagePullBackOff | ${NO_ANSWER}`, waiting('ImagePullBackOff'), [NO_ANSWER, 'Failed: Error: ErrImagePull', 'Failed: Error: ImagePullBackOff']],
  ['crashing', `CrashLoopBackOff | ${PROBE}`, waiting('CrashLoopBackOff'), [NO_ANSWER, PROBE, 'BackOff: Back-off restarting failed container']],
  ['not-ready', 'Unhealthy: Readiness probe failed', onNode({ running: {} }), ['Unhealthy: Readiness probe failed: + login --password hunter2']],
  ['crashing', 'Pending', pod({ nodeName: 'node-1' }, { containerStatuses: [{ restartCount: 3, state: { terminated: { exitCode: 1 } } }] }), []],
  ['not-ready', 'Pending', onNode({ running: {} }), [NO_NODES, NO_ADDRESS, NO_ANSWER]],
])('%s quotes %s', (code, words, subject: any, lines) => {
  const events = lines.map((line, index) => {
    const [reason, ...rest] = line.split(': ');
    return { metadata: { creationTimestamp: '' }, lastTimestamp: `2026-12-01T12:0${index}:00Z`, reason, message: rest.join(': ') };
  });
  for (const listed of [events, [...events].reverse()]) expect(whyNotReady(subject, listed)).toMatchObject({ code, account: `Pod p: ${words}` });
});
