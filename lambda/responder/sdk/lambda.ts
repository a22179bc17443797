import { InvokeCommand, InvokeCommandOutput, LambdaClient, LambdaServiceException } from '@aws-sdk/client-lambda';
import { FAIL_FAST } from './limits';
import { Invocation } from '../aws';
import { messageOf } from '../step';

// What Invoke throws while a function or its network interface is being made or woken, and when it is throttled.
// https://docs.aws.amazon.com/lambda/latest/api/API_Invoke.html#API_Invoke_Errors
const NOT_READY = new Set([
  'ResourceConflictException',
  'ResourceNotReadyException',
  'ENINotReadyException',
  'CodeArtifactUserPendingException',
  'TooManyRequestsException',
  'EC2ThrottledException',
]);

// We do the retries ourselves, because the SDK does not retry a function that is Pending or a policy that is propagating.
const lambda = new LambdaClient({ ...FAIL_FAST, maxAttempts: 1 });

export async function invoke(FunctionName: string, request: unknown, timeoutMs: number): Promise<Invocation> {
  const abortSignal = AbortSignal.timeout(timeoutMs);
  try {
    return readAnswer(await lambda.send(new InvokeCommand({ FunctionName, Payload: JSON.stringify(request) }), { abortSignal }));
  } catch (error) {
    if (abortSignal.aborted) return { ran: false, problem: 'hung', reason: 'the function did not answer in time' };
    if (!(error instanceof LambdaServiceException)) {
      return { ran: false, problem: 'lambda', reason: `the Lambda API could not be reached (${messageOf(error)})` };
    }
    const reason = `Lambda did not run the function (${error.name}: ${error.message})`;
    if (NOT_READY.has(error.name)) return { ran: false, problem: 'asleep', reason };
    return { ran: false, problem: error.$metadata.httpStatusCode === 403 ? 'denied' : 'lambda', reason };
  }
}

function readAnswer({ FunctionError, Payload }: InvokeCommandOutput): Invocation {
  let answer: unknown;
  try {
    answer = JSON.parse(Payload?.transformToString() ?? '');
  } catch {
    return { ran: false, problem: 'died', reason: 'the function\'s answer is not JSON' };
  }
  // A function that throws, exits or times out still gives status 200, with this header set.
  if (!FunctionError) return { ran: true, answer };
  const message = (answer as { errorMessage?: string } | null)?.errorMessage ?? FunctionError;
  return { ran: false, problem: /Task timed out/.test(message) ? 'hung' : 'died', reason: `the function failed (${message})` };
}
