import { once } from 'node:events';
import { AgentOptions, ClientRequest } from 'node:http';
import { checkServerIdentity, SecureContext, TLSSocket } from 'node:tls';
import { Agent, AgentConnectOpts } from 'agent-base';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { isCertificateError } from './errors';
import { proxySettings } from './proxy-settings';
import { tunnelError } from './tunnel-errors';

/** The time for the proxy to reach the host, and for the handshake through it. Some proxies say yes before they have tried. */
const TUNNEL_MS = 10_000;

export interface TrustedCas {
  /** The CAs for the host at the end of the tunnel. The default is those of Node.js. */
  readonly host?: SecureContext;
  /** The CAs for a proxy that itself speaks TLS. */
  readonly proxy?: SecureContext;
}

/** Reaches each host through HTTPS_PROXY. The library alone would wait for ever, and would pass the proxy's refusal off as the host's reply. */
export class TunnelAgent extends Agent {
  constructor(private readonly trust: TrustedCas) {
    // Without the protocol the library guesses it from the call stack, and then never finds a tunnel again in its pool.
    super({ keepAlive: true, protocol: 'https:' } as AgentOptions);
  }

  public async connect(request: ClientRequest, options: AgentConnectOpts): Promise<TLSSocket> {
    const proxy = proxySettings();
    const { host = '' } = options;
    const patience = new AbortController();
    const { signal } = patience;
    const timer = setTimeout(() => patience.abort(), TUNNEL_MS).unref();
    // The login goes in a header, because the library writes the proxy's URL to its debug log.
    const headers = proxy.login ? { 'Proxy-Authorization': `Basic ${Buffer.from(proxy.login).toString('base64')}` } : {};
    const agent = new HttpsProxyAgent(proxy.url, { headers, keepAlive: true, signal, secureContext: this.trust.proxy });
    let status: number | undefined;
    agent.once('proxyConnect', ({ statusCode }) => (status = statusCode));
    try {
      const socket = await agent.connect(request, {
        ...options,
        secureEndpoint: true,
        secureContext: this.trust.host,
        rejectUnauthorized: true,
        // Without this, a host that is an address would be verified under the name of the proxy.
        checkServerIdentity: (_, certificate) => checkServerIdentity(host, certificate),
      });
      if (!(socket instanceof TLSSocket)) throw new Error('The proxy refused the tunnel.');
      // A socket that is given up may still report an error.
      await once(socket.on('error', () => {}), 'secureConnect', { signal });
      return socket;
    } catch (error) {
      if (status === 200 && isCertificateError(error)) throw error;
      throw tunnelError({ proxy, host, status, error: signal.aborted ? undefined : error as Error });
    } finally {
      clearTimeout(timer);
    }
  }
}
