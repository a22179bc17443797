// The words of the migration guard. Stock CDK's patch writes `ec2` back when it is deleted, and CloudFormation deletes it only after
// our resource has succeeded. A stack that drops it in one step would end green, with CoreDNS unable to start a new pod.
import { CoreDnsFailure } from './contract';

/** @param finding A sentence that says how we know of the stock patch. */
export const refuseToMigrate = (finding: string): CoreDnsFailure => ({
  ok: false,
  reason: `${finding} Removing it in this deployment would annotate CoreDNS "ec2" again, and new CoreDNS pods would stay Pending.\nCoreDNS was not changed.`,
  advice: 'Fix: deploy once with migrateFromStockPatch: true, which makes the stock patch harmless. After that you may drop the flag.',
});

export const STOCK_TRACE_FAILURE: CoreDnsFailure = {
  ...refuseToMigrate('This stack seems to still hold the stock CoreDNS patch: kubectl has annotated CoreDNS as that patch does, and CloudFormation could not be asked.'),
  stoppedAt: 'stock-trace',
};

export const STOCK_TRACE_WARNING = 'kubectl has annotated CoreDNS as the stock patch does, although CloudFormation lists no such patch. '
  + 'After this deployment, check that the annotation eks.amazonaws.com/compute-type of CoreDNS is not "ec2".';
