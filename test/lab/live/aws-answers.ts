// Answers the calls about a live cluster that moto lacks or gets wrong, from the plain data of a `LiveAccount`. Every list is paged.
import { answer, Answer, jsonAnswer, jsonRefusal, LabEc2, refusal, xmlRefusal } from '../moto-ec2';

const escaped = (value) => String(value).replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);

/** @param item What EC2, or else the query protocol, calls an item of a list. */
function xmlOf(value, item: 'item' | 'member'): string {
  if (Array.isArray(value)) return value.map((one) => `<${item}>${xmlOf(one, item)}</${item}>`).join('');
  if (value instanceof Date) return value.toISOString();
  if (typeof value !== 'object') return escaped(value);
  return Object.entries(value).filter(([, inner]) => inner !== undefined).map(([name, inner]) => `<${name}>${xmlOf(inner, item)}</${name}>`).join('');
}

const ec2 = (body: object) => answer(xmlOf(body, 'item'));
const query = (action: string, body: object): Answer =>
  ({ status: 200, xml: xmlOf({ [`${action}Response`]: { [`${action}Result`]: body } }, 'member') });

/** The first page is empty, which AWS allows, if the account is told to have small pages. */
function pageOf<T>(items: T[], token: string | null, size: number, isSmall: boolean): [T[], string | undefined] {
  if (isSmall && token === null) return [[], '0'];
  const end = Number(token ?? 0) + (isSmall ? 1 : size);
  return [items.slice(Number(token ?? 0), end), end < items.length ? String(end) : undefined];
}

function filtersOf(parameters: URLSearchParams): [string, string[]][] {
  return [...parameters].filter(([key]) => /^Filter.*\.Name$/.test(key))
    .map(([key, name]) => [name, [...parameters].filter(([other]) => other.startsWith(`${key.slice(0, -4)}Value`)).map(([, value]) => value)]);
}

const passes = ({ id, state, tags }, parameters: URLSearchParams) => filtersOf(parameters).every(([name, values]) => {
  const own = { 'tag-key': Object.keys(tags), 'instance-id': [id], 'instance-state-name': [state] }[name] ?? [tags[name.replace('tag:', '')]];
  return own.some((value) => values.includes(value));
});

export function serveAccount(aws: LabEc2, account) {
  const inEks = (respond: (parameters: URLSearchParams) => object | undefined) => (parameters: URLSearchParams, moto) => {
    const body = [account.cluster.name, ''].includes(parameters.get('cluster')) ? respond(parameters) : undefined;
    const inSeconds = JSON.parse(JSON.stringify(body ?? {}, function (key, value) { return this[key] instanceof Date ? this[key] / 1000 : value; }));
    return body ? jsonAnswer(inSeconds) : jsonRefusal(404, 'ResourceNotFoundException')(parameters, moto);
  };
  aws.intercept('ListClusters', inEks(() => ({ clusters: [account.cluster.name] })));
  aws.intercept('DescribeCluster', inEks(() => ({ cluster: account.cluster })));
  for (const [many, one, listKey, itemKey, items] of [
    ['Nodegroups', 'Nodegroup', 'nodegroups', 'nodegroup', account.nodegroups],
    ['FargateProfiles', 'FargateProfile', 'fargateProfileNames', 'fargateProfile', account.profiles],
    ['Addons', 'Addon', 'addons', 'addon', account.addons],
    ['AccessEntries', 'AccessEntry', 'accessEntries', 'accessEntry', account.entries],
  ]) {
    aws.intercept(`List${many}`, (parameters, moto) => {
      if (one === 'AccessEntry' && account.cluster.accessConfig.authenticationMode === 'CONFIG_MAP') return jsonRefusal(400, 'InvalidRequestException')(parameters, moto);
      const [names, nextToken] = pageOf(Object.keys(items), parameters.get('nextToken'), 100, account.hasSmallPages);
      return inEks(() => ({ [listKey]: names, nextToken }))(parameters, moto);
    });
    aws.intercept(`Describe${one}`, inEks((parameters) => items[parameters.get('item')!] && { [itemKey]: items[parameters.get('item')!] }));
  }

  aws.intercept('ListPodIdentityAssociations', inEks((parameters) =>
    ({ associations: account.associations.filter(({ serviceAccount }) => serviceAccount === parameters.get('serviceAccount')) })));
  aws.intercept('DescribePodIdentityAssociation', inEks((parameters) =>
    ({ association: account.associations.find(({ associationId }) => associationId === parameters.get('item')) })));

  const instanceIn = (parameters) => account.instances.find(({ id }) => id === parameters.get('InstanceId'));
  aws.intercept('DescribeInstances', (parameters) => {
    const matching = account.instances.filter((instance) => passes(instance, parameters));
    const [instances, nextToken] = pageOf<any>(matching, parameters.get('NextToken'), Number(parameters.get('MaxResults')), account.hasSmallPages);
    return ec2({ reservationSet: instances.map((instance) => ({ instancesSet: [describeInstance(instance)] })), nextToken });
  });
  aws.intercept('DescribeNetworkInterfaces', (parameters) => {
    const wanted = new Map(filtersOf(parameters)).get('addresses.private-ip-address')!;
    const interfaces = account.podInterfaces.filter(({ address }) => wanted.includes(address)).map(({ address, subnetId, groupId }) =>
      ({ subnetId, groupSet: [{ groupId }], privateIpAddressesSet: [{ privateIpAddress: address, primary: true }] }));
    const [networkInterfaceSet, nextToken] = pageOf(interfaces, parameters.get('NextToken'), 200, account.hasSmallPages);
    return ec2({ networkInterfaceSet, nextToken });
  });
  aws.intercept('DescribeInstanceAttribute', (parameters, moto) => (instanceIn(parameters)
    ? ec2({ userData: { value: Buffer.from(instanceIn(parameters).userData).toString('base64') || undefined } })
    : refusal(400, 'InvalidInstanceID.NotFound', 'No such instance')(parameters, moto)));
  // The stored output of a Nitro instance lags, and any other has no latest output.
  aws.intercept('GetConsoleOutput', (parameters, moto) => {
    const { console, isXen = false } = instanceIn(parameters);
    if (isXen && parameters.has('Latest')) return refusal(400, 'UnsupportedOperation', 'This instance type does not support that')(parameters, moto);
    return ec2({ output: isXen || parameters.has('Latest') ? Buffer.from(console).toString('base64') : undefined });
  });
  aws.intercept('DescribeImages', (parameters) =>
    ec2({ imagesSet: filtersOf(parameters)[0][1].map((imageId) => ({ imageId, name: imageId.replace('ami-', ''), imageOwnerAlias: 'amazon' })) }));
  aws.intercept('DescribeLaunchTemplateVersions', (parameters) => {
    const version = { launchTemplateData: { securityGroupIdSet: account.templates[parameters.get('LaunchTemplateId')!] } };
    const [launchTemplateVersionSet, nextToken] = pageOf([version], parameters.get('NextToken'), 200, account.hasSmallPages);
    return ec2({ launchTemplateVersionSet, nextToken });
  });

  const inQuery = (action: string, respond: (parameters: URLSearchParams) => object | undefined) => aws.intercept(action, (parameters, moto) => {
    const body = respond(parameters);
    return body ? query(action, body) : xmlRefusal(404, 'NoSuchEntity')(parameters, moto);
  });
  inQuery('DescribeAutoScalingGroups', (parameters) => {
    const [AutoScalingGroups, NextToken] = pageOf(account.scalingGroups, parameters.get('NextToken'), 100, account.hasSmallPages);
    return { AutoScalingGroups, NextToken };
  });
  inQuery('DescribeLaunchConfigurations', (parameters) => {
    const configuration = { SecurityGroups: account.templates[parameters.get('LaunchConfigurationNames.member.1')!] };
    const [LaunchConfigurations, NextToken] = pageOf([configuration], parameters.get('NextToken'), 50, account.hasSmallPages);
    return { LaunchConfigurations, NextToken };
  });
  inQuery('DescribeScalingActivities', (parameters) => {
    const [Activities, NextToken] = pageOf(account.activities, parameters.get('NextToken'), 100, account.hasSmallPages);
    return { Activities, NextToken };
  });
  inQuery('GetRole', (parameters) => account.roles[parameters.get('RoleName')!] && { Role: account.roles[parameters.get('RoleName')!] });
  inQuery('GetOpenIDConnectProvider', () => (account.hasOidcProvider ? {} : undefined));
  inQuery('GetCallerIdentity', () => ({ Arn: `${account.cluster.arn.replace(/eks:[^:]+/, 'sts:').split(':cluster')[0]}:assumed-role/oncall/session` }));
  inQuery('GetInstanceProfile', (parameters) => ({ InstanceProfile: { Roles: [account.roles[parameters.get('InstanceProfileName')!]].filter(Boolean) } }));
  inQuery('SimulatePrincipalPolicy', (parameters) => ({
    EvaluationResults: [...parameters].filter(([key]) => key.startsWith('ActionNames.'))
      .map(([, EvalActionName]) => ({ EvalActionName, EvalDecision: 'allowed', ...account.simulated[EvalActionName] })),
  }));
}

const describeInstance = ({ id, state, launchedAt, vpcId, subnetId, groupIds, publicIp, imageId, profileArn, tags, hops, ending }) => ({
  instanceId: id,
  instanceState: { name: state },
  launchTime: launchedAt,
  stateReason: ending && { code: ending.code, message: ending.code },
  reason: ending && `Service initiated (${ending.at.toISOString().slice(0, 19).replace('T', ' ')} GMT)`,
  metadataOptions: { httpPutResponseHopLimit: hops },
  vpcId,
  subnetId,
  ipAddress: publicIp,
  imageId,
  groupSet: groupIds.map((groupId) => ({ groupId })),
  iamInstanceProfile: profileArn && { arn: profileArn },
  tagSet: Object.entries(tags).map(([key, value]) => ({ key, value })),
  // A real instance has far more to parse than the fields that we read.
  networkInterfaceSet: [0, 1].map(() => ({
    subnetId,
    vpcId,
    groupSet: groupIds.map((groupId) => ({ groupId })),
    privateIpAddressesSet: Array(8).fill({ privateIpAddress: '10.0.0.1', privateDnsName: 'ip-10-0-0-1.eu-west-1.compute.internal', primary: false }),
  })),
});
