// Finds the manifests and charts that CloudFormation may deploy before their namespace, or before the ALB controller.
import { named } from './named';
import { ManifestObject, manifestsOf, objectsIn } from './objects';
import { SOFTWARE } from '../../cluster/software';
import { EarlyObject } from '../../cluster/startup';
import { indexBy } from '../../util/collections';
import { installedIn } from '../cluster/installed';
import { ClusterSite, kubectlMentioning } from '../cluster/sites';
import { orderOf } from '../deploy/order';
import { Resource } from '../template/model';
import { flag } from '../template/value';

/** An object, and its place in the manifest that applies it. */
interface Applied {
  readonly holder: Resource;
  readonly object: ManifestObject;
  readonly index: number;
}

const BUILT_IN_NAMESPACES = ['default', 'kube-system', 'kube-public', 'kube-node-lease'];

/** Apps also set a namespace on kinds that have none, where it means nothing. So we judge only the kinds that we know to have one. */
const NAMESPACED_KINDS = new Set<unknown>([
  'ConfigMap', 'CronJob', 'DaemonSet', 'Deployment', 'Endpoints', 'HorizontalPodAutoscaler', 'Ingress', 'Job', 'LimitRange', 'NetworkPolicy',
  'PersistentVolumeClaim', 'Pod', 'PodDisruptionBudget', 'ReplicaSet', 'ResourceQuota', 'Role', 'RoleBinding', 'Secret', 'Service',
  'ServiceAccount', 'StatefulSet', 'Certificate', 'ExternalSecret', 'Issuer', 'SecretProviderClass', 'SecurityGroupPolicy', 'TargetGroupBinding',
]);

export function readEarlyObjects(site: ClusterSite): EarlyObject[] {
  const installed = installedIn(site);
  const charts = installed.filter(({ kind }) => kind === 'chart').map(({ resource }) => resource);
  if (charts.length === 0 && kubectlMentioning(site, /"kind":"Namespace"/).length === 0) return [];
  const applied = manifestsOf(site).flatMap((holder) => objectsIn(holder).map((object, index) => ({ holder, object, index })));
  const controllers = installed.filter(({ software }) => software === SOFTWARE.albController).map(({ resource }) => resource);
  return [
    ...beforeNamespaces(applied, charts, site),
    ...applied.filter(({ object }) => needsAlbController(object))
      .flatMap(({ holder, object }) => unlessItWaits(holder, titleOf(object), controllers, { kind: 'alb-controller' })),
  ];
}

const titleOf = ({ kind, metadata }: ManifestObject) => `${kind} ${metadata?.name ?? ''}`.trim();

function beforeNamespaces(applied: Applied[], charts: Resource[], site: ClusterSite): EarlyObject[] {
  const makesItsNamespace = (chart: Resource) => flag(chart.get('CreateNamespace'), false) !== false;
  const manifestsMaking = indexBy(applied.filter(({ object }) => object.kind === 'Namespace'), ({ object }) => object.metadata?.name);
  const chartsMaking = indexBy(charts.filter(makesItsNamespace), (chart) => chart.text('Namespace'));

  function judge(holder: Resource, title: string, namespace: unknown, index = 0): EarlyObject[] {
    if (typeof namespace !== 'string' || BUILT_IN_NAMESPACES.includes(namespace)) return [];
    const [manifests, byCharts] = [manifestsMaking.get(namespace) ?? [], chartsMaking.get(namespace) ?? []];
    // A chart makes its namespace by default, which says nothing of whether an imported cluster has that already.
    if (manifests.length === 0 && !site.resource) return [];
    if (manifests.some((made) => made.holder === holder && made.index < index)) return [];
    const need = { kind: 'namespace' as const, namespace, isMadeByChart: manifests.length === 0 };
    return unlessItWaits(holder, title, [...manifests.map((made) => made.holder), ...byCharts], need);
  }
  return [
    ...applied.filter(({ object }) => NAMESPACED_KINDS.has(object.kind))
      .flatMap(({ holder, object, index }) => judge(holder, titleOf(object), object.metadata?.namespace, index)),
    ...charts.filter((chart) => !makesItsNamespace(chart)).flatMap((chart) => judge(chart, `release ${chart.text('Release')}`, chart.text('Namespace'))),
  ];
}

/** To wait for any one of the makers is enough. */
function unlessItWaits(holder: Resource, object: string, makers: Resource[], need: EarlyObject['need']): EarlyObject[] {
  const { app } = holder.template;
  const waits = (a: Resource, b: Resource) => a !== b && app.remember(`${a.id} waits for ${b.id}`, () => orderOf(app).waitsFor(a, b));
  if (makers.length === 0 || makers.some((maker) => waits(holder, maker))) return [];
  const maker = makers.find((one) => !waits(one, holder)) ?? makers[0];
  return [{ holder: named(holder), object, need, maker: named(maker), isReversed: waits(maker, holder) }];
}

/** Any other Service may work without the controller: https://kubernetes-sigs.github.io/aws-load-balancer-controller/latest/guide/service/nlb/ */
function needsAlbController({ apiVersion, kind, metadata, spec }: ManifestObject): boolean {
  const annotation = (name: string) => String(metadata?.annotations?.[name]);
  if (kind === 'Ingress') return spec?.ingressClassName === 'alb' || annotation('kubernetes.io/ingress.class') === 'alb';
  if (kind !== 'Service') return /^(elbv2|gateway)\.k8s\.aws\//.test(String(apiVersion));
  const isOfItsType = ['external', 'nlb-ip'].includes(annotation('service.beta.kubernetes.io/aws-load-balancer-type'));
  return spec?.type === 'LoadBalancer' && (isOfItsType || spec.loadBalancerClass === 'service.k8s.aws/nlb');
}
