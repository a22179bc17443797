import { Stack, Stage } from 'aws-cdk-lib';
import { acknowledges } from './acknowledged';
import { annotate } from './annotate';
import { anchorOf, isClusterResource } from './cluster/sites';
import { preflightOf, stageOf, stateOf } from './state';
import { recordOf } from '../findings/render';
import { unreachedCluster } from '../findings/unreached-cluster';

/**
 * Warns of the clusters in a Stage that no aspect of ours has reached. CDK has already written the Stage when the aspects above it
 * run. So the warning goes to a stack outside the Stage, or to the terminal if there is no such stack.
 */
export function warnOfUncheckedClusters(stage: Stage): void {
  const unchecked = stage.node.findAll()
    .filter(isClusterResource)
    .filter((resource) => !stateOf(resource).visited.has(resource))
    .map(anchorOf)
    .filter((cluster) => !preflightOf(cluster));
  for (const cluster of unchecked) {
    const finding = recordOf(unreachedCluster(cluster.node.path, stageOf(cluster).node.path));
    if (acknowledges(cluster, finding.rule)) continue;
    const outer = stage.parentStage ?? stage.node.root;
    const stack = outer.node.findAll().find((construct) => Stack.isStack(construct) && stageOf(construct) === outer);
    annotate(stack ?? stage, finding);
    if (!stack) console.warn(`[Warning at /${stage.node.path}] ${finding.message}`);
  }
}
