// The two promises of the steps, for any mix of troubles: a cluster that becomes sound in time never fails, and a fault that lasts
// always fails, with its cause. The times here are the documented ones, and deliberately not taken from the handlers' own table.
import * as fc from 'fast-check';
import { Durations, TroubleName } from './simulation/troubles';
import { StepName, World } from './simulation/world';
import { PATIENCE_MS, Wait } from '../../lambda/shared/patience';

type Waiting = Exclude<StepName, 'AwsAuth'>;

const SEED = 20261225;
const [TWO_MINUTES, FIVE_MINUTES] = [120, 300];

const lasting = (seconds: number, ...names: TroubleName[]) => names.map((name) => ({ name, seconds }));

const OF_WORKERS = [...lasting(TWO_MINUTES, 'Lambda denies', 'Lambda fails', 'the worker dies', 'the worker dies late', 'the worker is asleep', 'EKS denies')];
const OF_THE_API = [
  ...lasting(FIVE_MINUTES, 'the API has no name', 'the API has a dead address', 'the API has a stranger\'s certificate'),
  ...lasting(3_600, 'the API has a stalled second address', 'the API has a strange second address'),
];
const OF_EC2 = lasting(TWO_MINUTES, 'the route is missing', 'EC2 shows no route', 'EC2 shows no DNS hostnames', 'EC2 denies');

/** What can pass, and the longest that it may take. */
const PASSING: Record<Waiting, { name: TroubleName; seconds: number }[]> = {
  Network: OF_EC2,
  Probe: [...OF_EC2, ...OF_WORKERS, ...OF_THE_API, ...lasting(TWO_MINUTES, 'ECR has no name', 'ECR has a dead address', 'ECR stalls')],
  CoreDns: [
    ...OF_WORKERS,
    ...OF_THE_API,
    ...lasting(TWO_MINUTES, 'CloudFormation denies', 'Kubernetes does not know us', 'Kubernetes fails', 'Kubernetes rejects the patch', 'there is no Deployment'),
    ...lasting(TWO_MINUTES, 'STS denies', 'STS is unreachable'),
    ...lasting(TWO_MINUTES, 'the webhook misses pods', 'the webhook misses one pod', 'Fargate is slow', 'the registry is out of reach'),
  ],
};

const LASTING: [Waiting, TroubleName, RegExp][] = [
  ['Network', 'the route is missing', /there is no route to the internet/],
  ['Network', 'the NAT is deleted', /nat-1, which is deleted/],
  ['Network', 'an ACL denies', /network ACL acl-1 drops outbound TCP 443/],
  ['Network', 'EC2 shows no DNS hostnames', /enableDnsHostnames off/],
  ['Probe', 'the route is missing', /^No connection to .*\(connection timed out\)/],
  ['Probe', 'the NAT is deleted', /^No connection to .*\(connection timed out\)/],
  ['Probe', 'ECR has no name', /^No connection to ecr\.api \(DNS lookup failed\)/],
  ['Probe', 'ECR has a dead address', /^No connection to ecr\.api \(connection timed out\)/],
  ['Probe', 'ECR stalls', /^No connection to ecr\.api \(TLS handshake stalled/],
  ['Probe', 'the API has no name', /^No connection to the Kubernetes API \(DNS lookup failed\)/],
  ['Probe', 'the API has a stranger\'s certificate', /^No connection to the Kubernetes API \(TLS certificate not trusted\)/],
  ['CoreDns', 'the API has no name', /^The Kubernetes API failed at the DNS step/],
  ['CoreDns', 'the API has a dead address', /^The Kubernetes API failed at the TCP step/],
  ['CoreDns', 'the API has a stranger\'s certificate', /^The Kubernetes API failed at the TLS step/],
  ['CoreDns', 'Lambda fails', /^The CoreDNS function could not run: ServiceException/],
  ['CoreDns', 'the worker dies', /^The CoreDNS function could not run: Runtime exited/],
  ['CoreDns', 'STS denies', /may not assume arn:\S+role\/creator[^]*trust policy/],
  ['CoreDns', 'STS is unreachable', /got no session[^]*a path to sts/],
  ['CoreDns', 'Kubernetes does not know us', /^The Kubernetes API failed at the authentication step/],
  ['CoreDns', 'Kubernetes rejects the patch', /^The Kubernetes API rejected the request[^]*"frozen"/],
  ['CoreDns', 'there is no Deployment', /^The cluster has no Deployment/],
  ['CoreDns', 'the webhook misses pods', /^CoreDNS has nowhere to run: Fargate did not take/],
  ['CoreDns', 'Fargate is slow', /^Fargate did not start CoreDNS/],
  ['CoreDns', 'the registry is out of reach', /^CoreDNS cannot pull its image/],
];

/** Faults often last until just before their limit, where a wait that is a little too short shows. */
const upTo = (seconds: number) => fc.oneof(fc.integer({ min: 1, max: seconds - 1 }), fc.constant(seconds - 1));

function troublesOf(step: Waiting, most: number) {
  const one = fc.constantFrom(...PASSING[step]).chain(({ name, seconds }) => fc.tuple(fc.constant(name), upTo(seconds)));
  // Two long waits and a third one would not fit into the 13 minutes of the CoreDNS step.
  const fits = (drawn: [TroubleName, number][]) => drawn.reduce((sum, [name, seconds]) => sum + (name.includes('second address') ? 0 : seconds), 0) <= 540;
  return fc.uniqueArray(one, { maxLength: most, selector: ([name]) => name }).filter(fits).map((drawn): Durations => Object.fromEntries(drawn));
}

const soundInTheEnd = (step: Waiting) => fc.asyncProperty(troublesOf(step, 3), async (durations) => {
  const world = new World(durations);
  const { failure } = await world.send(step);
  expect(failure).toBeUndefined();
  if (step === 'CoreDns') expect(world.coreDns.isReady).toBe(true);
  expect(world.coreDns.rollouts.filter(({ interrupted }) => interrupted)).toEqual([]);
});

/** The app knows of no profile and no node for CoreDNS, and yet a node takes the pods a moment later. */
const rescuedByANode = fc.asyncProperty(upTo(20), async (seconds) => {
  const world = new World({ 'no node has joined': seconds });
  world.coreDns.hasNodes = true;
  expect((await world.send('CoreDns', { SelectedByProfile: 'no' })).failure).toBeUndefined();
});

const NEVER_FAILS = { Network: soundInTheEnd('Network'), Probe: soundInTheEnd('Probe'), CoreDns: soundInTheEnd('CoreDns'), rescued: rescuedByANode };

test.each(Object.keys(NEVER_FAILS))('a cluster that becomes sound in time never fails: %s', (name) =>
  fc.assert(NEVER_FAILS[name], { seed: SEED, numRuns: 200 }), 240_000);

test.each(LASTING)('%s fails with the cause when %s for good, whatever else is late', (step, name, cause) =>
  fc.assert(fc.asyncProperty(troublesOf(step, 1), async (durations) => {
    expect((await new World({ ...durations, [name]: Infinity }).send(step)).failure).toMatch(cause);
  }), { seed: SEED, numRuns: 20 }), 240_000);

describe('the property notices', () => {
  afterEach(() => jest.restoreAllMocks());

  const GUARDED_BY: Record<Wait, (keyof typeof NEVER_FAILS)[]> = {
    staleDescription: ['Network'],
    latePermission: ['CoreDns'],
    lateConnection: ['Probe'],
    newApi: ['Probe', 'CoreDns'],
    lambdaFailure: ['CoreDns'],
    lateWebhook: ['CoreDns'],
    lateDeployment: ['CoreDns'],
    rejectedRequest: ['CoreDns'],
    imagePull: ['CoreDns'],
    provenDeadEnd: ['rescued'],
    progress: ['CoreDns'],
  };

  test.each(Object.keys(PATIENCE_MS) as Wait[])('when the wait %s is taken out', async (wait) => {
    jest.replaceProperty(PATIENCE_MS, wait, 0);
    for (const name of GUARDED_BY[wait]) {
      expect((await fc.check<any>(NEVER_FAILS[name], { seed: SEED, numRuns: 200, endOnFailure: true })).failed).toBe(true);
    }
  }, 240_000);
});
