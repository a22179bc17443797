import { Caller } from './model';

export type ProxySettings = Pick<Caller, 'proxied' | 'hasOnlyHttpProxy' | 'repairsOnlyBlocked'>;

/** Reads the proxy settings in a script or a configuration. Clients choose a proxy by the scheme of the URL, so `http_proxy` carries no HTTPS. */
export function proxyIn(text: string): ProxySettings {
  if (/https[_-]proxy|all_proxy/i.test(text)) return { proxied: true };
  return /http[_-]proxy/i.test(text) ? { hasOnlyHttpProxy: true, repairsOnlyBlocked: true } : {};
}
