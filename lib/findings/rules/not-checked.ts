import { fixLines } from '../phrases';
import { Case, rule } from '../rule';

/** CDK writes a Stage before it runs the aspects above it, so those aspects cannot check its clusters. */
export const notChecked = rule({ id: 'not-checked', level: 'warning' });

export const describeUnreachedCluster = (clusterPath: string, stagePath: string): Case => ({
  lines: [
    'A cluster was not checked, because aspects do not reach into a Stage.',
    `Cluster ${clusterPath} is in Stage ${stagePath}.`,
    ...fixLines(['add the checks inside that Stage, with Aspects.of(stage).add(new ClusterChecks())']),
  ],
});
