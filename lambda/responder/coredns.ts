import { Outcome, StepContext } from './step';
import { StockPatchGuard } from './stock-patch-guard';
import { Worker } from './worker';
import { CoreDnsProperties } from '../../lib/formats/steps/properties';
import { CoreDnsTask } from '../coredns/contract';
import { refuseToMigrate } from '../coredns/stock-patch';
import { waitForApi } from '../shared/patience';

const STALE_CA: Outcome = {
  ok: true,
  isWarning: true,
  summary: 'CoreDNS was not checked: the stored CA does not vouch for the Kubernetes API, and EKS could not be asked whether it has rotated that CA.',
};

/** Has the worker verify the connection, roll CoreDNS if need be, and wait until it is ready. */
export async function readyCoreDns(context: StepContext): Promise<Outcome> {
  const properties = context.event.ResourceProperties as Partial<CoreDnsProperties>;
  const task = taskOf(properties, context);
  const apiWait = waitForApi(task.isCreate);
  const worker = new Worker(properties, Number(properties.TimeoutSeconds) * 1000, context);
  const guard = new StockPatchGuard(properties, context);

  const listed = await guard.judgeListing(worker.ca);
  if (listed) return listed;
  let answer = await worker.run({ ...task, ...guard.stops }, apiWait);
  if (!answer.ok && answer.stockTrace) {
    answer = await guard.judgeTrace(answer.stockTrace) ?? await worker.run(task, apiWait);
  }

  if (answer.ok) return guard.warning ? { ok: true, isWarning: true, summary: `${guard.warning}\n${answer.summary}` } : answer;
  if (answer.needs !== 'certificate-authority' || !worker.ca.mayBeStale) return answer;
  // Only an old cluster can have a stale CA, and the guard has not seen its CoreDNS.
  return guard.isArmed ? refuseToMigrate('unread') : STALE_CA;
}

const taskOf = (properties: Partial<CoreDnsProperties>, { event }: StepContext): CoreDnsTask => ({
  task: 'coredns',
  requestId: event.RequestId,
  selectedByProfile: properties.SelectedByProfile ?? 'maybe',
  nodes: properties.Nodes ?? 'maybe',
  onlyWaits: properties.Rolls === 'never',
  due: properties.Due !== 'false',
  isCreate: event.RequestType === 'Create',
  stopsAt: [],
});
