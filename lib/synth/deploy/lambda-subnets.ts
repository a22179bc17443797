// Lambda refuses to create a function in some subnets, and that would fail a deployment that stock CDK finishes.
// https://docs.aws.amazon.com/lambda/latest/dg/configuration-vpc.html
import { ISubnet } from 'aws-cdk-lib/aws-ec2';
import { IConstruct } from 'constructs';
import { DATED_FACTS } from '../../cluster/dated-facts';
import { Subnet } from '../../network/model';
import { isKnown } from '../../network/unknown-text';
import { isEdgeZone } from '../../network/zones';
import { SurveyedCluster } from '../survey';
import { zoneIndexOf } from '../template/intrinsics';
import { AppIndex } from '../template/model';
import { flag, text } from '../template/value';
import { evaluateId, ifGiven } from '../vpc/imported';

/**
 * Why Lambda may refuse the subnet, as a clause. `isInRegion` says that EKS takes only subnets of the region's own zones for this use,
 * as it does for the control plane and for Fargate profiles.
 */
export function whyLambdaMayRefuse(subnet: Subnet, isInRegion: boolean, surveyed: SurveyedCluster): string | undefined {
  const { site: { template, template: { app } }, cluster, vpc } = surveyed;
  const defined = app.resource(subnet.id, 'AWS::EC2::Subnet');
  if ((app.resource(vpc.network.id)?.text('InstanceTenancy') ?? 'default') !== 'default') return 'Lambda cannot run in a VPC of dedicated tenancy';
  if (cluster.controlPlane?.onOutpost || isAtTheEdge(subnet, surveyed)) return 'Lambda cannot run in a Local Zone, a Wavelength Zone or an Outpost';
  if (flag(defined?.get('Ipv6Native'), false) !== false) return 'Lambda cannot run in a subnet that has only IPv6';
  if (DATED_FACTS.barredZoneIds.includes(subnet.zoneId ?? '')) return 'Lambda may refuse a zone that EKS bars';

  const zone = zoneOf(subnet, surveyed);
  // EC2 puts a new subnet that names no zone in one of the region's own.
  const isOrdinary = zone === undefined ? defined !== undefined : isKnown(spelled(zone, surveyed)) || zoneIndexOf(zone, template) !== undefined;
  return isInRegion || isOrdinary ? undefined : 'synth cannot see their zone, which may be one where Lambda cannot run';
}

/** Whether the subnet is known to be in a Local Zone, in a Wavelength Zone or on an Outpost, where few AWS services run. */
export function isAtTheEdge(subnet: Subnet, surveyed: SurveyedCluster): boolean {
  const zone = spelled(zoneOf(subnet, surveyed) ?? '', surveyed);
  return (isKnown(zone) && isEdgeZone(zone)) || surveyed.site.template.app.resource(subnet.id)?.get('OutpostArn') !== undefined;
}

function zoneOf(subnet: Subnet, { site: { template: { app } } }: SurveyedCluster): string | undefined {
  return subnet.zone ?? text(app.resource(subnet.id)?.get('AvailabilityZoneId')) ?? subnet.zoneId ?? zonesOfImports(app).get(subnet.id);
}

/** The region may be unknown, and the rest of a zone's name is enough to tell its kind. */
const spelled = (zone: string, { site }: SurveyedCluster) => zone.replace(site.template.region, 'region1');

/** The zones that the app gave when it imported each subnet. */
function zonesOfImports(app: AppIndex): Map<string | undefined, string | undefined> {
  return app.remember('zones of imports', () => new Map(app.constructs.flatMap(([construct, template]) => {
    const zone = isSubnet(construct) ? ifGiven(() => construct.availabilityZone) : undefined;
    return zone ? [[evaluateId(template, (construct as ISubnet).subnetId), evaluateId(template, zone)] as const] : [];
  })));
}

const isSubnet = (construct: IConstruct): construct is ISubnet => 'subnetId' in construct && 'routeTable' in construct;
