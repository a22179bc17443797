import { Path } from '../../cluster/assessment';
import { subnetsIn } from '../../cluster/paths';
import { Topology } from '../../network/topology';
import { filtersIn } from '../../network/trace';
import { openFilters } from '../fixes/filters';
import { filtersInside } from '../fixes/inside';
import { blockedAlongWith, describeBlocks } from '../inside-blocks';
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
  describe(paths, assessment) {
    const { causes = [], explanation = [] } = describeCauses(paths, [...whyNoNatHelps(paths), consequence(paths)]);
    const blockedInside = blockedAlongWith(paths, assessment);
    const inside = describeBlocks(blockedInside, Topology.of(assessment.network));
    return {
      ...headlineAbout(subnetsIn(paths), (subnets) => `Traffic that the cluster needs is blocked from ${subnets}.`),
      causes: [...causes, ...inside.causes],
      explanation: [...explanation, ...inside.explanation],
      fixes: [openFilters([...filtersIn(paths.map(({ trace }) => trace)), ...filtersInside(blockedInside, assessment)], assessment.cluster)],
    };
  },
});

const whyNoNatHelps = (paths: Path[]) =>
  (paths.every(({ trace }) => trace.hops[0]?.kind === 'endpoint') ? ['These calls go to a VPC endpoint, even where a NAT gateway would work.'] : []);
