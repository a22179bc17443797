import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { caller, Case, FRAMEWORK, KUBECTL, PODS, Site } from './probe-site';
import { PROBE_TYPE } from '../../../lib/formats/steps/properties';
import { describeWith } from '../../lab/availability';
import { until } from '../../lab/kubernetes/admin';
import { asset, LabFunction } from '../../lab/lambda-function';
import { Service, SERVICES } from '../../lab/network/hosts';
import { networkLab } from '../../lab/network/namespace';
import { Faults } from '../../lab/network/subnet';
import { together } from '../../lab/together';

const SOUND = {};

describeWith([networkLab], 'the probe, behind the real provider framework', () => {
  let lab: Site;
  let china: Site;
  let scratch: string;
  const it = together(300_000);

  beforeAll(() => {
    [lab, china] = [new Site('us-west-2'), new Site('cn-north-1')];
    scratch = mkdtempSync(join(tmpdir(), 'workers-'));
  });
  afterAll(async () => {
    await Promise.all([lab.region.stop(), china.region.stop()]);
    rmSync(scratch, { recursive: true });
  });

  // This one runs before the others start, because on a slow machine their load can make a sound host miss its one try.
  test('passes a sound network, and logs each host that it reached', async () => {
    const log = await lab.succeeds([SOUND, SOUND]);
    expect(log).toContain('Probed 2 of 2 subnets; 2 reached every host.');
    expect(log).toMatch(/subnet-1 reached .*response-uswest2\.s3-us-west-2\.amazonaws\.com/);
  }, 120_000);

  it('uses the host names of China there', async () => {
    expect(await china.succeeds([SOUND])).toContain('Probed 1 of 1 subnets; 1 reached every host.');
  });

  const NEEDED_BY: [Service, string, string, string][] = [
    ['s3', 's3', 'the kubectl handler (applies aws-auth)', 'call cluster.addVpcEndpoints()'],
    ['sts', 'sts', 'the kubectl handler (applies aws-auth)', 'call cluster.addVpcEndpoints()'],
    ['eks', 'eks', 'the kubectl handler (applies aws-auth)', 'call cluster.addVpcEndpoints()'],
    ['lambda', 'lambda', 'the kubectl handler (applies aws-auth)', 'call cluster.addVpcEndpoints()'],
    ['ecr.api', 'ecr.api', 'Fargate pods', 'call cluster.addVpcEndpoints()'],
    ['ecr.dkr', 'ecr.dkr', 'Fargate pods', 'call cluster.addVpcEndpoints()'],
    ['api', 'the Kubernetes API', 'the kubectl handler (applies aws-auth)', 'allow TCP 443 from the cluster security group to itself'],
  ];
  for (const [service, label, who, fix] of NEEDED_BY) {
    it(`names the subnet, the caller and the fix when one subnet drops ${label}`, async () => {
      const { Reason } = await lab.fails([SOUND, { dropped: [service] }]);
      expect(Reason.split('\n')[0]).toBe(`No connection to ${label} (connection timed out) from subnet subnet-1.`);
      expect(Reason).toContain(`${label}: needed by ${who}`);
      expect(Reason).toContain(fix);
      expect(Reason).toContain('To deploy anyway, set deployChecks: DeployChecks.REPORT');
      expect(Reason).not.toContain('subnet-0');
    });
  }

  // This test runs alone, because on a busy machine a sound subnet can miss the short time that a doubtful host gets.
  test('groups the subnets that fail alike, and offers those that work', async () => {
    const dead: Faults = { dropped: ['s3', 'sts'] };
    const { Reason } = await lab.fails([dead, SOUND, dead, SOUND, { dropped: ['eks'] }]);
    expect(Reason).toContain('No connection to s3 and sts (connection timed out) from subnets subnet-0 and subnet-2.');
    expect(Reason).toContain('No connection to eks (connection timed out) from subnet subnet-4.');
    expect(Reason).toContain('leave these subnets out of vpcSubnets, because subnet-1 and subnet-3 work');
  });

  it('fits 16 dead subnets into the answer, cause first, and logs them all', async () => {
    const { Reason, log } = await lab.fails(Array(16).fill({ dropped: SERVICES }));
    expect(Reason).toMatch(/^No connection to ecr\.api, ecr\.dkr, eks, lambda, s3 and sts \(connection timed out\) from subnets subnet-0, .* and 13 more\./);
    expect(Reason).toContain('No connection to the Kubernetes API');
    expect(Reason).toMatch(/To deploy anyway.*\nTo accept only.*\n.* diagnose --cluster NAME --region us-west-2\nThe full report is in the log group/);
    for (let index = 0; index < 16; index++) expect(log).toContain(`subnet-${index} cannot reach sts.us-west-2.amazonaws.com:443`);
  });

  it('cuts an answer that is still too long, and keeps the way past it', async () => {
    const callers = Array.from({ length: 40 }, (_, index) => caller('kubectl-framework', { detail: `${'"配置'.repeat(20)}${index}` }));
    const { Reason, bytes, log } = await lab.fails([{ dropped: ['s3'] }], { callers });
    expect(Reason).toMatch(/^No connection to s3 .*\[\.\.\.\]\nTo deploy anyway/s);
    expect(bytes).toBeGreaterThan(3_600);
    expect(log).toContain(callers[39].detail);
  });

  it('says DNS when the resolver does not answer', async () => {
    const { Reason } = await lab.fails([{ dnsDropped: true }]);
    expect(Reason).toMatch(/^No connection to ecr\.api, eks, lambda, s3 and sts \(DNS lookup failed\)/);
    expect(Reason).toContain('id: \'eks-preflight::vpc-dns\'');
  });

  it('blames only the names whose lookups hang', async () => {
    const { Reason } = await lab.fails([{ silentNames: ['eks', 'sts'] }]);
    expect(Reason).toMatch(/^No connection to eks and sts \(DNS lookup failed\)/);
  });

  it('tells a missing name, a refusal, a stalled handshake and a wrong CA apart', async () => {
    // On an Update the API gets two minutes like the other hosts, and not five.
    const given = { isSurprise: true, request: { RequestType: 'Update', PhysicalResourceId: 'probe' } };
    const log = await lab.succeeds([{ unknownNames: ['eks'], refused: ['sts'], filtered: ['lambda'], inspected: ['api'] }], given);
    expect(log).toContain('No connection to eks (DNS lookup failed)');
    expect(log).toContain('No connection to sts (connection refused)');
    expect(log).toContain('No connection to lambda (TLS handshake stalled or was cut)');
    expect(log).toContain('add lambda.us-west-2.amazonaws.com to the firewall\'s list of allowed names');
    expect(log).toContain('No connection to the Kubernetes API (TLS certificate not trusted)');
  });

  it('only logs a firewall that inspects TLS, or that filters a name which the caller does not use', async () => {
    const log = await lab.succeeds([{ inspected: ['sts'], filtered: ['ecr.dkr'] }]);
    expect(log).toMatch(/cannot reach sts\..*Not enforced, because the caller may trust a CA/);
    expect(log).toMatch(/cannot reach \d+\.dkr\.ecr\..*Not enforced, because the caller uses another name/);
  });

  it('names the host of a chart, and no service that the callers of a subnet do not need', async () => {
    const features = [{ kind: 'chart', name: 'web', repository: 'https://charts.example.com/stable' } as const];
    const callers = [{ ...KUBECTL, features }, { ...PODS, subnetIds: ['subnet-9'] }];
    const { Reason } = await lab.fails([{ dropped: ['internet', 'ecr.api', 's3'] }], { callers });
    expect(Reason).toMatch(/^No connection to charts\.example\.com .*\n.*needed by the kubectl handler \(applies aws-auth\) for chart "web"/);
    expect(Reason).toContain('eks-preflight::needs-internet');
    expect(Reason).not.toMatch(/ecr\.api|s3/);
  });

  it('does not vouch for a subnet in which it knows of no caller', async () => {
    const log = await lab.succeeds([{ dropped: SERVICES }], { callers: [{ ...KUBECTL, subnetIds: ['subnet-9'] }] });
    expect(log).toMatch(/Not checked: no caller is known to run in subnet-0.*Probed 0 of 1 subnets/s);
  });

  it('passes when one connection and one DNS query in three are lost', async () => {
    expect(await lab.succeeds([{ lossy: true }, { lossy: true }], { callers: [KUBECTL, FRAMEWORK] })).toContain('2 reached every host');
  });

  it('passes when a name and a route come late, and says meanwhile for what it waits', async () => {
    const faults: Faults = { unknownNames: ['api'], dropped: ['ecr.api', 'states'] };
    // All the tests write to one log, so this subnet has an ID of its own.
    const probed = lab.succeeds([faults], { isSurprise: true, idOf: () => 'subnet-late' });
    await until('the probe to wait', () => lab.region.lambda.log().match(/Waiting up to 300 s more for \S+ to answer in subnet-late/), 120_000);
    (await lab.subnet(faults)).setFaults();
    expect(await probed).toMatch(/Waiting up to 300 s more for \S+\.eks\.amazonaws\.com to answer in subnet-late.*1 reached every host/s);
  });

  it('passes when every server is slow', async () => {
    expect(await lab.succeeds([{ slowMs: 6_000 }], { callers: [KUBECTL, FRAMEWORK] })).toContain('1 reached every host');
  });

  it('passes and logs when a host is cut off but its only caller has a proxy', async () => {
    const log = await lab.succeeds([{ dropped: ['eks'] }], { callers: [{ ...KUBECTL, proxied: true }, FRAMEWORK, PODS] });
    expect(log).toMatch(/cannot reach eks\..*Not enforced, because the caller is given a proxy/);
  });

  it('fails when another caller of that host has no proxy', async () => {
    const { Reason } = await lab.fails([{ dropped: ['s3'] }], { callers: [{ ...PODS, proxied: true }, FRAMEWORK] });
    expect(Reason).toContain('needed by the kubectl handler');
    expect(Reason).not.toContain('Fargate');
  });

  const EXCUSES: [string, Case][] = [
    ['deployChecks is REPORT', { properties: { Mode: 'REPORT' } }],
    ['the app acknowledges it', { properties: { Acknowledged: ['no-egress'] } }],
    ['only a Create fails', { request: { RequestType: 'Update', PhysicalResourceId: 'probe' } }],
  ];
  for (const [excuse, given] of EXCUSES) {
    it(`logs a dead host and passes when ${excuse}`, async () => {
      const log = await lab.succeeds([{ dropped: ['eks'] }], given);
      expect(log).toContain('cannot reach eks.us-west-2.amazonaws.com:443');
      expect(log).toContain(`Not enforced, because ${excuse}`);
    });
  }

  function broken(body: string, timeoutSeconds = 60) {
    const code = mkdtempSync(join(scratch, 'worker-'));
    writeFileSync(join(code, 'index.js'), `exports.handler = async () => ${body};`);
    return { code, timeoutSeconds };
  }
  const BROKEN: [string, () => Partial<LabFunction>, string][] = [
    ['crashes', () => broken('process.exit(1)'), 'the function failed (Runtime exited'],
    ['hangs', () => broken('new Promise(() => {})', 3), 'the function failed (Task timed out'],
    ['answers nonsense', () => broken('({ connections: [{ ok: false }] })'), 'the function\'s answer is not one that we know'],
    ['leaves hosts out', () => broken('({ connections: [] })'), 'the function\'s answer is not one that we know'],
  ];
  for (const [what, worker, reason] of BROKEN) {
    it(`answers, and says that it could not run, when the worker ${what}`, async () => {
      const log = await lab.succeeds([SOUND], { worker: worker() });
      expect(log).toContain(`Not checked: the probe in subnet-0 could not run: ${reason}`);
      expect(log).toContain('Probed 0 of 1 subnets');
    });
  }

  it('still fails for a dead subnet when the worker of another crashes', async () => {
    const { Reason } = await lab.fails([SOUND, { dropped: ['eks'] }], { worker: broken('process.exit(1)') });
    expect(Reason).toMatch(/^No connection to eks .* from subnet subnet-1\./);
  });

  it('waits for a worker that is not ready, and for the permission to invoke it', async () => {
    expect(await lab.succeeds([SOUND], { refusals: ['denied', 'pending', 'waking', 'throttled', 'broken'] })).toContain('Probed 1 of 1 subnets');
  });

  it('names a worker that does not exist', async () => {
    expect(await lab.succeeds([SOUND], { refusals: Array(100).fill('missing') })).toContain('could not run: Lambda did not run the function (ResourceNotFoundException');
  });

  it('gives up on Lambda when the responder is itself in a subnet that cannot reach it', async () => {
    const subnet = await lab.subnet({ dropped: ['lambda'] });
    const responder = await lab.region.define('inside', { code: asset('responder'), hasShortPauses: true }, subnet);
    const event = { RequestType: 'Create', ResourceType: PROBE_TYPE, ResponseURL: 'https://s3.us-west-2.amazonaws.com/answer' };
    const { failed } = await lab.region.lambda.invoke(responder, { ...event, ResourceProperties: await lab.properties([SOUND]) });
    expect(failed).toBe(false);
    expect(lab.region.lambda.log(responder)).toContain('could not run: the Lambda API could not be reached');
  });

  const MALFORMED: [string, object, string][] = [
    ['lacks a property', { Probes: undefined }, 'its input has no Probes'],
    ['has no input', { Input: undefined }, 'synth could not work out what the cluster needs'],
    ['has an input that is not JSON', { Input: '{' }, 'JSON'],
    ['has an input of a later version', { Input: '{"version":4}' }, 'Input is malformed at version'],
  ];
  for (const [what, properties, cause] of MALFORMED) {
    it(`answers an event that ${what}`, async () => {
      expect(await lab.succeeds([SOUND], { properties })).toMatch(new RegExp(`The probe could not run: .*${cause}`));
    });
  }
});
