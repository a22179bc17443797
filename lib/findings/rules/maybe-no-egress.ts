import { Assessment, Path } from '../../cluster/assessment';
import { Destination } from '../../cluster/need';
import { servicesIn, subnetsIn } from '../../cluster/paths';
import { isKnown } from '../../network/unknown-text';
import { unique } from '../../util/collections';
import { acknowledgementId } from '../catalogue';
import { fix, Fix } from '../finding';
import { turnOnPrivateAccess } from '../fixes/api-access';
import { allOf } from '../fixes/audience';
import { addEndpoints } from '../fixes/endpoints';
import { attachmentFaultOf, mendAttachments } from '../fixes/transit';
import { describeCauses, isLive } from '../path-causes';
import { pathRule } from '../path-rule';
import { headlineAbout, snapshotCommand } from '../phrases';

const ID = 'maybe-no-egress';

/** The checks see no way out and no endpoint, but a part of the network is hidden from them. */
export const maybeNoEgress = pathRule({
  id: ID,
  destinations: ['service', 'internet', 'api'],
  covers: ({ trace }) => trace.obstacle?.kind === 'maybe-no-route',
  isEnforced: false,
  describe: (paths, assessment) => ({
    ...headlineAbout(subnetsIn(paths), (subnets) => `${subnets} might not reach what the cluster needs.`),
    ...isLive(paths) ? adviceWhenLive(paths, assessment) : adviceAtSynth(paths, assessment),
  }),
});

const adviceAtSynth = (paths: Path[], assessment: Assessment) => ({
  ...describeCauses(paths, ['If nothing else carries these calls, the deployment would hang or pods would stay Pending.', ...howToFindOut(assessment)]),
  fixes: [firstFix(paths, assessment), ...ifCentral(paths, assessment), fix(`if the network is right, acknowledge ${acknowledgementId(ID)}`)],
});

const adviceWhenLive = (paths: Path[], assessment: Assessment) => ({
  ...describeCauses(paths, ['If nothing else carries these calls, that is why nodes or pods there do not start.']),
  fixes: [firstFix(paths, assessment), fix('if another network should carry them, have its owners check its routes, endpoints and DNS')],
});

/** The fault of an attachment is certain, even where something out of sight may make up for it. */
function firstFix(paths: Path[], assessment: Assessment): Fix {
  const others = paths.filter((path) => !attachmentFaultOf(path));
  const edits = mendAttachments(paths.flatMap((path) => attachmentFaultOf(path) ?? []), assessment);
  return allOf(others.length > 0 ? [...edits, ifMissing(others, assessment)] : edits);
}

function ifMissing(paths: Path[], assessment: Assessment): Fix {
  const edits: Record<Destination['kind'], string> = {
    service: `if the endpoints are missing, ${addEndpoints(assessment, paths).text}`,
    internet: 'if there is no way out, install each chart and image from a copy in ECR in this region',
    api: `if there is no way out, ${turnOnPrivateAccess(paths.filter(({ need }) => need.destination.kind === 'api'), assessment).text}`,
  };
  return allOf(unique(paths.map(({ need }) => need.destination.kind)).map((kind) => fix(edits[kind])));
}

function ifCentral(paths: Path[], { cluster: { repairableBy, centralEndpoints = [] } }: Assessment): Fix[] {
  const mayBeCentral = ({ trace: { obstacle } }: Path) => obstacle?.kind === 'maybe-no-route' && obstacle.endpointGap?.code === 'central-endpoints';
  if (!repairableBy || !paths.every(mayBeCentral)) return [];
  const services = [...centralEndpoints, ...servicesIn(paths)].sort().map((service) => `'${service}'`).join(', ');
  const where = repairableBy === 'cluster' ? 'the cluster' : 'a ClusterPreflight for this cluster';
  return [fix(`if the endpoints are central, set centralEndpoints: [${services}] on ${where}`)];
}

function howToFindOut({ network, cluster }: Assessment): string[] {
  const isOnlyLookedUp = network.subnets.some((subnet) => subnet.lookedUpAs);
  return isOnlyLookedUp && isKnown(network.id + cluster.region) ? [`To find out, run: ${snapshotCommand(network.id, cluster.region)}`] : [];
}
