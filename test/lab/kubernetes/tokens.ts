// Stands in for STS and aws-iam-authenticator. The signature is recomputed by hand, so that no signer judges itself.
// https://github.com/kubernetes-sigs/aws-iam-authenticator/blob/master/pkg/token/token.go
import { createHash, createHmac } from 'node:crypto';

const PREFIX = 'k8s-aws-v1.';
const LIFETIME_MS = 15 * 60_000;
const PARAMETERS = ['Action', 'Version', ...['Algorithm', 'Credential', 'Date', 'Expires', 'Security-Token', 'Signature', 'SignedHeaders'].map((name) => `X-Amz-${name}`)];

const sha256 = (text: string) => createHash('sha256').update(text).digest('hex');
const hmac = (key: Buffer | string, text: string) => createHmac('sha256', key).update(text).digest();
const escape = (text: string) => encodeURIComponent(text).replace(/[!'()*]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`);

/** The environment of a process that acts as this role. It follows from the ARN, so that processes need share nothing. */
export function credentialsFor(roleArn: string) {
  return {
    AWS_ACCESS_KEY_ID: `ASIA${sha256(roleArn).slice(0, 16).toUpperCase()}`,
    AWS_SECRET_ACCESS_KEY: sha256(`secret of ${roleArn}`).slice(0, 40),
    AWS_SESSION_TOKEN: `${Buffer.from(roleArn).toString('base64')}+/=`, // a real one has characters that need escaping
  };
}

/** The ARN of the role that was given this `AWS_SESSION_TOKEN`. */
export const roleOfSession = (sessionToken: string) => Buffer.from(sessionToken.slice(0, -3), 'base64').toString();

/** The ARN of the role that signed the token. Throws if EKS would refuse it. */
export function roleOf(token: string, clusterName: string, now = Date.now()): string {
  check(token.startsWith(PREFIX) && token.length <= 4096 && !token.includes('='), 'it is not an EKS token');
  const url = new URL(Buffer.from(token.slice(PREFIX.length), 'base64url').toString());
  const query = Object.fromEntries(url.searchParams);
  const { 'X-Amz-Signature': signature, ...signed } = query;
  const names = [...url.searchParams.keys()];
  check(names.length === Object.keys(query).length && names.every((name) => PARAMETERS.includes(name)), 'a parameter is doubled or not allowed');
  check(url.protocol === 'https:' && url.pathname === '/' && query.Action === 'GetCallerIdentity', 'it is not a call of GetCallerIdentity');
  check(query['X-Amz-SignedHeaders'] === 'host;x-k8s-aws-id', 'the cluster name is not signed');
  check(Number(query['X-Amz-Expires']) <= 900, 'it asks for too long a life');

  const [accessKey, ...scope] = query['X-Amz-Credential'].split('/');
  const [, region, service] = scope;
  check(service === 'sts' && url.host === `sts.${region}.amazonaws.com${region.startsWith('cn-') ? '.cn' : ''}`, `${url.host} is not STS in ${region}`);
  const signedAt = Date.parse(query['X-Amz-Date'].replace(/(....)(..)(..)T(..)(..)(..)Z/, '$1-$2-$3T$4:$5:$6Z'));
  check(Math.abs(now - signedAt) <= LIFETIME_MS, 'it has expired');

  const roleArn = roleOfSession(query['X-Amz-Security-Token'] ?? '');
  const credentials = credentialsFor(roleArn);
  const canonicalQuery = Object.keys(signed).sort().map((name) => `${name}=${escape(signed[name])}`).join('&');
  const request = ['GET', '/', canonicalQuery, `host:${url.host}`, `x-k8s-aws-id:${clusterName}`, '', 'host;x-k8s-aws-id', sha256('')].join('\n');
  const key = scope.reduce<Buffer | string>(hmac, `AWS4${credentials.AWS_SECRET_ACCESS_KEY}`);
  const expected = hmac(key, ['AWS4-HMAC-SHA256', query['X-Amz-Date'], scope.join('/'), sha256(request)].join('\n')).toString('hex');
  check(accessKey === credentials.AWS_ACCESS_KEY_ID && signature === expected, 'the signature does not match');
  return roleArn;
}

function check(condition: boolean, otherwise: string) {
  if (!condition) throw new Error(`The token is refused: ${otherwise}`);
}
