import { InvokeCommandOutput, LambdaClient, LambdaServiceException } from '@aws-sdk/client-lambda';
import { invokeWorker } from '../../../lambda/responder/invoke';
import { SDK } from '../../../lambda/responder/sdk';
import { Deadline } from '../../../lib/util/clock';
import { VirtualClock } from '../simulation/virtual-clock';

// The lab runs the real client. These tests skip the minutes that each fault is retried for.
const send = jest.spyOn(LambdaClient.prototype, 'send') as jest.SpyInstance;
let clock: VirtualClock;
beforeEach(() => void (clock = new VirtualClock()));

const refusal = (name: string, httpStatusCode: number) => new LambdaServiceException({ name, message: 'No.', $fault: 'client', $metadata: { httpStatusCode } });
const answer = (text: string, FunctionError?: string) => ({ FunctionError, Payload: { transformToString: () => text } }) as InvokeCommandOutput;
const attempt = (_remainingMs, timeoutMs) => SDK.invoke('worker', {}, timeoutMs);
const invoke = () => clock.run(invokeWorker({ functionArn: 'worker', attempt }, { deadline: Deadline.after(600_000, clock), log: () => {} }));

test.each([
  ['ResourceNotFoundException', 404, 120],
  ['ServiceException', 500, 120],
  ['AccessDeniedException', 403, 120],
  ['ResourceConflictException', 409, 595],
  ['ResourceNotReadyException', 502, 595],
  ['TooManyRequestsException', 429, 595],
])('%s (%d) is retried for about %d s, and then named', async (name, status, seconds) => {
  send.mockRejectedValue(refusal(name, status));
  expect(await invoke()).toMatchObject({ ran: false, reason: `Lambda did not run the function (${name}: No.)` });
  expect(clock.seconds).toBeGreaterThanOrEqual(seconds);
  expect(clock.seconds).toBeLessThanOrEqual(seconds + 5);
});

test('a long wait for a Pending function leaves patience for a lost connection', async () => {
  send.mockImplementation(async () => {
    if (clock.seconds < 200) throw refusal('ResourceConflictException', 409);
    if (clock.seconds < 300) throw new Error('socket hang up');
    return answer('{"fine":true}');
  });
  expect(await invoke()).toMatchObject({ ran: true, answer: { fine: true } });
});

test('a connection that is reset after the worker has run for minutes starts a new clock', async () => {
  send.mockReset().mockRejectedValueOnce(refusal('ServiceException', 500))
    .mockImplementationOnce(() => clock.sleep(200_000).then(() => Promise.reject(new Error('ECONNRESET'))))
    .mockRejectedValueOnce(refusal('ServiceException', 500))
    .mockResolvedValue(answer('{}'));
  expect(await invoke()).toMatchObject({ ran: true });
});

test('a worker that hangs every time is not tried until the deadline', async () => {
  send.mockImplementation(() => clock.sleep(60_000).then(() => answer('{"errorMessage":"Task timed out after 60.00 seconds"}', 'Unhandled')));
  expect(await invoke()).toMatchObject({ ran: false, problem: 'hung' });
  expect(clock.seconds).toBeLessThan(250);
});

test('an answer that is not JSON is no answer', async () => {
  send.mockResolvedValue(answer('<html>'));
  expect(await invoke()).toMatchObject({ ran: false, reason: 'the function\'s answer is not JSON' });
});

test('a call that never returns is abandoned', async () => {
  send.mockImplementation((_, { abortSignal }) => new Promise((_resolve, reject) => abortSignal.addEventListener('abort', reject)));
  expect(await SDK.invoke('worker', {}, 20)).toMatchObject({ ran: false, reason: 'the function did not answer in time' });
});
