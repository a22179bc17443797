// Reads managed node groups, self-managed ones and Auto Mode, each both as a host of pods and as a caller.
import * as cxapi from 'aws-cdk-lib/cx-api';
import { cniOf } from './cni';
import { Launch, readLaunch, readLaunchTemplate } from './launch';
import { proxyIn } from './proxy';
import { ClusterSite, existenceOf, membersOf, setting, undecidedIfOptional } from './sites';
import { AutoMode, NodeGroup } from '../../cluster/contents';
import { Caller, Feature } from '../../cluster/model';
import { Taint } from '../../cluster/taints';
import { answerOf } from '../../network/answer';
import { ANYTHING, isKnown } from '../../network/unknown-text';
import { matches } from '../../network/wildcards';
import { isDefaultCapacity, readerOf } from '../cdk-internals';
import { Resource } from '../template/model';
import { field, flag, isUnknown, items, known, text, texts } from '../template/value';

interface Nodes {
  readonly host: NodeGroup | AutoMode;
  /** Absent if we cannot tell in which subnets the nodes run. */
  readonly caller?: Caller;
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
  ({ kind: 'nodes' as const, id: group.id, name: group.name, reader: readerOf(group.construct), exists: existenceOf(group, site), ...cniOf(group, site) });

function asCaller(group: Resource, site: ClusterSite, { publicIp, userData }: Launch) {
  const proxy = proxyIn(userData);
  return {
    detail: group.name,
    ...undecidedIfOptional([group], site),
    publicIp: publicIp === undefined ? ('subnet-default' as const) : answerOf(flag(publicIp, false)),
    ...proxy,
    // A script can derive the HTTPS proxy from the HTTP one in ways that we cannot read.
    ...proxy.hasOnlyHttpProxy && { undecided: true },
    reader: readerOf(group.construct),
    startedBy: [group.id],
  };
}

const hasWindowsScript = ({ userData }: Launch) => /<powershell>|Start-EKSBootstrap/i.test(userData);

function readManagedGroup(group: Resource, site: ClusterSite, clusterGroupId: string, features: Feature[]): Nodes {
  const launch = readLaunchTemplate(group, group.get('LaunchTemplate', 'Id') ?? group.get('LaunchTemplate', 'Name'));
  const imageType = group.text('AmiType');
  return {
    host: {
      ...asHost(group, site),
      isManaged: true,
      isWindows: hasWindowsScript(launch) ? 'yes' : matches('WINDOWS*', imageType ?? ''),
      taints: managedTaints(group, launch),
      imageType: hasImageOfOldCdk(group) ? undefined : known(imageType),
      isDefaultCapacity: isDefaultCapacity(group.construct),
      version: group.text('Version'),
    },
    caller: {
      kind: 'managed-nodes',
      subnetIds: texts(group.get('Subnets')),
      // EKS attaches the cluster security group only if the launch template names no group.
      groupIds: launch.groupIds.length > 0 ? launch.groupIds : [clusterGroupId],
      ...asCaller(group, site, launch),
      features,
    },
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
  // The bootstrap script of Amazon Linux 2 asks EKS for the address of the API, unless the user data gives that address.
  const runsBootstrap = /\/etc\/eks\/bootstrap\.sh [^$\n]*$/m.test(launch.userData);
  if (runsBootstrap && !/--apiserver-endpoint|APISERVER_ENDPOINT/.test(launch.userData)) features.push({ kind: 'describes-cluster' });
  return {
    host: { ...asHost(group, site), isManaged: false, isWindows: answerOf(hasWindowsScript(launch)), taints: taintsIn(launch) },
    caller: {
      kind: 'self-managed-nodes',
      subnetIds: texts(group.get('VPCZoneIdentifier')),
      groupIds: launch.groupIds.length > 0 ? launch.groupIds : [ANYTHING],
      ...asCaller(group, site, launch),
      features: [...features, ...common],
    },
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

/** The EKS API has its own spelling of the effects. The third effect, PreferNoSchedule, keeps no pod out. */
const EFFECTS: Record<string, string | undefined> = { NO_SCHEDULE: 'NoSchedule', NO_EXECUTE: 'NoExecute' };

function managedTaints(group: Resource, launch: Launch): Taint[] | undefined {
  const [listed, registered] = [items(group.get('Taints')), taintsIn(launch)];
  if (!registered || listed.some((taint) => isUnknown(field(taint, 'Effect')))) return undefined;
  return [...registered, ...listed.flatMap((taint) => {
    const [key = '', value = '', effect = ''] = ['Key', 'Value', 'Effect'].map((name) => text(field(taint, name)));
    return EFFECTS[effect] ? [{ key, value, effect: EFFECTS[effect] }] : [];
  })];
}

/** We read the taints that the user data gives to the kubelet as a flag. If it mentions taints in any other way, they are unknown. */
function taintsIn({ userData }: Launch): Taint[] | undefined {
  const script = userData.replace(/^\s*#.*/gm, '');
  const list = /--register-with-taints[= ]["']?([^\s"']*)/.exec(script)?.[1];
  if (list === undefined) return /taint/i.test(script) ? undefined : [];
  if (!isKnown(list) || list.includes('$')) return undefined;
  return [...list.matchAll(/([^,=:]+)=?([^,:]*):(NoSchedule|NoExecute)/g)].map(([, key, value, effect]) => ({ key, value, effect }));
}
