// Looks closer at each group: its image, user data, console, role and failed launches. One instance stands for its whole group.
import { Activity, DescribeLaunchConfigurationsCommand, DescribeScalingActivitiesCommand } from '@aws-sdk/client-auto-scaling';
import {
  DescribeImagesCommand, DescribeInstanceAttributeCommand, DescribeLaunchTemplateVersionsCommand, GetConsoleOutputCommand,
} from '@aws-sdk/client-ec2';
import { factsOfUserData, signsInConsole } from './boot-facts';
import { Calls } from './calls';
import { hasNeverJoined, isFailing, lacksInstances, publicIpOf } from '../groups';
import { ClusterFacts, Group, Instance, LaunchNetworking, ScalingGroup } from '../model';
import { timeOf } from './read-eks';
import { readRoleOfProfile } from './read-iam';
import { allPages } from '../../aws/sdk';
import { Image } from '../../cluster/boot/fit';
import { chunksOf, unique } from '../../util/collections';

/** @param needsRole Whether a rule will ask about the role of the group's instances. */
export async function inspectGroups(calls: Calls, cluster: ClusterFacts, groups: Group[], needsRole: (group: Group) => boolean): Promise<Group[]> {
  const images = readImages(calls, unique(groups.filter(({ image }) => !image).flatMap((group) => sampleOf(group)?.imageId ?? [])));
  return Promise.all(groups.map((group) => inspect(calls, cluster, group, images, !group.roleArn && needsRole(group))));
}

/** The instance that says most: one that never joined, else one that is failing, and of those the oldest, whose console is the fullest. */
function sampleOf({ members }: Group): Instance | undefined {
  const rank = (member: Group['members'][number]) => Number(hasNeverJoined(member)) * 2 + Number(isFailing(member));
  return members.filter(({ instance }) => instance)
    .sort((a, b) => rank(b) - rank(a) || a.instance!.launchedAt - b.instance!.launchedAt)
    .at(0)?.instance;
}

async function inspect(calls: Calls, cluster: ClusterFacts, group: Group, images: Promise<Map<string, Image>>, readsRole: boolean): Promise<Group> {
  // AWS writes the user data of Auto Mode.
  if (group.kind === 'auto-mode') return group;
  const { scalingGroup, members, lostInstances } = group;
  const sample = sampleOf(group);
  const unjoined = members.some(hasNeverJoined) ? sample : lostInstances?.[0];
  const [source, consoleOutput, role, launchError] = await Promise.all([
    sample ? readUserData(calls, sample.id) : scalingGroup && readLaunchSettings(calls, scalingGroup),
    unjoined && readConsole(calls, unjoined.id),
    sample && readsRole ? readRoleOfProfile(calls, sample.profileArn) : undefined,
    scalingGroup && lacksInstances(group) ? readLaunchError(calls, scalingGroup.name) : undefined,
  ]);
  const image = group.image ?? (sample?.isWindows ? 'windows' : (await images).get(sample?.imageId ?? ''));
  return {
    ...group,
    sampleId: (unjoined ?? sample)?.id,
    image,
    launch: source?.launch ?? group.launch,
    userData: source ? factsOfUserData(source.userData, image, cluster) : undefined,
    consoleSigns: consoleOutput?.output ? signsInConsole(consoleOutput.output) : undefined,
    lacksLatestConsole: consoleOutput ? !consoleOutput.isLatest : undefined,
    roleArn: group.roleArn ?? role ?? undefined,
    lacksRole: role === null,
    launchError,
  };
}

/** The names of the images that AWS makes for EKS. */
const IMAGE_NAMES: [RegExp, Image][] = [
  [/^amazon-eks-node-al2023-/, 'al2023'],
  [/^amazon-eks-(gpu-|arm64-)?node-\d/, 'al2'],
  [/^bottlerocket-aws-k8s-/, 'bottlerocket'],
];

/** A filter, unlike a list of IDs, does not fail the call if one image is gone. It leaves out deprecated images unless we ask. */
async function readImages(calls: Calls, imageIds: string[]): Promise<Map<string, Image>> {
  const answers = await Promise.all(chunksOf(imageIds, 200).map((Values) => calls.ask('ec2:DescribeImages', () =>
    calls.ec2.send(new DescribeImagesCommand({ Filters: [{ Name: 'image-id', Values }], IncludeDeprecated: true })))));
  return new Map(answers.flatMap((answer) => answer?.Images ?? []).map(({ ImageId = '', Name = '', ImageOwnerAlias, Public }) => {
    // A private image with such a name is someone's own build, which may have baked its settings in.
    const isOfAws = ImageOwnerAlias === 'amazon' || Public === true;
    return [ImageId, IMAGE_NAMES.find(([pattern]) => isOfAws && pattern.test(Name))?.[1] ?? 'other'];
  }));
}

interface Source {
  /** In base64. */
  readonly userData: string;
  readonly launch?: LaunchNetworking;
}

function readUserData(calls: Calls, InstanceId: string) {
  return calls.ask('ec2:DescribeInstanceAttribute', async (): Promise<Source> => {
    const { UserData } = await calls.ec2.send(new DescribeInstanceAttributeCommand({ InstanceId, Attribute: 'userData' }));
    return { userData: UserData?.Value ?? '' };
  });
}

/** The stored output can be empty for 20 minutes. Only an instance of Nitro has the latest. */
function readConsole(calls: Calls, InstanceId: string) {
  return calls.ask('ec2:GetConsoleOutput', async () => {
    const read = async (Latest?: true) =>
      ({ output: (await calls.ec2.send(new GetConsoleOutputCommand({ InstanceId, Latest }))).Output, isLatest: Latest });
    return read(true).catch((error: Error) => (error.name === 'UnsupportedOperation' ? read() : Promise.reject(error)));
  });
}

async function readLaunchSettings(calls: Calls, { template, configurationName }: ScalingGroup): Promise<Source | null | undefined> {
  if (template) {
    return calls.ask('ec2:DescribeLaunchTemplateVersions', async () => {
      const which = template.id ? { LaunchTemplateId: template.id } : { LaunchTemplateName: template.name };
      const Versions = [template.version ?? '$Default'];
      const pages = await allPages((page) => calls.ec2.send(new DescribeLaunchTemplateVersionsCommand({ ...page, ...which, Versions })));
      const version = pages.flatMap((page) => page.LaunchTemplateVersions ?? []).at(0);
      const { UserData = '', SecurityGroupIds = [], NetworkInterfaces: [first] = [] } = version?.LaunchTemplateData ?? {};
      return { userData: UserData, launch: { groupIds: first?.Groups ?? SecurityGroupIds, publicIp: publicIpOf(first?.AssociatePublicIpAddress) } };
    });
  }
  return configurationName === undefined ? undefined : calls.ask('autoscaling:DescribeLaunchConfigurations', async () => {
    const pages = await allPages((page) =>
      calls.autoScaling.send(new DescribeLaunchConfigurationsCommand({ ...page, LaunchConfigurationNames: [configurationName] })));
    const { UserData = '', SecurityGroups = [], AssociatePublicIpAddress } = pages.flatMap((page) => page.LaunchConfigurations ?? []).at(0) ?? {};
    return { userData: UserData, launch: { groupIds: SecurityGroups, publicIp: publicIpOf(AssociatePublicIpAddress) } };
  });
}

const isEndedLaunch = ({ Description = '', StatusCode }: Activity) =>
  Description.startsWith('Launching') && ['Successful', 'Failed', 'Cancelled'].includes(StatusCode ?? '');

/** Only the latest launch that has ended counts, because an older failure may be cured. The latest activities come first, but a page may be short. */
function readLaunchError(calls: Calls, AutoScalingGroupName: string): Promise<string | null | undefined> {
  return calls.ask('autoscaling:DescribeScalingActivities', async () => {
    const pages = await allPages(
      (page) => calls.autoScaling.send(new DescribeScalingActivitiesCommand({ ...page, AutoScalingGroupName })),
      ({ Activities = [] }) => Activities.some(isEndedLaunch),
    );
    const [latest] = pages.flatMap((page) => page.Activities ?? []).filter(isEndedLaunch).sort((a, b) => timeOf(b.StartTime) - timeOf(a.StartTime));
    return !latest || latest.StatusCode === 'Successful' ? null : latest.StatusMessage ?? latest.Description ?? '';
  });
}
