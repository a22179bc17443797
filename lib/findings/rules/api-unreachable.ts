import { Assessment, Path } from '../../cluster/assessment';
import { subnetsIn } from '../../cluster/paths';
import { unique } from '../../util/collections';
import { fixesForDeadEnds } from '../fixes';
import { allOf, forCluster } from '../fixes/reader';
import { causeLines, consequence } from '../path-lines';
import { fixLines, headlineAbout, listed } from '../phrases';
import { pathRule } from '../rule';

/** The cluster's endpoint access settings shut a caller out of the Kubernetes API. */
export const apiUnreachable = pathRule({
  id: 'api-unreachable',
  destinations: ['api'],
  covers: ({ trace }) => trace.obstacle?.kind === 'no-route' || trace.obstacle?.kind === 'api-access',
  isEnforced: true,
  describe: (paths, assessment) => [
    ...headlineAbout(subnetsIn(paths), (subnets) => `${subnets} cannot reach the Kubernetes API.`),
    'Private access to the API is off, so callers in the VPC must use its public endpoint.',
    ...causeLines(paths),
    consequence(paths),
    ...fixLines([turnOnPrivateAccess(assessment), ...openThePublicPath(paths, assessment)]),
  ],
});

const turnOnPrivateAccess = ({ cluster }: Assessment) => forCluster(cluster, {
  l2: 'turn private access on, with endpointAccess: EndpointAccess.PUBLIC_AND_PRIVATE',
  template: 'set ResourcesVpcConfig.EndpointPrivateAccess: true on the cluster',
  aws: 'turn on private access to the API endpoint of the cluster',
});

function openThePublicPath(paths: Path[], assessment: Assessment): string[] {
  const refusals = paths.flatMap(({ trace: { obstacle } }) => (obstacle?.kind === 'api-access' ? [obstacle.cause] : []));
  const deadEnds = paths.filter(({ trace }) => trace.obstacle?.kind === 'no-route');
  const routeFixes = deadEnds.length > 0 ? fixesForDeadEnds(deadEnds, assessment, []) : [];
  if (refusals.length === 0) return routeFixes;
  const addresses = listed(unique(refusals.flatMap(({ publicIps }) => publicIps ?? ['the public addresses of the callers'])));
  const allow = forCluster(assessment.cluster, {
    l2: `add ${addresses} to onlyFrom() in endpointAccess`,
    template: `add ${addresses} to ResourcesVpcConfig.PublicAccessCidrs`,
    aws: `add ${addresses} to the publicAccessCidrs of the cluster`,
  });
  return [allOf([allow, ...routeFixes.slice(0, 1)])];
}
