// Finds the manifests and charts that CloudFormation may deploy before their namespace, or before the ALB controller.
import { named } from './named';
import { ManifestObject, manifestsOf, objectsIn } from './objects';
import { SOFTWARE } from '../../cluster/software';
import { EarlyObject } from '../../cluster/startup';
import { indexBy } from '../../util/collections';
import { installedIn } from '../cluster/installed';
import { ClusterSite, isOptional, kubectlMentioning, unseenUsersOf } from '../cluster/sites';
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
  const ownClasses = applied.filter(({ object }) => object.kind === 'IngressClass' && object.spec?.controller === 'ingress.k8s.aws/alb');
  const albClasses = ['alb', ...ownClasses.map(({ object }) => object.metadata?.name)];
  return [
    ...beforeNamespaces(applied, charts, site),
    ...applied.filter(({ object }) => needsAlbController(object, albClasses))
      .flatMap(({ holder, object }) => unlessItWaits(holder, titleOf(object), controllers, { kind: 'alb-controller' }, site)),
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
    if (manifests.length === 0 && byCharts.length > 0 && mayHaveItsNamespace(holder, site)) return [];
    if (manifests.some((made) => made.holder === holder && made.index < index)) return [];
    const need = { kind: 'namespace' as const, namespace, isMadeByChart: manifests.length === 0 };
    return unlessItWaits(holder, title, [...manifests.map((made) => made.holder), ...byCharts], need, site);
  }
  return [
    ...applied.filter(({ object }) => NAMESPACED_KINDS.has(object.kind))
      .flatMap(({ holder, object, index }) => judge(holder, titleOf(object), object.metadata?.namespace, index)),
    ...charts.filter((chart) => !makesItsNamespace(chart)).flatMap((chart) => judge(chart, `release ${chart.text('Release')}`, chart.text('Namespace'))),
  ];
}

function waits(later: Resource, earlier: Resource): boolean {
  const { app } = later.template;
  return later !== earlier && app.remember(`${later.id} waits for ${earlier.id}`, () => orderOf(app).waitsFor(later, earlier));
}

/**
 * A chart is told to make its namespace by default, which does not show that nothing else makes it. An imported cluster may have it, and
 * so may one in which any chart, add-on or custom resource has run.
 */
const mayHaveItsNamespace = (holder: Resource, site: ClusterSite) => site.resource === undefined
  || [...installedIn(site).map(({ resource }) => resource), ...unseenUsersOf(site)].some((other) => waits(holder, other));

/** To wait for any one of the makers is enough. */
function unlessItWaits(holder: Resource, object: string, makers: Resource[], need: EarlyObject['need'], site: ClusterSite): EarlyObject[] {
  // A condition often leaves out what is there already, and CloudFormation refuses a dependency on what is left out.
  if (makers.length === 0 || makers.some((maker) => isOptional(maker, site) || waits(holder, maker))) return [];
  // A stack that does not even wait for the cluster is put in order outside the app.
  if (site.resource && holder.template.root !== site.resource.template.root && !waits(holder, site.resource)) return [];
  const maker = makers.find((one) => !waits(one, holder)) ?? makers[0];
  return [{ holder: named(holder), object, need, maker: named(maker), isReversed: waits(maker, holder) }];
}

/** Any other Service may work without the controller: https://kubernetes-sigs.github.io/aws-load-balancer-controller/latest/guide/service/nlb/ */
function needsAlbController({ apiVersion, kind, metadata, spec }: ManifestObject, albClasses: unknown[]): boolean {
  const annotation = (name: string) => String(metadata?.annotations?.[name]);
  if (kind === 'Ingress') return albClasses.includes(spec?.ingressClassName ?? annotation('kubernetes.io/ingress.class'));
  if (kind !== 'Service') return /^(elbv2|gateway)\.k8s\.aws\//.test(String(apiVersion));
  const isOfItsType = ['external', 'nlb-ip'].includes(annotation('service.beta.kubernetes.io/aws-load-balancer-type'));
  return spec?.type === 'LoadBalancer' && (isOfItsType || spec.loadBalancerClass === 'service.k8s.aws/nlb');
}
