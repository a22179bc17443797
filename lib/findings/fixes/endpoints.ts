// The fixes that give a caller an endpoint in place of a route to the internet.
import { allOf, forCluster, forResource, forResources } from './audience';
import { sayWhoShares, tableOf } from './routes';
import { withItsPrerequisites } from './side-effects';
import { Assessment, isForeign, Path } from '../../cluster/assessment';
import { Cluster } from '../../cluster/model';
import { servicesIn, subnetsIn } from '../../cluster/paths';
import { Endpoint, MAIN_TABLE } from '../../network/model';
import { EndpointGaps } from '../../network/obstacle';
import { groupBy, unique } from '../../util/collections';
import { fix, Fix } from '../finding';
import { listed, namesOf } from '../phrases';

export function addEndpoints({ cluster, network }: Assessment, paths: Path[]): Fix {
  const services = servicesIn(paths);
  if (isForeign(network, cluster)) return fix(`ask the VPC's owner to add ${endpointsPhrase(services)}`);
  const repaired = servicesIn(paths.filter((path) =>
    isBlockedForTheRepair(path) || !(path.caller.repairsOnlyBlocked || path.need.repairsOnlyBlocked)));
  const repairableBy = repaired.length === services.length ? cluster.repairableBy : undefined;
  const central = services.filter((service) => cluster.centralEndpoints?.includes(service));
  const edits = central.length > 0 ? [fix(`take ${listed(central)} out of centralEndpoints`)] : [];
  return allOf([...edits, ...addRouteTables(paths), repairAdvice({ ...cluster, repairableBy }, services)]);
}

/** The repair does not look at attachments, so to it a path that one of them blocks is unknown. */
function isBlockedForTheRepair({ trace: { obstacle } }: Path): boolean {
  return obstacle?.kind === 'no-route' && !('attachment' in obstacle.cause) && obstacle.endpointGap?.code !== 'closed-link';
}

/** A gateway endpoint must name its route tables, and no template can name the main table of a VPC. */
function addRouteTables(paths: Path[]): Fix[] {
  const subnets = subnetsIn(paths.filter((path) => path.subnet.routeTableId === MAIN_TABLE && servicesIn([path]).includes('s3')));
  return subnets.length > 0 ? [fix(`associate a new route table with ${namesOf(subnets)}`)] : [];
}

export function repairAdvice(cluster: Cluster, services: string[]): Fix {
  if (cluster.repairableBy === 'cluster') return fix('call cluster.addVpcEndpoints()');
  if (cluster.repairableBy === 'preflight') return fix('call addVpcEndpoints() on a ClusterPreflight for this cluster');
  const edit = `add ${endpointsPhrase(services)}`;
  return forCluster(cluster, { l2: edit, template: `${edit}, each as an AWS::EC2::VPCEndpoint`, aws: edit });
}

function endpointsPhrase(services: string[]): string {
  const others = services.filter((service) => service !== 's3');
  const phrases = services.includes('s3') ? ['a gateway endpoint for s3 on the route tables of these subnets'] : [];
  if (others.length > 0) phrases.push(`an interface endpoint with private DNS that allows TCP 443 from the VPC for ${listed(others)}`);
  return phrases.join(', and ');
}

const modifyEndpoint = ({ id }: Endpoint, ...options: string[]) => ['aws', 'ec2', 'modify-vpc-endpoint', '--vpc-endpoint-id', id, ...options];

/** The option to make clients use the endpoints which the VPC has. There is none unless those endpoints cover every gap. */
export function useExistingEndpoints(paths: Path[], assessment: Assessment): Fix[] {
  const gaps = paths.flatMap(({ trace: { obstacle } }) => (obstacle?.kind === 'no-route' ? [obstacle.endpointGap] : []));
  // By default the private DNS of an S3 interface endpoint serves only queries from outside the VPC.
  const unnamed = gaps.filter((gap) => gap?.code === 'private-dns-off').filter(({ endpoint }) => endpoint.service !== 's3');
  const elsewhere = gaps.filter((gap) => gap?.code === 'gateway-elsewhere');
  if (unnamed.length + elsewhere.length < gaps.length) return [];
  const toName = unique(unnamed.map(({ endpoint }) => endpoint));
  const edits = groupBy(elsewhere, ({ endpoint }) => endpoint.id).map((alike) => sayWhoShares(attachGateway(alike), alike, assessment));
  if (toName.length > 0) edits.unshift(turnOnPrivateDns(toName));

  const { network } = assessment;
  const endpoints = network.endpoints.map((endpoint) => {
    const tableIds = elsewhere.filter((gap) => gap.endpoint.id === endpoint.id).flatMap(({ routeTable }) => routeTable?.id ?? []);
    if (tableIds.length > 0) return { ...endpoint, routeTableIds: [...endpoint.routeTableIds ?? [], ...tableIds] };
    return toName.some(({ id }) => id === endpoint.id) ? { ...endpoint, privateDns: true } : endpoint;
  });
  return [withItsPrerequisites(allOf(edits), { network: { ...network, endpoints } }, paths, assessment)];
}

const turnOnPrivateDns = (all: Endpoint[]) => forResources(all, (endpoints) => ({
  l2: `set privateDnsEnabled: true on ${namesOf(endpoints)}`,
  template: `set PrivateDnsEnabled: true on ${namesOf(endpoints)}`,
  aws: fix(`turn on private DNS for ${namesOf(endpoints)}, to which every client in the VPC then goes`,
    ...endpoints.map((endpoint) => modifyEndpoint(endpoint, '--private-dns-enabled'))),
}));

function attachGateway(gaps: EndpointGaps['gateway-elsewhere'][]): Fix {
  const [{ endpoint }] = gaps;
  const tables = gaps.map(tableOf);
  const command = modifyEndpoint(endpoint, '--add-route-table-ids', ...unique(tables.map(({ id }) => id)));
  return forResource(endpoint, {
    l2: `add ${namesOf(gaps.map(({ subnet }) => subnet))} to the subnets of ${endpoint.name}`,
    template: `add ${namesOf(tables)} to the RouteTableIds of ${endpoint.name}`,
    aws: { text: `associate ${namesOf(tables)} with gateway endpoint ${endpoint.name}`, commands: gaps.every(({ routeTable }) => routeTable) ? [command] : [] },
  });
}
