// Which endpoints one cluster lacks, and how they must be set up.
import { Fn } from 'aws-cdk-lib';
import { IVpc } from 'aws-cdk-lib/aws-ec2';
import { has } from 'multi-integer-range';
import { Path } from '../../cluster/assessment';
import { servicesIn, subnetsIn } from '../../cluster/paths';
import { listed, subnetsPhrase } from '../../findings/phrases';
import { Note } from '../../findings/unverified';
import { addressesOf, PRIVATE_CIDRS } from '../../network/addresses';
import { Network, Subnet } from '../../network/model';
import { Topology } from '../../network/topology';
import { isKnown } from '../../network/unknown-text';
import { groupBy, unique } from '../../util/collections';
import { isListToken } from '../given-subnets';
import { RepairPlan } from '../state';
import { SurveyedCluster } from '../survey';
import { allSubnets, evaluateId, ifGiven } from '../vpc/imported';

export function refuseForeignVpc(clusterPath: string, ownerId: string | undefined): never {
  throw new Error(
    `addVpcEndpoints() cannot add endpoints for ${clusterPath}, because its VPC belongs to account ${ownerId}, and only a VPC's owner can make them. Remove the call, and hand the owner the output of "npx cdk-eks-preflight report".`,
  );
}

export const pathsThatLackAnEndpoint = (surveyed: SurveyedCluster, excluded: Set<string>): Path[] =>
  surveyed.assess().paths.filter((path) => lacksEndpoint(path, surveyed.vpc.network, excluded));

/** Plans the endpoints that open these paths. `vpc` is the cluster's own, whose tokens name the subnets of an imported VPC. */
export function planRepair({ site, vpc: { network } }: SurveyedCluster, lacking: Path[], vpc: IVpc): { plan: RepairPlan; notes: Note[] } {
  const { template } = site;
  const given = allSubnets(vpc);
  const tokens = new Map(
    given.flatMap((subnet) => [subnet.subnetId, subnet.routeTable.routeTableId]).map((token) => [evaluateId(template, token), token]),
  );
  const tokenOf = (id: string | undefined) =>
    template.app.resource(id)?.construct.ref ?? tokens.get(id) ?? (id && /^(subnet|rtb)-/.test(id) && isKnown(id) ? id : undefined);
  const zoneOf = (subnet: Subnet) =>
    subnet.zone ?? ifGiven(() => given.find(({ subnetId }) => subnetId === tokenOf(subnet.id))?.availabilityZone);

  const forGateway = subnetsIn(lacking.filter((path) => servicesIn([path]).includes('s3')));
  const withoutTable = forGateway.filter((subnet) => tokenOf(subnet.routeTableId) === undefined);
  const routeTableIds = unique(forGateway.flatMap((subnet) => tokenOf(subnet.routeTableId) ?? []));
  const subnetIds = onePerZone(
    subnetsIn(lacking).filter((subnet) => tokenOf(subnet.id)),
    zoneOf,
  )
    .flatMap((subnet) => tokenOf(subnet.id) ?? [])
    .map((id) => (isListToken(id) ? Fn.select(0, [id]) : id));
  const services = servicesIn(lacking).filter((service) => (service === 's3' ? routeTableIds : subnetIds).length > 0);

  const notes: Note[] = [];
  if (services.length > 0 && network.hidden.includes('endpoints')) {
    notes.push({
      text: `addVpcEndpoints() adds ${listed(services)} to VPC ${network.name}, but synth cannot see the endpoints that this VPC has. ` +
        'If it has one of them already, the deployment will fail: leave that one out with addVpcEndpoints({ exclude: [...] }), ' +
        'or run npx cdk-eks-preflight snapshot.',
    });
  }
  if (withoutTable.length > 0) {
    notes.push({
      text: `addVpcEndpoints() could not add an S3 gateway for ${subnetsPhrase(withoutTable)}, because the app does not know the route table. ` +
        'Associate one, or give its ID where the subnet is imported.',
    });
  }
  return { plan: { services, subnetIds, routeTableIds, cidrs: cidrsOf(network) }, notes };
}

function lacksEndpoint({ need: { destination }, subnet, trace }: Path, { endpoints }: Network, excluded: Set<string>): boolean {
  if (
    destination.kind !== 'service' ||
    excluded.has(destination.service) ||
    trace.verdict === 'open' ||
    trace.hops[0]?.kind === 'proxy'
  ) {
    return false;
  }
  const own = endpoints.filter((endpoint) => endpoint.service === destination.service);
  if (destination.service === 's3') {
    return !own.some(({ kind, routeTableIds }) => kind === 'gateway' && (routeTableIds?.includes(subnet.routeTableId ?? '') ?? true));
  }
  return trace.hops[0]?.kind !== 'endpoint' && !own.some((endpoint) => endpoint.kind === 'interface' && endpoint.privateDns !== false);
}

/** An endpoint takes one subnet in each zone. Of subnets in unknown zones, only a single one is safe. */
function onePerZone(subnets: Subnet[], zoneOf: (subnet: Subnet) => string | undefined): Subnet[] {
  const placed = groupBy(subnets.filter(zoneOf), (subnet) => zoneOf(subnet) ?? '').map(([first]) => first);
  return placed.length > 0 ? placed : subnets.slice(0, 1);
}

/** Private DNS sends every client in the VPC to the endpoint, so to admit only the cluster would cut the others off. */
function cidrsOf(network: Network): string[] {
  if (network.cidrs.length === 0) return PRIVATE_CIDRS;
  const { addresses } = Topology.of(network);
  return unique([
    ...network.cidrs,
    ...network.subnets.flatMap(({ cidr }) => (cidr && !has(addresses, addressesOf(cidr)) ? [cidr] : [])),
  ]);
}
