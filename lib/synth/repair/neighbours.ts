// Keeps the repair from taking a service away from a subnet that reaches it now by a way out of the VPC.
import { CutOff, refusalOf } from './cut-off';
import { Addition } from './model';
import { pathsWithNoEndpoint } from './plan';
import { canHoldEndpoint, onePerZone } from './subnets';
import { NetworkTokens } from './tokens';
import { Note } from '../../cluster/assessment';
import { returnPortsOf } from '../../cluster/callers';
import { servicesIn } from '../../cluster/paths';
import { snapshotCommand, subnetsPhrase, trafficPhrase } from '../../findings/phrases';
import { reasonOf } from '../../findings/reasons';
import { Client } from '../../network/flow';
import { Subnet } from '../../network/model';
import { functionIn, hostIn, Neighbourhood } from '../../network/neighbourhood';
import { Obstacle } from '../../network/obstacle';
import { isPublic } from '../../network/routes';
import { Topology } from '../../network/topology';
import { isKnown } from '../../network/unknown-text';
import { groupBy, indexBy } from '../../util/collections';
import { SurveyedCluster } from '../survey';
import { AppIndex } from '../template/model';
import { texts } from '../template/value';

/** A client that has, or may have, a way out, and that is not known to reach every interface of the endpoints. */
interface Risk {
  readonly client: Client;
  readonly obstacles: Obstacle[];
  /** Whether the subnet is known to have a way out for such a client, and a network ACL is known to drop its calls. */
  readonly isCertain: boolean;
}

/**
 * Throws if the endpoints would cut a subnet off, and returns notes on the subnets for which synth cannot tell.
 * A gateway endpoint cuts nobody off: S3 keeps its public addresses, so the packets pass no network ACL that they did not pass before.
 *
 * @param clusters All the clusters of the app. A fix that is offered must work for their callers too.
 */
export function protectNeighbours(addition: Addition, clusters: SurveyedCluster[], tokens: NetworkTokens): Note[] {
  if (addition.subnetIds.length === 0) return [];
  const { surveyed } = addition.served[0].repair;
  const neighbourhood = new Neighbourhood(surveyed.vpc.network);
  const risks = risksOf(addition.subnetIds, surveyed, neighbourhood);
  const cutOff = risks.filter(({ isCertain }) => isCertain).map(asCutOff);
  if (cutOff.length > 0) throw new Error(refusalOf(addition, cutOff, betterSubnets(addition, clusters, tokens, neighbourhood)));
  return surveyed.vpc.isOnlyImported ? [noteOnImport(surveyed)] : notesOn(risks);
}

function risksOf(subnetIds: string[], { vpc: { network }, site }: SurveyedCluster, neighbourhood: Neighbourhood): Risk[] {
  const riskOf = (client: Client, isPresent: () => boolean): Risk[] => {
    const hasWayOut = neighbourhood.hasWayOut(client);
    if (hasWayOut === 'no') return [];
    // The name of an endpoint resolves to all of its interfaces, so one that cannot be reached makes a share of the calls hang.
    const obstacles = subnetIds.flatMap((subnetId) => neighbourhood.traceInterface(client, subnetId).obstacle ?? []);
    if (obstacles.length === 0) return [];
    return [{ client, obstacles, isCertain: hasWayOut === 'yes' && obstacles.some(isFilter) && isPresent() }];
  };
  return network.subnets.flatMap((subnet) => [
    ...riskOf(hostIn(subnet), () => true),
    // Many ACLs are written for the ports of Linux alone. To fail for the wider range takes a function that we can see.
    ...riskOf(functionIn(subnet), () => subnetsOfFunctions(site.template.app).has(subnet.id)),
  ]);
}

const isFilter = (obstacle: Obstacle) => obstacle.kind === 'filter';

const subnetsOfFunctions = (app: AppIndex): Set<string> => app.remember('subnets of functions', () =>
  new Set(app.ofType('AWS::Lambda::Function').flatMap((handler) => texts(handler.get('VpcConfig', 'SubnetIds')))));

const asCutOff = ({ client: { subnet }, obstacles }: Risk): CutOff =>
  ({ subnet, filters: obstacles.filter(isFilter).flatMap(({ cause, further }) => [cause, ...further]) });

/** The subnets, one in each zone, from which the endpoints would serve the neighbours and the callers of every cluster. */
function betterSubnets(addition: Addition, clusters: SurveyedCluster[], tokens: NetworkTokens, neighbourhood: Neighbourhood): Subnet[] {
  const { surveyed } = addition.served[0].repair;
  const callers = clusters.filter(({ vpc }) => vpc === surveyed.vpc).flatMap(pathsWithNoEndpoint)
    .filter((path) => servicesIn([path]).some((service) => service !== 's3' && addition.services.includes(service)))
    .map(({ subnet, caller }): Client => ({ subnet, groupIds: caller.groupIds, returnPorts: returnPortsOf(caller) }));
  const servesAll = ({ id }: Subnet) => callers.every((caller) => neighbourhood.traceInterface(caller, id).verdict !== 'blocked')
    && !risksOf([id], surveyed, neighbourhood).some(({ isCertain }) => isCertain);

  const vpc = Topology.of(surveyed.vpc.network);
  const candidates = vpc.network.subnets.filter((subnet) => canHoldEndpoint(subnet, surveyed, tokens) && vpc.aclOf(subnet) && servesAll(subnet));
  return onePerZone(candidates.sort((a, b) => Number(isPublic(vpc, a)) - Number(isPublic(vpc, b))), tokens);
}

function noteOnImport({ vpc: { network }, cluster: { region } }: SurveyedCluster): Note {
  const canTakeSnapshot = isKnown(network.id) && isKnown(region);
  const advice = canTakeSnapshot ? `To check that, run: ${snapshotCommand(network.id, region)}` : 'Those must allow TCP 443 to the endpoints, and the replies.';
  return {
    text: `Private DNS sends all of VPC ${network.name} to the endpoints that addVpcEndpoints() adds. Whether its other subnets can reach them `
      + `was not checked, because synth cannot see their network ACLs. ${advice}`,
  };
}

function notesOn(risks: Risk[]): Note[] {
  // A host comes before a function of its subnet, and what stops a host says more.
  const firstOfEachSubnet = groupBy(risks, ({ client }) => client.subnet).map(([first]) => first);
  return [...indexBy(firstOfEachSubnet, reasonOfRisk)].map(([reason, alike]) => {
    const subnets = alike.map(({ client }) => client.subnet);
    return {
      text: `Private DNS sends ${subnetsPhrase(subnets)} to the endpoints that addVpcEndpoints() adds. `
        + `Clients there may lose those services, because ${reason}.`,
    };
  });
}

function reasonOfRisk({ obstacles }: Risk): string {
  const filter = obstacles.find(isFilter);
  if (filter?.cause.code === 'acl' && filter.cause.traffic === 'replies') {
    return `${reasonOf(filter)} to some or all of ${trafficPhrase(filter.cause)}`;
  }
  return reasonOf(filter ?? obstacles[0]);
}
