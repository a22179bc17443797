// Reads the launch template or launch configuration of a group of nodes.
import { readUserData, UserData } from '../../cluster/boot/user-data';
import { ANYTHING } from '../../network/unknown-text';
import { Resource } from '../template/model';
import { field, items, text, texts, Value } from '../template/value';

export interface Launch {
  /** The launch template, if the app defines it. */
  readonly template?: Resource;
  /** The launch template or the launch configuration, if the app defines it. */
  readonly source?: Resource;
  readonly imageId: Value;
  /** Its name or its ARN. */
  readonly instanceProfile: Value;
  readonly groupIds: string[];
  readonly publicIp: Value;
  /** Absent if only a deployment will know it. */
  readonly userData?: UserData;
}

const userDataIn = (value: Value) => readUserData(text(value) ?? '');

export const isManaged = ({ type }: Resource): boolean => type === 'AWS::EKS::Nodegroup';

export function readLaunch(group: Resource): Launch {
  if (isManaged(group)) return readLaunchTemplate(group, group.get('LaunchTemplate', 'Id') ?? group.get('LaunchTemplate', 'Name'));
  const configuration = group.template.app.resource(group.get('LaunchConfigurationName'), 'AWS::AutoScaling::LaunchConfiguration');
  if (configuration) {
    return {
      source: configuration,
      imageId: configuration.get('ImageId'),
      instanceProfile: configuration.get('IamInstanceProfile'),
      groupIds: texts(configuration.get('SecurityGroups')),
      publicIp: configuration.get('AssociatePublicIpAddress'),
      userData: userDataIn(configuration.get('UserData')),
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
    template: launchTemplate,
    source: launchTemplate,
    imageId: field(data, 'ImageId'),
    instanceProfile: field(data, 'IamInstanceProfile', 'Arn') ?? field(data, 'IamInstanceProfile', 'Name'),
    groupIds: texts(
      field(networkInterface, 'Groups') ?? field(data, 'SecurityGroupIds') ?? (field(data, 'SecurityGroups') && ANYTHING),
    ),
    publicIp: field(networkInterface, 'AssociatePublicIpAddress'),
    userData: userDataIn(field(data, 'UserData')),
  };
}
