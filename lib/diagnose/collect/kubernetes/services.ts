// Reads a Service, and the ready pods behind it.
import { isLivePod } from './pods';
import { KubernetesReader, timeAt } from './reader';
import { labelTermsOf, Pod } from '../../../kubernetes/objects';
import { Backend, LiveService } from '../../kubernetes-model';

interface ServiceObject {
  readonly metadata: { readonly name: string };
  readonly spec: {
    readonly type?: string;
    readonly clusterIP?: string;
    readonly selector?: Record<string, string>;
    readonly ports?: { readonly name?: string; readonly port: number }[];
  };
}

interface EndpointSlice {
  readonly ports?: { readonly name?: string; readonly port?: number }[] | null;
  readonly endpoints?: { readonly addresses: string[]; readonly nodeName?: string; readonly conditions?: { readonly ready?: boolean } }[] | null;
}

const listServices = (reader: KubernetesReader, namespace: string) => reader.listOnce(
  `list services in ${namespace}`, `/api/v1/namespaces/${namespace}/services`, ({ metadata: { name }, spec }: ServiceObject) => [{ metadata: { name }, spec }]);

const DNS_PORT = 53;

/** The kubelets send pods to the tenth address of the range, whatever the name of the Service that has it. */
export async function readDnsService(reader: KubernetesReader): Promise<LiveService | null | undefined> {
  const services = (await listServices(reader, 'kube-system'))?.filter(({ spec }) => spec.ports?.some(({ port }) => port === DNS_PORT));
  const service = services?.find(({ spec }) => /\.10$|::a$/.test(spec.clusterIP ?? '')) ?? services?.find(({ metadata }) => metadata.name === 'kube-dns');
  return service ? readService(reader, { namespace: 'kube-system', name: service.metadata.name, port: DNS_PORT }) : services && null;
}

/** The result is null if the Service does not exist. An EndpointSlice gives the pods' port under the name that the Service has for its own. */
export async function readService(reader: KubernetesReader, target: NonNullable<Backend['target']>): Promise<LiveService | null | undefined> {
  const { namespace, name, port } = target;
  const [services, slices] = await Promise.all([
    listServices(reader, namespace),
    reader.list(`list endpointslices in ${namespace}`, `/apis/discovery.k8s.io/v1/namespaces/${namespace}/endpointslices`,
      (slice: EndpointSlice) => [slice], { labelSelector: `kubernetes.io/service-name=${name}` }),
  ]);
  const service = services?.find(({ metadata }) => metadata.name === name);
  if (!service) return services && null;
  if (!slices) return undefined;
  const { type, selector, ports = [] } = service.spec;
  const own = ports.find((one) => one.port === port);
  const endpoints = slices.flatMap((slice) => {
    const podPort = own && slice.ports?.find((one) => (one.name ?? '') === (own.name ?? ''))?.port;
    const ready = slice.endpoints?.filter(({ conditions }) => conditions?.ready !== false) ?? [];
    return podPort ? ready.map(({ addresses: [address], nodeName = '' }) => ({ address, nodeName, port: podPort })) : [];
  });
  const newestPodAt = endpoints.length > 0 ? undefined : await readNewestPodTime(reader, namespace, selector);
  return { selector, isExternal: type === 'ExternalName', endpoints, newestPodAt };
}

/** The pods may be of a StatefulSet or of an operator, which we do not read. */
async function readNewestPodTime(reader: KubernetesReader, namespace: string, selector: Record<string, string> = {}): Promise<number | undefined> {
  const labelSelector = labelTermsOf(selector).join();
  if (labelSelector === '') return 0;
  const pick = (pod: Pod) => (isLivePod(pod) ? [timeAt(pod.metadata.creationTimestamp)] : []);
  const times = await reader.list(`list pods in ${namespace}`, `/api/v1/namespaces/${namespace}/pods`, pick, { labelSelector });
  return times?.reduce((newest, time) => Math.max(newest, time), 0);
}
