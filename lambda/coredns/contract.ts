// The requests that the responder sends to the CoreDNS worker, and the worker's answer.
import * as v from 'valibot';
import { STOCK_TRACES } from '../../lib/kubernetes/coredns-state';
import { Clock, Deadline } from '../../lib/util/clock';

const answer = v.picklist(['yes', 'no', 'maybe']);
const text = v.pipe(v.string(), v.nonEmpty());

const ApiAccess = v.object({
  apiEndpoint: v.pipe(v.string(), v.startsWith('https://'), v.url()),
  /** PEM, in base64. */
  certificateAuthority: v.pipe(text, v.base64()),
  clusterName: text,
  /** A bearer token for the cluster. Without one, the worker signs its own. It is a credential: never log a request. */
  token: v.optional(text),
  /** The timeout counts from the start of the worker, which may be minutes after the event while Lambda wakes its function. */
  timeoutSeconds: v.pipe(v.number(), v.minValue(1)),
  /** When to give up whatever the timeout, in milliseconds since the epoch. */
  giveUpAt: v.number(),
});
export type ApiAccess = v.InferOutput<typeof ApiAccess>;

const CoreDnsTask = v.object({
  task: v.literal('coredns'),
  /** CloudFormation's ID of the event, which is the same when the event is delivered twice. */
  requestId: text,
  selectedByProfile: answer,
  nodes: answer,
  onlyWaits: v.boolean(),
  due: v.boolean(),
  /** On a Create the cluster may be new, and its API late. */
  isCreate: v.boolean(),
  /** The traces of the stock patch at which to stop before anything is changed. See ../responder/stock-patch-guard.ts. */
  stopsAt: v.array(v.picklist(STOCK_TRACES)),
  /** A Deployment that was created before this time makes the worker stop at any trace. */
  oldBefore: v.optional(v.number()),
});
export type CoreDnsTask = v.InferOutput<typeof CoreDnsTask>;

const AwsAuthTask = v.object({
  task: v.literal('aws-auth'),
  /** The objects that stock CDK's aws-auth manifest is about to apply, as JSON. */
  manifest: text,
});
export type AwsAuthTask = v.InferOutput<typeof AwsAuthTask>;

export type WorkerTask = CoreDnsTask | AwsAuthTask;

const WorkerRequest = v.intersect([ApiAccess, v.variant('task', [CoreDnsTask, AwsAuthTask])]);
export type WorkerRequest = ApiAccess & WorkerTask;

const StockTraceSighting = v.object({ trace: v.picklist(STOCK_TRACES), isDeploymentOld: v.boolean() });
export type StockTraceSighting = v.InferOutput<typeof StockTraceSighting>;

export const WorkerAnswer = v.variant('ok', [
  v.object({ ok: v.literal(true), summary: text, isWarning: v.optional(v.boolean()) }),
  v.object({
    ok: v.literal(false),
    reason: text,
    advice: text,
    /** Set if the worker has stopped early, because only the responder can get a new CA or a new token from AWS. */
    needs: v.optional(v.picklist(['certificate-authority', 'token'])),
    /** Set if the worker has stopped at a trace of the stock patch. */
    stockTrace: v.optional(StockTraceSighting),
    /** Set if the worker has read aws-auth, and has seen an entry that would be erased. */
    isProven: v.optional(v.boolean()),
  }),
]);
export type WorkerAnswer = v.InferOutput<typeof WorkerAnswer>;
export type WorkerFailure = WorkerAnswer & { ok: false };

/** Throws an error that names the first field at fault. */
export function parseRequest(input: unknown): WorkerRequest {
  const { success, output, issues } = v.safeParse(WorkerRequest, input);
  if (!success) throw new Error(`its input is malformed at ${v.getDotPath(issues[0]) ?? 'the top'} (${issues[0].message})`);
  return output;
}

/** When a worker that starts now gives up. */
export const deadlineOf = ({ timeoutSeconds, giveUpAt }: ApiAccess, clock: Clock): Deadline =>
  Deadline.after(Math.min(timeoutSeconds * 1000, giveUpAt - clock.now()), clock);
