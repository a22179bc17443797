// An Update never fails, so its result in the stack's output is all that the user sees.
import { fargateCluster } from '../../aws/cluster';
import { PRIVATE_SUBNETS } from '../simulation/network';
import { inputOf, MAKES_THE_VPC, StepName, World } from '../simulation/world';

const update = (world: World, step: StepName, properties = {}, OldResourceProperties = {}) =>
  world.send(step, properties, { RequestType: 'Update', PhysicalResourceId: step, OldResourceProperties });

test.each<[StepName, RegExp]>([
  ['Network', /^\S+Z OK: Traced 20 paths in vpc-1 \(main\): 20 open, 0 unknown, 0 blocked\.$/],
  ['Probe', /^\S+Z OK: Probed 2 of 2 subnets; 2 reached every host\.$/],
  ['CoreDns', /^\S+Z OK: CoreDNS is ready: 2 of 2 pods, on Fargate\./],
])('%s says that a sound cluster is sound', async (step, result) => {
  expect((await update(new World(), step)).result).toMatch(result);
});

test.each<[StepName, RegExp]>([
  ['Network', /FAULT: Subnets .* nat-1, which is deleted/],
  ['Probe', /FAULT: No connection to .* nat-1, which is deleted/],
  ['CoreDns', /FAULT: CoreDNS cannot pull its image/],
])('%s reports the fault of an Update, and succeeds', async (step, result) => {
  expect((await update(new World({ 'the NAT is deleted': Infinity, 'the registry is out of reach': Infinity }), step)).result).toMatch(result);
});

test('an Update waits too, so that a late endpoint is no false alarm', async () => {
  expect((await update(new World({ 'ECR has a dead address': 100 }), 'Probe')).result).toContain(' OK: ');
});

test.each<[StepName, object, string]>([
  ['Network', { 'EC2 denies': Infinity }, 'Could not read vpc-1'],
  ['Probe', { 'the worker dies': Infinity }, 'could not run: Runtime exited'],
])('%s warns when it could not check', async (step, durations, words) => {
  expect((await update(new World(durations), step)).result).toMatch(new RegExp(` WARNING: .*${words}`));
});

describe('an update that removes a part of the network, which still works while the steps run', () => {
  const before = { Input: inputOf({ makes: MAKES_THE_VPC }) };
  const blocked = PRIVATE_SUBNETS.map((id) => ({ id, blocked: ['ecr.api', 's3'] }));
  const fewer = { ...MAKES_THE_VPC, routes: 4 };

  test('is a fault if the app then blocks a path', async () => {
    const { result } = await update(new World(), 'Network', { Input: inputOf({ makes: fewer, subnets: blocked }) }, before);
    expect(result).toContain('FAULT: This update removes the path to ecr.api and s3 from subnets subnet-a (app-a) and subnet-b (app-b).');
  });

  test('is seen when the old properties are of format 2', async () => {
    const AppView = JSON.stringify({ makes: MAKES_THE_VPC, endpointServices: [], dnsZones: [], subnets: [], subnetNames: [], warnings: [] });
    const format2 = { Cluster: JSON.stringify(fargateCluster(PRIVATE_SUBNETS)), AppView };
    expect((await update(new World(), 'Network', { Input: inputOf({ makes: fewer, subnets: blocked }) }, format2)).result).toContain('FAULT: This update removes');
  });

  test.each<StepName>(['Network', 'Probe'])('is not vouched for by %s if the app cannot tell', async (step) => {
    expect((await update(new World(), step, { Input: inputOf({ makes: fewer }) }, before)).result).toMatch(/ WARNING: .*parts that this update removes/);
  });

  test('is no fault if the app saw that block before, and something outside it has served the path all along', async () => {
    const [now, then] = [fewer, MAKES_THE_VPC].map((makes) => ({ Input: inputOf({ makes, subnets: blocked }) }));
    expect((await update(new World(), 'Network', now, then)).result).toContain(' WARNING: ');
  });

  test('is not assumed when the app only adds, or when the old properties say nothing of the network', async () => {
    for (const old of [{ Input: inputOf({ makes: fewer }) }, {}]) {
      expect((await update(new World(), 'Network', before, old)).result).toContain(' OK: ');
    }
  });
});

test('a check still runs if it cannot read the input of the deployment before', async () => {
  expect((await update(new World(), 'Network', {}, { Input: '{"version":4}' })).result).toContain('Traced 20 paths');
});
