import { IAspect, Stage } from 'aws-cdk-lib';
import { IConstruct } from 'constructs';
import { addToChecks } from '../synth/phases';
import { warnOfUncheckedClusters } from '../synth/unchecked-stages';

/**
 * Warns at synth of the network faults that would hang an EKS deployment. It adds no resources.
 *
 * It checks every EKS cluster in its scope: those of `aws-eks` and `aws-eks-v2`, imported ones, `CfnCluster`s and
 * those in a `CfnInclude`. Aspects do not reach into a `Stage`, so add it inside each one.
 *
 * @example
 * Aspects.of(stack).add(new ClusterChecks());
 */
export class ClusterChecks implements IAspect {
  public visit(node: IConstruct): void {
    addToChecks(node);
    node.node.children.filter(Stage.isStage).forEach(warnOfUncheckedClusters);
  }
}
