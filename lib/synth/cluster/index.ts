import { readCoreDns } from './coredns';
import { readFunctions, readKubectlVersion, readOutsiders } from './functions';
import { readNodes } from './nodes';
import { readPodNetwork, readPodsWithoutCoreDns } from './pod-network';
import { readProfiles } from './profiles';
import { ClusterSite, setting } from './sites';
import { readUnseenNodes } from './unseen-nodes';
import { readWebhooks } from './webhooks';
import { HostWithCaller, readCharts, readWorkloadCallers } from './workloads';
import { Host } from '../../cluster/contents';
import { Cluster, ControlPlane } from '../../cluster/model';
import { ANYTHING } from '../../network/unknown-text';
import { requireStockProperties } from '../cdk-internals';
import { preflightOf } from '../state';
import { Resource } from '../template/model';
import { flag, known, texts } from '../template/value';

export function readCluster(site: ClusterSite): Cluster {
  for (const { construct } of [site.resource ?? [], site.members].flat()) requireStockProperties(construct);
  const controlPlane = site.resource && readControlPlane(site.resource);
  const places = readPlaces(site);
  const hosts = withUnseenNodes(site, places);
  const workloads = readWorkloadCallers(site, places);
  const centralEndpoints = preflightOf(site.anchor)?.centralEndpoints ?? [];
  return {
    version: site.resource && known(setting(site.resource, 'Version')),
    region: site.template.region,
    account: site.template.account,
    audience: site.anchor === site.resource?.construct ? 'template' : undefined,
    controlPlane,
    callers: [...readFunctions(site), ...places.flatMap(({ caller }) => caller ?? []), ...workloads.callers],
    standbyCallers: workloads.standbyCallers,
    kubectlVersion: readKubectlVersion(site),
    contents: {
      hosts,
      charts: readCharts(site, hosts),
      coreDns: readCoreDns(site),
      outsiders: readOutsiders(site),
      webhooks: readWebhooks(site),
      podNetwork: readPodNetwork(site),
      podsWithoutCoreDns: readPodsWithoutCoreDns(site),
    },
    centralEndpoints: centralEndpoints.length > 0 ? centralEndpoints : undefined,
    repairableBy: repairableBy(site),
  };
}

export const readHosts = (site: ClusterSite): Host[] => withUnseenNodes(site, readPlaces(site));

function readPlaces(site: ClusterSite): HostWithCaller[] {
  const clusterGroupId = site.resource?.attribute('ClusterSecurityGroupId') ?? ANYTHING;
  return [...readProfiles(site, clusterGroupId), ...readNodes(site, clusterGroupId)];
}

function withUnseenNodes(site: ClusterSite, places: HostWithCaller[]): Host[] {
  const hosts = places.map(({ host }) => host);
  return [...hosts, ...readUnseenNodes(site, hosts)];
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
    publicAccess: flag(vpcSetting('EndpointPublicAccess'), true),
    publicCidrs: publicCidrs.length > 0 ? publicCidrs : ['0.0.0.0/0'],
    isIpv6: setting(cluster, 'KubernetesNetworkConfig', 'IpFamily') === 'ipv6' || undefined,
    onOutpost: setting(cluster, 'OutpostConfig') !== undefined,
  };
}
