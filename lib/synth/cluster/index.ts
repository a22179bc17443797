import { readFunctions, readKubectlVersion } from './functions';
import { readNodes } from './nodes';
import { coreDnsAddons, hasCoreDnsDeployment, readAlbController, readCoreDns, readProfile } from './pods';
import { ClusterSite, membersOf, setting } from './sites';
import { Cluster, ControlPlane } from '../../cluster/model';
import { ANYTHING } from '../../network/unknown-text';
import { preflightOf } from '../state';
import { Resource } from '../template/model';
import { flag, known, texts } from '../template/value';

export function readCluster(site: ClusterSite): Cluster {
  const controlPlane = site.resource && readControlPlane(site.resource);
  const clusterGroupId = controlPlane?.clusterGroupId ?? ANYTHING;
  const profiles = membersOf(site, 'profile').map((profile) => readProfile(site, profile, clusterGroupId));
  const nodes = readNodes(site, clusterGroupId);
  // An imported cluster may have profiles and nodes that this app does not know of.
  const judgesCoreDns = site.resource && hasCoreDnsDeployment(site) && profiles.length + coreDnsAddons(site).length > 0;
  return {
    version: site.resource && known(setting(site.resource, 'Version')),
    region: site.template.region,
    account: site.template.account,
    reader: site.anchor === site.resource?.construct ? 'template' : undefined,
    controlPlane,
    callers: [...readFunctions(site), ...profiles, ...nodes, ...readAlbController(site, nodes, clusterGroupId)],
    kubectlVersion: readKubectlVersion(site),
    coreDns: judgesCoreDns ? readCoreDns(site) : undefined,
    repairableBy: repairableBy(site),
  };
}

function repairableBy({ anchor, resource }: ClusterSite): Cluster['repairableBy'] {
  if (!resource || anchor === resource.construct || preflightOf(anchor)?.repair) return undefined;
  return 'addVpcEndpoints' in anchor ? 'cluster' : 'preflight';
}

function readControlPlane(cluster: Resource): ControlPlane {
  const vpcSetting = (name: string) => setting(cluster, 'ResourcesVpcConfig', name);
  const publicCidrs = texts(vpcSetting('PublicAccessCidrs'));
  return {
    subnetIds: texts(vpcSetting('SubnetIds')),
    clusterGroupId: cluster.attribute('ClusterSecurityGroupId'),
    otherGroupIds: texts(vpcSetting('SecurityGroupIds')),
    privateAccess: flag(vpcSetting('EndpointPrivateAccess'), false),
    publicCidrs: publicCidrs.length > 0 ? publicCidrs : ['0.0.0.0/0'],
    onOutpost: setting(cluster, 'OutpostConfig') !== undefined,
  };
}
