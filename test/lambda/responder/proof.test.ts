// A check is fast with proof and patient without. The times are those of a virtual clock.
import { fargateCluster } from '../../aws/cluster';
import { PRIVATE_SUBNETS, PUBLIC_SUBNET } from '../simulation/network';
import { Durations } from '../simulation/troubles';
import { inputOf, MAKES_THE_VPC, OTHER_CA, probesIn, StepName, World } from '../simulation/world';

const SERVICES = ['ecr.api', 'ecr.dkr', 'eks', 'lambda', 's3', 'sts'];
const FORESEEN = { subnets: PRIVATE_SUBNETS.map((id) => ({ id, isPublic: false, blocked: SERVICES })) };
const forGood = (...names: (keyof Durations)[]): Durations => Object.fromEntries(names.map((name) => [name, Infinity]));
const send = (step: StepName, durations: Durations, view = {}, properties = {}, cluster?) =>
  new World(durations).send(step, { Input: inputOf(view, cluster), ...properties });

describe.each<[StepName, string, Durations, object, RegExp]>([
  ['Network', 'a missing route in a network that the app does not change', forGood('the route is missing'), {}, /no route to the internet/],
  ['Network', 'a missing route that the app foresaw', forGood('the route is missing'), { makes: MAKES_THE_VPC, ...FORESEEN }, /no route/],
  ['Network', 'a service for which the app adds no endpoint', forGood('the route is missing'), { makes: { endpoints: 1 }, endpointServices: ['s3'] }, /eks, lambda, sts +needed/],
  ['Network', 'DNS hostnames that are off in another\'s VPC', forGood('EC2 shows no DNS hostnames'), { makes: { routes: 1 } }, /enableDnsHostnames/],
  ['Network', 'DNS hostnames that the app turns off', forGood('EC2 shows no DNS hostnames'), { makes: MAKES_THE_VPC, warnings: ['vpc-dns'] }, /enableDnsHostnames/],
  ['Probe', 'a blackhole on the app\'s own route', forGood('the NAT is deleted'), { makes: MAKES_THE_VPC }, /^No connection to .*, because the route leads to nat-1, which is deleted[^]*Fix: in rtb-a, replace the route to nat-1/],
  ['Probe', 'a deny behind the app\'s own route', forGood('an ACL denies'), { makes: MAKES_THE_VPC }, /, because network ACL acl-1 drops outbound TCP 443/],
  ['Probe', 'a missing route in a network that the app does not change', forGood('the route is missing'), {}, /, because there is no route/],
  ['Probe', 'a missing route that the app foresaw, with EC2 out of reach', forGood('the route is missing', 'EC2 is unreachable'), FORESEEN, /^No connection/],
])('%s has proof of %s', (step, _, durations, view, cause) => {
  test('and fails within 30 s', async () => {
    const { failure, seconds } = await send(step, durations, view);
    expect(failure).toMatch(cause);
    expect(seconds).toBeLessThan(30);
  });
});

describe.each<[StepName, string, Durations, object, RegExp]>([
  ['Network', 'a missing route that the app makes', forGood('the route is missing'), { makes: MAKES_THE_VPC }, /no route/],
  ['Network', 'missing endpoints that the app makes', forGood('the route is missing'), { makes: { endpoints: 6 }, endpointServices: SERVICES }, /no route/],
  ['Network', 'a blackhole on the app\'s own route', forGood('the NAT is deleted'), { makes: MAKES_THE_VPC }, /nat-1/],
  ['Network', 'a deny in an ACL to which the app adds', forGood('an ACL denies'), { makes: { acls: 1 } }, /acl-1/],
  ['Network', 'DNS hostnames that are off in the app\'s own VPC', forGood('EC2 shows no DNS hostnames'), { makes: MAKES_THE_VPC }, /enableDnsHostnames/],
  ['Probe', 'a missing route that the app makes', forGood('the route is missing'), { makes: MAKES_THE_VPC }, /, because there is no route/],
  ['Probe', 'a blackhole that the app\'s endpoints would avoid', forGood('the NAT is deleted'), { makes: { endpoints: 6 }, endpointServices: SERVICES }, /nat-1/],
  ['Probe', 'a deny in an ACL to which the app adds', forGood('an ACL denies'), { makes: { acls: 1 } }, /acl-1/],
  ['Probe', 'a drop that EC2 does not show', forGood('ECR has a dead address'), {}, /^No connection to ecr\.api \(connection timed out\) from subnets subnet-a \(app-a\) and subnet-b \(app-b\)\.\n/],
  ['Probe', 'a drop that the app foresaw, where EC2 shows a path', forGood('ECR has a dead address'), FORESEEN, /ecr\.api/],
  ['Probe', 'a missing name, which no stale route explains', forGood('ECR has no name', 'EC2 shows no route'), {}, /\(DNS lookup failed\) from subnets subnet-a \(app-a\) and subnet-b \(app-b\)\.\n/],
])('%s has no proof of %s', (step, _, durations, view, cause) => {
  test('and fails after two minutes, saying meanwhile for what it waits', async () => {
    const { failure, seconds, log } = await send(step, durations, view);
    expect(failure).toMatch(cause);
    expect(seconds).toBeGreaterThan(120);
    expect(seconds).toBeLessThan(145);
    expect(log).toMatch(/Waiting up to 120 s more for \S[^]*Waiting up to [1-5]\d s more for \S/);
  });
});

test.each<StepName>(['Probe', 'CoreDns'])('%s gives the API five minutes on a Create, and two on an Update', async (step) => {
  const create = await new World(forGood('the API has a dead address')).send(step);
  const update = await new World(forGood('the API has a dead address')).send(step, {}, { RequestType: 'Update', PhysicalResourceId: step });
  expect(create.failure).toContain('Kubernetes API');
  expect([create, update].map(({ seconds }) => Math.floor(seconds / 60))).toEqual([5, 2]);
  expect(create.seconds).toBeLessThan(330);
});

test('properties of format 1, which say nothing of the app\'s network, are no proof', async () => {
  const format1 = { Input: undefined, Cluster: JSON.stringify(fargateCluster(PRIVATE_SUBNETS)) };
  expect(await send('Network', { 'the route is missing': 100 }, {}, format1)).toMatchObject({ result: expect.stringContaining(' OK: ') });
});

test.each<StepName>(['Network', 'Probe'])('%s does not wait for a fault that it would not enforce', async (step) => {
  for (const excuse of [{ Mode: 'REPORT' }, { Acknowledged: ['no-egress'] }]) {
    const { result, seconds } = await send(step, forGood('the route is missing'), { makes: MAKES_THE_VPC }, excuse);
    expect(result).toMatch(/ WARNING: .*Not enforced, because (deployChecks is REPORT|the app acknowledges it)/);
    expect(seconds).toBeLessThan(15);
  }
});

test.each<StepName>(['Network', 'Probe'])('%s does not enforce a fault for which it ran out of time', async (step) => {
  const { result } = await send(step, forGood('the route is missing'), { makes: MAKES_THE_VPC }, { ServiceTimeout: '100' });
  expect(result).toMatch(/ WARNING: .*Not enforced, because/);
});

test('a reading that fails in the middle of a wait neither clears the fault nor confirms it', async () => {
  const world = new World(forGood('the route is missing'));
  const describeVpc = world.aws.describeVpc;
  const unreachable = { failures: [{ action: 'DescribeVpcs', kind: 'unreachable' as const, message: '', isOptional: false }] };
  world.aws.describeVpc = async (...args) => (world.clock.seconds > 50 && world.clock.seconds < 200 ? unreachable : describeVpc(...args));
  const { failure, seconds } = await world.send('Network');
  expect(failure).toContain('no route');
  expect(seconds).toBeGreaterThan(200);
});

test('a private zone of the app, which EC2 does not show, leaves its service unknown', async () => {
  const dnsZones = SERVICES.map((service) => `${service.split('.').reverse().join('.')}.eu-west-1.amazonaws.com`);
  expect((await send('Network', forGood('the route is missing'), { dnsZones })).result).toMatch(/ WARNING: .* 0 blocked/);
});

test('long Name tags that are not ASCII are shortened, so that the fix stays in the answer', async () => {
  const world = new World(forGood('ECR has a dead address'));
  const { describeVpc } = world.aws;
  world.aws.describeVpc = async (...args) => JSON.parse(JSON.stringify(await describeVpc(...args)).replaceAll('app-', '子网🙂'.repeat(80)));
  expect((await world.send('Probe')).failure).toMatch(/^No connection to ecr\.api .* subnet-a \(子网.{10,40}\.\.\..{10,40}a\) and subnet-b [^]*\nFix: /u);
});

describe('a profile that names no subnets', () => {
  const subnetIds = [...PRIVATE_SUBNETS, PUBLIC_SUBNET];
  const { callers: [, , profile] } = fargateCluster(subnetIds);
  const [properties, cluster] = [{ Probes: probesIn(subnetIds) }, fargateCluster(subnetIds, { callers: [profile] })];

  test.each<[string, Durations, object]>([
    ['EC2', {}, {}],
    ['the app', forGood('EC2 denies'), { subnets: [{ id: PUBLIC_SUBNET, isPublic: true }] }],
  ])('is not probed for in a subnet that %s knows to be public', async (_, durations, view) => {
    const { result, seconds } = await send('Probe', durations, view, properties, cluster);
    expect(result).toContain(' OK: ');
    expect(seconds).toBeLessThan(15);
  });

  test('fails nothing in a subnet that may be public', async () => {
    expect((await send('Probe', forGood('EC2 denies'), {}, properties, cluster)).log).toContain('Not enforced, because the subnet may be public');
  });
});

describe.each<StepName>(['Probe', 'CoreDns'])('with a stale CA, %s', (step) => {
  const STALE = { CertificateAuthority: OTHER_CA, StockPatchId: undefined };

  test('fetches the current one, even if its permission to do so is late', async () => {
    for (const seconds of [0, 100]) {
      const { result, log } = await new World({ 'EKS denies': seconds }, 400).send(step, STALE);
      expect(result).toContain(' OK: ');
      expect(log).toContain('EKS has rotated the cluster\'s CA');
    }
  });

  test('warns, and does not fail, if EKS cannot be asked about an old CA', async () => {
    const { result, log } = await new World(forGood('EKS denies'), 400).send(step, STALE);
    expect(result).toContain(' WARNING: ');
    expect(log).toContain('EKS could not be asked');
  });

  test('fails on a stranger\'s certificate if the CA is too new to be stale, or EKS confirms it', async () => {
    expect((await new World(forGood('EKS denies', 'the API has a stranger\'s certificate')).send(step)).failure).toContain('certificate');
    expect((await new World(forGood('the API has a stranger\'s certificate'), 400).send(step)).failure).toContain('certificate');
  });
});
