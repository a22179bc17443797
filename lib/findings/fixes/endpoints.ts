// The fixes that give a caller an endpoint in place of a route to the internet.
import { allOf, forCluster, forResource, forResources } from './reader';
import { tableOf } from './routes';
import { Assessment, isForeign, Path } from '../../cluster/assessment';
import { Cluster } from '../../cluster/model';
import { servicesIn, subnetsIn } from '../../cluster/paths';
import { MAIN_TABLE } from '../../network/model';
import { EndpointGap } from '../../network/obstacle';
import { groupBy } from '../../util/collections';
import { listed, namesOf } from '../phrases';

export function addEndpoints({ cluster, network }: Assessment, paths: Path[]): string {
  const services = servicesIn(paths);
  if (isForeign(network, cluster)) return `ask the VPC's owner to add ${endpointsPhrase(services)}`;
  const repaired = servicesIn(paths.filter(({ caller, trace }) => !caller.repairsOnlyBlocked || trace.verdict === 'blocked'));
  const repairableBy = repaired.length === services.length ? cluster.repairableBy : undefined;
  return allOf([...addRouteTables(paths), repairAdvice({ ...cluster, repairableBy }, services)]);
}

/** A gateway endpoint must name its route tables, and no template can name the main table of a VPC. */
function addRouteTables(paths: Path[]): string[] {
  const subnets = subnetsIn(paths.filter((path) => path.subnet.routeTableId === MAIN_TABLE && servicesIn([path]).includes('s3')));
  return subnets.length > 0 ? [`associate a new route table with ${namesOf(subnets)}`] : [];
}

export function repairAdvice(cluster: Cluster, services: string[]): string {
  if (cluster.repairableBy === 'cluster') return 'call cluster.addVpcEndpoints()';
  if (cluster.repairableBy === 'preflight') return 'call addVpcEndpoints() on a ClusterPreflight for this cluster';
  const edit = `add ${endpointsPhrase(services)}`;
  return forCluster(cluster, { l2: edit, template: `${edit}, each as an AWS::EC2::VPCEndpoint`, aws: edit });
}

function endpointsPhrase(services: string[]): string {
  const others = services.filter((service) => service !== 's3');
  return [
    ...services.includes('s3') ? ['a gateway endpoint for s3 on the route tables of these subnets'] : [],
    ...others.length > 0 ? [`an interface endpoint with private DNS that allows TCP 443 from the VPC for ${listed(others)}`] : [],
  ].join(', and ');
}

/** The edits that make clients use the endpoints which the VPC has. The result is absent unless those endpoints cover every gap. */
export function useExistingEndpoints(gaps: (EndpointGap | undefined)[]): string | undefined {
  const unnamed = gaps.filter((gap) => gap?.code === 'private-dns-off');
  const elsewhere = gaps.filter((gap) => gap?.code === 'gateway-elsewhere');
  if (unnamed.length + elsewhere.length < gaps.length) return undefined;

  const turnOnDns = forResources(unnamed.map(({ endpoint }) => endpoint), (endpoints) => ({
    l2: `set privateDnsEnabled: true on ${namesOf(endpoints)}`,
    template: `set PrivateDnsEnabled: true on ${namesOf(endpoints)}`,
    aws: `turn on private DNS for ${namesOf(endpoints)}`,
  }));
  const attachGateways = groupBy(elsewhere, ({ endpoint }) => endpoint.id).map((alike) => {
    const [{ endpoint }, tables] = [alike[0], namesOf(alike.map(tableOf))];
    return forResource(endpoint, {
      l2: `add ${namesOf(alike.map(({ subnet }) => subnet))} to the subnets of ${endpoint.name}`,
      template: `add ${tables} to the RouteTableIds of ${endpoint.name}`,
      aws: `associate ${tables} with gateway endpoint ${endpoint.name}`,
    });
  });
  return allOf([turnOnDns, ...attachGateways].filter(Boolean));
}
