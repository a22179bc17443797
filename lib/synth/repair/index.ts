// The repair phase. All repairs of a stage are planned together, because a second endpoint for one service in one VPC fails to deploy.
import { notesOnGuesses, pathsThatLackAnEndpoint, planRepair, refuseForeignVpc } from './plan';
import { NetworkTokens } from './tokens';
import { isForeign, Path } from '../../cluster/assessment';
import { servicesIn } from '../../cluster/paths';
import { groupBy, unique } from '../../util/collections';
import { inheritCondition } from '../deploy/conditions';
import { DeployOrder, orderOf } from '../deploy/order';
import { preflightOf, PreflightEntry, RepairRequest } from '../state';
import { Reading, SurveyedCluster } from '../survey';
import { Resource } from '../template/model';

interface Repair {
  readonly surveyed: SurveyedCluster;
  readonly cluster: Resource;
  readonly entry: PreflightEntry;
  readonly request: RepairRequest;
}

/** One path of one cluster that needs a new endpoint. */
interface Lack {
  readonly repair: Repair;
  readonly path: Path;
}

export function repairClusters(reading: Reading): void {
  const order = orderOf(reading.app);
  const repairs = repairsInTurn(reading, order);
  const lacks = repairs.flatMap((repair) =>
    pathsThatLackAnEndpoint(repair.surveyed, repair.request.excluded).map((path) => ({ repair, path })));

  const served = new Map<Repair, Lack[]>();
  for (const sharers of groupBy(lacks, endpointKey)) {
    // A deployed endpoint must not move to the stack of a cluster that an earlier release did not repair.
    const ofOld = sharers.filter(({ path }) => !path.caller.repairsOnlyBlocked);
    const owner = chooseOwner(unique((ofOld.length > 0 ? ofOld : sharers).map(({ repair }) => repair)), order);
    served.set(owner, [...served.get(owner) ?? [], ...sharers]);
  }
  const added = new Map(groupBy(lacks, ({ repair }) => repair.surveyed.vpc)
    .map((inVpc) => [inVpc[0].repair.surveyed.vpc, servicesIn(inVpc.map(({ path }) => path))]));
  for (const { surveyed, entry, request } of repairs) entry.notes.repair = notesOnGuesses(surveyed, request.excluded, added.get(surveyed.vpc) ?? []);
  served.forEach((shared, owner) => {
    const own = new Set(shared.filter(({ repair }) => repair === owner));
    addEndpoints(owner, lacks.filter((lack) => own.has(lack)), shared.map(({ repair }) => repair.cluster), order);
  });
}

/** The endpoints share the condition of their cluster only if every cluster that uses one of them has that condition. */
function addEndpoints({ surveyed, cluster, entry, request }: Repair, lacks: Lack[], users: Resource[], order: DeployOrder) {
  const { Condition } = cluster.definition;
  const isConditional = users.every((user) => user.template === cluster.template && user.definition.Condition === Condition);
  const tokens = new NetworkTokens(cluster, entry.vpc, isConditional ? Condition : undefined, order);
  const { plan, notes } = planRepair(surveyed, lacks.map(({ path }) => path), tokens);
  request.addEndpoints(plan);
  if (isConditional) inheritCondition([request.scope], cluster);
  entry.notes.repair?.push(...notes);
}

/** One interface endpoint serves the whole VPC, while a gateway serves only its own route tables. */
function endpointKey({ repair, path: { need: { destination }, subnet } }: Lack): string {
  const service = destination.kind === 'service' ? destination.service : '';
  return `${repair.surveyed.vpc.network.id} ${service === 's3' ? subnet.routeTableId : service}`;
}

/**
 * The order in which clusters are offered a shared endpoint: first the one in the VPC's stack, then those whose stacks are declared
 * to wait for the fewest others. Deployed endpoints are where this order put them, so it must not change.
 */
function repairsInTurn({ app, clusters }: Reading, order: DeployOrder): Repair[] {
  const repairs = clusters.flatMap((surveyed): Repair[] => {
    const { anchor, resource: cluster } = surveyed.site;
    const entry = preflightOf(anchor);
    if (!entry?.repair || !cluster) return [];
    if ('error' in surveyed) throw new Error(`addVpcEndpoints() could not read ${anchor.node.path}: ${surveyed.error}`, { cause: surveyed.error });
    if (surveyed.isDummy) return [];
    if (isForeign(surveyed.vpc.network, surveyed.cluster)) refuseForeignVpc(anchor.node.path, surveyed.vpc.network.ownerId);
    return [{ surveyed, cluster, entry, request: entry.repair }];
  });
  const turnOf = ({ surveyed, cluster: { template: { root } } }: Repair) =>
    (app.resource(surveyed.vpc.network.id)?.template.root === root ? -1 : order.declaredStacksBefore(root).size);
  return repairs.map((repair) => ({ repair, turn: turnOf(repair) })).sort((a, b) => a.turn - b.turn).map(({ repair }) => repair);
}

/** The first of the clusters that can deploy before all the others. Their stacks are made to wait for its stack. */
function chooseOwner(users: Repair[], order: DeployOrder): Repair {
  const elsewhere = ({ cluster }: Repair) => users.filter((other) => other.cluster.template !== cluster.template);
  const owner = users.find((user) => !elsewhere(user).some((other) => order.waitsFor(user.cluster, other.cluster))) ?? users[0];
  // The choice for the next endpoint must know of this order, or the two choices together could make a cycle.
  for (const { cluster } of users.filter((user) => user.cluster.template.root !== owner.cluster.template.root)) {
    order.requireAcrossStacks(cluster, owner.cluster);
  }
  return owner;
}
