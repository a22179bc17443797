// What depends on minutes passing, or on a state that a real cluster holds only for an instant. The rest is in the lab test.
import { CoreDnsTask } from '../../../lambda/coredns/contract';
import { makeReady } from '../../../lambda/coredns/ready';
import { ApiError, KubernetesClient } from '../../../lib/kubernetes/client';
import { Deadline } from '../../../lib/util/clock';

const TIMEOUT = 600;
const stranded = { spec: {}, status: { conditions: [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable' }] } };
const onFargate = (status: object) => ({ spec: { schedulerName: 'fargate-scheduler', nodeName: 'fargate-1' }, status });
const waitingFor = (reason: string) => onFargate({ containerStatuses: [{ image: 'coredns:1', state: { waiting: { reason } } }] });
const ready = onFargate({ conditions: [{ type: 'Ready', status: 'True' }] });
const DONE = { observedGeneration: 2, replicas: 1, updatedReplicas: 1, availableReplicas: 1 };

interface Moment {
  readonly pod?: object;
  readonly status?: object;
  readonly spec?: object;
  readonly annotations?: Record<string, string>;
  readonly podAnnotations?: Record<string, string>;
}

/** Runs the step against a cluster that is a function of the seconds passed. */
async function run(at: (seconds: number) => Moment | undefined, task: Partial<CoreDnsTask> = {}, overrides: Partial<KubernetesClient> = {}) {
  let now = 0;
  const patches: object[] = [];
  const client: KubernetesClient = {
    target: { host: 'api', port: 443 },
    connect: async () => ({ ok: true, address: '10.0.0.1' }),
    async getDeployment(): Promise<any> {
      const moment = at(now / 1000);
      return moment && {
        metadata: { generation: 2 },
        spec: { replicas: 1, selector: {}, template: { metadata: { annotations: moment.annotations } }, ...moment.spec },
        status: moment.status ?? (moment.pod === ready ? DONE : {}),
      };
    },
    async listPods(): Promise<any> {
      const { pod, annotations, podAnnotations = annotations } = at(now / 1000)!;
      return pod ? [{ metadata: { name: 'coredns-1', annotations: podAnnotations }, ...pod }] : [];
    },
    listWarnings: async () => [],
    annotateTemplate: async (annotations) => void patches.push(annotations),
    getAwsAuth: async () => undefined,
    hasRole: async () => false,
    ...overrides,
  };
  const clock = { now: () => now, sleep: async (ms: number) => void (now += ms) };
  const fullTask: CoreDnsTask = { task: 'coredns', requestId: 'request', selectedByProfile: 'yes', nodes: 'no', due: true, isCreate: true, onlyWaits: false, stopsAt: [], ...task };
  const answer: any = await makeReady(fullTask, { client, isGivenToken: false, deadline: Deadline.after(TIMEOUT * 1000, clock), log: () => {} });
  return { ...answer, seconds: now / 1000, patches };
}

describe.each<[string, Moment | undefined, number, string]>([
  ['a missing Deployment', undefined, 120, 'The cluster has no Deployment'],
  ['pods that the app gives nowhere to run', { pod: stranded }, 20, 'CoreDNS has nowhere to run'],
  ['an image that does not arrive', { pod: waitingFor('ImagePullBackOff') }, 180, 'CoreDNS cannot pull its image coredns:1'],
])('%s', (_, deadEnd, patience, cause) => {
  test(`fails the step after ${patience} s, long before the timeout`, async () => {
    const { reason, seconds } = await run(() => deadEnd, { selectedByProfile: 'no' });
    expect(reason).toMatch(new RegExp(`^${cause}`));
    expect(seconds - patience).toBeLessThanOrEqual(2);
  });

  test('is forgiven if it clears sooner', async () => {
    expect(await run((seconds) => (seconds < patience - 3 ? deadEnd : { pod: ready }), { selectedByProfile: 'no' })).toMatchObject({ ok: true });
  });
});

test('the patience for an image starts when the pull first fails, not when the step does', async () => {
  const at = (seconds: number) => ({ pod: seconds < 200 ? waitingFor('ContainerCreating') : seconds < 300 ? waitingFor('ErrImagePull') : ready });
  expect(await run(at)).toMatchObject({ ok: true });
});

test.each(['yes', 'maybe'] as const)('where the answer to "has the app nodes?" is %s, they get the whole timeout to join', async (nodes) => {
  expect(await run((seconds) => ({ pod: seconds < TIMEOUT - 10 ? stranded : ready }), { selectedByProfile: 'no', nodes })).toMatchObject({ ok: true });
});

test.each([
  ['the controller has not seen the new template', { observedGeneration: 1 }],
  ['no pod has the new template', { updatedReplicas: 0, replicas: 0 }],
  ['an old pod is left', { replicas: 2 }],
  ['a new pod is not ready', { availableReplicas: 0 }],
])('the rollout is not complete while %s', async (_, status) => {
  expect((await run(() => ({ pod: ready, status: { ...DONE, ...status } }))).reason).toMatch(/^The CoreDNS rollout did not finish/);
});

test('a stranded pod that a rollout is already replacing starts no second one', async () => {
  const moment = { pod: stranded, annotations: { 'eks.amazonaws.com/compute-type': 'fargate' }, podAnnotations: {} };
  expect(await run((seconds) => (seconds < 5 ? moment : { pod: ready }))).toMatchObject({ ok: true, patches: [] });
});

test('an annotation that something puts back is named', async () => {
  let mark = {};
  const annotateTemplate = async (annotations) => void (mark = annotations);
  const { reason } = await run(() => ({ pod: stranded, annotations: { ...mark, 'eks.amazonaws.com/compute-type': 'ec2' } }), {}, { annotateTemplate });
  expect(reason).toContain('its template is still annotated eks.amazonaws.com/compute-type: ec2');
});

test.each<[string, Moment, string]>([
  ['a crashing pod', { pod: waitingFor('CrashLoopBackOff') }, 'CoreDNS was given a node, but keeps crashing.\nPod coredns-1: CrashLoopBackOff'],
  ['a paused Deployment', { spec: { paused: true } }, 'its Deployment is paused'],
  ['a quota', { status: { conditions: [{ type: 'ReplicaFailure', reason: 'FailedCreate', message: 'exceeded quota' }] } }, 'FailedCreate: exceeded quota'],
])('%s is named when time is up', async (_, moment, words) => {
  expect((await run(() => moment)).reason).toContain(words);
});

test('a Deployment that is scaled to zero is left so', async () => {
  expect(await run(() => ({ spec: { replicas: 0 }, status: { observedGeneration: 2 } })))
    .toMatchObject({ ok: true, summary: 'CoreDNS is scaled to zero. Nothing was changed.' });
});

test('an API that is away for minutes in the middle of the wait is waited for', async () => {
  const answer = await run((seconds) => {
    if (seconds > 5 && seconds < 300) throw new ApiError('read', undefined, 'ECONNRESET');
    return { pod: seconds < 300 ? waitingFor('ContainerCreating') : ready };
  });
  expect(answer).toMatchObject({ ok: true });
});

test.each([
  ['one failed call at the very end does not hide', 2, /^CoreDNS was given a node/],
  ['an API that stays away replaces', 100, /^The Kubernetes API accepted a connection, but then kept failing/],
])('%s what was seen of the pods', async (_, lastSeconds, cause) => {
  const { reason } = await run((seconds) => {
    if (seconds >= TIMEOUT - lastSeconds) throw new ApiError('read', 503, 'HTTP 503');
    return { pod: waitingFor('CrashLoopBackOff') };
  });
  expect(reason).toMatch(cause);
});

test('a patch that is rejected for two minutes fails, with the server\'s words', async () => {
  const annotateTemplate = () => Promise.reject(new ApiError('patch', 422, 'HTTP 422: policy "frozen" denied the request'));
  expect(await run(() => ({ pod: stranded }), {}, { annotateTemplate })).toMatchObject({ seconds: 120, reason: expect.stringContaining('"frozen"') });
});

test('events that cannot be read do not hide the cause', async () => {
  const listWarnings = () => Promise.reject(new ApiError('list', 403, 'HTTP 403'));
  expect((await run(() => ({ pod: stranded }), { selectedByProfile: 'no' }, { listWarnings })).reason).toContain('Pod coredns-1: Unschedulable');
});

test('a harmless warning is not quoted as the pod\'s account, although it is the latest', async () => {
  const event = (reason: string, minute: number) => ({ reason, message: 'Text.', metadata: { creationTimestamp: `2026-12-25T18:0${minute}:00Z` } });
  const listWarnings = async () => [event('FailedScheduling', 1), event('LoggingDisabled', 2)];
  const { reason } = await run(() => ({ pod: { spec: { schedulerName: 'fargate-scheduler' }, status: {} } }), {}, { listWarnings });
  expect(reason).toContain('Pod coredns-1: FailedScheduling: Text.');
  expect(reason).not.toContain('LoggingDisabled');
});

test('the worker looks for an address anew after a server fault, and not after a refusal', async () => {
  const connectsAfter = async (status: number) => {
    const connect = jest.fn(async () => ({ ok: true as const, address: '10.0.0.1' }));
    await run((seconds) => {
      if (seconds === 0) throw new ApiError('read', status, 'No.');
      return { pod: ready };
    }, {}, { connect });
    return connect.mock.calls.length;
  };
  expect([await connectsAfter(503), await connectsAfter(401)]).toEqual([2, 1]);
});

describe('a CoreDNS that is annotated ec2', () => {
  const annotations = { 'eks.amazonaws.com/compute-type': 'ec2' };

  test('is never rolled by a step that only waits, which does not advise a profile', async () => {
    const { patches, reason, advice } = await run(() => ({ pod: stranded, annotations }), { onlyWaits: true, nodes: 'yes' });
    expect([patches, reason, advice]).toEqual([[], expect.stringContaining('meant to run on EC2 nodes'), expect.stringMatching(/^Fix: let Linux nodes/)]);
  });

  const onNode = (status: object) => ({ spec: { nodeName: 'ec2-1' }, status });
  const withPods = (...pods: object[]) => run(() => ({ annotations }), {}, {
    listPods: async (): Promise<any> => pods.map((pod) => ({ metadata: { name: 'coredns-1', annotations }, ...pod })),
  });

  test('is moved to Fargate if no pod has a node', async () => {
    expect((await withPods(stranded, stranded)).patches[0]).toMatchObject({ 'eks.amazonaws.com/compute-type': 'fargate' });
  });

  test.each([
    ['its pods are ready on nodes', [onNode(ready.status), onNode(ready.status)]],
    ['its pods are starting on nodes', [onNode({}), onNode({})]],
    ['the scheduler has yet to look at its pods', [{ spec: {}, status: {} }]],
    ['it has no pods', []],
  ])('stays if %s', async (_, pods) => expect((await withPods(...pods)).patches).toEqual([]));

  test.each([[annotations], [{}]])('stays, with a warning, if one pod serves from a node and the other has no place (annotations: %j)', async (given) => {
    const pods = [onNode(ready.status), stranded].map((pod) => ({ metadata: { name: 'coredns-1', annotations: given }, ...pod }));
    expect(await run(() => ({ annotations: given }), {}, { listPods: async (): Promise<any> => pods }))
      .toMatchObject({ patches: [], ok: true, isWarning: true, summary: expect.stringContaining('serves with only 1 of 2 pods') });
  });

  test('stays if only one pod has a node and never starts, and the failure says how to place the other', async () => {
    expect(await withPods(onNode({}), stranded)).toMatchObject({ patches: [], advice: expect.stringMatching(/^Fix: give the other pods a node/) });
  });
});
