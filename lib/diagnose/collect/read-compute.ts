// Reads the Auto Scaling groups and the instances of a cluster, in a few calls however many there are.
import { AutoScalingGroup, DescribeAutoScalingGroupsCommand } from '@aws-sdk/client-auto-scaling';
import { DescribeInstancesCommand, Filter, Instance as Ec2Instance } from '@aws-sdk/client-ec2';
import { Calls } from './calls';
import { Instance, ScalingGroup } from '../model';
import { timeOf } from './read-eks';
import { podInterfacesOf } from './read-interfaces';
import { allPages } from '../../aws/sdk';
import { byId, chunksOf } from '../../util/collections';

export interface TaggedGroup extends ScalingGroup {
  readonly createdAt: number;
  readonly desired: number;
  readonly subnetIds: string[];
  /** The instances that should be nodes, which those that are leaving or in a warm pool should not. */
  readonly instanceIds: string[];
}

export interface Compute {
  readonly scalingGroups?: TaggedGroup[];
  /** The instances that run, or are about to. */
  readonly instances?: Instance[];
  /** The instances that are stopping or have ended, whose nodes may linger in Kubernetes. */
  readonly ended?: Instance[];
}

/** Larger pages take longer to parse than they save. EC2 allows 200 values in one filter. */
const PAGE_SIZE = 200;

/** Instances and groups of a cluster have this tag, managed ones too. Auto Mode has one of its own. */
export const clusterTag = (clusterName: string): string => `kubernetes.io/cluster/${clusterName}`;
export const AUTO_MODE_TAG = 'eks:eks-cluster-name';

/** EKS puts this tag on an instance once it has registered, whether or not it is Ready. It may come late, so its absence says nothing. */
export const JOINED_TAG = 'aws:eks:cluster-name';

export async function readCompute(calls: Calls, clusterName: string, isAutoMode: boolean): Promise<Compute> {
  const byTag = { Name: 'tag-key', Values: [clusterTag(clusterName)] };
  const [scalingGroups, tagged, ofAutoMode] = await Promise.all([
    readScalingGroups(calls, byTag),
    readInstances(calls, byTag),
    isAutoMode ? readInstances(calls, { Name: `tag:${AUTO_MODE_TAG}`, Values: [clusterName] }, true) : [],
  ]);
  if (!tagged || !ofAutoMode) return { scalingGroups };

  // A group need not pass its tags on to its instances.
  const found = byId([...tagged, ...ofAutoMode]);
  const untaggedIds = (scalingGroups ?? []).flatMap(({ instanceIds }) => instanceIds).filter((id) => !found.has(id));
  const untagged = await Promise.all([
    ...chunksOf(untaggedIds, PAGE_SIZE).map((Values) => readInstances(calls, { Name: 'instance-id', Values })),
    // Nodes can work without the cluster's tag, so we ask in another way before we say that there are none.
    tagged.some(({ isRunning }) => isRunning) ? [] : readInstances(calls, { Name: `tag:${JOINED_TAG}`, Values: [clusterName] }),
  ]);
  if (untagged.includes(undefined)) return { scalingGroups };
  const all = [...byId([...found.values(), ...untagged.flatMap((some) => some ?? [])]).values()];
  return { scalingGroups, instances: all.filter(({ isRunning }) => isRunning), ended: all.filter(({ isRunning }) => !isRunning) };
}

async function readScalingGroups(calls: Calls, filter: Filter): Promise<TaggedGroup[] | undefined> {
  const pages = await calls.ask('autoscaling:DescribeAutoScalingGroups', () =>
    allPages((page) => calls.autoScaling.send(new DescribeAutoScalingGroupsCommand({ ...page, Filters: [filter], MaxRecords: 100 }))));
  // A group has a status only while it is being deleted.
  return pages?.flatMap((page) => page.AutoScalingGroups ?? []).filter(({ Status }) => !Status).map(toScalingGroup);
}

function toScalingGroup(group: AutoScalingGroup): TaggedGroup {
  const template = group.LaunchTemplate ?? group.MixedInstancesPolicy?.LaunchTemplate?.LaunchTemplateSpecification;
  return {
    name: group.AutoScalingGroupName ?? '',
    createdAt: timeOf(group.CreatedTime),
    // With weights, or with a capacity in vCPUs or memory, the number does not count instances. At least one is then wanted.
    desired: countsInstances(group) ? group.DesiredCapacity ?? 0 : Math.min(group.DesiredCapacity ?? 0, 1),
    subnetIds: group.VPCZoneIdentifier?.split(',').map((id) => id.trim()).filter(Boolean) ?? [],
    isLaunchSuspended: group.SuspendedProcesses?.some(({ ProcessName }) => ProcessName === 'Launch') ?? false,
    template: template && { id: template.LaunchTemplateId, name: template.LaunchTemplateName, version: template.Version },
    configurationName: group.LaunchConfigurationName,
    instanceIds: (group.Instances ?? []).filter(({ LifecycleState = '' }) => /^(InService|Pending)/.test(LifecycleState)).flatMap(({ InstanceId }) => InstanceId ?? []),
  };
}

const countsInstances = ({ DesiredCapacityType = 'units', MixedInstancesPolicy }: AutoScalingGroup) =>
  DesiredCapacityType === 'units' && !MixedInstancesPolicy?.LaunchTemplate?.Overrides?.some(({ WeightedCapacity = '1' }) => WeightedCapacity !== '1');

/** An account may hide the instances that Auto Mode manages. */
async function readInstances(calls: Calls, filter: Filter, IncludeManagedResources?: boolean): Promise<Instance[] | undefined> {
  const pages = await calls.ask('ec2:DescribeInstances', () => allPages(async (page) => {
    const command = new DescribeInstancesCommand({ ...page, Filters: [filter], IncludeManagedResources, MaxResults: PAGE_SIZE });
    const { Reservations = [], NextToken } = await calls.ec2.send(command);
    return { instances: Reservations.flatMap(({ Instances = [] }) => Instances).map(toInstance), NextToken };
  }));
  return pages?.flatMap(({ instances }) => instances);
}

/** EC2 gives the time only inside a sentence, such as "User initiated (2026-01-01 10:00:00 GMT)". */
function endingOf({ State, StateReason, StateTransitionReason = '' }: Ec2Instance): Instance['ending'] {
  if (State?.Name !== 'terminated' && State?.Name !== 'shutting-down') return undefined;
  const [, day, time] = /\((\S+) (\S+) GMT\)/.exec(StateTransitionReason) ?? [];
  return { code: StateReason?.Code ?? '', message: StateReason?.Message ?? '', at: Date.parse(`${day}T${time}Z`) || undefined };
}

/** The hop limit holds only for the token of IMDSv2. */
function metadataHopsOf({ MetadataOptions: options }: Ec2Instance): number | undefined {
  if (options?.HttpEndpoint === 'disabled') return 0;
  return options?.HttpTokens === 'optional' ? undefined : options?.HttpPutResponseHopLimit;
}

const toInstance = (instance: Ec2Instance): Instance => ({
  id: instance.InstanceId ?? '',
  isRunning: ['pending', 'running'].includes(instance.State?.Name ?? ''),
  launchedAt: timeOf(instance.LaunchTime),
  ending: endingOf(instance),
  vpcId: instance.VpcId,
  subnetId: instance.SubnetId,
  groupIds: (instance.SecurityGroups ?? []).flatMap(({ GroupId }) => GroupId ?? []).sort(),
  hasPublicIp: Boolean(instance.PublicIpAddress),
  metadataHops: metadataHopsOf(instance),
  podInterfaces: podInterfacesOf(instance),
  imageId: instance.ImageId,
  isWindows: instance.Platform?.toLowerCase() === 'windows',
  profileArn: instance.IamInstanceProfile?.Arn,
  tags: Object.fromEntries((instance.Tags ?? []).map(({ Key, Value }) => [Key, Value])),
});
