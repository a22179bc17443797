// A Kubernetes API that serves plain data, for the states that a real control plane cannot be put in at will, and for a thousand nodes.
import { once } from 'node:events';
import { IncomingMessage, ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { makeCertificates } from '../certificates';

const NO_OBJECTS = () => ({});

export class StandInKubernetes {
  public static async start(): Promise<StandInKubernetes> {
    const api = new StandInKubernetes();
    await once(api.server.listen(0, '127.0.0.1'), 'listening');
    return api;
  }

  /** Gives the objects of each resource, such as `nodes`. */
  public objects: () => Record<string, any[]> = NO_OBJECTS;
  /** The status with which to refuse each resource. */
  public refusals: Record<string, number> = {};
  /** May answer a request itself, or leave it unanswered, and then returns true. */
  public intercept?: (request: IncomingMessage, response: ServerResponse) => unknown;
  public latencyMs = 0;
  public readonly requests: string[] = [];

  private readonly certificates = makeCertificates(['127.0.0.1']);
  private readonly server = createServer(this.certificates, async (request, response) => {
    this.requests.push(`${request.method} ${request.url}`);
    await sleep(this.latencyMs);
    if (this.intercept?.(request, response)) return;
    const [status, body] = this.answer(new URL(request.url!, 'https://lab'));
    response.writeHead(status).end(JSON.stringify(body));
  });

  public get access() {
    const endpoint = `https://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    return { endpoint, certificateAuthority: Buffer.from(this.certificates.ca).toString('base64') };
  }

  public stop() {
    this.server.close().closeAllConnections();
  }

  private answer({ pathname, searchParams }: URL): [number, object] {
    const [, namespace, resource, name] = /^\/(?:api|apis\/[^/]+)\/v\w+(?:\/namespaces\/([^/]+))?\/(\w+)(?:\/(.+))?$/.exec(pathname)!;
    const refusal = this.refusals[resource] ?? this.refusals['*'];
    if (refusal) return [refusal, { message: 'Refused.' }];
    const labels = searchParams.get('labelSelector')?.split(',').map((term) => term.split('=')) ?? [];
    const isSelected = (own = {}) => labels.every(([key, value]) => own[key] !== undefined && own[key] === (value ?? own[key]));
    const fields = searchParams.get('fieldSelector')?.split(',').map((term) => term.split('=')) ?? [];
    const hasFields = (item) => fields.every(([path, value]) => path.split('.').reduce((inner, key) => inner?.[key], item) === value);
    const items = (this.objects()[resource] ?? []).filter(hasFields).filter(({ metadata }) =>
      (name ?? metadata.name) === metadata.name && (namespace ?? metadata.namespace) === metadata.namespace && isSelected(metadata.labels));
    if (name) return items[0] ? [200, items[0]] : [404, { message: 'Not found.' }];
    const start = Number(searchParams.get('continue'));
    const end = start + Number(searchParams.get('limit') ?? Infinity);
    return [200, { metadata: { continue: end < items.length ? String(end) : undefined }, items: items.slice(start, end) }];
  }
}
