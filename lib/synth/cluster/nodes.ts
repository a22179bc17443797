// Reads managed node groups, self-managed ones and Auto Mode, each both as a host of pods and as a caller.
import * as cxapi from 'aws-cdk-lib/cx-api';
import { cniOf } from './cni';
import { Launch, readLaunch } from './launch';
import { taintsOf } from './node-taints';
import { ClusterSite, existenceOf, membersOf, setting, undecidedIfOptional } from './sites';
import { describesCluster, GIVES_API_ADDRESS, isForWindows, proxyOf } from '../../cluster/boot/user-data';
import { AutoMode, NodeGroup } from '../../cluster/contents';
import { Caller, Feature } from '../../cluster/model';
import { proxyIn } from '../../cluster/proxy';
import { answerOf } from '../../network/answer';
import { Named } from '../../network/model';
import { ANYTHING, isKnown } from '../../network/unknown-text';
import { matches } from '../../network/wildcards';
import { isDefaultCapacity, audienceOf } from '../cdk-internals';
import { orderOf } from '../deploy/order';
import { Resource } from '../template/model';
import { flag, integer, known, texts } from '../template/value';
import { namedIn } from '../vpc/reading';

interface Nodes {
  readonly host: NodeGroup | AutoMode;
  /** Absent if we cannot tell in which subnets the nodes run. */
  readonly caller?: Caller;
  /** The same nodes as the repair serves them, if that differs. */
  readonly standbyCaller?: Caller;
}

export function readNodes(site: ClusterSite, clusterGroupId: string): Nodes[] {
  const usesPodIdentity = membersOf(site, 'access').some(({ type }) => type === 'AWS::EKS::PodIdentityAssociation');
  const features: Feature[] = usesPodIdentity ? [{ kind: 'pod-identity' }] : [];
  return [
    ...membersOf(site, 'nodeGroup').map((group) => readManagedGroup(group, site, clusterGroupId, features)),
    ...membersOf(site, 'autoScalingGroup').map((group) => readSelfManagedGroup(group, site, features)),
    ...readAutoMode(site, clusterGroupId, features),
  ];
}

const asHost = (group: Resource, site: ClusterSite) =>
  ({ kind: 'nodes' as const, id: group.id, name: group.name, audience: audienceOf(group.construct), exists: existenceOf(group, site), ...cniOf(group, site) });

/**
 * The checks go by the proxy that the node would get. The repair is more careful, because deployed endpoints rest on it. It ignores a
 * proxy that is only in encoded text, and for one that is only mentioned it adds no endpoint on a guess.
 * @param standby The features that only the repair serves.
 */
function asCallers(
  group: Resource, site: ClusterSite, { publicIp, userData }: Launch, own: Caller, standby: Feature[] = [],
): Omit<Nodes, 'host'> {
  const direct: Caller = {
    ...own,
    detail: group.name,
    ...undecidedIfOptional([group], site),
    publicIp: publicIp === undefined ? 'subnet-default' : answerOf(flag(publicIp, false)),
    audience: audienceOf(group.construct),
    startedBy: [group.id],
  };
  const proxy = userData ? proxyOf(userData) : {};
  const hasProxy = Boolean(proxy.proxied || proxy.hasOnlyHttpProxy);
  const namesProxy = Object.keys(proxyIn(userData?.bytes.toString() ?? '')).length > 0;
  const caller: Caller = {
    ...direct,
    ...proxy,
    // A script can derive the HTTPS proxy from the HTTP one in ways that we cannot read.
    ...proxy.hasOnlyHttpProxy && { undecided: true },
    ...namesProxy && !hasProxy && { repairsOnlyBlocked: true },
  };
  const isProxyEncoded = hasProxy && !namesProxy;
  if (!isProxyEncoded && standby.length === 0) return { caller };
  return { caller, standbyCaller: { ...isProxyEncoded ? direct : caller, features: [...own.features ?? [], ...standby] } };
}

/** The launch template that leaves out the cluster security group, if it can refer to that group without a cycle. */
function templateLackingClusterGroup({ template, groupIds }: Launch, { resource: cluster }: ClusterSite): Named | undefined {
  if (!cluster || template?.template !== cluster.template || groupIds.length === 0) return undefined;
  const { app } = cluster.template;
  const isLacking = !groupIds.includes(cluster.attribute('ClusterSecurityGroupId')) && !orderOf(app).waitsFor(cluster, template);
  return isLacking ? namedIn(app, template.id) : undefined;
}

const hasWindowsScript = ({ userData }: Launch) => userData !== undefined && isForWindows(userData);

function readManagedGroup(group: Resource, site: ClusterSite, clusterGroupId: string, features: Feature[]): Nodes {
  const launch = readLaunch(group);
  const imageType = group.text('AmiType');
  return {
    host: {
      ...asHost(group, site),
      isManaged: true,
      isWindows: hasWindowsScript(launch) ? 'yes' : matches('WINDOWS*', imageType ?? ''),
      taints: taintsOf(group, launch, site),
      // A group that starts with no nodes gets some only if an autoscaler runs somewhere else.
      ...group.get('ScalingConfig', 'DesiredSize') === '0' && { exists: 'maybe' },
      imageType: hasImageOfOldCdk(group) ? undefined : known(imageType),
      instanceTypes: texts(group.get('InstanceTypes')),
      maxSize: integer(group.get('ScalingConfig', 'MaxSize')),
      templateLackingClusterGroup: templateLackingClusterGroup(launch, site),
      isDefaultCapacity: isDefaultCapacity(group.construct),
      version: group.text('Version'),
    },
    ...asCallers(group, site, launch, {
      kind: 'managed-nodes',
      subnetIds: texts(group.get('Subnets')),
      // EKS attaches the cluster security group only if the launch template names no group.
      groupIds: launch.groupIds.length > 0 ? launch.groupIds : [clusterGroupId],
      features,
    }),
  };
}

/**
 * Before aws-cdk-lib had this feature flag, it gave every default capacity Amazon Linux 2, and no prop could change that. A warning would
 * fail `cdk synth --strict` for every such app, so these groups get a note.
 */
export const hasImageOfOldCdk = (group: Resource): boolean => isDefaultCapacity(group.construct)
  && group.text('AmiType')?.startsWith('AL2_') === true
  && !Object.values<unknown>(cxapi).includes('@aws-cdk/aws-eks:defaultToAL2023');

function readSelfManagedGroup(group: Resource, site: ClusterSite, common: Feature[]): Nodes {
  const launch = readLaunch(group);
  const features: Feature[] = [];
  if ((group.definition.CreationPolicy as { ResourceSignal?: unknown } | undefined)?.ResourceSignal) features.push({ kind: 'signals' });
  const asksEks = launch.userData ? describesCluster(launch.userData) : 'no';
  // Deployed endpoints rest on this test of the plain text. So the repair serves every line that it matches, and for another need makes no guess.
  const plainText = launch.userData?.bytes.toString() ?? '';
  const looksLikeIt = /\/etc\/eks\/bootstrap\.sh [^$\n]*$/m.test(plainText) && !GIVES_API_ADDRESS.test(plainText);
  if (asksEks !== 'no') {
    features.push({ kind: 'describes-cluster', undecided: asksEks === 'maybe' || undefined, repairsOnlyBlocked: !looksLikeIt || undefined });
  }
  return {
    host: {
      ...asHost(group, site),
      isManaged: false,
      isWindows: answerOf(hasWindowsScript(launch)),
      taints: taintsOf(group, launch, site),
      maxSize: integer(group.get('MaxSize')),
      templateLackingClusterGroup: templateLackingClusterGroup(launch, site),
    },
    ...asCallers(group, site, launch, {
      kind: 'self-managed-nodes',
      subnetIds: texts(group.get('VPCZoneIdentifier')),
      groupIds: launch.groupIds.length > 0 ? launch.groupIds : [ANYTHING],
      features: [...features, ...common],
    }, looksLikeIt && asksEks === 'no' ? [{ kind: 'describes-cluster' }] : []),
  };
}

/** The built-in pools launch nodes in the cluster's own subnets, public ones included: https://docs.aws.amazon.com/eks/latest/userguide/auto-networking.html */
function readAutoMode({ resource }: ClusterSite, clusterGroupId: string, features: Feature[]): Nodes[] {
  const isEnabled = flag(resource && setting(resource, 'ComputeConfig', 'Enabled'), false);
  if (!resource || isEnabled === false) return [];
  const pools = texts(setting(resource, 'ComputeConfig', 'NodePools'));
  const caller: Caller = {
    kind: 'auto-mode-nodes',
    subnetIds: texts(setting(resource, 'ResourcesVpcConfig', 'SubnetIds')),
    groupIds: [clusterGroupId],
    publicIp: 'subnet-default',
    features,
    repairsOnlyBlocked: true,
    startedBy: [resource.id],
  };
  const host: AutoMode = { kind: 'auto-mode', id: resource.id, name: 'Auto Mode', exists: answerOf(isEnabled), pools };
  return [{ host, caller: isEnabled && pools.some(isKnown) ? caller : undefined }];
}
