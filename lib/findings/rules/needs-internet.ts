import { Path } from '../../cluster/assessment';
import { destinationName } from '../../cluster/need';
import { subnetsIn } from '../../cluster/paths';
import { fixesForDeadEnds } from '../fixes';
import { causeLines, consequence } from '../path-lines';
import { fixLines, headlineAbout } from '../phrases';
import { pathRule } from '../rule';

/** A chart or image comes from a host that no endpoint serves, and there is no way out. */
export const needsInternet = pathRule({
  id: 'needs-internet',
  destinations: ['internet'],
  covers: ({ trace }) => trace.obstacle?.kind === 'no-route',
  isEnforced: true,
  describe: (paths, assessment) => [
    ...headlineAbout(subnetsIn(paths), (subnets) => `${subnets} cannot reach hosts on the internet.`),
    ...causeLines(paths),
    consequence(paths),
    ...fixLines(fixesForDeadEnds(paths, assessment, ['copy each chart and image to ECR in this region, and install it from there'])),
    ...paths.some(isAlbChart) ? ['AlbController always fetches its chart from the internet, so install the copy with addHelmChart().'] : [],
  ],
});

const isAlbChart = ({ need }: Path) => destinationName(need.destination) === 'aws.github.io' && need.purpose?.includes('aws-load-balancer-controller');
