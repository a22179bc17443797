// The repair phase. All repairs of a stage are planned together, because a second endpoint for one service in one VPC fails to deploy.
import { guardWithExports } from './exports';
import { Addition, endpointKey, Lack, Repair, usersOf } from './model';
import { protectNeighbours } from './neighbours';
import { notesOnGuesses, pathsThatLackAnEndpoint, planRepair, refuseForeignVpc } from './plan';
import { addToScope, Placement } from './scopes';
import { noteSharing, sharingOf } from './sharing';
import { chosenSubnets } from './subnets';
import { NetworkTokens } from './tokens';
import { isForeign } from '../../cluster/assessment';
import { servicesIn } from '../../cluster/paths';
import { listed } from '../../findings/phrases';
import { groupBy, indexBy, unique } from '../../util/collections';
import { inheritCondition } from '../deploy/conditions';
import { DeployOrder, orderOf } from '../deploy/order';
import { preflightOf } from '../state';
import { Reading, SurveyedCluster } from '../survey';

const byVpc = (lacks: Lack[]) => indexBy(lacks, ({ repair }) => repair.surveyed.vpc);

const keyOf = ({ repair, path }: Lack) => endpointKey(repair.surveyed, path);

const servicesOf = (lacks: Lack[]) => servicesIn(lacks.map(({ path }) => path));

/** Returns the endpoints that went under a scope, for which their clusters have yet to be made to wait. */
export function repairClusters(reading: Reading): Placement[] {
  const order = orderOf(reading.app);
  const repairs = repairsInTurn(reading, order);
  const lacks = lacksOf(repairs);
  const added = new Map([...byVpc(lacks)].map(([vpc, inVpc]) => [vpc, servicesOf(inVpc)]));
  // An app that is synthesized for the second time still has the notes of the first.
  for (const { site } of reading.clusters) delete preflightOf(site.anchor)?.notes.repair;
  for (const repair of repairs) repair.entry.notes.repair = notesOnGuesses(repair, added.get(repair.surveyed.vpc) ?? []);

  const served = new Map<Repair, Lack[]>();
  const scoped: Lack[] = [];
  for (const sharers of groupBy(lacks, keyOf)) {
    // We cannot tell which cluster was deployed first. To take an endpoint out of a scope would cut its users off, while to put one
    // there by mistake only fails the scope's stack, which is deployed first.
    if (sharers.some(({ repair }) => repair.request.scope)) {
      scoped.push(...sharers);
      continue;
    }
    // A caller that is repaired only where it is blocked takes no endpoint from another cluster. Deployed endpoints rest on this rule.
    const preferred = sharers.filter(({ path }) => !path.caller.repairsOnlyBlocked);
    const owner = chooseOwner(unique((preferred.length > 0 ? preferred : sharers).map(({ repair }) => repair)), order);
    served.set(owner, [...served.get(owner) ?? [], ...sharers]);
  }
  const clusters = reading.clusters.filter((surveyed): surveyed is SurveyedCluster => !('error' in surveyed));
  const ofClusters = [...served].map(([owner, shared]) => {
    const own = new Set(shared.filter(({ repair }) => repair === owner));
    return addToCluster(owner, lacks.filter((lack) => own.has(lack)), shared, clusters, order);
  });
  noteBorrowedScopes(scoped);
  const placements = [...byVpc(scoped).values()].map((inVpc) => addToScope(inVpc, clusters, order));

  const sharings = [...placements, ...ofClusters].filter(({ services }) => services.length > 0).map((addition) => sharingOf(addition, clusters));
  noteSharing(sharings);
  guardWithExports(sharings, reading, order);
  return placements;
}

/** A repository of the app has no say in an endpoint that is added anyway, so that it cannot move one that is deployed. */
function lacksOf(repairs: Repair[]): Lack[] {
  const lacks = repairs.flatMap((repair) => pathsThatLackAnEndpoint(repair).map((path) => ({ repair, path })));
  const addedAnyway = new Set(lacks.filter(({ path }) => !path.need.repairsOnlyBlocked).map(keyOf));
  return lacks.filter((lack) => !lack.path.need.repairsOnlyBlocked || !addedAnyway.has(keyOf(lack)));
}

/** The endpoints share the condition of their cluster only if every cluster that uses one of them has that condition. */
function addToCluster(owner: Repair, lacks: Lack[], served: Lack[], clusters: SurveyedCluster[], order: DeployOrder): Addition {
  const { surveyed, cluster, entry, request } = owner;
  const users = usersOf({ served });
  const { Condition } = cluster.definition;
  const isConditional = users.every((user) => user.cluster.template === cluster.template && user.cluster.definition.Condition === Condition);
  const tokens = new NetworkTokens(cluster.template, [owner], isConditional ? Condition : undefined, order);
  const { plan, subnetIds, notes } = planRepair(surveyed, lacks.map(({ path }) => path), served, tokens, chosenSubnets(users, tokens));
  const conditionedBy = isConditional ? cluster : undefined;
  const addition = { home: cluster.template, isScoped: false, conditionedBy, services: plan.services, subnetIds, served };
  notes.push(...protectNeighbours(addition, clusters, tokens));
  request.own.addEndpoints({ ...plan, vpcId: entry.vpc.vpcId });
  inheritCondition([request.own], conditionedBy);
  entry.notes.repair?.push(...notes);
  return addition;
}

function noteBorrowedScopes(scoped: Lack[]) {
  for (const [{ entry }, lacks] of indexBy(scoped.filter(({ repair }) => !repair.request.scope), ({ repair }) => repair)) {
    entry.notes.repair?.push({
      text: `The endpoints for ${listed(servicesOf(lacks))} go in the scope that another cluster of this VPC gives to addVpcEndpoints(). Give this cluster `
        + 'that scope too. If its stack has deployed these endpoints already, retain and import them first, or the stack of the scope will fail.',
    });
  }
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
