import { proxySettings, usesProxy } from '../../lib/transport/proxy-settings';

const environment = process.env;
const given = (variables) => void (process.env = { ...variables });
afterEach(() => void (process.env = environment));

test.each([
  ['', 'eks.eu-west-1.amazonaws.com', true],
  ['amazonaws.com', 'eks.eu-west-1.amazonaws.com', false],
  ['.amazonaws.com', 'eks.eu-west-1.amazonaws.com', false],
  ['*.amazonaws.com', 'eks.eu-west-1.amazonaws.com', false],
  ['localhost, .AmazonAWS.com,', 'eks.eu-west-1.amazonaws.com', false],
  ['aws.com', 'eks.eu-west-1.amazonaws.com', true],
  ['.amazonaws.com', 'eks.cn-north-1.amazonaws.com.cn', true],
  ['.amazonaws.com.cn', 'eks.cn-north-1.amazonaws.com.cn', false],
  ['iam.us-gov.amazonaws.com', 'iam.us-gov.amazonaws.com', false],
  ['.eks.amazonaws.com', '0A1B.gr7.eu-west-1.eks.amazonaws.com', false],
  ['.eks.amazonaws.com', 'eks.eu-west-1.amazonaws.com', true],
  ['amazonaws.com:443', 'iam.amazonaws.com', false],
  ['amazonaws.com:8443', 'iam.amazonaws.com', true],
  ['10.0.0.0/8,.', 'iam.amazonaws.com', true],
  ['*', 'iam.amazonaws.com', false],
])('with NO_PROXY=%s, that %s takes the proxy is %s', (NO_PROXY, host, isProxied) => {
  given({ HTTPS_PROXY: 'proxy:3128', NO_PROXY });
  expect(usesProxy(host, 443)).toBe(isProxied);
});

test('takes no proxy from the settings of npm, or from those for other protocols', () => {
  given({ npm_config_https_proxy: 'http://npm:1', HTTP_PROXY: 'http://plain:1', HTTPS_PROXY: ' ' });
  expect(usesProxy('iam.amazonaws.com', 443)).toBe(false);
});

test('prefers the variable in lower case', () => {
  given({ https_proxy: 'lower:1', HTTPS_PROXY: 'upper:1' });
  expect(proxySettings().url.host).toBe('lower:1');
});

test.each([
  ['proxy:3128', 'http://proxy:3128/', undefined],
  ['HTTPS://proxy/\r', 'https://proxy/', undefined],
  ['http://[::1]:3128', 'http://[::1]:3128/', undefined],
  ['me:pass@proxy:3128', 'http://proxy:3128/', 'me:pass'],
  ['http://token@proxy', 'http://proxy/', 'token:'],
  ['http://CORP%5Cme:p%40ss@proxy', 'http://proxy/', 'CORP\\me:p@ss'],
  ['http://me:123#a/b?c@d%zz@proxy', 'http://proxy/', 'me:123#a/b?c@d%zz'],
])('reads %j', (HTTPS_PROXY, href, login) => {
  given({ HTTPS_PROXY });
  expect([proxySettings().url.href, proxySettings().login]).toEqual([href, login]);
});

test.each(['socks5://me:secret@proxy:1080', 'http://me:secret', 'http://me:secret@', '"http://proxy:3128"'])('refuses %s, and does not quote it', (HTTPS_PROXY) => {
  given({ HTTPS_PROXY });
  expect(proxySettings).toThrow(/^HTTPS_PROXY is not the address of an HTTP proxy$/);
});
