import { Duration } from 'aws-cdk-lib';
import { Dependable, IConstruct, IDependable } from 'constructs';
import { addCoreDnsStep, Verification } from './coredns';
import { Preflight, PreflightProps } from './preflight';
import { flagOf, secondsOf } from './props';
import { StockCluster } from './stock-cluster';
import { CoreDnsProperties } from '../../formats/steps/properties';
import { isFargateCluster, stockPatchOf } from '../../synth/cdk-internals';

interface Props extends PreflightProps {
  readonly verifyCoreDns?: boolean;
  readonly coreDnsTimeout?: Duration;
}

const NOTHING_WAITS = 'The app uses coreDnsTimeout or coreDnsReady, but nothing waits for CoreDNS, because verifyCoreDns is off.';

/** What a `ClusterPreflight` adds to a cluster of a stock class. */
export function verifyStockCluster(cluster: StockCluster, props: Props, deputy: IConstruct): Verification {
  const verifyCoreDns = flagOf('verifyCoreDns', props.verifyCoreDns);
  const timeoutSeconds = secondsOf(props.coreDnsTimeout);
  const preflight = new Preflight(cluster, props, { replacesStockPatch: false, deputy });
  if (!verifyCoreDns) {
    if (props.coreDnsTimeout) preflight.remark(NOTHING_WAITS);
    return { preflight, coreDnsReady: nothingToWaitFor(() => preflight.remark(NOTHING_WAITS)) };
  }

  const patch = stockPatchOf(cluster);
  const step = addCoreDnsStep(preflight, {
    // This ID differs from a verified cluster's, and so does the name of the worker's Role. So a change of class creates a new step,
    // whose guard runs, and the clean-up of this step does not delete the Role that the new one uses.
    id: 'VerifyCoreDns',
    settings: { TimeoutSeconds: timeoutSeconds, Rolls: patch ? undefined : whenToRollWithoutPatch(cluster) },
  });
  if (patch) step.node.addDependency(patch);
  return { preflight, coreDnsReady: step };
}

/**
 * A `FargateCluster` lacks the patch only if the user chose EC2. For any other cluster EC2 is the default, and CDK does not record
 * whether it was chosen. So there the step moves only pods that have no node, and the wire phase stops even that if the app has nodes.
 */
const whenToRollWithoutPatch = (cluster: StockCluster): CoreDnsProperties['Rolls'] => (isFargateCluster(cluster) ? 'never' : 'if-stranded');

function nothingToWaitFor(onUse: () => void): IDependable {
  const dependable = {};
  Dependable.implement(dependable, {
    get dependencyRoots() {
      onUse();
      return [];
    },
  });
  return dependable;
}
