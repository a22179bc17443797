import { Assessment } from '../../cluster/assessment';
import { NodeGroup } from '../../cluster/contents';
import { DATED_FACTS, lacksAmazonLinux2, minorOf } from '../../cluster/dated-facts';
import { Cluster } from '../../cluster/model';
import { groupBy } from '../../util/collections';
import { Finding, fix } from '../finding';
import { allOf, forCluster, forResources } from '../fixes/audience';
import { namesOf } from '../phrases';
import { Rule } from '../rule';

const { asOf, oldestCreatableVersion, kubectlMinorSkew, lastVersionWithAmazonLinux2 } = DATED_FACTS;

/** These facts age, and the cluster may exist already, so this is never enforced. */
export const unsupportedVersion: Rule<Assessment, Finding> = {
  id: 'unsupported-version',
  check: ({ cluster }) => [...retiredVersion(cluster), ...distantKubectl(cluster), ...retiredImages(cluster)],
};

const isRetired = (version: Cluster['version']) => minorOf(version) < minorOf(oldestCreatableVersion);

function retiredVersion(cluster: Cluster): Finding[] {
  if (!isRetired(cluster.version)) return [];
  const target = `${oldestCreatableVersion} or later`;
  return [{
    rule: 'unsupported-version',
    key: 'cluster',
    headline: `EKS no longer creates Kubernetes ${cluster.version} clusters (as of ${asOf}), so a new deployment would fail.`,
    fixes: [forCluster(cluster, { l2: `set version to ${target}`, template: `set Version to ${target}` })],
    postscript: ['If the cluster exists, go up one minor version at a time, and deploy each alone, because one update cannot also change its other settings.'],
  }];
}

function distantKubectl({ version, kubectlVersion }: Cluster): Finding[] {
  const minor = minorOf(version);
  const isTooFar = Math.abs(minor - minorOf(kubectlVersion)) > kubectlMinorSkew;
  if (!isTooFar) return [];
  const orLater = isRetired(version) ? ', or if you change the version, to the layer of the new one' : '';
  return [{
    rule: 'unsupported-version',
    key: 'kubectl',
    headline: `The kubectl layer holds kubectl ${kubectlVersion}, which does not support Kubernetes ${version}.`,
    explanation: ['kubectl may be at most one minor version from the cluster, so manifests and charts may fail to apply.'],
    fixes: [fix(`set kubectlLayer to KubectlV${minor}Layer from @aws-cdk/lambda-layer-kubectl-v${minor}${orLater}`)],
  }];
}

const SUCCESSORS: Record<string, string | undefined> = {
  AL2_x86_64: 'AL2023_x86_64_STANDARD',
  AL2_x86_64_GPU: 'AL2023_x86_64_NVIDIA',
  AL2_ARM_64: 'AL2023_ARM_64_STANDARD',
};

/** One image of Amazon Linux 2 served every accelerator. Its successors are one for NVIDIA, and one for Inferentia and Trainium. */
function successorOf({ imageType = '', instanceTypes = [] }: NodeGroup): string | undefined {
  const successor = SUCCESSORS[imageType];
  return instanceTypes.some((type) => /^(inf|trn)/.test(type)) ? successor?.replace('NVIDIA', 'NEURON') : successor;
}

function retiredImages({ version, contents }: Cluster): Finding[] {
  const groups = (contents?.hosts ?? []).filter((host) => host.kind === 'nodes')
    .filter((group) => successorOf(group) && lacksAmazonLinux2(group.version ?? version));
  if (groups.length === 0) return [];
  const ownGroups = groups.filter((group) => !group.isDefaultCapacity);
  const edits = groupBy(ownGroups, successorOf).map((alike) => forResources(alike, (some) => {
    const successor = successorOf(alike[0]);
    return {
      l2: `set amiType: NodegroupAmiType.${successor?.toUpperCase()} on ${namesOf(some)}`,
      template: `set AmiType: ${successor} on ${namesOf(some)}`,
    };
  }));
  if (groups.some((group) => group.isDefaultCapacity)) edits.push(fix('turn on the feature flag @aws-cdk/aws-eks:defaultToAL2023, for the default capacity'));
  return [{
    rule: 'unsupported-version',
    key: 'images',
    headline: `EKS has no Amazon Linux 2 images after Kubernetes ${lastVersionWithAmazonLinux2}.`,
    explanation: [`The deployment would fail to create ${namesOf(groups)}, and roll back.`],
    fixes: [allOf(edits)],
    resourceIds: groups.map(({ id }) => id),
  }];
}
