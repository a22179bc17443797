// The fixes that change who may reach the endpoint of the Kubernetes API.
import { forCluster } from './audience';
import { withItsPrerequisites } from './side-effects';
import { Assessment, Path } from '../../cluster/assessment';
import { Cluster } from '../../cluster/model';
import { Refusals } from '../../network/obstacle';
import { unique } from '../../util/collections';
import { fix, Fix } from '../finding';
import { listed } from '../phrases';

/** Every caller in the VPC then goes to the private endpoint, whose security groups need not admit it. */
export function turnOnPrivateAccess(paths: Path[], assessment: Assessment): Fix {
  const { cluster, cluster: { controlPlane } } = assessment;
  const changed = { ...cluster, controlPlane: controlPlane && { ...controlPlane, privateAccess: true } };
  return withItsPrerequisites(setPrivateAccess(cluster), { cluster: changed }, paths, assessment);
}

function setPrivateAccess(cluster: Cluster): Fix {
  // The command repeats the public settings, so that it cannot open the API to more addresses than before.
  const settings = { endpointPrivateAccess: true, endpointPublicAccess: true, publicAccessCidrs: cluster.controlPlane?.publicCidrs };
  const command = ['aws', 'eks', 'update-cluster-config', '--name', cluster.name ?? 'NAME', '--resources-vpc-config', JSON.stringify(settings)];
  return forCluster(cluster, {
    l2: 'turn private access on, with endpointAccess: EndpointAccess.PUBLIC_AND_PRIVATE',
    template: 'set ResourcesVpcConfig.EndpointPrivateAccess: true on the cluster',
    aws: fix('turn on private access to the API endpoint of the cluster', command),
  });
}

export function allowAddresses(refusals: Refusals['api-allow-list'][], cluster: Cluster): Fix {
  const addresses = listed(unique(refusals.flatMap(({ publicIps }) => publicIps ?? ['the public addresses of the callers'])));
  return forCluster(cluster, {
    l2: `add ${addresses} to onlyFrom() in endpointAccess`,
    template: `add ${addresses} to ResourcesVpcConfig.PublicAccessCidrs`,
    aws: `add ${addresses} to the publicAccessCidrs of the cluster`,
  });
}
