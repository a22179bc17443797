import { subnetsIn } from '../../cluster/paths';
import { fixForFilters } from '../fixes';
import { causeLines, consequence } from '../path-lines';
import { fixLines, headlineAbout } from '../phrases';
import { pathRule } from '../rule';

/** A path exists, and a security group, a network ACL or an endpoint policy drops the traffic. */
export const trafficBlocked = pathRule({
  id: 'traffic-blocked',
  destinations: ['service', 'internet', 'api'],
  covers: ({ trace }) => trace.obstacle?.kind === 'filter',
  isEnforced: true,
  keyOf: ({ trace }) => trace.obstacle?.cause.code,
  describe: (paths, assessment) => [
    ...headlineAbout(subnetsIn(paths), (subnets) => `Traffic that the cluster needs is blocked from ${subnets}.`),
    ...causeLines(paths),
    ...paths.every(({ trace }) => trace.hops[0]?.kind === 'endpoint') ? ['These calls go to a VPC endpoint, even where a NAT gateway would work.'] : [],
    consequence(paths),
    ...fixLines([fixForFilters(paths, assessment)]),
  ],
});
