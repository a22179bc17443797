// VPC endpoints: https://docs.aws.amazon.com/AWSEC2/latest/APIReference/API_VpcEndpoint.html
import * as ec2 from './describe-output';
import { named, tagValue } from './naming';
import { Endpoint, PolicyStatement, STACK_TAG } from '../network/model';
import { readPolicy } from '../network/policy-document';
import { serviceOf } from '../network/service-names';

/** EC2 sends the state in lower case, though its API model spells it with a capital. */
const stateOf = (endpoint: ec2.VpcEndpoint) => endpoint.State?.toLowerCase() ?? '';

const isAlive = (endpoint: ec2.VpcEndpoint) => !['deleting', 'deleted', 'rejected', 'failed', 'expired'].includes(stateOf(endpoint));

/** The AWS service of this region that the endpoint serves, if any. A service that is not AWS's own has a name with `vpce-svc-`. */
function localService(endpoint: ec2.VpcEndpoint, region: string): string | undefined {
  const local = ['Gateway', 'Interface'].includes(endpoint.VpcEndpointType ?? '') && (endpoint.ServiceRegion ?? region) === region;
  const service = local ? serviceOf(endpoint.ServiceName ?? '', region) : undefined;
  return service?.startsWith('vpce-svc-') ? undefined : service;
}

export function toEndpoints({ endpoints = [], region }: ec2.VpcDescription): Endpoint[] {
  return endpoints.filter(isAlive).flatMap((endpoint): Endpoint[] => {
    const service = localService(endpoint, region);
    return service ? [{
      ...named(endpoint.VpcEndpointId, endpoint.Tags),
      service,
      uncertain: stateOf(endpoint) !== 'available' || undefined,
      ...attachmentOf(endpoint),
      policy: policyOf(endpoint),
      stackName: tagValue(endpoint.Tags, STACK_TAG) ?? tagValue(endpoint.Tags, 'aws:cloudformation:stack-name'),
    }] : [];
  });
}

function attachmentOf(endpoint: ec2.VpcEndpoint): Pick<Endpoint, 'kind' | 'routeTableIds' | 'privateDns' | 'subnetIds' | 'groupIds'> {
  if (endpoint.VpcEndpointType === 'Gateway') {
    return { kind: 'gateway', routeTableIds: [...endpoint.RouteTableIds ?? []].sort() };
  }
  return {
    kind: 'interface',
    // "Inbound resolver only" leaves clients in the VPC on S3's public addresses:
    // https://docs.aws.amazon.com/AmazonS3/latest/userguide/privatelink-interface-endpoints.html#private-dns
    privateDns: endpoint.PrivateDnsEnabled === true && !endpoint.DnsOptions?.PrivateDnsOnlyForInboundResolverEndpoint,
    subnetIds: [...endpoint.SubnetIds ?? []].sort(),
    groupIds: (endpoint.Groups ?? []).flatMap((group) => group.GroupId ?? []).sort(),
  };
}

function policyOf(endpoint: ec2.VpcEndpoint): PolicyStatement[] | undefined {
  try {
    return readPolicy(JSON.parse(endpoint.PolicyDocument ?? ''));
  } catch {
    // The endpoint has no policy, or one that we cannot read. Neither may count as a block.
    return undefined;
  }
}

/** The names that other endpoints take over, such as a private chart repository or another region's registry. */
export function otherEndpointZones({ endpoints = [], region }: ec2.VpcDescription): string[] {
  const names = endpoints
    .filter((endpoint) => isAlive(endpoint) && endpoint.PrivateDnsEnabled && !localService(endpoint, region))
    .flatMap((endpoint) => endpoint.DnsEntries ?? [])
    .flatMap((entry) => entry.DnsName?.replace(/^\*\./, '') ?? [])
    .filter((name) => !name.includes('.vpce.'));
  return [...new Set(names)].sort();
}
