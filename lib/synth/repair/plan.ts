// Which endpoints one cluster lacks, and how they must be set up.
import { Fn } from 'aws-cdk-lib';
import { has } from 'multi-integer-range';
import { Lack, Repair } from './model';
import { planOidcEndpoint } from './oidc';
import { defaultSubnets, EndpointSubnet } from './subnets';
import { NetworkTokens } from './tokens';
import { assess, isCentral, Note, Path } from '../../cluster/assessment';
import { servicesIn, subnetsIn } from '../../cluster/paths';
import { listed, subnetsPhrase } from '../../findings/phrases';
import { addressesOf, PRIVATE_CIDRS, unionOf } from '../../network/addresses';
import { isRedirected } from '../../network/dns';
import { Network } from '../../network/model';
import { OIDC_SERVICE, zoneResembles } from '../../network/service-names';
import { unique } from '../../util/collections';
import { isListToken } from '../given-subnets';
import { RepairPlan } from '../state';
import { SurveyedCluster } from '../survey';
import { AppVpc } from '../vpc';

export function refuseForeignVpc(clusterPath: string, ownerId: string | undefined): never {
  throw new Error(
    `addVpcEndpoints() cannot add endpoints for ${clusterPath}, because its VPC belongs to account ${ownerId}, and only a VPC's owner can make them. ` +
      'Remove the call, and give the owner the output of "npx --no cdk-eks-preflight report".',
  );
}

/** The first path in each zone decides the subnet of an endpoint. So a caller that is repaired only where it is blocked comes last. */
export function pathsThatLackAnEndpoint(repair: Repair): Path[] {
  const { surveyed, surveyed: { cluster, vpc } } = repair;
  const ofStandbys = assess({ ...cluster, callers: cluster.standbyCallers ?? [] }, withoutPassingFacts(vpc.network)).paths;
  return [...pathsOf(surveyed), ...ofStandbys]
    .filter((path) => isToBeRepaired(path, repair) && !wouldBeAGuess(path, surveyed))
    .sort((a, b) => Number(a.caller.repairsOnlyBlocked ?? false) - Number(b.caller.repairsOnlyBlocked ?? false));
}

/**
 * A rule that forwards all names makes every path unknown, and an attachment that awaits acceptance blocks them all. To refresh a
 * snapshot must not add or remove endpoints for either.
 */
function withoutPassingFacts(network: Network): Network {
  const { hostedZones = [], resolverRules = [], transitAttachments = [] } = network;
  if (hostedZones.length + resolverRules.length + transitAttachments.length === 0) return network;
  return { ...network, hostedZones: [], resolverRules: [], transitAttachments: [] };
}

function pathsOf({ cluster, vpc: { network }, assess: assessWhole }: SurveyedCluster): Path[] {
  const { paths } = assessWhole();
  const bare = withoutPassingFacts(network);
  if (bare === network) return paths;
  const elsewhere = new Set(paths.filter(({ otherVpc }) => otherVpc).map(({ caller }) => caller));
  return assess({ ...cluster, callers: cluster.callers.filter((caller) => !elsewhere.has(caller)) }, bare).paths;
}

/** Whether an endpoint, and its bill, would be added for a path that may well work. */
function wouldBeAGuess({ caller, need: { destination, repairsOnlyBlocked }, trace }: Path, { cluster, vpc: { network } }: SurveyedCluster): boolean {
  if (destination.kind !== 'service') return false;
  const { service } = destination;
  // EC2 refuses private DNS for a name that a zone of the VPC has, and a resolver rule for that name would bypass the endpoint.
  if (service !== 's3' && isRedirected(network, service, cluster.region)) return true;
  if (trace.verdict === 'blocked') return false;
  if (caller.repairsOnlyBlocked || repairsOnlyBlocked) return true;
  return service !== 's3' && network.dnsZones.some((zone) => zoneResembles(zone, service));
}

/** Names the services that get no endpoint only because their paths are unknown. `added` are those that some repair in the VPC adds. */
export function notesOnGuesses(repair: Repair, added: string[]): Note[] {
  const skipped = pathsOf(repair.surveyed).filter((path) => isToBeRepaired(path, repair) && wouldBeAGuess(path, repair.surveyed));
  const services = servicesIn(skipped).filter((service) => !added.includes(service));
  if (services.length === 0) return [];
  return [{
    text: `addVpcEndpoints() adds no endpoint for ${listed(services)}, because synth cannot tell whether the callers lack a path. `
      + 'If they do, add those yourself.',
  }];
}

export interface PlannedEndpoints {
  readonly plan: Omit<RepairPlan, 'vpcId'>;
  /** The subnets of the interface endpoints, by their IDs in the model. It is empty if the plan has only a gateway. */
  readonly subnetIds: string[];
  readonly notes: Note[];
}

/**
 * Plans the endpoints of one place.
 * @param lacking The paths that decide which endpoints there are, and where they go.
 * @param served All that the endpoints will serve, of any cluster.
 */
export function planRepair(
  surveyed: SurveyedCluster, lacking: Path[], served: Lack[], tokens: NetworkTokens, chosen: EndpointSubnet[] | undefined,
): PlannedEndpoints {
  const { network } = surveyed.vpc;
  const forGateway = subnetsIn(lacking.filter((path) => servicesIn([path]).includes('s3')));
  const withoutTable = forGateway.filter((subnet) => tokens.of(subnet.routeTableId) === undefined);
  const routeTableIds = unique(forGateway.map(({ routeTableId }) => routeTableId)).flatMap((id) => tokens.of(id) ?? []);
  const subnets = chosen ?? defaultSubnets(surveyed, lacking, tokens);
  const subnetIds = subnets.map(({ token }) => (isListToken(token) ? Fn.select(0, [token]) : token));
  const services = servicesIn(lacking).filter((service) => (service === 's3' ? routeTableIds : subnetIds).length > 0);

  const notes: Note[] = [];
  if (services.length > 0 && network.hidden.includes('endpoints')) {
    notes.push({
      text: `addVpcEndpoints() adds ${listed(services)} to VPC ${network.name}, but synth cannot see the endpoints that this VPC has. ` +
        'If it has one of them already, the deployment will fail: leave that one out with addVpcEndpoints({ exclude: [...] }), ' +
        'or run npx --no cdk-eks-preflight snapshot.',
    });
  }
  if (withoutTable.length > 0) {
    notes.push({
      text: `addVpcEndpoints() could not add an S3 gateway for ${subnetsPhrase(withoutTable)}, because it has no ID of the route table to which the stack of the endpoints can refer. ` +
        'Associate one, give its ID where the subnet is imported, or add the gateway in the stack that has the route table.',
    });
  }
  if (services.includes('eks')) {
    const oidc = planOidcEndpoint(surveyed, served);
    if (oidc.isAdded) services.push(OIDC_SERVICE);
    notes.push(...oidc.notes);
  }
  return {
    plan: { services, subnetIds, routeTableIds, cidrs: cidrsOf(surveyed.vpc) },
    subnetIds: services.some((service) => service !== 's3') ? subnets.map(({ id }) => id) : [],
    notes,
  };
}

const isToBeRepaired = (path: Path, { surveyed, request }: Repair) =>
  lacksEndpoint(path, surveyed) && !servicesIn([path]).some((service) => request.excluded.has(service));

/** The paths of a cluster that will depend on a new endpoint if there is one, whether or not the cluster has asked for it. */
export const pathsWithNoEndpoint = (surveyed: SurveyedCluster): Path[] => pathsOf(surveyed).filter((path) => lacksEndpoint(path, surveyed));

function lacksEndpoint({ need: { destination }, subnet, otherVpc, trace }: Path, surveyed: SurveyedCluster): boolean {
  if (destination.kind !== 'service' || isCentral(destination, surveyed.cluster) || otherVpc) return false;
  const firstHop = trace.hops[0]?.kind;
  if (trace.verdict === 'open' || firstHop === 'proxy') return false;
  const own = surveyed.vpc.network.endpoints.filter((endpoint) => endpoint.service === destination.service);
  if (destination.service === 's3') {
    return !own.some(({ kind, routeTableIds }) => kind === 'gateway' && (routeTableIds?.includes(subnet.routeTableId ?? '') ?? true));
  }
  return firstHop !== 'endpoint' && !own.some((endpoint) => endpoint.kind === 'interface' && endpoint.privateDns !== false);
}

/** Private DNS sends every client in the VPC to the endpoint. A group that admitted only the cluster would cut the others off. */
function cidrsOf({ network, hidesRanges }: AppVpc): string[] {
  const ofVpc = network.cidrs.length > 0 ? network.cidrs : PRIVATE_CIDRS;
  const covered = unionOf(ofVpc.map(addressesOf));
  const ofOtherSubnets = network.subnets.flatMap(({ cidr }) => (cidr && !has(covered, addressesOf(cidr)) ? [cidr] : []));
  const cidrs = [...ofVpc, ...ofOtherSubnets];
  if (hidesRanges) cidrs.push(...PRIVATE_CIDRS);
  return unique(cidrs);
}
