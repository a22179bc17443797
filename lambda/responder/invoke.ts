import { Invocation, InvocationProblem } from './aws';
import { StepContext } from './step';
import { Patience, Wait } from '../shared/patience';

export interface Job {
  readonly functionArn: string;
  /** Invokes the function once. It is told the time that is left, because an attempt after a lost worker has less time than the first. */
  readonly attempt: (remainingMs: number, timeoutMs: number) => Promise<Invocation>;
  /** The time for all attempts together, not counting the time that Lambda takes to wake the function. By default it lasts until the step's deadline. */
  readonly budgetMs?: number;
  /** The longest that one attempt runs. The default is what is left of the budget. */
  readonly runMs?: number;
}

const WAITS: Record<InvocationProblem, Wait> = {
  asleep: 'progress',
  denied: 'latePermission',
  untrusted: 'latePermission',
  sts: 'lateConnection',
  lambda: 'lambdaFailure',
  died: 'lambdaFailure',
  hung: 'lambdaFailure',
};

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 5_000;
/** The time that a worker may need, beyond its own limit, for its start and its last calls. */
const SLACK_MS = 50_000;
/** Lambda refuses a call at once, and a connection to it fails within seconds. An attempt that lasts longer has reached the worker. */
const WORKED_AFTER_MS = 10_000;

/** Runs a worker and waits for its answer. The worker may run more than once, even twice at a time, so it must be idempotent. */
export async function invokeWorker(job: Job, { deadline, log }: Pick<StepContext, 'deadline' | 'log'>): Promise<Invocation & { remainingMs: number }> {
  const { clock } = deadline;
  const patience = new Patience(clock, log);
  let remainingMs = job.budgetMs ?? deadline.remainingMs();

  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
    const attemptedAt = clock.now();
    const budget = deadline.within(remainingMs);
    const timeoutMs = deadline.within((job.runMs ?? remainingMs) + SLACK_MS).remainingMs();
    const invocation = await job.attempt(remainingMs, timeoutMs);
    if (invocation.ran) return { ...invocation, remainingMs: budget.remainingMs() };

    const { problem, reason } = invocation;
    if (problem !== 'hung' && clock.now() - attemptedAt >= WORKED_AFTER_MS) patience.reset();
    const sighting = { key: problem, wait: WAITS[problem], waitingFor: `${job.functionArn} to run: ${reason}` };
    const hasLasted = patience.outlasted([sighting], attemptedAt).length > 0;
    if (hasLasted || !await patience.pause(pauseMs, problem === 'asleep' ? deadline : budget)) return { ...invocation, remainingMs: 0 };
    if (problem !== 'asleep') remainingMs = budget.remainingMs();
  }
}
