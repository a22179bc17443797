// The guard has two signs of the stock patch. CloudFormation's list of resources is the first, but CloudFormation does not promise to
// list a resource that the running update removes. So the worker looks for the second: the trace that the patch leaves on CoreDNS.
import { isOldCluster, oldBefore } from './cluster-age';
import { ClusterCa } from './cluster-ca';
import { messageOf, StepContext } from './step';
import { CoreDnsProperties } from '../../lib/formats/steps/properties';
import { CoreDnsTask, StockTraceSighting, WorkerFailure } from '../coredns/contract';
import { refuseToMigrate, warningOf } from '../coredns/stock-patch';
import { Patience } from '../shared/patience';

type Listing = 'listed' | 'absent' | 'refused' | 'unreachable';

const PAUSE_MS = 5_000;

export class StockPatchGuard {
  /** Set if the guard has let the cluster pass in spite of a trace. */
  public warning?: string;

  private listing: Listing = 'absent';
  private isOldToEks = false;
  /** Absent on an Update, and while `migrateFromStockPatch` is on: there is then nothing to guard. */
  private readonly stockPatchId?: string;

  constructor(private readonly properties: Partial<CoreDnsProperties>, private readonly context: StepContext) {
    this.stockPatchId = context.event.RequestType === 'Create' ? properties.StockPatchId : undefined;
  }

  public get isArmed(): boolean {
    return this.stockPatchId !== undefined;
  }

  /** The traces at which the worker must stop, so that the guard can judge them. Each stop costs a second run of the worker. */
  public get stops(): Pick<CoreDnsTask, 'stopsAt' | 'oldBefore'> {
    if (!this.isArmed) return { stopsAt: [] };
    if (this.isOldToEks) return { stopsAt: ['kubectl-patch', 'annotation'] };
    return { stopsAt: this.isTraceExplained ? [] : ['kubectl-patch'], oldBefore: oldBefore(this.context) };
  }

  /** Asks CloudFormation, and EKS for the age of the cluster. Returns the failure of the step if CloudFormation lists the stock patch. */
  public async judgeListing(ca: ClusterCa): Promise<WorkerFailure | undefined> {
    if (!this.isArmed) return undefined;
    [this.isOldToEks] = await Promise.all([isOldCluster(this.properties.ClusterName, ca, this.context), this.ask()]);
    return this.listing === 'listed' ? refuseToMigrate('listed') : undefined;
  }

  /** Returns the failure of the step, or nothing if the worker may go on. */
  public async judgeTrace({ trace, isDeploymentOld }: StockTraceSighting): Promise<WorkerFailure | undefined> {
    const isOld = this.isOldToEks || isDeploymentOld;
    // A person or the app's own patch leaves the same trace. But the flag is a harmless way on, and a wrong pass is not harmless.
    if (isOld && trace === 'kubectl-patch') return refuseToMigrate(trace);

    await this.insist();
    if (this.listing === 'listed') return refuseToMigrate('listed');
    // The add-on writes the same annotation, so by itself that stops an old cluster only if CloudFormation is silent.
    if (isOld && !this.hasAnswer) return refuseToMigrate(trace);
    if (isOld || !this.isTraceExplained) this.warning = warningOf(trace);
    return undefined;
  }

  /** On a new cluster, the app's own patch accounts for a trace of kubectl, if CloudFormation lists no stock patch. */
  private get isTraceExplained(): boolean {
    return this.properties.OwnPatch !== undefined && this.hasAnswer;
  }

  private get hasAnswer(): boolean {
    return this.listing === 'listed' || this.listing === 'absent';
  }

  private async ask(): Promise<void> {
    if (!this.stockPatchId) return;
    const { aws, event, log } = this.context;
    try {
      const status = await aws.describeResourceStatus(event.StackId, this.stockPatchId);
      // If the patch has been deleted, retained or abandoned already, this deployment will not delete it.
      this.listing = !status || status.startsWith('DELETE_') ? 'absent' : 'listed';
    } catch (error) {
      if (this.hasAnswer) log(`Could not ask CloudFormation whether the stack still holds the stock CoreDNS patch (${messageOf(error)}).`);
      this.listing = /AccessDenied|Throttling/.test((error as Error).name) ? 'refused' : 'unreachable';
    }
  }

  /** Asks again for as long as a new permission may take to apply. */
  private async insist(): Promise<void> {
    const { deadline, deadline: { clock }, log } = this.context;
    const [patience, budget] = [new Patience(clock, log), deadline.within(Number(this.properties.TimeoutSeconds) * 1000)];
    const refused = { key: 'refused', wait: 'latePermission', waitingFor: 'CloudFormation to say whether the stack holds the stock CoreDNS patch' } as const;
    let attemptedAt = clock.now();
    while (this.listing === 'refused' && patience.outlasted([refused], attemptedAt).length === 0 && await patience.pause(PAUSE_MS, budget)) {
      attemptedAt = clock.now();
      await this.ask();
    }
  }
}
