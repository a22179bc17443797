import { Assessment } from '../../cluster/assessment';
import { Chart, ChartImage, Contents } from '../../cluster/contents';
import { Cluster } from '../../cluster/model';
import { canRun, canStart } from '../../cluster/placement';
import { ecrRegionOf, partitionOf } from '../../cluster/services';
import { SOFTWARE } from '../../cluster/software';
import { isKnown } from '../../network/unknown-text';
import { groupBy } from '../../util/collections';
import { Finding, fix } from '../finding';
import { allOf } from '../fixes/audience';
import { namesOf } from '../phrases';
import { fixesByNodes, moveCoreDnsToFargate, selectInProfile, whyNodesRefuse } from '../placement';
import { Rule } from '../rule';

/** Helm waits for pods that cannot start. Synth cannot see inside a chart, so this is never enforced. */
export const podsCannotStart: Rule<Assessment, Finding> = { id: 'pods-cannot-start', check };

const CONSEQUENCE = 'Helm would wait until it times out, and the deployment would roll back.';

const ALB_VALUES = ', which for an AlbController are its additionalHelmChartValues, cast to any';

function check({ cluster }: Assessment): Finding[] {
  const { contents, controlPlane } = cluster;
  if (!contents) return [];
  const awaited = contents.charts.filter(({ isAwaited }) => isAwaited);
  // An imported cluster may have hosts that this app does not know of.
  const homeless = controlPlane ? awaited.filter((chart) => canStart(chart, contents) === 'no') : [];
  return [
    ...groupBy(homeless, ({ pod, laterHostIds }) => JSON.stringify([pod.namespace, pod.tolerations, laterHostIds]))
      .map((charts) => nowhereToRun(charts, contents, cluster)),
    ...awaited.flatMap((chart) => chart.images.flatMap((image) => foreignImage(image, chart, cluster))),
  ];
}

function nowhereToRun(charts: Chart[], { hosts, coreDns }: Contents, cluster: Cluster): Finding {
  const [{ id, pod, laterHostIds }] = charts;
  const names = namesOf(charts);
  const hasAlbController = charts.some(({ software }) => software === SOFTWARE.albController);
  const late = hosts.filter((host) => host.id !== id && laterHostIds.includes(host.id) && canRun(pod, host) !== 'no');
  const byNodes = fixesByNodes(pod, hosts, cluster, `in the values of ${names}${hasAlbController ? ALB_VALUES : ''}`);
  // A first profile that left CoreDNS out would only lead to the next warning.
  const forCoreDns = coreDns && hosts.length === 0 ? moveCoreDnsToFargate(coreDns, hosts, cluster) : [];
  const byProfile = allOf([selectInProfile(pod.namespace, cluster), ...forCoreDns]);
  const fixes = hosts.some(({ kind }) => kind === 'profile') ? [byProfile, ...byNodes] : [...byNodes, byProfile];
  if (late.length > 0) fixes.unshift(fix(`create ${namesOf(late)} before ${names}`));
  const cause = late.length > 0
    ? `only ${namesOf(late)} could run the pods of ${names}, and that is deployed after the chart`
    : `no Fargate profile selects the pods of ${names} in the namespace ${pod.namespace}, and no node can take them`;
  return {
    rule: 'pods-cannot-start',
    key: `no place ${id}`,
    resourceIds: charts.map((chart) => chart.id),
    headline: 'A chart waits for pods that have nowhere to run.',
    causes: [{ text: cause, details: whyNodesRefuse(pod, hosts) }],
    explanation: [CONSEQUENCE],
    fixes,
  };
}

function foreignImage(image: ChartImage, { id, name }: Chart, { region }: Cluster): Finding[] {
  const imageRegion = ecrRegionOf(image.repository);
  if (!imageRegion || !isKnown(imageRegion + region) || partitionOf(imageRegion) === partitionOf(region)) return [];
  return [{
    rule: 'pods-cannot-start',
    key: `foreign image ${id} ${image.setting}`,
    resourceIds: [id],
    headline: 'A chart waits for pods whose image is in another AWS partition.',
    causes: [{ text: `${name} pulls ${image.repository}, and credentials from ${region} are not valid in ${imageRegion}` }],
    explanation: [CONSEQUENCE],
    fixes: [fix(`set ${image.setting} in the values of the chart, or the repository prop of an AlbController, to a copy of the image in ECR in ${region}`)],
  }];
}
