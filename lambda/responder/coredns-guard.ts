// The migration guard has two signs of the stock patch. CloudFormation's list of resources is the first. Where that cannot be read, the
// worker looks for the second: the trace that the patch leaves on the Deployment, for which it needs no AWS call.
import { messageOf, Outcome, StepContext } from './step';
import { CoreDnsProperties } from '../../lib/deploy/properties';
import { CoreDnsRequest } from '../coredns/contract';
import { refuseToMigrate } from '../coredns/stock-patch';
import { Patience } from '../shared/patience';

type Listing = 'listed' | 'absent' | 'refused' | 'unreachable';

const PAUSE_MS = 5_000;

export class MigrationGuard {
  private listing: Listing = 'absent';
  /** Absent on an Update, and while `migrateFromStockPatch` is on: there is then nothing to guard. */
  private readonly stockPatchId?: string;

  constructor(private readonly properties: Partial<CoreDnsProperties>, private readonly context: StepContext) {
    this.stockPatchId = context.event.RequestType === 'Create' ? properties.StockPatchId : undefined;
  }

  /** The failure of the step, if CloudFormation has listed the stock patch. */
  public get refusal(): Outcome | undefined {
    return this.listing === 'listed' ? refuseToMigrate(`This stack still holds the stock CoreDNS patch (${this.stockPatchId}).`) : undefined;
  }

  /** A person who uses kubectl can leave the same trace as the stock patch. So a trace stops the step only if CloudFormation has not answered. */
  public get onStockTrace(): CoreDnsRequest['onStockTrace'] {
    if (!this.stockPatchId || this.properties.OwnPatch) return 'ignore';
    return this.listing === 'absent' ? 'warn' : 'stop';
  }

  /** Whether nothing can show the stock patch: CloudFormation has not answered, and the app leaves the same trace itself. */
  public get isBlind(): boolean {
    return !this.hasAnswer && this.onStockTrace === 'ignore';
  }

  public get hasAnswer(): boolean {
    return this.listing === 'listed' || this.listing === 'absent';
  }

  public async ask(): Promise<void> {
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

  /** Asks again for as long as a new right may take to apply. */
  public async insist(budgetMs: number): Promise<void> {
    const { deadline, deadline: { clock }, log } = this.context;
    const [patience, budget] = [new Patience(clock, log), deadline.within(budgetMs)];
    const refused = { key: 'refused', wait: 'lateRight', waitingFor: 'CloudFormation to say whether the stack holds the stock CoreDNS patch' } as const;
    let attemptedAt = clock.now();
    while (this.listing === 'refused' && patience.outlasted([refused], attemptedAt).length === 0 && await patience.pause(PAUSE_MS, budget)) {
      attemptedAt = clock.now();
      await this.ask();
    }
  }
}
