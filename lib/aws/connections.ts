// Carries the SDK's requests from a user's machine: directly or through the proxy, by the host of each, and under the company's CA.
import { Agent } from 'node:https';
import { SecureContext } from 'node:tls';
import { NodeHttpHandler } from '@smithy/node-http-handler';
import type { HttpResponse } from '@smithy/types';
import { readBody } from '../transport/body';
import { ProxyError } from '../transport/errors';
import { usesProxy } from '../transport/proxy-settings';
import { TunnelAgent } from '../transport/tunnel-agent';

/** It includes the name's lookup, for which a VPN's first resolver may use up five seconds. */
const CONNECT_MS = 10_000;

/** A request on which nothing has come for this long, and for the SDK three seconds more, is made again. EC2 can take several seconds over one page of a large account. */
export const SILENCE_MS = 20_000;

export interface Observer {
  /** Called for each part of a reply that is not an error. */
  onProgress?(): void;
  /** One of these two is called for each request. The body of the reply is a `Buffer`. */
  onReply?(reply: HttpResponse): void;
  onFailure?(error: unknown): void;
}

export class Connections {
  private readonly direct: NodeHttpHandler;
  private readonly proxied: NodeHttpHandler;

  constructor(secureContext: SecureContext | undefined) {
    const httpsAgent = new Agent({ keepAlive: true, secureContext });
    this.direct = new NodeHttpHandler({ httpsAgent, connectionTimeout: CONNECT_MS, socketTimeout: SILENCE_MS });
    this.proxied = new NodeHttpHandler({ httpsAgent: new TunnelAgent({ host: secureContext, proxy: secureContext }), socketTimeout: SILENCE_MS });
  }

  /** A `requestHandler` for the SDK. */
  public handler(observer: Observer): Pick<NodeHttpHandler, 'handle'> {
    return {
      handle: async (request, options) => {
        try {
          const result = await this.handle(request, options, observer);
          observer.onReply?.(result.response);
          return result;
        } catch (error) {
          observer.onFailure?.(error);
          // The SDK retries an error that has this field.
          throw error instanceof ProxyError && error.isTransient ? Object.assign(error, { $retryable: {} }) : error;
        }
      },
    };
  }

  public close(): void {
    this.direct.destroy();
    this.proxied.destroy();
  }

  private async handle(...[request, options, { onProgress }]: [...Parameters<NodeHttpHandler['handle']>, Observer]) {
    const isProxied = request.protocol === 'https:' && usesProxy(request.hostname, request.port ?? 443);
    const { response } = await (isProxied ? this.proxied : this.direct).handle(request, options);
    response.body = await readBody(response.body, response.statusCode < 300 ? onProgress : undefined);
    return { response };
  }
}
