// Lambda refuses to create a function in some subnets, and that would fail a deployment that stock CDK finishes.
// https://docs.aws.amazon.com/lambda/latest/dg/configuration-vpc.html
import { ISubnet } from 'aws-cdk-lib/aws-ec2';
import { IConstruct } from 'constructs';
import { DATED_FACTS } from '../../cluster/dated-facts';
import { Subnet } from '../../network/model';
import { isKnown } from '../../network/unknown-text';
import { SurveyedCluster } from '../survey';
import { AppIndex } from '../template/app-index';
import { isZoneOfRegion } from '../template/intrinsics';
import { flag, text } from '../template/value';
import { evaluateId, ifGiven } from '../vpc/imported';

/** Matches the zones `us-west-2-lax-1a` and `us-east-1-wl1-bos-wlz-1`, and their IDs `usw2-lax1-az1` and `use1-wl1-bos-wlz1`. */
const EDGE_ZONE = /\d-.*-/;

/**
 * Why Lambda may refuse the subnet, as a clause. `isInRegion` says that EKS takes only subnets of the region's own zones for this use,
 * as it does for the control plane and for Fargate profiles.
 */
export function whyLambdaMayRefuse(subnet: Subnet, isInRegion: boolean, { site, cluster, vpc }: SurveyedCluster): string | undefined {
  const { app } = site.template;
  if ((app.resource(vpc.network.id)?.text('InstanceTenancy') ?? 'default') !== 'default') {
    return 'Lambda cannot run in a VPC of dedicated tenancy';
  }
  const defined = app.resource(subnet.id, 'AWS::EC2::Subnet');
  if (cluster.controlPlane?.onOutpost || defined?.get('OutpostArn') !== undefined) return 'Lambda cannot run on an Outpost';
  if (flag(defined?.get('Ipv6Native'), false) !== false) return 'Lambda cannot run in a subnet that has only IPv6';

  const zone = subnet.zone ?? text(defined?.get('AvailabilityZoneId')) ?? subnet.zoneId ?? zonesOfImports(app).get(subnet.id);
  const spelled = zone?.replace(site.template.region, 'region1');
  if (spelled !== undefined && isKnown(spelled)) {
    const isRefused = EDGE_ZONE.test(spelled) || DATED_FACTS.barredZoneIds.includes(subnet.zoneId ?? '');
    return isRefused ? 'Lambda cannot run in a Local Zone, a Wavelength Zone or a restricted zone' : undefined;
  }
  // EC2 puts a new subnet that names no zone in one of the region's own.
  const isOrdinary = isInRegion || (zone === undefined ? defined !== undefined : isZoneOfRegion(zone, site.template));
  return isOrdinary ? undefined : 'synth cannot see their zone, which may be one where Lambda cannot run';
}

/** The zones that the app gave when it imported each subnet. */
function zonesOfImports(app: AppIndex): Map<string | undefined, string | undefined> {
  return app.remember('zones of imports', () => new Map(app.constructs.flatMap(([construct, template]) => {
    const zone = isSubnet(construct) ? ifGiven(() => construct.availabilityZone) : undefined;
    return zone ? [[evaluateId(template, (construct as ISubnet).subnetId), evaluateId(template, zone)] as const] : [];
  })));
}

const isSubnet = (construct: IConstruct): construct is ISubnet => 'subnetId' in construct && 'routeTable' in construct;
