// Reads HTTPS_PROXY and NO_PROXY as the AWS CLI and kubectl do. The package proxy-from-env does not: it takes a name in
// NO_PROXY for one host and not for a domain, speaks TLS to a proxy that has no scheme, and prefers npm's own settings.
import { unescape } from 'node:querystring';
import { ProxyError } from './errors';

export interface HttpsProxy {
  /** It holds no user and no password, so it may be printed. */
  readonly url: URL;
  /** As `user:password`. */
  readonly login?: string;
}

/** The spelling of the variable that counts, which is the one to edit. On Windows both spellings are one variable. */
export const nameInUse = (name: 'HTTPS_PROXY' | 'NO_PROXY'): string =>
  (process.env[name.toLowerCase()] && process.env[name.toLowerCase()] !== process.env[name] ? name.toLowerCase() : name);

const variable = (name: 'HTTPS_PROXY' | 'NO_PROXY') => (process.env[nameInUse(name)] ?? '').trim();

export const usesProxy = (host: string, port: number): boolean => variable('HTTPS_PROXY') !== '' && !isExempt(host.toLowerCase(), port);

function isExempt(host: string, port: number): boolean {
  return variable('NO_PROXY').toLowerCase().split(/[\s,]+/).some((entry) => {
    const domain = entry.replace(/^\*?\./, '');
    return entry === '*' || [`.${host}`, `.${host}:${port}`].some((name) => domain !== '' && name.endsWith(`.${domain}`));
  });
}

/** The login is all that comes before the last @. The parser of URLs would take a part of a password that has a # or a / for the host. */
export function proxySettings(): HttpsProxy {
  const [, scheme = 'http', login, address] = /^(?:([a-z][a-z\d]*):\/\/)?(?:(.*)@)?(.*)$/is.exec(variable('HTTPS_PROXY'))!;
  const url = `${scheme}://${address}`;
  if (!/^https?$/i.test(scheme) || !/^[\w.:[\]-]+(\/.*)?$/.test(address) || !URL.canParse(url)) {
    const forms = 'Write it as http://HOST:PORT or http://USER:PASSWORD@HOST:PORT, with no quotes in the value.';
    throw new ProxyError(`${nameInUse('HTTPS_PROXY')} is not the address of an HTTP proxy`, forms);
  }
  return { url: new URL(new URL(url).origin), login: login && unescape(login.includes(':') ? login : `${login}:`) };
}
