import { World } from '../simulation/world';

const pausesOf = ({ coreDns: { rollouts } }: World) => rollouts.slice(1).map(({ at }, index) => Math.floor((at - rollouts[index].at) / 5_000) * 5);

test('stranded pods are rolled again with growing pauses, and once more after the two minutes', async () => {
  const world = new World({ 'the webhook misses pods': Infinity });
  const { failure, seconds } = await world.send('CoreDns');
  expect(failure).toMatch(/^CoreDNS has nowhere to run/);
  expect(pausesOf(world)).toEqual([5, 10, 20, 40, 50]);
  expect(seconds).toBeLessThan(140);
});

test('a pod that the webhook missed waits until Fargate has started the other', async () => {
  const world = new World({ 'the webhook misses one pod': 2, 'Fargate is slow': 200 });
  expect((await world.send('CoreDns')).result).toContain(' OK: ');
  expect(world.coreDns.rollouts.map(({ interrupted }) => interrupted)).toEqual([false, false]);
});

test('an event that arrives again changes nothing on the cluster that it made healthy', async () => {
  const world = new World({ 'the webhook misses pods': 10 });
  await world.send('CoreDns');
  const rollouts = [...world.coreDns.rollouts];
  expect((await world.send('CoreDns')).result).toContain('Nothing was changed.');
  expect(world.coreDns.rollouts).toEqual(rollouts);
});

test('a worker that replaces a lost one goes on with its pauses, and does not roll at once', async () => {
  const world = new World({ 'the webhook misses pods': Infinity, 'the worker dies late': 1 });
  await world.send('CoreDns');
  expect(pausesOf(world).slice(0, 3)).toEqual([5, 10, 30]);
});

test.each(['the API has no name', 'the webhook misses pods', 'Lambda fails', 'the API has a stranger\'s certificate', 'the worker dies late'])(
  'coreDnsTimeout caps the wait when %s', async (trouble) => {
    const { failure, seconds } = await new World({ [trouble]: Infinity, 'Fargate is slow': Infinity }).send('CoreDns', { TimeoutSeconds: '45' });
    expect(failure).toBeDefined();
    expect(seconds).toBeGreaterThan(35);
    expect(seconds).toBeLessThan(60);
  });

test('the minutes in which Lambda wakes the worker do not count toward coreDnsTimeout', async () => {
  expect((await new World({ 'the worker is asleep': 290 }).send('CoreDns', { TimeoutSeconds: '60' })).result).toContain(' OK: ');
});
