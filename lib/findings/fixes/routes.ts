// The fixes for a path that leads nowhere.
import { allOf, forResource, forResources } from './audience';
import { withItsPrerequisites } from './side-effects';
import { attachmentFaultOf, clearWayInto, mendAttachments } from './transit';
import { WayOut, wayOutOf, wayToHubOf } from './way-out';
import { Assessment, Path } from '../../cluster/assessment';
import { MAIN_TABLE, Named, Network, RouteTarget } from '../../network/model';
import { AttachmentFaults, Coded, DeadEnd, DeadEnds, Routing } from '../../network/obstacle';
import { groupBy, unique } from '../../util/collections';
import { Command, fix, Fix } from '../finding';
import { namesOf, subnetsPhrase } from '../phrases';

const ANYWHERE = '0.0.0.0/0';

/** The route table to edit. A subnet stands in for a table that is unknown, or that no template can name. */
export function tableOf({ subnet, routeTable }: Routing): Named {
  if (routeTable?.id === MAIN_TABLE) return { ...subnet, name: `a new route table for ${subnet.name}`, audience: 'template' };
  return routeTable ?? { ...subnet, name: `the route table of ${subnet.name}` };
}

/** An edit of a route table is one for every subnet that uses the table. */
export function sayWhoShares(edit: Fix, routings: Routing[], { network }: Assessment): Fix {
  const tableIds = new Set(routings.map(({ routeTable }) => routeTable?.id).filter((id) => id !== undefined && id !== MAIN_TABLE));
  const subnetIds = new Set(routings.map(({ subnet }) => subnet.id));
  const others = network.subnets.filter(({ id, routeTableId }) => tableIds.has(routeTableId ?? '') && !subnetIds.has(id));
  return others.length > 0 ? { ...edit, text: `${edit.text} (this also changes the routes of ${subnetsPhrase(others)})` } : edit;
}

function targetPhrase([{ nat }]: Routing[], wayOut: WayOut | undefined): string {
  return nat ? 'an internet gateway' : wayOut?.phrase ?? 'a new NAT gateway in a public subnet';
}

/** The option of the AWS CLI for a target, by the prefix of its ID. */
const TARGET_OPTIONS: Record<string, string | undefined> = { nat: '--nat-gateway-id', tgw: '--transit-gateway-id' };

/** The commands that give each table a default route to the way out. There are none unless one call does that for each. */
function routeCommands(action: 'create-route' | 'replace-route', causes: Routing[], wayOut: WayOut | undefined): Command[] {
  const { id = '' } = wayOut?.target ?? {};
  const option = TARGET_OPTIONS[id.split('-')[0]];
  // Behind a NAT it is the NAT's own subnet that lacks a way out, and that route would make a loop.
  if (!option || causes.some(({ nat, routeTable }) => nat || !routeTable)) return [];
  return unique(causes.map((cause) => tableOf(cause).id))
    .map((tableId) => ['aws', 'ec2', action, '--route-table-id', tableId, '--destination-cidr-block', ANYWHERE, option, id]);
}

/** EC2 refuses a route to a transit gateway until the VPC is attached, and CloudFormation sees no link between the two. */
function addRoute(causes: Routing[], route: string, { attachment }: Partial<WayOut> = {}, commands: Command[] = []): Fix {
  return forResources(causes.map(tableOf), (tables) => {
    const edit = `in ${namesOf(tables)}, route ${route}`;
    const order = attachment?.audience ? ` that depends on ${attachment.name}` : '';
    return {
      l2: `${edit}, with ${order ? `a CfnRoute${order}` : 'addRoute() on the subnet'}`,
      template: `${edit}, with an AWS::EC2::Route${order}`,
      aws: fix(edit, ...commands),
    };
  });
}

const addDefaultRoute = (causes: Routing[], wayOut: WayOut | undefined): Fix =>
  addRoute(causes, `0.0.0.0/0 to ${targetPhrase(causes, wayOut)}`, wayOut, routeCommands('create-route', causes, wayOut));

function routeToHub(causes: Routing[], wayToHub: WayOut | undefined): Fix {
  const range = 'the range of the central endpoints';
  return wayToHub
    ? addRoute(causes, `${range} to ${wayToHub.phrase}`, wayToHub)
    : fix(`attach the VPC to the transit gateway that leads to the central endpoints, and in ${namesOf(causes.map(tableOf))}, route their range to it`);
}

function changeRoute(causes: (Routing & { target: RouteTarget })[], wayOut: WayOut | undefined): Fix {
  return allOf(groupBy(causes, ({ nat }) => nat === undefined).map((alike) => {
    const edit = `in ${namesOf(alike.map(tableOf))}, replace the route to ${namesOf(alike.map(({ target }) => target))} by one to ${targetPhrase(alike, wayOut)}`;
    // A table that covers the internet with narrower routes needs more than one edit.
    const areDefaultRoutes = alike.every(({ routeTable, target }) =>
      routeTable?.routes.some((route) => route.target.id === target.id && route.cidr === ANYWHERE));
    return areDefaultRoutes ? fix(edit, ...routeCommands('replace-route', alike, wayOut)) : fix(edit);
  }));
}

const natsIn = (causes: { nat: Named }[]) => causes.map(({ nat }) => nat);

const replaceInPublic = (nats: Named[]) => `replace ${namesOf(nats)} by a NAT gateway in a subnet that routes to an internet gateway`;

type RouteFaults = Omit<DeadEnds, keyof AttachmentFaults>;

const FIXES: { [Code in keyof RouteFaults]: (causes: RouteFaults[Code][], wayOut: WayOut | undefined) => Fix } = {
  'no-internet-route': addDefaultRoute,
  'looked-up-isolated': addDefaultRoute,
  'no-route-to-central': routeToHub,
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
  'no-public-address': (causes, wayOut) =>
    fix(`in place of ${namesOf(causes.map(({ subnet }) => subnet))}, use private subnets that route to ${targetPhrase(causes, wayOut)}`),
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

const fixOf = <Code extends keyof RouteFaults>(causes: Coded<RouteFaults, Code>[], wayOut: WayOut | undefined) =>
  FIXES[causes[0].code](causes, wayOut);

/** The target of the VPC that the fix for this dead end routes to, if it routes to one. */
export function wayFor(cause: DeadEnd, assessment: Assessment): WayOut | undefined {
  if (cause.code === 'no-route-to-central') return wayToHubOf(assessment);
  return cause.code === 'no-public-address' || ('routeTable' in cause && !cause.nat) ? wayOutOf(assessment) : undefined;
}

const EDITS_A_TABLE: DeadEnd['code'][] = ['no-internet-route', 'looked-up-isolated', 'no-route-to-central', 'blackhole', 'peering'];

function withDefaultRoutes(network: Network, routings: Routing[], target: RouteTarget): Network {
  const tableIds = new Set(routings.map(({ routeTable }) => routeTable?.id));
  const routeTables = network.routeTables.map((table) =>
    (tableIds.has(table.id) ? { ...table, routes: [...table.routes.filter(({ cidr }) => cidr !== ANYWHERE), { cidr: ANYWHERE, target }] } : table));
  return { ...network, routeTables };
}

/** The edits that open the dead ends of all these paths. */
export function mendRoutes(paths: Path[], assessment: Assessment): Fix {
  const stops = paths.flatMap((path) => (path.trace.obstacle?.kind === 'no-route' ? [{ path, cause: path.trace.obstacle.cause }] : []));
  const ofRoutes = stops.flatMap(({ path, cause }) => ('attachment' in cause ? [] : [{ path, cause }]));
  const edits = groupBy(ofRoutes, ({ cause }) => cause.code).flatMap((alike) => {
    const direct = alike.filter(({ cause }) => !('routeTable' in cause && cause.nat));
    const way = direct.length > 0 ? wayFor(direct[0].cause, assessment) : undefined;
    const onTheWay = way?.attachment ? clearWayInto(way.target, direct.map(({ path }) => path), assessment) : [];
    const causes = alike.map(({ cause }) => cause);
    const routings = causes.flatMap((cause) => (EDITS_A_TABLE.includes(cause.code) && 'routeTable' in cause ? [cause] : []));
    const edit = sayWhoShares(fixOf(causes, way), routings, assessment);
    if (!way || way.attachment || causes[0].code === 'no-route-to-central' || routings.length === 0) return [...onTheWay, edit];
    const network = withDefaultRoutes(assessment.network, routings.filter(({ nat }) => !nat), way.target);
    return [withItsPrerequisites(edit, { network }, direct.map(({ path }) => path), assessment)];
  });
  return allOf([...mendAttachments(paths.flatMap((path) => attachmentFaultOf(path) ?? []), assessment), ...edits]);
}
