import type { CloudFormationCustomResourceEvent } from 'aws-lambda';
import { Aws } from './aws';
import { Deadline, Log } from '../../lib/util/clock';

export interface StepContext {
  /** A Create or an Update. Its `ResponseURL` is a credential: never log the event. */
  readonly event: CloudFormationCustomResourceEvent;
  /** The step must end by this deadline. A few seconds after it, the responder answers CloudFormation without the step's result. */
  readonly deadline: Deadline;
  readonly log: Log;
  readonly aws: Aws;
}

/** The result of a step. The responder logs all of it, and puts its beginning in the stack's output. */
export type Outcome =
  | {
    readonly ok: true;
    readonly summary: string;
    /** Set if something was not checked, or was found and is not enforced. */
    readonly isWarning?: boolean;
  }
  | {
    readonly ok: false;
    /** The cause comes first, because a long reason is cut at the end. */
    readonly reason: string;
    /** A short last paragraph, which is kept when the reason is cut. */
    readonly advice?: string;
  };

export type Step = (context: StepContext) => Promise<Outcome>;

export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error.name === 'AbortError' ? 'no answer in time' : error.message || error.name;
}
