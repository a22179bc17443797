import { is } from 'valibot';
import { Invocation } from './aws';
import { ClusterCa } from './cluster-ca';
import { invokeWorker } from './invoke';
import { signAsKubectl } from './kubectl-token';
import { StepContext } from './step';
import { WorkerProperties } from '../../lib/formats/steps/properties';
import { parseRequest, WorkerAnswer, WorkerFailure, WorkerRequest, WorkerTask } from '../coredns/contract';
import { Patience, Sighting, Wait } from '../shared/patience';

/** The time that the worker may need, after it gives up, for its last calls and its answer. */
const WORKER_MARGIN_MS = 10_000;
const PAUSE_MS = 5_000;

/** The function that calls the Kubernetes API for a step. It needs nothing else, because the responder asks AWS on its behalf. */
export class Worker {
  public readonly ca: ClusterCa;
  private readonly functionArn: string;

  /** @param budgetMs The time for all runs together. */
  constructor(private readonly properties: Partial<WorkerProperties>, private budgetMs: number, private readonly context: StepContext) {
    if (!properties.WorkerArn) throw new Error('its input has no WorkerArn');
    this.functionArn = properties.WorkerArn;
    this.ca = new ClusterCa(properties.CertificateAuthority ?? '', properties.ClusterName, context);
  }

  /** Runs the worker again whenever it needs a new CA or a new token. `apiWait` applies to a certificate that the CA does not vouch for. */
  public async run(task: WorkerTask, apiWait: Wait): Promise<WorkerAnswer> {
    const { functionArn, context, context: { deadline, deadline: { clock }, log } } = this;
    parseRequest(this.requestFor(task, this.budgetMs));
    const patience = new Patience(clock, log);
    const sightings: Record<NonNullable<WorkerFailure['needs']>, Sighting> = {
      'certificate-authority': { key: 'certificate', wait: apiWait, waitingFor: 'the Kubernetes API to show a certificate from the cluster\'s CA' },
      'token': { key: 'token', wait: 'progress', waitingFor: 'the Kubernetes API to accept a new token' },
    };
    const attempt = (remainingMs: number, timeoutMs: number) => this.invoke(this.requestFor(task, remainingMs), timeoutMs);

    for (;;) {
      const attemptedAt = clock.now();
      const invocation = await invokeWorker({ functionArn, attempt, budgetMs: this.budgetMs }, context);
      if (!invocation.ran) return this.couldNotRun(invocation);
      const { answer } = invocation;
      if (!is(WorkerAnswer, answer)) return this.couldNotRun({ reason: 'the function\'s answer is not one that we know' });
      this.budgetMs = invocation.remainingMs;
      if (answer.ok || !answer.needs) return answer;

      const budget = deadline.within(this.budgetMs);
      const hasNewCa = answer.needs === 'certificate-authority' && await this.ca.refresh();
      if (!hasNewCa) {
        const hasLasted = patience.outlasted([sightings[answer.needs]], attemptedAt).length > 0;
        if (hasLasted || !await patience.pause(PAUSE_MS, budget)) return answer;
      }
      this.budgetMs = budget.remainingMs();
    }
  }

  private requestFor(task: WorkerTask, remainingMs: number): WorkerRequest {
    const { ApiEndpoint = '', ClusterName = '' } = this.properties;
    return {
      ...task,
      apiEndpoint: ApiEndpoint,
      certificateAuthority: this.ca.data,
      clusterName: ClusterName,
      timeoutSeconds: Math.max(1, remainingMs / 1000),
      giveUpAt: this.context.deadline.at - WORKER_MARGIN_MS,
    };
  }

  /** Each invocation gets a token of its own. A token lasts 15 minutes, which is longer than the worker's function may run. */
  private async invoke(request: WorkerRequest, timeoutMs: number): Promise<Invocation> {
    const { properties: { KubectlRoleArn }, context: { aws } } = this;
    const token = KubectlRoleArn && await signAsKubectl(KubectlRoleArn, request.clusterName, aws);
    return typeof token === 'object' ? token : aws.invoke(this.functionArn, { ...request, token }, timeoutMs);
  }

  private couldNotRun({ reason, advice }: { reason: string; advice?: string }): WorkerFailure {
    return {
      ok: false,
      reason: `The CoreDNS function could not run: ${reason}.`,
      advice: advice ?? `Next: read the state and the log of ${this.functionArn}, then deploy again.`,
    };
  }
}
