import { ClusterSite, membersOf, undecidedIfOptional } from './sites';
import { Caller, Feature } from '../../cluster/model';
import { answerOf } from '../../network/answer';
import { ANYTHING } from '../../network/unknown-text';
import { Resource } from '../template/model';
import { field, flag, items, text, texts, Value } from '../template/value';

/** The settings that we read from a launch template or a launch configuration. */
interface Launch {
  readonly groupIds: string[];
  readonly publicIp: Value;
  readonly userData: string;
}

export function readNodes(site: ClusterSite, clusterGroupId: string): Caller[] {
  const usesPodIdentity = membersOf(site, 'access').some(({ type }) => type === 'AWS::EKS::PodIdentityAssociation');
  const common = (group: Resource, { publicIp, userData }: Launch, features: Feature['kind'][] = []) => ({
    detail: group.name,
    ...undecidedIfOptional([group], site),
    publicIp: publicIp === undefined ? ('subnet-default' as const) : answerOf(flag(publicIp, false)),
    proxied: /https?[_-]proxy/i.test(userData),
    features: [...features, ...(usesPodIdentity ? ['pod-identity'] : [])].map((kind) => ({ kind }) as Feature),
  });

  const managed = membersOf(site, 'nodeGroup').map((group): Caller => {
    const launch = readLaunchTemplate(group, group.get('LaunchTemplate', 'Id') ?? group.get('LaunchTemplate', 'Name'));
    // EKS attaches the cluster's group only if the launch template names none.
    return {
      kind: 'managed-nodes',
      subnetIds: texts(group.get('Subnets')),
      groupIds: launch.groupIds.length > 0 ? launch.groupIds : [clusterGroupId],
      ...common(group, launch),
    };
  });
  const selfManaged = membersOf(site, 'autoScalingGroup').map((group): Caller => {
    const launch = readLaunch(group);
    const features: Feature['kind'][] = [];
    if ((group.definition.CreationPolicy as { ResourceSignal?: unknown } | undefined)?.ResourceSignal) features.push('signals');
    // The bootstrap script of Amazon Linux 2 asks EKS for the address of the API, unless the user data gives that address.
    if (
      /\/etc\/eks\/bootstrap\.sh [^$\n]*$/m.test(launch.userData) &&
      !/--apiserver-endpoint|APISERVER_ENDPOINT/.test(launch.userData)
    ) {
      features.push('describes-cluster');
    }
    return {
      kind: 'self-managed-nodes',
      subnetIds: texts(group.get('VPCZoneIdentifier')),
      groupIds: launch.groupIds.length > 0 ? launch.groupIds : [ANYTHING],
      ...common(group, launch, features),
    };
  });
  return [...managed, ...selfManaged];
}

const decoded = (userData: Value) => Buffer.from(text(userData) ?? '', 'base64').toString();

function readLaunch(group: Resource): Launch {
  const configuration = group.template.app.resource(group.get('LaunchConfigurationName'), 'AWS::AutoScaling::LaunchConfiguration');
  if (configuration) {
    return {
      groupIds: texts(configuration.get('SecurityGroups')),
      publicIp: configuration.get('AssociatePublicIpAddress'),
      userData: decoded(configuration.get('UserData')),
    };
  }
  const specification =
    group.get('LaunchTemplate') ?? group.get('MixedInstancesPolicy', 'LaunchTemplate', 'LaunchTemplateSpecification');
  return readLaunchTemplate(group, field(specification, 'LaunchTemplateId') ?? field(specification, 'LaunchTemplateName') ?? ANYTHING);
}

function readLaunchTemplate({ template: { app } }: Resource, idOrName: Value): Launch {
  const launchTemplate =
    app.resource(idOrName, 'AWS::EC2::LaunchTemplate') ??
    app.where('AWS::EC2::LaunchTemplate', 'LaunchTemplateName', text(idOrName) ?? ANYTHING)[0];
  const data = launchTemplate ? launchTemplate.get('LaunchTemplateData') : idOrName && ANYTHING;
  const [networkInterface] = items(field(data, 'NetworkInterfaces'));
  return {
    groupIds: texts(
      field(networkInterface, 'Groups') ?? field(data, 'SecurityGroupIds') ?? (field(data, 'SecurityGroups') && ANYTHING),
    ),
    publicIp: field(networkInterface, 'AssociatePublicIpAddress'),
    userData: decoded(field(data, 'UserData')),
  };
}
