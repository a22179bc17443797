import { Fn } from 'aws-cdk-lib';
import { has } from 'multi-integer-range';
import { isRepairScope, RepairPlan, RepairRequest, repairRequestOf } from './request';
import { assess, isForeign, Path } from '../../cluster/assessment';
import { servicesIn, subnetsIn } from '../../cluster/paths';
import { listed, subnetsPhrase } from '../../findings/phrases';
import { addressesOf, PRIVATE_CIDRS } from '../../network/addresses';
import { Network, Subnet } from '../../network/model';
import { Topology } from '../../network/topology';
import { isKnown } from '../../network/unknown-text';
import { groupBy, unique } from '../../util/collections';
import { stacksBefore } from '../deploy/stacks';
import { isListToken } from '../given-subnets';
import { FailedCluster, survey, SurveyedCluster } from '../survey';
import { AppIndex, stageOf } from '../template/app-index';
import { allSubnets, evaluateId, ifGiven } from '../vpc/imported';

const NOTHING: RepairPlan = { services: [], subnetIds: [], routeTableIds: [], cidrs: [], notes: [] };

/**
 * Asks the engine what the app lacks without its repairs. CDK first needs the answer after all aspects have run.
 * All repairs of a stage are planned together, since a second endpoint for one service in one VPC fails to deploy.
 */
export function planOf(request: RepairRequest): RepairPlan {
  if (!request.plan) {
    const taken = new Set<string>();
    for (const surveyed of survey(new AppIndex(stageOf(request.scope), isRepairScope)).sort((a, b) => turnOf(a) - turnOf(b))) {
      const own = repairRequestOf(surveyed.site.anchor);
      if (!own) continue;
      if ('error' in surveyed) {
        throw new Error(`addVpcEndpoints() could not read ${surveyed.site.anchor.node.path}: ${surveyed.error}`, {
          cause: surveyed.error,
        });
      }
      own.plan = surveyed.isDummy ? NOTHING : plan(surveyed, own, taken);
    }
  }
  return (request.plan ??= NOTHING);
}

/** Shared endpoints go to the stack that deploys first. That of the VPC does, though CDK has not yet said so. */
function turnOf(surveyed: SurveyedCluster | FailedCluster): number {
  const { app, root } = surveyed.site.template;
  return 'vpc' in surveyed && app.resource(surveyed.vpc.network.id)?.template.root === root ? -1 : stacksBefore(root.stack).size;
}

export function refuseForeignVpc(clusterPath: string, ownerId: string | undefined): never {
  throw new Error(
    `addVpcEndpoints() cannot add endpoints for ${clusterPath}, because its VPC belongs to account ${ownerId}, and only a VPC's owner can make them. Remove the call, and hand the owner the output of "npx cdk-eks-preflight report".`,
  );
}

function plan({ site, cluster, vpc: { network } }: SurveyedCluster, request: RepairRequest, taken: Set<string>): RepairPlan {
  if (isForeign(network, cluster)) refuseForeignVpc(site.anchor.node.path, network.ownerId);

  // One interface endpoint serves the whole VPC, and a gateway only its own route tables.
  const slotOf = ({ need: { destination }, subnet }: Path) =>
    `${network.id} ${destination.kind === 'service' && (destination.service === 's3' ? subnet.routeTableId : destination.service)}`;
  const lacking = assess(cluster, network).paths.filter(
    (path) => lacksEndpoint(path, network, request.excluded) && !taken.has(slotOf(path)),
  );
  lacking.forEach((path) => taken.add(slotOf(path)));

  const { template } = site;
  const given = allSubnets(request.vpc);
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

  return {
    services,
    subnetIds,
    routeTableIds,
    cidrs: cidrsOf(network),
    notes: [
      ...(services.length > 0 && network.hidden.includes('endpoints')
        ? [
          `addVpcEndpoints() adds ${listed(services)} to VPC ${network.name}, whose own endpoints are not in sight. If it has one of them already, ` +
              'the deployment will fail: leave that one out with addVpcEndpoints({ exclude: [...] }), or run npx cdk-eks-preflight snapshot.',
        ]
        : []),
      ...(withoutTable.length > 0
        ? [
          `addVpcEndpoints() could not add an S3 gateway for ${subnetsPhrase(withoutTable)}, because the app does not know the route table. ` +
              'Associate one, or give its ID where the subnet is imported.',
        ]
        : []),
    ],
  };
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
