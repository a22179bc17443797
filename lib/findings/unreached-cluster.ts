import { Finding, fix } from './finding';

/** CDK writes a Stage before it runs the aspects above it, so those aspects cannot check its clusters. */
export const unreachedCluster = (clusterPath: string, stagePath: string): Finding => ({
  rule: 'not-checked',
  key: clusterPath,
  headline: 'A cluster was not checked, because aspects do not reach into a Stage.',
  explanation: [`Cluster ${clusterPath} is in Stage ${stagePath}.`],
  fixes: [fix('add the checks inside that Stage, with Aspects.of(stage).add(new ClusterChecks())')],
});
