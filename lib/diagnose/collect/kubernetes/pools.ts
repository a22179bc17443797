// Reads the pools, classes and claims of Karpenter and of Auto Mode: https://karpenter.sh/docs/concepts/
import { KubernetesReader, lastTimeOf, timeAt } from './reader';
import { Taint } from '../../../cluster/taints';
import { conditionOf } from '../../../kubernetes/coredns-state';
import { Condition, Event, Metadata } from '../../../kubernetes/objects';
import { indexBy, unique } from '../../../util/collections';
import { NodeClass, NodePool, Trouble } from '../../kubernetes-model';

interface Reconciled<Spec, Status = object> {
  readonly metadata: Metadata;
  readonly spec: Spec;
  readonly status?: Status & { readonly conditions?: Condition[] };
}

type PoolObject = Reconciled<{
  readonly replicas?: number;
  readonly template: {
    readonly spec: {
      readonly taints?: Partial<Taint>[];
      readonly nodeClassRef: { readonly group: string; readonly kind: string; readonly name: string };
    };
  };
}>;

type ClassObject = Reconciled<
  { readonly role?: string; readonly associatePublicIPAddress?: boolean; readonly subnetSelectorTerms?: object[] },
  { readonly subnets?: { readonly id: string }[]; readonly securityGroups?: { readonly id: string }[] }
>;

const AUTO_MODE_GROUP = 'eks.amazonaws.com';

/** @param hasKarpenter Whether Karpenter's controller is installed. Without it, only Auto Mode's kind of class is served. */
export async function readPools(reader: KubernetesReader, hasKarpenter: boolean): Promise<NodePool[] | undefined> {
  const [pools, claims] = await Promise.all([
    reader.list('list the nodepools of karpenter.sh/v1', '/apis/karpenter.sh/v1/nodepools', (pool: PoolObject) => (pool.metadata.deletionTimestamp ? [] : [pool])),
    reader.list('list the nodeclaims of karpenter.sh/v1', '/apis/karpenter.sh/v1/nodeclaims', unfinishedClaim),
  ]);
  if (!pools?.length) return pools && [];
  const groups = unique(pools.map(({ spec }) => spec.template.spec.nodeClassRef.group));
  // The events of an object that has no namespace are in `default`.
  const [events = [], ...classLists] = await Promise.all([
    reader.warningsIn('default'),
    ...groups.map((group) => (group === AUTO_MODE_GROUP || hasKarpenter ? readClasses(reader, group) : new Map<string, NodeClass>())),
  ]);
  const claimsOf = indexBy(claims ?? [], ({ pool }) => pool);
  const eventsOf = indexBy(events, poolOfEvent);
  return pools.map((pool): NodePool => {
    const { metadata: { name, creationTimestamp }, spec: { replicas, template: { spec: { taints = [], nodeClassRef } } }, status } = pool;
    const classes = classLists[groups.indexOf(nodeClassRef.group)];
    const registration = conditionOf(pool, 'NodeRegistrationHealthy');
    const troublesOfClaims = (type: string) => (claimsOf.get(name) ?? []).map(({ trouble }) => trouble).filter((trouble) => trouble.type === type);
    const [event] = eventsOf.get(name)?.sort((a, b) => lastTimeOf(b) - lastTimeOf(a)) ?? [];
    return {
      id: name,
      isOfAutoMode: nodeClassRef.group === AUTO_MODE_GROUP,
      createdAt: timeAt(creationTimestamp),
      taints: taints.filter(({ effect }) => effect !== 'PreferNoSchedule').map(({ key = '', value = '', effect = '' }) => ({ key, value, effect })),
      replicas,
      hasStatus: Boolean(status?.conditions?.length),
      troubles: troublesOf(pool).filter(({ type }) => type !== 'NodeRegistrationHealthy'),
      registration: registration && isCurrent(registration, pool) ? { True: 'healthy' as const, False: toTrouble(registration) }[registration.status] : undefined,
      className: `${nodeClassRef.kind} "${nodeClassRef.name}"`,
      nodeClass: classes && (classes.get(nodeClassRef.name) ?? null),
      unlaunched: claims && troublesOfClaims('Launched'),
      uninitialized: claims && troublesOfClaims('Initialized'),
      launchEvent: event && { type: 'Event', reason: event.reason ?? '', message: event.message ?? '', since: lastTimeOf(event) },
    };
  });
}

async function readClasses(reader: KubernetesReader, group: string): Promise<Map<string, NodeClass> | undefined> {
  const [resource, path] = group === AUTO_MODE_GROUP ? ['nodeclasses', AUTO_MODE_GROUP] : ['ec2nodeclasses', 'karpenter.k8s.aws'];
  const idsOf = (items: { readonly id: string }[] = []) => items.map(({ id }) => id).sort();
  const classes = await reader.list(`list ${resource}`, `/apis/${path}/v1/${resource}`, (item: ClassObject) => [[item.metadata.name, {
    troubles: troublesOf(item),
    roleName: item.spec.role,
    subnetTerms: item.spec.subnetSelectorTerms && JSON.stringify(item.spec.subnetSelectorTerms),
    subnetIds: idsOf(item.status?.subnets),
    groupIds: idsOf(item.status?.securityGroups),
    associatesPublicIp: item.spec.associatePublicIPAddress,
  }] as const]);
  return classes && new Map(classes);
}

/** A step that fails leaves its condition Unknown, and not False. The instance shows whether it has registered. */
function unfinishedClaim(claim: Reconciled<object>) {
  const { labels = {}, deletionTimestamp, creationTimestamp } = claim.metadata;
  const step = ['Launched', 'Registered', 'Initialized'].map((type) => conditionOf(claim, type) ?? { type, status: 'Unknown' }).find(({ status }) => status !== 'True');
  return step && !deletionTimestamp ? [{ pool: labels['karpenter.sh/nodepool'], trouble: { ...toTrouble(step), since: timeAt(creationTimestamp) } }] : [];
}

/** A claim that finds no capacity is deleted at once, and only its event is left. Its name is that of its pool and a suffix. */
function poolOfEvent({ reason, involvedObject: { kind, name } = {} }: Event): string | undefined {
  if (kind === 'NodeClaim' && reason === 'InsufficientCapacityError') return name?.replace(/-[^-]+$/, '');
  return kind === 'NodePool' && reason === 'NoCompatibleInstanceTypes' ? name : undefined;
}

const toTrouble = ({ type, reason = 'AwaitingReconciliation', message = '', lastTransitionTime }: Condition): Trouble =>
  ({ type, reason, message, since: timeAt(lastTransitionTime) });

/** A condition from before the last edit may be about a fault that the edit has cured. */
const isCurrent = ({ observedGeneration }: Condition, { metadata: { generation } }: Reconciled<unknown>) =>
  observedGeneration === undefined || observedGeneration === generation;

/** `Ready` only sums up the other conditions, and `DependenciesNotReady` only follows from one. */
function troublesOf(object: Reconciled<unknown>): Trouble[] {
  const conditions = (object.status?.conditions ?? []).filter((condition) => condition.status !== 'True' && isCurrent(condition, object));
  const telling = conditions.filter(({ type, reason }) => type !== 'Ready' && reason !== 'DependenciesNotReady');
  const failed = telling.filter(({ status }) => status === 'False');
  return ([failed, telling].find((some) => some.some(({ type }) => type !== 'NodeRegistrationHealthy')) ?? conditions).map(toTrouble);
}
