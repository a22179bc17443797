// Chooses the fixes for blocked paths, and puts first what the subnets that work do. Synth, the checks at deploy and `diagnose` all ask here.
import { allowAddresses, turnOnPrivateAccess } from './api-access';
import { allOf } from './audience';
import { givePublicAddresses, setHttpsProxy, subnetsSettingOf } from './callers';
import { useCopies } from './copies';
import { addEndpoints, useExistingEndpoints } from './endpoints';
import { openFilters } from './filters';
import { mendRoutes, wayFor } from './routes';
import { wayOutOf } from './way-out';
import { Assessment, Path } from '../../cluster/assessment';
import { subnetsIn } from '../../cluster/paths';
import { filtersIn } from '../../network/trace';
import { groupBy, latestBy, unique } from '../../util/collections';
import { fix, Fix } from '../finding';
import { listed, namesOf } from '../phrases';

const obstaclesIn = (paths: Path[]) => paths.flatMap(({ trace }) => trace.obstacle ?? []);

/** @param paths Either filters stop them all, or they all go to one kind of destination. */
export function fixesForPaths(paths: Path[], assessment: Assessment): Fix[] {
  const { cluster } = assessment;
  const filters = filtersIn(paths.map(({ trace }) => trace));
  if (filters.length > 0) return [openFilters(filters, cluster)];
  switch (paths[0].need.destination.kind) {
    case 'service': return fixesForDeadEnds(paths, assessment, [addEndpoints(assessment, paths)]);
    case 'internet': return fixesForDeadEnds(paths, assessment, [useCopies(paths, cluster)]);
    case 'api': return [turnOnPrivateAccess(paths, assessment), ...openThePublicPath(paths, assessment)];
  }
}

function openThePublicPath(paths: Path[], assessment: Assessment): Fix[] {
  const refusals = obstaclesIn(paths).flatMap((obstacle) => (obstacle.kind === 'api-access' ? [obstacle.cause] : []));
  const deadEnds = paths.filter(({ trace }) => trace.obstacle?.kind === 'no-route');
  const routeFixes = deadEnds.length > 0 ? fixesForDeadEnds(deadEnds, assessment, []) : [];
  return refusals.length === 0 ? routeFixes : [allOf([allowAddresses(refusals, assessment.cluster), ...routeFixes.slice(0, 1)])];
}

/** @param alternatives The options that do without a route to the internet. */
function fixesForDeadEnds(paths: Path[], assessment: Assessment, alternatives: Fix[]): Fix[] {
  const causes = obstaclesIn(paths).flatMap((obstacle) => (obstacle.kind === 'no-route' ? [obstacle.cause] : []));
  // The app has what these paths need, so to add it once more would not help.
  if (causes.some(({ code }) => code === 'deployed-later')) return [mendRoutes(paths, assessment)];
  if (causes.every(({ code }) => code === 'no-public-address')) return fixesInPublicSubnets(paths, assessment, alternatives);
  const first = [...useExistingEndpoints(paths, assessment), ...setHttpsProxy(paths)];
  const routes = mendRoutes(paths, assessment);
  const others = [...leaveOut(paths, assessment), ...alternatives];
  const isTheCustom = latestBy(causes, ({ code }) => code).some((cause) => cause.code === 'no-route-to-central' || wayFor(cause, assessment)?.isTheCustom);
  const wasMeantToWork = causes.every(({ code }) => code !== 'no-internet-route' && code !== 'no-public-address');
  return isTheCustom || wasMeantToWork ? [...first, routes, ...others] : [...first, ...others, routes];
}

/** The callers are in public subnets, and have no public address. To keep them private is safer than to give them one. */
function fixesInPublicSubnets(paths: Path[], assessment: Assessment, alternatives: Fix[]): Fix[] {
  // EKS refuses a managed node group in such a subnet, even if endpoints serve its calls.
  const isRefused = paths.some(({ caller, subnet }) => caller.kind === 'managed-nodes' && subnet.assignsPublicIp === false);
  const others = isRefused ? [] : alternatives;
  const addresses = givePublicAddresses(paths);
  const leave = leaveOut(paths, assessment);
  if (leave.length > 0) return [...leave, ...addresses, ...others];
  const routes = mendRoutes(paths, assessment);
  return wayOutOf(assessment) ? [...addresses, routes, ...others] : [...addresses, ...others, routes];
}

/** This option is offered only if the callers have other subnets that work, in enough zones for EKS. */
function leaveOut(paths: Path[], { paths: allPaths, cluster }: Assessment): Fix[] {
  const callers = new Set(paths.map((path) => path.caller));
  const working = groupBy(allPaths.filter((path) => callers.has(path.caller)), (path) => path.subnet.id)
    .filter((own) => own.every((path) => path.trace.verdict === 'open'))
    .map(([path]) => path.subnet);
  if (unique(working.map((subnet) => subnet.zone ?? subnet.id)).length < 2) return [];
  const setting = listed(unique([...callers].flatMap((caller) => subnetsSettingOf(caller, cluster) ?? [])));
  if (setting === '') return [];
  return [fix(`leave ${subnetsIn(paths).length === 1 ? 'this subnet' : 'these subnets'} out of ${setting}, because ${namesOf(working)} work`)];
}
