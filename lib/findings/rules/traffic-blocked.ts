import { Path } from '../../cluster/assessment';
import { subnetsIn } from '../../cluster/paths';
import { fixesForPaths } from '../fixes';
import { consequence, describeCauses } from '../path-causes';
import { pathRule } from '../path-rule';
import { headlineAbout } from '../phrases';

/** A path exists, and a security group, a network ACL or an endpoint policy drops the traffic. */
export const trafficBlocked = pathRule({
  id: 'traffic-blocked',
  destinations: ['service', 'internet', 'api'],
  covers: ({ trace }) => trace.obstacle?.kind === 'filter',
  isEnforced: true,
  keyOf: ({ trace }) => trace.obstacle?.cause.code,
  describe: (paths, assessment) => ({
    ...headlineAbout(subnetsIn(paths), (subnets) => `Traffic that the cluster needs is blocked from ${subnets}.`),
    ...describeCauses(paths, [...whyNoNatHelps(paths), consequence(paths)]),
    fixes: fixesForPaths(paths, assessment),
  }),
});

const whyNoNatHelps = (paths: Path[]) =>
  (paths.every(({ trace }) => trace.hops[0]?.kind === 'endpoint') ? ['These calls go to a VPC endpoint, even where a NAT gateway would work.'] : []);
