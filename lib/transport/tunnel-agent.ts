import { ClientRequest } from 'node:http';
import { Socket } from 'node:net';
import { checkServerIdentity, SecureContext, TLSSocket } from 'node:tls';
import { Agent, AgentConnectOpts } from 'agent-base';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { isCertificateError, ProxyError } from './errors';
import { proxySettings } from './proxy-settings';

/** A proxy resolves the name and connects to the host before it answers. */
const TUNNEL_MS = 10_000;

export interface Trust {
  /** The CAs for the host at the end of the tunnel. The default is those of Node.js. */
  readonly host?: SecureContext;
  /** The CAs for a proxy that itself speaks TLS. */
  readonly proxy?: SecureContext;
}

/** Reaches each host through HTTPS_PROXY. The library alone would wait for ever, and would pass the proxy's refusal off as the host's reply. */
export class TunnelAgent extends Agent {
  constructor(private readonly trust: Trust) {
    super({ keepAlive: true });
  }

  public async connect(request: ClientRequest, options: AgentConnectOpts): Promise<Socket> {
    const { url, login } = proxySettings();
    const { host = '' } = options;
    const proxy = `the proxy ${url.host}`;
    const patience = new AbortController();
    const timer = setTimeout(() => patience.abort(), TUNNEL_MS).unref();
    // The login goes in a header, because the library writes the proxy's URL to its debug log.
    const headers = login ? { 'Proxy-Authorization': `Basic ${Buffer.from(login).toString('base64')}` } : {};
    const agent = new HttpsProxyAgent(url, { headers, keepAlive: true, signal: patience.signal, secureContext: this.trust.proxy });
    let status = 0;
    agent.once('proxyConnect', ({ statusCode }) => (status = statusCode));

    const socket = await agent.connect(request, {
      ...options,
      secureEndpoint: true,
      secureContext: this.trust.host,
      rejectUnauthorized: true,
      // Without this, a host that is an address would be verified under the name of the proxy.
      checkServerIdentity: (_, certificate) => checkServerIdentity(host, certificate),
    }).catch((error: NodeJS.ErrnoException) => {
      if (patience.signal.aborted) throw new ProxyError(`${proxy} opened no tunnel to ${host} in time`, allowOrBypass(host), true);
      if (isCertificateError(error)) throw new ProxyError(`the certificate of ${proxy} is not trusted: ${error.code}`, 'Set AWS_CA_BUNDLE to a file with its CA.');
      throw new ProxyError(`the connection to ${proxy} failed: ${error.code ?? 'it gave no proper answer'}`, 'Check HTTPS_PROXY, and your VPN.', true);
    }).finally(() => clearTimeout(timer));

    if (socket instanceof TLSSocket) return socket;
    if (status !== 407) throw new ProxyError(`${proxy} refused a tunnel to ${host} with HTTP ${status}`, allowOrBypass(host), status >= 500);
    throw new ProxyError(
      `${proxy} ${login ? 'refused your user and password' : 'asks for a user and a password'} with HTTP 407`,
      'Give them in HTTPS_PROXY, as http://USER:PASSWORD@HOST:PORT. NTLM and Kerberos need a local proxy, such as Cntlm.',
    );
  }
}

const allowOrBypass = (host: string) => `Have the proxy allow ${host}, or add that name to NO_PROXY if you reach it directly.`;
