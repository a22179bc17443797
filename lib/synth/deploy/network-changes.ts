// Which of the app's resources change a cluster's network. The steps wait for them, and do not take their absence for proof of a fault.
import { needsOf } from '../../cluster/callers';
import { destinationName } from '../../cluster/need';
import { NetworkPart } from '../../network/model';
import { coversHttps, scopeOf } from '../../network/ports';
import { isInZone, zoneMayServe } from '../../network/service-names';
import { isKnown } from '../../network/unknown-text';
import { SurveyedCluster } from '../survey';
import { AppIndex, Resource } from '../template/model';
import { integer, isUnknown } from '../template/value';
import { groupsOnPaths } from '../vpc/security-groups';

export interface NetworkChange {
  readonly resource: Resource;
  /** The part of the network that is incomplete until the resource exists. */
  readonly part: NetworkPart;
  /** False for an endpoint or a zone that serves nothing which the deployment needs. */
  readonly matters: boolean;
}

/** For each type of resource that adds to a network: the part that it adds to, and the property that names what it attaches to. */
const ATTACHMENTS: Record<string, [NetworkPart, string]> = {
  'AWS::EC2::Route': ['routes', 'RouteTableId'],
  'AWS::EC2::SubnetRouteTableAssociation': ['routes', 'SubnetId'],
  'AWS::EC2::NatGateway': ['routes', 'SubnetId'],
  'AWS::EC2::VPCGatewayAttachment': ['routes', 'VpcId'],
  'AWS::EC2::TransitGatewayAttachment': ['routes', 'VpcId'],
  'AWS::EC2::TransitGatewayVpcAttachment': ['routes', 'VpcId'],
  'AWS::EC2::NetworkAclEntry': ['acls', 'NetworkAclId'],
  'AWS::EC2::SubnetNetworkAclAssociation': ['acls', 'SubnetId'],
  'AWS::EC2::SecurityGroupIngress': ['security-groups', 'GroupId'],
  'AWS::EC2::SecurityGroupEgress': ['security-groups', 'GroupId'],
  'AWS::EC2::VPCEndpoint': ['endpoints', 'VpcId'],
};

const asChange = (resource: Resource): NetworkChange => ({ resource, part: ATTACHMENTS[resource.type][0], matters: true });

/** Every resource that adds to any network. The steps wait for these if we could not read the cluster's own network. */
export const changesToAnyNetwork = (app: AppIndex): NetworkChange[] => app.ofType(...Object.keys(ATTACHMENTS)).map(asChange);

export function networkChangesOf(surveyed: SurveyedCluster): NetworkChange[] {
  const { site: { template: { app } }, vpc: { network, sources } } = surveyed;
  const matters = mattersTo(surveyed);
  const known = ownSourcesOf(surveyed).map(([resource, part]) => ({ resource, part, matters: matters(resource) }));
  if (app.resource(network.id)) return known;
  // The app may name a route table, an ACL or a group of an imported VPC by an ID that we cannot link to that VPC.
  const unlinked = attachedToImports(app).filter((resource) => !sources.has(resource) && !isInAnotherVpc(resource, network.id));
  return [...known, ...unlinked.map(asChange)];
}

/** Whether one of the cluster's paths goes through the endpoint. */
export const usesEndpoint = ({ assess }: SurveyedCluster, endpoint: Resource): boolean =>
  assess().paths.some(({ trace }) => trace.hops[0]?.id === endpoint.id);

/** A VPC is read once for all its clusters, so its sources include the security groups that only other clusters use. */
function ownSourcesOf({ site, cluster, vpc: { network, sources } }: SurveyedCluster): [Resource, NetworkPart][] {
  const { clusterGroupId, otherGroupIds = [] } = cluster.controlPlane ?? {};
  const ownGroupIds = new Set([clusterGroupId, ...otherGroupIds, ...groupsOnPaths(cluster, network)]);
  return [...sources].filter(([source]) => {
    if (!source.type.startsWith('AWS::EC2::SecurityGroup')) return true;
    const groupId = source.type === 'AWS::EC2::SecurityGroup' ? source.id : source.text('GroupId');
    return ownGroupIds.has(groupId) || site.template.app.resource(groupId) === undefined;
  });
}

function attachedToImports(app: AppIndex): Resource[] {
  return app.remember('attached to imports', () => Object.entries(ATTACHMENTS)
    .flatMap(([type, [, property]]) => app.ofType(type).filter((resource) => !app.resource(resource.get(property))))
    .filter((resource) => ATTACHMENTS[resource.type][0] !== 'security-groups' || mayCoverHttps(resource)));
}

function mayCoverHttps(rule: Resource): boolean {
  const protocol = rule.text('IpProtocol');
  return isUnknown(protocol) || coversHttps(scopeOf(protocol, integer(rule.get('FromPort')), integer(rule.get('ToPort'))));
}

function isInAnotherVpc(resource: Resource, vpcId: string): boolean {
  const own = resource.text('VpcId');
  return own !== undefined && isKnown(own + vpcId) && own !== vpcId;
}

function mattersTo({ cluster, vpc: { network } }: SurveyedCluster): (source: Resource) => boolean {
  const destinations = cluster.callers
    .flatMap((caller) => needsOf(caller, cluster))
    .filter((need) => need.certain)
    .map((need) => destinationName(need.destination));
  return (source) => {
    if (source.type === 'AWS::EC2::VPCEndpoint') {
      return network.endpoints.some(({ id, service }) => id === source.id && (service === undefined || destinations.includes(service)));
    }
    const zone = source.type === 'AWS::Route53::HostedZone' ? source.text('Name') : undefined;
    return zone === undefined || destinations.some((name) => zoneMayServe(zone, name, cluster.region) || isInZone(name, zone));
  };
}
