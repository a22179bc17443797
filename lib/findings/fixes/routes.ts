// The fixes for a path that leads nowhere.
import { allOf, forResource, forResources } from './audience';
import { Assessment } from '../../cluster/assessment';
import { subnetsIn } from '../../cluster/paths';
import { traceInternet } from '../../network/internet-path';
import { MAIN_TABLE, Named, Network, RouteTarget, Subnet } from '../../network/model';
import { Coded, DeadEnd, DeadEnds, Routing } from '../../network/obstacle';
import { ALL_EPHEMERAL } from '../../network/ports';
import { defaultTarget } from '../../network/routes';
import { Topology } from '../../network/topology';
import { groupBy, unique } from '../../util/collections';
import { Command, fix, Fix } from '../finding';
import { namesOf, subnetsPhrase } from '../phrases';

const ANYWHERE = '0.0.0.0/0';

/** A subnet of the same VPC that has a way out. */
export interface Neighbour {
  readonly subnet: Subnet;
  readonly target: RouteTarget;
  /** Whether the cluster uses the subnet too. */
  readonly isOfCluster: boolean;
  /** Whether no route leads to the target, which is then a NAT gateway in that subnet. */
  readonly isUnused?: boolean;
}

export function workingNeighbour({ network, paths, cluster }: Assessment): Neighbour | undefined {
  const vpc = Topology.of(network);
  const ofCluster = subnetsIn(paths);
  for (const subnet of [...ofCluster, ...[...network.subnets].sort((a, b) => a.name.localeCompare(b.name))]) {
    const target = defaultTarget(vpc, subnet);
    if (!target || !['nat', 'transit', 'appliance'].includes(target.kind)) continue;
    const { verdict } = traceInternet(vpc, { subnet, hasPublicIp: false, returnPorts: ALL_EPHEMERAL });
    if (verdict !== 'blocked') return { subnet, target, isOfCluster: ofCluster.includes(subnet) };
  }
  return cluster.audience === 'aws' ? unusedNat(network, vpc) : undefined;
}

/** In a live VPC, a sound NAT gateway that no subnet uses is most likely the one to which a route was lost. */
function unusedNat({ nats }: Network, vpc: Topology): Neighbour | undefined {
  const isPublic = (subnet: Subnet) => defaultTarget(vpc, subnet)?.kind === 'internet-gateway'
    && traceInternet(vpc, { subnet, hasPublicIp: true, returnPorts: ALL_EPHEMERAL }).verdict !== 'blocked';
  const nat = nats.find(({ kind, subnetId }) => kind === 'public' && subnetId !== undefined && isPublic(vpc.subnet(subnetId)));
  return nat && { subnet: vpc.subnet(nat.subnetId!), target: { id: nat.id, name: nat.name, kind: 'nat' }, isOfCluster: false, isUnused: true };
}

/** The route table to edit. A subnet stands in for a table that is unknown, or that no template can name. */
export function tableOf({ subnet, routeTable }: Routing): Named {
  if (routeTable?.id === MAIN_TABLE) return { ...subnet, name: `a new route table for ${subnet.name}`, audience: 'template' };
  return routeTable ?? { ...subnet, name: `the route table of ${subnet.name}` };
}

function wayOut([{ nat }]: Routing[], neighbour: Neighbour | undefined): string {
  if (nat) return 'an internet gateway';
  if (neighbour?.isUnused) return `${neighbour.target.name}, which is in the public subnet ${neighbour.subnet.name}`;
  return neighbour ? `${neighbour.target.name}, as ${neighbour.subnet.name} does` : 'a new NAT gateway in a public subnet';
}

/** The option of the AWS CLI for a target, by the prefix of its ID. */
const TARGET_OPTIONS: Record<string, string | undefined> = { nat: '--nat-gateway-id', tgw: '--transit-gateway-id' };

/** The commands that give each table the neighbour's default route. There are none unless one call does that for each. */
function routeCommands(action: 'create-route' | 'replace-route', causes: Routing[], neighbour: Neighbour | undefined): Command[] {
  const { id = '' } = neighbour?.target ?? {};
  const option = TARGET_OPTIONS[id.split('-')[0]];
  // Behind a NAT it is the NAT's own subnet that lacks a way out, and the neighbour's route would make a loop.
  if (!option || causes.some(({ nat, routeTable }) => nat || !routeTable)) return [];
  return unique(causes.map((cause) => tableOf(cause).id))
    .map((tableId) => ['aws', 'ec2', action, '--route-table-id', tableId, '--destination-cidr-block', ANYWHERE, option, id]);
}

function addDefaultRoute(causes: Routing[], neighbour: Neighbour | undefined): Fix {
  return forResources(causes.map(tableOf), (tables) => {
    const edit = `in ${namesOf(tables)}, route 0.0.0.0/0 to ${wayOut(causes, neighbour)}`;
    return {
      l2: `${edit}, with addRoute() on the subnet`,
      template: `${edit}, with an AWS::EC2::Route`,
      aws: fix(edit, ...routeCommands('create-route', causes, neighbour)),
    };
  });
}

function changeRoute(causes: (Routing & { target: RouteTarget })[], neighbour: Neighbour | undefined): Fix {
  return allOf(groupBy(causes, ({ nat }) => nat === undefined).map((alike) => {
    const edit = `in ${namesOf(alike.map(tableOf))}, replace the route to ${namesOf(alike.map(({ target }) => target))} by one to ${wayOut(alike, neighbour)}`;
    // A table that covers the internet with narrower routes needs more than one edit.
    const areDefaultRoutes = alike.every(({ routeTable, target }) =>
      routeTable?.routes.some((route) => route.target.id === target.id && route.cidr === ANYWHERE));
    return areDefaultRoutes ? fix(edit, ...routeCommands('replace-route', alike, neighbour)) : fix(edit);
  }));
}

const natsIn = (causes: { nat: Named }[]) => causes.map(({ nat }) => nat);

const replaceInPublic = (nats: Named[]) => `replace ${namesOf(nats)} by a NAT gateway in a subnet that routes to an internet gateway`;

const FIXES: { [Code in keyof DeadEnds]: (causes: DeadEnds[Code][], neighbour: Neighbour | undefined) => Fix } = {
  'no-internet-route': addDefaultRoute,
  'looked-up-isolated': addDefaultRoute,
  'deployed-later': (causes) => allOf(groupBy(causes, ({ stack }) => stack).map((alike) => {
    const [{ stack }] = alike;
    const names = namesOf(alike.flatMap(({ resources }) => resources));
    return fix(stack
      ? `move ${names} to stack ${stack}, or to a stack that is deployed before it`
      : `remove the dependency of ${names} on the cluster and on its callers`);
  })),
  'blackhole': changeRoute,
  'peering': changeRoute,
  'stranded-nat': (causes) => forResources(natsIn(causes), (nats) => ({
    l2: `move ${namesOf(nats)} to a subnet that routes to an internet gateway, with natGatewaySubnets on the Vpc`,
    template: `set SubnetId of ${namesOf(nats)} to a subnet that routes to an internet gateway`,
    // A NAT gateway in a table that has a default route is in a private subnet, whose other users need that route.
    aws: causes.every(({ routeTable }) => routeTable?.routes.every(({ cidr }) => cidr !== ANYWHERE))
      ? `in ${namesOf(causes.map(tableOf))}, route 0.0.0.0/0 to an internet gateway; but if that table is meant to be private, ${replaceInPublic(nats)}`
      : replaceInPublic(nats),
  })),
  'private-nat': (causes) => forResources(natsIn(causes), (nats) => {
    const edit = `set ConnectivityType: public and an AllocationId on ${namesOf(nats)}`;
    return { l2: edit, template: edit, aws: `replace ${namesOf(nats)} by a public NAT gateway` };
  }),
  'nat-without-address': (causes) => forResources(natsIn(causes), (nats) => ({
    l2: `set associatePublicIpAddress: true for ${namesOf(nats)}`,
    template: `give ${namesOf(nats)} an AWS::EC2::EIP`,
    aws: `associate an Elastic IP address with ${namesOf(nats)}`,
  })),
  'source-check': (causes) => forResources(natsIn(causes), (nats) => ({
    l2: `set sourceDestCheck: false on ${namesOf(nats)}`,
    template: `set SourceDestCheck: false on ${namesOf(nats)}`,
    aws: fix(`turn off the source/destination check of ${namesOf(nats)}`,
      ...nats.map(({ id }) => ['aws', 'ec2', 'modify-instance-attribute', '--instance-id', id, '--no-source-dest-check'])),
  })),
  // A new default route would cut off whatever needs these subnets to be public.
  'no-public-address': (causes, neighbour) =>
    fix(`in place of ${namesOf(causes.map(({ subnet }) => subnet))}, use private subnets that route to ${wayOut(causes, neighbour)}`),
  'public-access-blocked': (causes) => {
    const subnets = unique(causes.map(({ subnet }) => subnet));
    const exclusion = (what: string) => `add ${what} that allows traffic both ways for ${subnetsPhrase(subnets)}`;
    return forResource(subnets[0], {
      l2: exclusion('a CfnVPCBlockPublicAccessExclusion'),
      template: exclusion('an AWS::EC2::VPCBlockPublicAccessExclusion'),
      aws: exclusion('a Block Public Access exclusion'),
    });
  },
};

const fixOf = <Code extends keyof DeadEnds>(causes: Coded<DeadEnds, Code>[], neighbour: Neighbour | undefined) =>
  FIXES[causes[0].code](causes, neighbour);

/** The edits that open all of these dead ends. */
export const mendRoutes = (causes: DeadEnd[], neighbour: Neighbour | undefined): Fix =>
  allOf(groupBy(causes, ({ code }) => code).map((alike) => fixOf(alike, neighbour)));

/** Whether the fix for this dead end is to do what a working neighbour does. */
export const followsNeighbour = (cause: DeadEnd): boolean => cause.code === 'no-public-address' || ('routeTable' in cause && !cause.nat);
