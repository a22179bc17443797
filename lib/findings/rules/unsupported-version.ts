import { DATED_FACTS } from '../../cluster/dated-facts';
import { Cluster } from '../../cluster/model';
import { forCluster } from '../fixes/reader';
import { fixLines } from '../phrases';
import { Case, rule } from '../rule';

const { asOf, oldestCreatableVersion, kubectlMinorSkew } = DATED_FACTS;

/** These facts age, and the cluster may exist already, so no case is enforced. */
export const unsupportedVersion = rule({
  id: 'unsupported-version',
  level: 'warning',
  find: ({ cluster }) => [...retiredVersion(cluster), ...distantKubectl(cluster)],
});

/** The result for an unknown version is NaN, which fails every comparison. */
const minorOf = (version: string | undefined) => Number(/^1\.(\d+)/.exec(version ?? '')?.[1]);

function retiredVersion(cluster: Cluster): Case[] {
  const isRetired = minorOf(cluster.version) < minorOf(oldestCreatableVersion);
  if (!isRetired) return [];
  const target = `${oldestCreatableVersion} or later`;
  return [{
    lines: [
      `EKS no longer creates Kubernetes ${cluster.version} clusters (as of ${asOf}), so a new deployment would fail.`,
      ...fixLines([forCluster(cluster, { l2: `set version to ${target}`, template: `set Version to ${target}`, aws: `upgrade the cluster to ${target}` })]),
    ],
  }];
}

function distantKubectl({ version, kubectlVersion }: Cluster): Case[] {
  const minor = minorOf(version);
  const isTooFar = Math.abs(minor - minorOf(kubectlVersion)) > kubectlMinorSkew;
  if (!isTooFar) return [];
  return [{
    lines: [
      `The kubectl layer holds kubectl ${kubectlVersion}, which does not support Kubernetes ${version}.`,
      'kubectl may be at most one minor version from the cluster, so manifests and charts may fail to apply.',
      ...fixLines([`set kubectlLayer to KubectlV${minor}Layer from @aws-cdk/lambda-layer-kubectl-v${minor}`]),
    ],
  }];
}
