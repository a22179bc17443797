// What is the same for all our resources: only a Create fails, Delete does nothing, and the answer is on time, fits, and has a result.
import type { CloudFormationCustomResourceEvent, Context } from 'aws-lambda';
import { Aws } from './aws';
import { diagnoseCommand, fitReason, resultOf } from './reason';
import { messageOf, Outcome, Step, StepContext } from './step';
import { RESULT_ATTRIBUTE } from '../../lib/formats/steps/properties';
import { Clock, Deadline, Log } from '../../lib/util/clock';

export interface StepDefinition {
  readonly step: Step;
  /** The name of the step in messages. */
  readonly title: string;
  readonly limitMs: number;
  /** Whether the step changes nothing. If such a step cannot run, the deployment goes on, because that is no evidence of a fault. */
  readonly onlyChecks: boolean;
}

export interface ResponderTools {
  readonly aws: Aws;
  readonly clock: Clock;
  readonly log: Log;
}

type LambdaContext = Pick<Context, 'getRemainingTimeInMillis' | 'logGroupName'>;

export interface StepResponse {
  readonly PhysicalResourceId: string;
  readonly Data: Record<typeof RESULT_ATTRIBUTE, string>;
}

/** The provider framework has the same 15 minutes as we have, started earlier, and must still send the answer. */
const MARGIN_MS = 30_000;
/** A step that stops at its deadline gets this much more time to say why. */
const GRACE_MS = 3_000;

/** Makes the `onEvent` handler of a `Provider`. */
export function responder(resources: Record<string, StepDefinition>, { aws, clock, log }: ResponderTools) {
  return async (event: CloudFormationCustomResourceEvent, invocation: LambdaContext): Promise<StepResponse> => {
    const { RequestType, ResourceType, LogicalResourceId } = event;
    const answer = (outcome: Outcome): StepResponse => ({
      // The ID must not change if an event arrives twice. CloudFormation takes a new ID for a replacement, and then sends a Delete.
      PhysicalResourceId: 'PhysicalResourceId' in event ? event.PhysicalResourceId : LogicalResourceId,
      // The stack's output reads this attribute, and CloudFormation fails the stack if an answer lacks it.
      Data: { [RESULT_ATTRIBUTE]: resultOf(outcome, clock.now(), diagnoseCommand(event)) },
    });
    log(`${RequestType} ${LogicalResourceId} (${ResourceType})`);
    if (RequestType === 'Delete') return answer({ ok: true, summary: 'Deleted.' });

    // A rollback brings back the ServiceTimeout of an earlier release, which may be shorter than this release's limits.
    const serviceTimeoutMs = Number(event.ResourceProperties?.ServiceTimeout) * 1000 || Infinity;
    const deadline = Deadline.after(Math.min(invocation.getRemainingTimeInMillis(), serviceTimeoutMs) - MARGIN_MS, clock);
    const outcome: Outcome = Object.hasOwn(resources, ResourceType)
      ? await run(resources[ResourceType], { event, log, aws, deadline: deadline.within(resources[ResourceType].limitMs) })
      : { ok: false, reason: `The resource type is ${ResourceType}, but this provider serves only ${Object.keys(resources).join(', ')}.` };
    if (outcome.ok) {
      log(outcome.summary);
    } else if (RequestType === 'Create') {
      log(`Failed:\n${outcome.reason}`);
      const next = `If the cluster exists, as after a deployment with --no-rollback, run: ${diagnoseCommand(event)}`;
      const ending = [outcome.advice, next, `The full report is in the log group ${invocation.logGroupName}.`].filter(Boolean).join('\n');
      // We empty the stack trace, because the provider framework would add it to the reason and so repeat the message.
      throw Object.assign(new Error(fitReason(outcome.reason, ending)), { stack: '' });
    } else {
      // A rollback is an Update too, and a failure here could undo a Kubernetes upgrade or block a hotfix.
      log(`Not enforced, because only a Create fails:\n${outcome.reason}`);
    }
    return answer(outcome);
  };
}

async function run({ step, title, onlyChecks }: StepDefinition, context: StepContext): Promise<Outcome> {
  const { deadline, log } = context;
  const finished = new AbortController();
  const overdue = deadline.clock.sleep(deadline.remainingMs() + GRACE_MS, finished.signal).then(() => Promise.reject(new Error('it ran out of time')));
  try {
    return await Promise.race([overdue, Promise.resolve(context).then(step)]);
  } catch (error) {
    if (error instanceof Error && error.stack) log(error.stack);
    const reason = `${title} could not run: ${messageOf(error)}`;
    return onlyChecks ? { ok: true, isWarning: true, summary: `${reason}\nThe deployment goes on without it.` } : { ok: false, reason };
  } finally {
    finished.abort();
  }
}
