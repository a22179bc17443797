import { Assessment, Path } from '../../cluster/assessment';
import { runtimeOf } from '../../cluster/callers';
import { destinationName } from '../../cluster/need';
import { subnetsIn } from '../../cluster/paths';
import { hostOf } from '../../cluster/services';
import { fixesForDeadEnds } from '../fixes';
import { allOf } from '../fixes/reader';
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
    ...fixLines(fixesForDeadEnds(paths, assessment, [useCopies(paths, assessment)])),
    ...paths.some(isAlbChart) ? ['An AlbController always fetches its chart from the internet. If you use one, install the copy with addHelmChart() instead.'] : [],
  ],
});

const isAlbChart = ({ need }: Path) => destinationName(need.destination) === 'aws.github.io' && need.purpose?.includes('aws-load-balancer-controller');

function useCopies(paths: Path[], { cluster }: Assessment): string {
  const ofPods = paths.filter(({ caller }) => runtimeOf(caller) === 'pod');
  const imageHosts = ofPods.map(({ need }) => destinationName(need.destination));
  const settings = (cluster.contents?.charts ?? [])
    .flatMap(({ name, image }) => (image && imageHosts.includes(hostOf(image.repository)) ? [`set ${image.setting} of ${name} to the copy`] : []));
  return allOf([
    ...ofPods.length < paths.length ? ['copy each chart to ECR in this region, and install it from there'] : [],
    ...ofPods.length > 0 ? ['copy each image to ECR in this region', ...settings] : [],
  ]);
}
