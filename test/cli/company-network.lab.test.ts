// The bundled commands behind a company's proxy and CA.
import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BUNDLE, ROOT, runNode } from './command';
import { expectProblem, scratchFolder } from './fixtures';
import { diagnosisScene } from '../diagnose/lab-scene';
import { describeWith } from '../lab/availability';
import { makeCertificates } from '../lab/certificates';
import { startProxy, startTlsFront } from '../lab/company';
import { REGION } from '../lab/live/account';
import { motoLab } from '../lab/moto';
import { jsonAnswer } from '../lab/moto-ec2';

const PASSWORD = 'hunter2#1';
const SHORT_LIMITS = { NODE_OPTIONS: `--require "${join(ROOT, 'test', 'lab', 'short-limits.cjs')}"` };

describeWith([motoLab], 'behind a proxy', () => {
  const scene = diagnosisScene();
  const at = scratchFolder();
  let [account, aws, proxy]: any[] = [];

  beforeEach(async () => {
    (account = scene.account()).addGroup('main');
    [aws, proxy] = await Promise.all([startTlsFront(account.aws.url), startProxy()]);
    proxy.login = `me:${PASSWORD}`;
    writeFileSync(at('company.pem'), aws.ca);
  });
  afterEach(() => [aws, proxy].forEach((server) => server.stop()));

  async function run(args, environment) {
    const network = { AWS_ENDPOINT_URL: aws.url, AWS_CA_BUNDLE: at('company.pem'), HTTPS_PROXY: `me:${PASSWORD}@${proxy.address}` };
    const result = await runNode(BUNDLE, [...args, '--region', REGION], at(), { ...network, ...environment });
    expect(result.stdout + result.stderr).not.toContain('hunter2');
    return result;
  }
  const diagnose = (environment = {}) => run(['diagnose', '--cluster', 'lab', '--strict'], environment);
  const snapshot = (environment = {}) => run(['snapshot', '--vpc-id', account.vpc.id], environment);
  const apiHost = () => new URL(account.cluster.endpoint).host;
  const tunnels = () => new Set(proxy.tunnels.splice(0));

  function withProfile(settings) {
    writeFileSync(at('config'), `[default]\n${settings}\n`);
    return { AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined, AWS_CONFIG_FILE: at('config') };
  }

  function withSso() {
    mkdirSync(at('.aws', 'sso', 'cache'), { recursive: true });
    writeFileSync(at('.aws', 'sso', 'cache', `${createHash('sha1').update('company').digest('hex')}.json`), '{"accessToken":"a","expiresAt":"2999-01-01T00:00:00Z"}');
    const roleCredentials = { accessKeyId: 'lab', secretAccessKey: 'lab', sessionToken: 'lab', expiration: Date.now() + 3_600_000 };
    account.aws.intercept('GetRoleCredentials', () => jsonAnswer({ roleCredentials }));
    return withProfile('sso_session = company\nsso_account_id = 123456789012\nsso_role_name = Ops\n'
      + '[sso-session company]\nsso_region = eu-west-1\nsso_start_url = https://localhost/start');
  }

  test('AWS and Kubernetes are reached through it, but for the hosts in NO_PROXY', async () => {
    expect([(await diagnose({ DEBUG: '*' })).code, tunnels()]).toEqual([0, new Set([aws.host, apiHost()])]);
    expect([(await diagnose({ NO_PROXY: 'localhost' })).code, tunnels()]).toEqual([0, new Set([apiHost()])]);
    expect([(await diagnose({ NO_PROXY: '127.0.0.1' })).code, tunnels()]).toEqual([0, new Set([aws.host])]);
    expect([(await snapshot()).code, tunnels()]).toEqual([0, new Set([aws.host])]);
  });

  test('tunnels are used again', async () => {
    for (let index = 0; index < 60; index++) account.addGroup(`team-${index}`, { size: 1 });
    expect((await diagnose()).code).toBe(0);
    expect(proxy.tunnels.length).toBeLessThan(account.aws.calls.length / 2);
  });

  test('the cluster\'s CA alone verifies its API', async () => {
    writeFileSync(at('company.pem'), aws.ca + Buffer.from(account.cluster.certificateAuthority.data, 'base64'));
    account.cluster.certificateAuthority.data = Buffer.from(makeCertificates(['127.0.0.1']).ca).toString('base64');
    const { stdout } = await diagnose({ NODE_EXTRA_CA_CERTS: at('company.pem'), NODE_TLS_REJECT_UNAUTHORIZED: '0' });
    expect([stdout, account.kubernetes.requests]).toEqual([expect.stringContaining('not from the cluster\'s CA'), []]);
  });

  test.each([[403, /refused a tunnel to 127.0.0.1 with HTTP 403/], [undefined, /opened no tunnel to 127.0.0.1 in time/]])(
    'if it answers %s for the Kubernetes API, AWS alone is read', async (status, cause) => {
      proxy.statusFor = (target) => (target === apiHost() ? status : 200);
      const stdout = (await diagnose(status ? {} : SHORT_LIMITS)).stdout.replace(/\s+/g, ' ');
      expect(stdout).toMatch(new RegExp(`ok nodes .*${cause.source}.*add that name to NO_PROXY`));
    });

  test('credentials from SSO come through it, and if it is down the login is not blamed', async () => {
    expect([(await snapshot(withSso())).code, account.aws.calls[0]]).toEqual([0, 'GetRoleCredentials']);
    proxy.stop();
    expectProblem(await snapshot(withSso()), /^error: Cannot fetch the credentials, because the connection to the proxy .* ECONNREFUSED\. Check HTTPS_PROXY/);
  });

  test('a profile assumes its role through it, under the CA that the profile names', async () => {
    const profile = withProfile(`role_arn = arn:aws:iam::123456789012:role/ops\nsource_profile = keys\nca_bundle = ${at('company.pem')}\n`
      + '[profile keys]\naws_access_key_id = lab\naws_secret_access_key = lab');
    expect([(await snapshot({ ...profile, AWS_CA_BUNDLE: undefined })).code, account.aws.calls[0]]).toEqual([0, 'AssumeRole']);
  });

  test('a bundle may have a byte order mark, comments, indentation and the line ends of Windows, and may be under ~', async () => {
    writeFileSync(at('company.pem'), `\uFEFF# Two\n${makeCertificates(['localhost']).ca.trim()}${aws.ca}`.replaceAll('\n', '\r\n  '));
    expect((await snapshot({ AWS_CA_BUNDLE: '~/company.pem' })).code).toBe(0);
  });

  test('a password that it refuses is tried once', async () => {
    proxy.login = 'me:another';
    expectProblem(await diagnose(), /^error: Cannot reach EKS .* refused your user and password with HTTP 407/);
    expect(proxy.tunnels).toHaveLength(1);
  });

  test.each<[RegExp, () => object]>([
    [/asks for a user and a password/, () => ({ HTTPS_PROXY: proxy.address })],
    [/opened no tunnel to localhost in time/, () => [proxy.statusFor = () => undefined, SHORT_LIMITS][1]],
    [/HTTPS_PROXY is not the address of an HTTP proxy/, () => ({ HTTPS_PROXY: `socks5://me:${PASSWORD}@${proxy.address}` })],
    [/certificate is not trusted .* AWS_CA_BUNDLE must name/, () => ({ AWS_CA_BUNDLE: undefined })],
    [/Cannot read typo.pem, which AWS_CA_BUNDLE names \(ENOENT\)/, () => ({ AWS_CA_BUNDLE: 'typo.pem' })],
    [/Certificate 1 is damaged/, () => [writeFileSync(at('company.pem'), aws.ca.replace(/\n.*/, '')), {}][1]!],
    [/failed: ECONNREFUSED\. Check https_proxy/, () => [proxy.stop(), { https_proxy: proxy.address }][1]],
    [/cut the tunnel to localhost/, () => [aws.stop(), {}][1]],
    [/Cannot fetch the credentials, because the reply, with HTTP 403, is not from AWS/, () => {
      const environment = withSso();
      account.aws.intercept('GetRoleCredentials', () => ({ status: 403, xml: '<html>Blocked</html>' }));
      return environment;
    }],
    [/There is no profile typo/, () => ({ ...withProfile(''), AWS_PROFILE: 'typo' })],
    [/Run the credential_process of the profile default/, () => withProfile('credential_process = false')],
    [/no certificate in PEM form/, () => ({ AWS_CA_BUNDLE: '/dev/null' })],
    [/No AWS credentials \(none came in a minute/, () => ({ ...withProfile('credential_process = sh -c "while echo; do sleep 1; done"'), ...SHORT_LIMITS })],
  ])('both commands end, and say: %s', async (cause, arrange) => {
    for (const result of await Promise.all([diagnose(arrange()), snapshot(arrange())])) expectProblem(result, cause);
  });
});
