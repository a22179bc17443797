// Reads the webhooks that fail closed and the aggregated APIs, and the addresses at which the control plane calls them.
import { KubernetesReader, timeAt } from './reader';
import { readService } from './services';
import { listed } from '../../../findings/phrases';
import { conditionOf } from '../../../kubernetes/coredns-state';
import { Condition, Metadata } from '../../../kubernetes/objects';
import { quote } from '../../../kubernetes/pod-problem';
import { groupBy, unique } from '../../../util/collections';
import { Backend } from '../../kubernetes-model';

interface ServiceReference {
  readonly namespace: string;
  readonly name: string;
  readonly port?: number;
}

interface WebhookConfiguration {
  readonly metadata: Metadata;
  readonly webhooks?: {
    readonly name: string;
    readonly failurePolicy?: string;
    readonly rules?: { readonly resources?: string[] }[];
    readonly clientConfig: { readonly service?: ServiceReference; readonly url?: string };
  }[];
}

interface ApiService {
  readonly metadata: Metadata;
  readonly spec: { readonly service?: ServiceReference | null };
  readonly status?: { readonly conditions?: Condition[] };
}

const targetOf = ({ namespace, name, port = 443 }: ServiceReference) => ({ namespace, name, port });

/** EKS's own webhooks run on the control plane. */
const ON_CONTROL_PLANE = /^https:\/\/(127\.0\.0\.1|localhost)[:/]/;

export async function readWebhooks(reader: KubernetesReader): Promise<Backend[] | undefined> {
  const lists = await Promise.all(['mutatingwebhookconfiguration', 'validatingwebhookconfiguration'].map((kind) =>
    reader.list(`list ${kind}s`, `/apis/admissionregistration.k8s.io/v1/${kind}s`, ({ metadata, webhooks = [] }: WebhookConfiguration) => webhooks
      .filter(({ failurePolicy, rules, clientConfig: { url = '' } }) => failurePolicy !== 'Ignore' && rules?.length && !ON_CONTROL_PLANE.test(url))
      .map(({ name, rules = [], clientConfig: { service } }) => ({
        name,
        object: `${kind}/${metadata.name}`,
        resources: rules.flatMap(({ resources = [] }) => resources),
        target: service && targetOf(service),
        createdAt: timeAt(metadata.creationTimestamp),
      })))));
  if (lists.includes(undefined)) return undefined;
  return Promise.all(groupBy(lists.flatMap((hooks) => hooks ?? []), ({ target }) => JSON.stringify(target)).map(async (hooks): Promise<Backend> => {
    const [{ target, createdAt }] = hooks;
    const webhookNames = unique(hooks.map(({ name }) => name));
    return {
      role: 'webhook',
      name: `the webhook ${listed(webhookNames.map((name) => `"${name}"`), 2)}`,
      objects: unique(hooks.map(({ object }) => object)),
      webhookNames,
      resources: unique(hooks.flatMap(({ resources }) => resources)),
      target,
      service: target && await readService(reader, target),
      createdAt,
    };
  }));
}

/** An APIService with no Service is served by the control plane itself. */
export async function readAggregatedApis(reader: KubernetesReader): Promise<Backend[] | undefined> {
  const apis = await reader.list('list apiservices', '/apis/apiregistration.k8s.io/v1/apiservices', (api: ApiService) =>
    (api.spec.service ? [{ metadata: api.metadata, target: targetOf(api.spec.service), available: conditionOf(api, 'Available') }] : []));
  return apis && Promise.all(apis.map(async ({ metadata: { name, creationTimestamp }, target, available }): Promise<Backend> => ({
    role: 'aggregated API',
    name: `the aggregated API "${name}"`,
    objects: [`apiservice/${name}`],
    webhookNames: [],
    resources: [],
    target,
    service: await readService(reader, target),
    availability: available && { isAvailable: available.status === 'True', words: quote(available), changedAt: timeAt(available.lastTransitionTime) },
    createdAt: timeAt(creationTimestamp),
  })));
}
