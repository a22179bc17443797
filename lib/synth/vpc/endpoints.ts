import { VpcReading } from './reading';
import { SERVICES } from '../../cluster/callers';
import { Endpoint } from '../../network/model';
import { readPolicy } from '../../network/policy-document';
import { OIDC_SERVICE, serviceOf } from '../../network/service-names';
import { isKnown } from '../../network/unknown-text';
import { withAccounts } from '../template/attributes';
import { Attachment, Resource } from '../template/model';
import { flag, isUnknown, texts } from '../template/value';

export function readEndpoints(reading: VpcReading): Endpoint[] {
  const attachments = reading.attachedTo(reading.base.id, 'AWS::EC2::VPCEndpoint', 'VpcId', 'endpoints');
  // A snapshot also shows the endpoints that this app deployed earlier. If we counted them, the repair would remove its own endpoints.
  const ownStacks = reading.app.remember(
    'stack names',
    () => new Set(reading.app.templates.map((template) => template.root.stack.stackName)),
  );
  const others = reading.base.endpoints.filter(({ stackName }) => stackName === undefined || !ownStacks.has(stackName));
  return [...others, ...attachments.flatMap((attachment) => readEndpoint(reading, attachment))];
}

/** By CloudFormation's defaults, an endpoint is a gateway, has no private DNS, and uses the VPC's default security group. */
function readEndpoint(reading: VpcReading, { resource, uncertain }: Attachment): Endpoint[] {
  const { owner, region } = reading;
  const [type = 'Gateway', serviceName = ''] = [resource.text('VpcEndpointType'), resource.text('ServiceName')];
  const service = serviceOf(serviceName, region);
  if (isKnown(service ?? serviceName) && ![...SERVICES, OIDC_SERVICE].includes(service ?? '')) return [];

  const common = {
    ...reading.named(resource.id),
    service: service !== undefined && isKnown(service) ? service : undefined,
    uncertain: uncertain || isUnknown(type),
    policy: readPolicy(policyOf(resource)),
  };
  if (type === 'Gateway') return [{ ...common, kind: 'gateway', routeTableIds: texts(resource.get('RouteTableIds')) }];
  if (type !== 'Interface' && !isUnknown(type)) return [];

  const groupIds = texts(resource.get('SecurityGroupIds'));
  const forOthersOnly = resource.get('DnsOptions', 'PrivateDnsOnlyForInboundResolverEndpoint') === 'OnlyInboundResolver';
  return [
    {
      ...common,
      kind: 'interface',
      privateDns: !forOthersOnly && flag(resource.get('PrivateDnsEnabled'), false),
      subnetIds: texts(resource.get('SubnetIds')),
      groupIds: groupIds.length > 0 ? groupIds : owner && [owner.attribute('DefaultSecurityGroup')],
    },
  ];
}

function policyOf(endpoint: Resource): unknown {
  const document = endpoint.get('PolicyDocument');
  return document && JSON.parse(withAccounts(JSON.stringify(document), endpoint.template.app));
}
