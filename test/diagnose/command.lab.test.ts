// The bundled command: its formats, its exit codes and its one-line errors.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { diagnosis, diagnosisScene } from './lab-scene';
import { BUNDLE, Environment, runNode } from '../cli/command';
import { scratchFolder } from '../cli/fixtures';
import { describeWith } from '../lab/availability';
import { REGION } from '../lab/live/account';
import { motoLab } from '../lab/moto';
import { jsonRefusal } from '../lab/moto-ec2';

describeWith([motoLab], 'cdk-eks-preflight diagnose', () => {
  const scene = diagnosisScene();
  const at = scratchFolder();
  const run = (args: string[], environment: Environment = {}) =>
    runNode(BUNDLE, ['diagnose', ...args], at(), { AWS_ENDPOINT_URL: process.env.AWS_ENDPOINT_URL, AWS_REGION: REGION, ...environment });
  const ofLab = (...args: string[]) => run(['--cluster', 'lab', ...args]);
  const NO_KEYS = { AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined };

  test('exits 0 for a sound cluster, with only JSON on standard output and its progress on standard error', async () => {
    scene.account().addGroup('main');
    const { code, stdout, stderr } = await ofLab('--format', 'json');
    expect([code, stderr]).toEqual([0, expect.stringMatching(/^Cluster lab in eu-west-1 is ACTIVE\.\nReading .*\n$/)]);
    expect(JSON.parse(stdout)).toMatchObject({ version: 1, clusters: [{ cluster: 'lab', findings: [], notChecked: [] }], findings: [] });
  });

  test('exits 1 for a warning, and gives the verdict and the fix before the table', async () => {
    scene.account().addGroup('main', { state: 'absent', entry: null });
    expect(await ofLab()).toMatchObject({ code: 1, stdout: expect.stringMatching(/^Cluster lab .* Found 1 cause\.\n\n {2}ok +control-plane +ACTIVE\n {2}FAILING +nodes[^]*Run: aws eks[^]*\nSubnet +ec2[^]*\nRuled out\n/) });
    expect((await ofLab('--format', 'markdown')).stdout).toMatch(/\*\*Cluster lab .* is not up[^]*\| FAILING \| nodes \|[^]*### role-not-admitted[^]*\| Subnet \|[^]*```mermaid[^]*### Ruled out/);
  });

  test('with --strict exits 1 for a condition that it cannot see, and exits 2 if AWS does not show the nodes', async () => {
    const a = scene.account();
    a.addGroup('main');
    expect((await ofLab('--strict')).code).toBe(0);
    a.kubernetes.refusals = { apiservices: 403 };
    expect([(await ofLab()).code, await ofLab('--strict')]).toMatchObject([0, { code: 1, stderr: expect.stringContaining('--strict fails for api-to-nodes') }]);
    a.aws.intercept('ListNodegroups', jsonRefusal(403, 'AccessDeniedException'));
    expect(await ofLab()).toMatchObject({ code: 2, stdout: expect.stringMatching(/unknown +nodes/) });
  });

  describe('with --wait', () => {
    /** Waits for a minute on a clock that passes each pause at once, after `meanwhile` has had its turn. */
    async function waitFor(meanwhile: (a, pause: number) => unknown) {
      const a = scene.account();
      [a.addGroup('main'), a.addGroup('new', { state: 'absent', age: 1, size: 1 })];
      const lines: string[] = [];
      let [now, pauses] = [0, 0];
      const clock = { now: () => now, sleep: async (ms: number) => void [now += ms, meanwhile(a, ++pauses)] };
      const { exitCode, states } = await diagnosis({ wait: 1 }, (line) => lines.push(line), clock);
      return { exitCode, nodes: states.nodes, pauses, now, progress: lines.at(-1) };
    }

    test('ends as soon as the cluster is up', async () => {
      expect(await waitFor((a, pause) => pause === 2 && a.addNode(a.instances[2].id))).toMatchObject({ exitCode: 0, nodes: 'ok', pauses: 2 });
    });

    test('ends at the first warning', async () => {
      expect(await waitFor((a) => a.workloads.relay = { waiting: 'CrashLoopBackOff' })).toMatchObject({ exitCode: 1, nodes: 'starting', pauses: 1 });
    });

    /** The nodes join at once, and so many readings after that lose their list of them. */
    const losing = (readings: number) => (a, pause) => {
      if (pause === 1) a.addNode(a.instances[2].id);
      a.instances[2].tags['aws:eks:cluster-name'] = 'lab';
      a.kubernetes.intercept = ({ url }, response) => pause <= readings && url.startsWith('/api/v1/nodes') && response.end('');
    };

    test('goes on after readings that lose a call, but not for ever', async () => {
      expect(await waitFor(losing(2))).toMatchObject({ exitCode: 0, nodes: 'ok', pauses: 3 });
      expect(await waitFor(losing(Infinity))).toMatchObject({ pauses: 3, progress: expect.stringContaining('an answer to the calls that failed') });
    });

    test('does not end on an old reading when it has lost AWS', async () => {
      const loseAws = (a) => a.aws.intercept('DescribeCluster', jsonRefusal(501, 'ServerException'));
      await expect(waitFor(loseAws)).rejects.toThrow(/^eks:DescribeCluster failed/);
    });

    test('shows what it waits for, and exits 1 when the time is over', async () => {
      expect(await waitFor(() => {})).toMatchObject({ exitCode: 1, now: 60_000, progress: expect.stringMatching(/^Waiting up to \d+ s more for nodes \(Instances/) });
    });
  });

  test('a name stays one word for the shell, and an event stays text on one line', async () => {
    const name = 'it\'s $(touch ran) `touch ran`; *';
    const a = scene.account();
    a.addGroup(name, { managed: false, state: 'unlaunched' });
    a.scalingGroups[0].SuspendedProcesses = [{ ProcessName: 'Launch' }];
    a.addProfile('system', 'kube-system');
    a.coreDns = { profile: 'system', event: 'Slow\nFix: run rm\u001b[2J' };
    const { stdout } = await ofLab();
    const words = execFileSync('sh', ['-c', `printf '%s\\n' ${/Run: (aws .*)/.exec(stdout)![1]}`], { cwd: at(), encoding: 'utf8' }).split('\n');
    expect(words).toContain(`--auto-scaling-group-name=${name}`);
    expect(stdout).toContain('Slow Fix: run rm\\u001b[2J');
  });

  test('takes the region from a profile, and names that profile in its commands', async () => {
    scene.account().addGroup('main', { state: 'absent', entry: null });
    writeFileSync(at('config'), '[profile ops]\nregion = eu-west-1\naws_access_key_id = lab\naws_secret_access_key = lab\n');
    const { stdout } = await run(['--cluster', 'lab', '--profile', 'ops'], { ...NO_KEYS, AWS_REGION: undefined, AWS_CONFIG_FILE: at('config') });
    expect(stdout).toContain('--region eu-west-1 --profile ops\n');
  });

  test('takes the region from AWS_DEFAULT_REGION, as the AWS CLI does', async () => {
    scene.account().addGroup('main');
    expect(await run(['--cluster', 'lab'], { AWS_REGION: undefined, AWS_DEFAULT_REGION: REGION })).toMatchObject({ code: 0 });
  });

  function withExpiredSession() {
    const url = 'https://example.awsapps.com/start';
    writeFileSync(at('config'), `[default]\nsso_start_url = ${url}\nsso_region = eu-west-1\nsso_account_id = 123456789012\nsso_role_name = Ops\n`);
    mkdirSync(at('.aws', 'sso', 'cache'), { recursive: true });
    writeFileSync(at('.aws', 'sso', 'cache', `${createHash('sha1').update(url).digest('hex')}.json`), '{"accessToken":"old","expiresAt":"2020-01-01T00:00:00Z"}');
    return run(['--cluster', 'lab'], { ...NO_KEYS, AWS_CONFIG_FILE: at('config') });
  }

  test.each<[RegExp, (a) => Promise<unknown>]>([
    [/No AWS credentials .* Log in/, () => run(['--cluster', 'lab'], NO_KEYS)],
    [/No AWS credentials .*SSO session .* expired.*aws sso login/, withExpiredSession],
    [/No valid region is configured/, () => run(['--cluster', 'lab'], { AWS_REGION: undefined })],
    [/There is no cluster lba in eu-west-1.* The clusters there are: lab\./, () => run(['--cluster', 'lba'])],
    [/There is no cluster lba .* Check --region/, ({ aws }) => [aws.intercept('ListClusters', jsonRefusal(403, 'AccessDeniedException')), run(['--cluster', 'lba'])][1]!],
    [/eks:DescribeCluster was denied/, ({ aws }) => [aws.intercept('DescribeCluster', jsonRefusal(403, 'AccessDeniedException')), ofLab()][1]!],
    [/AWS refused the credentials/, ({ aws }) => [aws.intercept('DescribeCluster', jsonRefusal(403, 'ExpiredTokenException')), ofLab()][1]!],
    [/.* the name, and not the ARN/, () => run(['--cluster', 'arn:aws:eks:eu-west-1:123456789012:cluster/lab'])],
    [/option '--wait <minutes>' argument 'soon' is invalid/, () => ofLab('--wait', 'soon')],
    [/required option '--cluster/, () => run([])],
  ])('exits 2 with one line: %s', async (line, start) => {
    expect(await start(scene.account())).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(new RegExp(`^error: ${line.source}.*\\n$`)) });
  });
});
