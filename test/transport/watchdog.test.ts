import { Watchdog } from '../../lib/transport/watchdog';
import { Deadline, SYSTEM_CLOCK } from '../../lib/util/clock';

let watchdog;
beforeEach(() => {
  jest.useFakeTimers({ now: 0 });
  watchdog = new Watchdog(10_000, Deadline.after(300_000, SYSTEM_CLOCK));
});
afterEach(() => void jest.useRealTimers());

const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));
const hang = () => new Promise(() => {});
const pages = (count) => async (signal) => {
  for (let page = 0; page < count && !signal.aborted; page++) await pause(9).then(() => watchdog.noteProgress());
};

/** How each call ends, and in which second. */
async function endsOf(...calls) {
  const ends = Promise.all(calls.map((call) => watchdog.watch(call).then(() => 'done', ({ message }) => message).then((end) => `${end} at ${Date.now() / 1000}`)));
  await jest.runAllTimersAsync();
  return ends;
}

test('lets slow pages all arrive', async () => expect(await endsOf(pages(20))).toEqual(['done at 180']));

test('ends a silent call once the others have stopped making progress, and gives later calls a new chance', async () => {
  expect(await endsOf(hang, pages(2))).toEqual(['no answer in time at 28', 'done at 18']);
  expect(await endsOf(pages(1))).toEqual(['done at 37']);
});

test('does not wait twice for a server that has never answered', async () => {
  expect([await endsOf(hang), await endsOf(hang)]).toEqual([['no answer in time at 10'], ['no answer in time at 10']]);
});

test('does not count the time in which no call waits', async () => {
  await jest.advanceTimersByTimeAsync(60_000);
  expect(await endsOf(pages(1))).toEqual(['done at 69']);
});

test('gives the last failure as the cause, unless progress has followed it', async () => {
  const throttled = () => [watchdog.noteFailure(new Error('throttled')), hang()][1];
  expect(await endsOf(throttled, pages(1))).toEqual(['no answer in time at 19', 'done at 9']);
  expect(await endsOf(throttled)).toEqual(['throttled at 29']);
});

test('ends even a call that makes progress at the deadline, and starts no other', async () => {
  expect(await endsOf(pages(Infinity))).toEqual(['the command ran out of time at 300']);
  const late = jest.fn();
  await expect(watchdog.watch(late)).rejects.toThrow('the command ran out of time');
  expect(late).not.toHaveBeenCalled();
});
