// Says why a tunnel did not open.
import { isCertificateError, ProxyError } from './errors';
import { nameInUse, HttpsProxy } from './proxy-settings';

export interface FailedTunnel {
  readonly proxy: HttpsProxy;
  readonly host: string;
  /** The proxy's answer to CONNECT, if it gave one. */
  readonly status?: number;
  /** Absent if the time ran out. */
  readonly error?: NodeJS.ErrnoException;
}

export function tunnelError({ proxy: { url, login }, host, status, error }: FailedTunnel): ProxyError {
  const isTls = url.protocol === 'https:';
  const proxy = `the proxy ${url.hostname}:${url.port || (isTls ? 443 : 80)}`;
  const setting = nameInUse('HTTPS_PROXY');
  const bypass = `If you reach ${host} directly, as over a VPN, add that name to ${nameInUse('NO_PROXY')}.`;
  const ofScheme = isTls ? ` Most proxies take http:// in ${setting}, and not https://.` : '';

  // tinyproxy answers 401 to a wrong password.
  if (status === 407 || status === 401) {
    return new ProxyError(
      `${proxy} ${login ? 'refused your user and password' : 'asks for a user and a password'} with HTTP ${status}`,
      `Write ${setting} as http://USER:PASSWORD@HOST:PORT, with %25 for any %. NTLM and Kerberos need a local proxy, such as Cntlm.`,
    );
  }
  if (status !== undefined && status >= 500) return new ProxyError(`${proxy} could not reach ${host}, and answered HTTP ${status}`, bypass, true);
  if (status !== undefined && status !== 200) return new ProxyError(`${proxy} refused a tunnel to ${host} with HTTP ${status}`, `Have the proxy allow it. ${bypass}`);
  if (!error) return new ProxyError(`${proxy} opened no tunnel to ${host} in time`, `${bypass}${status ? '' : ofScheme}`, true);
  if (status === 200) return new ProxyError(`${proxy} cut the tunnel to ${host}: ${error.code}`, `Have the proxy allow it. ${bypass}`, true);
  if (isCertificateError(error)) return new ProxyError(`the certificate of ${proxy} is not trusted: ${error.code}`, 'Set AWS_CA_BUNDLE to a file with its root CA.');
  return new ProxyError(`the connection to ${proxy} failed: ${error.code ?? 'it gave no proper answer'}`, `Check ${setting}, and your VPN.${ofScheme}`, true);
}
