import { subnetsIn } from '../../cluster/paths';
import { fixesForPaths } from '../fixes';
import { consequence, describeCauses } from '../path-causes';
import { pathRule } from '../path-rule';
import { headlineAbout } from '../phrases';

/** The cluster's endpoint access settings shut a caller out of the Kubernetes API. */
export const apiUnreachable = pathRule({
  id: 'api-unreachable',
  destinations: ['api'],
  covers: ({ trace }) => trace.obstacle?.kind === 'no-route' || trace.obstacle?.kind === 'api-access',
  isEnforced: true,
  describe: (paths, assessment) => ({
    ...headlineAbout(subnetsIn(paths), (subnets) => `${subnets} cannot reach the Kubernetes API.`),
    ...describeCauses(paths, ['Private access to the API is off, so callers in the VPC must use its public endpoint.', consequence(paths)]),
    fixes: fixesForPaths(paths, assessment),
  }),
});
