import { Durations } from '../simulation/troubles';
import { World } from '../simulation/world';

const COMPUTE_TYPE = 'eks.amazonaws.com/compute-type';
const REFUSAL = /^This stack (still holds|seems to still hold) the stock CoreDNS patch[^]*migrateFromStockPatch: true/;

/** A cluster on which a field manager has set the compute type. */
function patchedBy(manager: string, durations: Durations, stockPatchStatus?: string, computeType = 'fargate') {
  const world = new World(durations);
  world.stockPatchStatus = stockPatchStatus;
  world.coreDns.annotations = { [COMPUTE_TYPE]: computeType };
  world.coreDns.managedFields = [{ manager, fieldsV1: { 'f:spec': { 'f:template': { 'f:metadata': { 'f:annotations': { [`f:${COMPUTE_TYPE}`]: {} } } } } } }];
  return world;
}

const UNREACHABLE = { 'CloudFormation is unreachable': Infinity };

test.each<[string, Durations]>([
  ['CloudFormation answers', {}],
  ['the right to ask is late', { 'CloudFormation denies': 60 }],
  ['the right to ask never comes', { 'CloudFormation denies': Infinity }],
  ['there is no path to CloudFormation', UNREACHABLE],
])('a skipped migration is refused before CoreDNS is touched when %s', async (_, durations) => {
  const world = patchedBy('kubectl-patch', durations, 'CREATE_COMPLETE');
  expect((await world.send('CoreDns')).failure).toMatch(REFUSAL);
  expect(world.coreDns.rollouts).toEqual([]);
});

test.each([0, 100])('a patch by hand is a warning and no failure, once CloudFormation answers after %d s', async (seconds) => {
  expect((await patchedBy('kubectl-patch', { 'CloudFormation denies': seconds }).send('CoreDns')).result).toMatch(/ WARNING: kubectl has annotated CoreDNS/);
});

test.each<[string, World, object, object?]>([
  ['the add-on set the annotation', patchedBy('eks', UNREACHABLE), {}],
  ['the stock patch has been deleted already', patchedBy('kubectl-patch', UNREACHABLE, undefined, 'ec2'), {}],
  ['the flag is on', patchedBy('kubectl-patch', UNREACHABLE), { StockPatchId: undefined }],
  ['the flag is being dropped', patchedBy('kubectl-patch', UNREACHABLE), {}, { RequestType: 'Update', PhysicalResourceId: 'CoreDns' }],
  ['the app has a patch of its own, and CloudFormation lists no stock one', patchedBy('kubectl-patch', {}), { OwnPatch: 'true' }],
])('nothing is refused when %s', async (_, world, properties, event = {}) => {
  expect((await world.send('CoreDns', properties, event)).result).toContain(' OK: ');
});

test('a new cluster does not wait for a right that it does not need', async () => {
  const { result, seconds } = await new World({ 'CloudFormation denies': Infinity }).send('CoreDns');
  expect(result).toContain(' OK: ');
  expect(seconds).toBeLessThan(60);
});

test('where the app\'s own patch hides the second sign, the guard waits for the first, and says if it never came', async () => {
  expect((await patchedBy('kubectl-patch', { 'CloudFormation denies': 100 }, 'CREATE_COMPLETE').send('CoreDns', { OwnPatch: 'true' })).failure).toMatch(REFUSAL);
  expect((await patchedBy('kubectl-patch', UNREACHABLE).send('CoreDns', { OwnPatch: 'true' })).result).toMatch(/ WARNING: Not checked: whether the stack still holds/);
});
