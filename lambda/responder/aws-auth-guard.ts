import { isOldCluster } from './cluster-age';
import { messageOf, Outcome, StepContext } from './step';
import { Worker } from './worker';
import { AwsAuthProperties } from '../../lib/formats/steps/properties';
import { WorkerAnswer } from '../coredns/contract';

/** This leaves room for late trust, and then for a late connection or late access. */
const BUDGET_MS = 5 * 60_000;
/** The worker stops this long before the step's deadline, so that EKS can still be asked for the age of the cluster. */
const TO_ASK_EKS_MS = 10_000;

/** Stops an upgrade whose write of aws-auth, or the rollback of that write, would erase an entry. See ../coredns/aws-auth.ts. */
export async function guardAwsAuth(context: StepContext): Promise<Outcome> {
  const { event, deadline } = context;
  // Our mapping leaves the manifest in the deployment that creates this step. Any later write is the app's own, as with stock CDK.
  if (event.RequestType !== 'Create') return { ok: true, summary: 'aws-auth is guarded only when this step is created.' };

  const properties = event.ResourceProperties as Partial<AwsAuthProperties>;
  const worker = new Worker(properties, BUDGET_MS, { ...context, deadline: deadline.within(deadline.remainingMs() - TO_ASK_EKS_MS) });
  const answer = await worker.run({ task: 'aws-auth', manifest: properties.Manifest ?? '' }, 'lateConnection').catch(describeError);
  if (answer.ok || answer.isProven) return answer;

  if (!await isOldCluster(properties.ClusterName, worker.ca, context)) {
    return { ok: true, isWarning: true, summary: `aws-auth was not checked, and the deployment goes on because the cluster is new.\n${answer.reason}` };
  }
  return { ...answer, reason: `${answer.reason}\nSo the deployment stops before CDK can write aws-auth, which might erase the mappings that were made outside CDK.` };
}

const describeError = (error: unknown): WorkerAnswer =>
  ({ ok: false, reason: `The guard of aws-auth could not run: ${messageOf(error)}.`, advice: 'Next: read the log, then deploy again.' });
