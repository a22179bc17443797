import { NetworkChange } from './network-changes';
import { SubnetTokens } from './step-input';
import { Assessment } from '../../cluster/assessment';
import { destinationName } from '../../cluster/need';
import { findingsOf } from '../../findings';
import { AppView, SubnetView } from '../../formats/steps/app-view';
import { isPublic, seesAllRoutes } from '../../network/routes';
import { Topology } from '../../network/topology';
import { ANYTHING } from '../../network/unknown-text';
import { byId, groupBy, indexBy, unique } from '../../util/collections';
import { isListToken } from '../given-subnets';
import { SurveyedCluster } from '../survey';
import { groupsOnPaths } from '../vpc/security-groups';

/** What the two network checks are told about the app. `assessment` holds the callers of the cluster's own stack. */
export function appViewOf(surveyed: SurveyedCluster, assessment: Assessment, changes: NetworkChange[], tokens: SubnetTokens): AppView {
  const { site: { template: { app } }, vpc: { network, snapshot } } = surveyed;
  const endpoints = byId(network.endpoints);
  const relevant = changes.filter(({ matters }) => matters);
  const services = relevant.filter(({ part }) => part === 'endpoints').map(({ resource }) => endpoints.get(resource.id)?.service ?? ANYTHING);
  // A snapshot is only an old answer of EC2's. It cannot be a second witness beside a new one.
  const isWitness = snapshot === undefined;
  const enforced = findingsOf({ ...assessment, paths: [] }).filter(({ isEnforced }) => isEnforced);
  return {
    makes: countChanges(surveyed, relevant),
    endpointServices: unique(services).sort(),
    dnsZones: network.dnsZones,
    subnets: subnetViews(assessment, tokens).map(({ id, ...seen }) => ({ id, isMadeByApp: app.resource(id) && true, ...isWitness && seen })),
    warnings: isWitness ? unique(enforced.map(({ rule }) => rule)) : [],
  };
}

function countChanges({ site: { template: { app } }, cluster, vpc: { network } }: SurveyedCluster, changes: NetworkChange[]): AppView['makes'] {
  const groupIds = groupsOnPaths(cluster, network);
  // CDK gives every cluster a group for its control plane. That group is on no caller's path, so it must not excuse a block.
  const isOnAPath = ({ resource }: NetworkChange) => {
    if (resource.type === 'AWS::EC2::SecurityGroup') return groupIds.has(resource.id);
    const groupId = resource.text('GroupId');
    return groupId === undefined || groupIds.has(groupId) || !app.resource(groupId);
  };
  const subnetsAndNats = [...network.subnets, ...network.nats].filter(({ id }) => app.resource(id));
  const parts = [
    ...app.resource(network.id) ? ['vpc'] : [],
    ...subnetsAndNats.map(() => 'routes'),
    ...changes.filter((change) => change.part !== 'security-groups' || isOnAPath(change)).map(({ part }) => part),
  ];
  return Object.fromEntries([...indexBy(parts.sort(), (part) => part)].map(([part, alike]) => [part, alike.length]));
}

function subnetViews({ network, paths }: Assessment, tokens: SubnetTokens): SubnetView[] {
  const vpc = Topology.of(network);
  const pathsFrom = indexBy(paths, (path) => path.subnet.id);
  return [...tokens].flatMap(([id, token]) => {
    if (id === undefined || isListToken(token)) return [];
    const subnet = vpc.subnet(id);
    const routesAreSure = seesAllRoutes(vpc, subnet) && !vpc.routeTable(subnet.routeTableId)?.routes.some((route) => route.uncertain);
    const blocked = groupBy(pathsFrom.get(id) ?? [], (path) => destinationName(path.need.destination))
      .filter((alike) => alike.every((path) => path.trace.verdict === 'blocked'))
      .map(([path]) => destinationName(path.need.destination));
    return [{ id, isPublic: routesAreSure ? isPublic(vpc, subnet) : undefined, blocked: blocked.length > 0 ? blocked.sort() : undefined }];
  });
}
