import { Path } from '../../cluster/assessment';
import { destinationName } from '../../cluster/need';
import { subnetsIn } from '../../cluster/paths';
import { SOFTWARE } from '../../cluster/software';
import { fixesForPaths } from '../fixes';
import { consequence, describeCauses } from '../path-causes';
import { pathRule } from '../path-rule';
import { headlineAbout } from '../phrases';

/** A chart or image comes from a host that no endpoint serves, and there is no way out. */
export const needsInternet = pathRule({
  id: 'needs-internet',
  destinations: ['internet'],
  covers: ({ trace }) => trace.obstacle?.kind === 'no-route',
  isEnforced: true,
  describe: (paths, assessment) => ({
    ...headlineAbout(subnetsIn(paths), (subnets) => `${subnets} cannot reach hosts on the internet.`),
    ...describeCauses(paths, [consequence(paths)]),
    fixes: fixesForPaths(paths, assessment),
    postscript: paths.some(fetchesAlbChart)
      ? ['An AlbController always fetches its chart from the internet. If you use one, install the copy with addHelmChart() instead.']
      : [],
  }),
});

const fetchesAlbChart = ({ need, caller }: Path) => destinationName(need.destination) === 'aws.github.io'
  && caller.features?.some((feature) => feature.kind === 'chart' && SOFTWARE.albController.names.test(feature.name));
