// Reads the webhooks that fail closed and the aggregated APIs, and the addresses at which the control plane calls them.
import { KubernetesReader, timeAt } from './reader';
import { listed } from '../../../findings/phrases';
import { conditionOf } from '../../../kubernetes/coredns-state';
import { Condition, Metadata } from '../../../kubernetes/objects';
import { quote } from '../../../kubernetes/pod-problem';
import { groupBy, unique } from '../../../util/collections';
import { Backend, LiveService } from '../../kubernetes-model';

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
    readonly rules?: object[];
    readonly clientConfig: { readonly service?: ServiceReference; readonly url?: string };
  }[];
}

interface ApiService {
  readonly metadata: Metadata;
  readonly spec: { readonly service?: ServiceReference | null };
  readonly status?: { readonly conditions?: Condition[] };
}

interface ServiceObject {
  readonly spec: {
    readonly type?: string;
    readonly selector?: Record<string, string>;
    readonly ports?: { readonly name?: string; readonly port: number }[];
  };
}

interface EndpointSlice {
  readonly ports?: { readonly name?: string; readonly port?: number }[] | null;
  readonly endpoints?: { readonly addresses: string[]; readonly nodeName?: string; readonly conditions?: { readonly ready?: boolean } }[] | null;
}

const targetOf = ({ namespace, name, port = 443 }: ServiceReference) => ({ namespace, name, port });

/** EKS's own webhooks run on the control plane. */
const ON_CONTROL_PLANE = /^https:\/\/(127\.0\.0\.1|localhost)[:/]/;

export async function readWebhooks(reader: KubernetesReader): Promise<Backend[] | undefined> {
  const lists = await Promise.all(['mutatingwebhookconfiguration', 'validatingwebhookconfiguration'].map((kind) =>
    reader.list(`list ${kind}s`, `/apis/admissionregistration.k8s.io/v1/${kind}s`, ({ metadata, webhooks = [] }: WebhookConfiguration) => webhooks
      .filter(({ failurePolicy, rules, clientConfig: { url = '' } }) => failurePolicy !== 'Ignore' && rules?.length && !ON_CONTROL_PLANE.test(url))
      .map(({ name, clientConfig: { service } }) =>
        ({ name, object: `${kind}/${metadata.name}`, target: service && targetOf(service), createdAt: timeAt(metadata.creationTimestamp) })))));
  if (lists.includes(undefined)) return undefined;
  return Promise.all(groupBy(lists.flatMap((hooks) => hooks ?? []), ({ target }) => JSON.stringify(target)).map(async (hooks): Promise<Backend> => {
    const [{ target, createdAt }] = hooks;
    const webhookNames = unique(hooks.map(({ name }) => name));
    return {
      role: 'webhook',
      name: `the webhook ${listed(webhookNames.map((name) => `"${name}"`), 2)}`,
      objects: unique(hooks.map(({ object }) => object)),
      webhookNames,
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
    target,
    service: await readService(reader, target),
    availability: available && { isAvailable: available.status === 'True', words: quote(available), changedAt: timeAt(available.lastTransitionTime) },
    createdAt: timeAt(creationTimestamp),
  })));
}

/** The result is null if the Service does not exist. An EndpointSlice gives the pods' port under the name that the Service has for its own. */
export async function readService(reader: KubernetesReader, target: Required<ServiceReference>): Promise<LiveService | null | undefined> {
  const { namespace, name, port } = target;
  const [service, slices] = await Promise.all([
    reader.get<ServiceObject>(`get services in ${namespace}`, `/api/v1/namespaces/${namespace}/services/${name}`),
    reader.list(`list endpointslices in ${namespace}`, `/apis/discovery.k8s.io/v1/namespaces/${namespace}/endpointslices`,
      (slice: EndpointSlice) => [slice], { labelSelector: `kubernetes.io/service-name=${name}` }),
  ]);
  if (!service) return service;
  const { type, selector, ports = [] } = service.spec;
  const own = ports.find((one) => one.port === port);
  const endpoints = slices?.flatMap((slice) => {
    const podPort = own && slice.ports?.find((one) => (one.name ?? '') === (own.name ?? ''))?.port;
    const ready = slice.endpoints?.filter(({ conditions }) => conditions?.ready !== false) ?? [];
    return podPort ? ready.map(({ addresses: [address], nodeName = '' }) => ({ address, nodeName, port: podPort })) : [];
  });
  return endpoints && { selector, isExternal: type === 'ExternalName', endpoints };
}
