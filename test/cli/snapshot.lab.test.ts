import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { BUNDLE, Environment, runNode } from './command';
import { expectProblem, scratchFolder } from './fixtures';
import { recorded, SMALL, writeAssembly } from './reports';
import { readSnapshot, snapshotKey } from '../../lib/formats/snapshot/schema';
import { describeWith, LabPart } from '../lab/availability';
import { motoLab } from '../lab/moto';
import { denied, Intercept, LabEc2, refusal } from '../lab/moto-ec2';
import { LabVpc } from '../lab/moto-vpc';

const mountLab: LabPart = {
  name: 'mount namespace',
  missing: () => (spawnSync('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'tmpfs', tmpdir()]).status === 0
    ? undefined
    : 'it needs Linux with unprivileged user namespaces, and the package util-linux'),
};

describeWith([motoLab], 'cdk-eks-preflight snapshot', () => {
  const at = scratchFolder();
  let ec2: LabEc2;
  let irish: LabVpc;
  let chinese: LabVpc;

  beforeAll(async () => {
    ec2 = await LabEc2.start();
    await (irish = await LabVpc.create(ec2.admin('eu-west-1'))).addEndpoints(['s3', 'sts']);
    chinese = await LabVpc.create(ec2.admin('cn-north-1'));
  }, 180_000);
  afterEach(() => ec2.reset());
  afterAll(() => ec2?.stop());

  const snapshot = (args: string[], environment: Environment = {}) =>
    runNode(BUNDLE, ['snapshot', ...args], at(), { AWS_ENDPOINT_URL: ec2.url, ...environment });
  const ofIrish = (environment?: Environment) => snapshot(['--vpc-id', irish.id, '--region', 'eu-west-1'], environment);
  const file = () => readFileSync(at('cdk.context.json'), 'utf8');
  const stored = (vpc: LabVpc) => JSON.parse(file().replace('\uFEFF', ''))[snapshotKey(vpc.region, vpc.id)];
  const lookUp = (...vpcs: { id: string; region: string }[]) => writeFileSync(at('cdk.context.json'), JSON.stringify(Object.fromEntries(vpcs.map(
    ({ id, region }) => [`vpc-provider:account=123456789012:filter.vpc-id=${id}:region=${region}:returnAsymmetricSubnets=true`, { vpcId: id }]))));
  const NO_KEYS = { AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined };

  test('makes the file, with progress on standard error', async () => {
    expect(await ofIrish()).toEqual({
      code: 0,
      stdout: '',
      stderr: `Reading ${irish.id} in eu-west-1 ...\n  2 subnets, 2 route tables, 1 ACL, 2 security groups, 0 NAT gateways, 2 endpoints\n`
        + 'Stored 1 snapshot in cdk.context.json. Run cdk synth for the verdicts, and commit the file.\n',
    });
    expect(readSnapshot(stored(irish))).toMatchObject({ snapshot: { region: 'eu-west-1', network: { id: irish.id, hidden: ['dns-zones'] } } });
    expect(readdirSync(at())).toEqual(['cdk.context.json']);
  });

  test('keeps the user\'s text, link and permissions, and changes only the date when run again', async () => {
    const mine = '\uFEFF{\r\n\t"mine": [1.0,  "é"]';
    writeFileSync(at('shared.json'), `${mine}\r\n}\r\n`);
    chmodSync(at('shared.json'), 0o640);
    symlinkSync('shared.json', at('cdk.context.json'));
    await ofIrish();
    const first = file();
    expect(first.startsWith(`${mine},\r\n\t"eks-preflight:vpc:`)).toBe(true);
    expect(first).not.toMatch(/[^\r]\n/);
    expect([lstatSync(at('cdk.context.json')).isSymbolicLink(), statSync(at('shared.json')).mode.toString(8)]).toEqual([true, '100640']);

    const dated = (text: string) => text.replace(/(?<="takenAt": ")[^"]+/, '2020-01-01T00:00:00Z');
    writeFileSync(at('shared.json'), dated(first));
    await ofIrish();
    expect(file()).not.toBe(dated(first));
    expect(dated(file())).toBe(dated(first));
  });

  test('takes every VPC that the file has looked up, or those of one region', async () => {
    lookUp(irish, chinese);
    await snapshot(['--region', 'cn-north-1']);
    expect([stored(irish), stored(chinese)?.region]).toEqual([undefined, 'cn-north-1']);
    expect((await snapshot([])).stderr).toContain('Stored 2 snapshots');
    expect(stored(irish).network.id).toBe(irish.id);
  });

  test('prefers the region of the lookup to that of the environment', async () => {
    lookUp(chinese);
    expect((await snapshot(['--vpc-id', chinese.id], { AWS_REGION: 'eu-west-1' })).code).toBe(0);
  });

  test('takes credentials and region from a profile', async () => {
    writeFileSync(at('config'), '[profile network]\nregion = eu-west-1\naws_access_key_id = lab\naws_secret_access_key = lab\n');
    expect((await snapshot(['--vpc-id', irish.id, '--profile', 'network'], { ...NO_KEYS, AWS_CONFIG_FILE: at('config') })).code).toBe(0);
    expect(stored(irish).region).toBe('eu-west-1');
  });

  test('tells a participant what is hidden, and stores it as hidden', async () => {
    ec2.actAsParticipant('999999999999');
    expect((await ofIrish()).stderr).toMatch(/Account 123456789012 owns this VPC.*ask it for a snapshot/);
    expect(stored(irish).network.hidden).toContain('endpoints');
  });

  test('never replaces the owner\'s snapshot with a participant\'s', async () => {
    lookUp(irish, chinese);
    await ofIrish();
    const owners = stored(irish);
    ec2.actAsParticipant('999999999999');
    expect(await ofIrish()).toMatchObject({ code: 2, stderr: expect.stringContaining('error: Only the owner can refresh') });
    expect(await snapshot([])).toMatchObject({ code: 0, stderr: expect.stringMatching(/Kept the owner's snapshot[^]*Stored 1 snapshot/) });
    expect([stored(irish), stored(chinese).region]).toEqual([owners, 'cn-north-1']);
  });

  test('keeps an owner\'s snapshot that arrives while it reads the VPC', async () => {
    await ofIrish();
    const owners = file();
    writeFileSync(at('cdk.context.json'), '{}');
    ec2.actAsParticipant('999999999999');
    ec2.intercept('DescribeSubnets', (_, moto) => {
      writeFileSync(at('cdk.context.json'), owners);
      return moto();
    });
    expect([(await ofIrish()).code, file()]).toEqual([2, owners]);
  });

  test('stores the key of each of several runs at once', async () => {
    const vpcs = [irish, chinese, ...await Promise.all(['us-east-1', 'us-west-2'].map((region) => LabVpc.create(ec2.admin(region))))];
    // A long file keeps each run at it for long, and the runs get their last answer together.
    const mine = Array.from({ length: 1e5 }, (_, index) => index);
    writeFileSync(at('cdk.context.json'), JSON.stringify({ mine }));
    const held: (() => void)[] = [];
    ec2.intercept('DescribeSubnets', async (_, moto) => {
      const answer = await moto();
      await new Promise<void>((release) => held.push(release) >= vpcs.length && held.forEach((each) => each()));
      return answer;
    });
    const runs = await Promise.all(vpcs.map(({ id, region }) => snapshot(['--vpc-id', id, '--region', region])));
    expect(runs.map(({ code }) => code)).toEqual([0, 0, 0, 0]);
    expect(vpcs.map((vpc) => stored(vpc)?.network.id)).toEqual(vpcs.map(({ id }) => id));
    expect([JSON.parse(file()).mine.length, readdirSync(at())]).toEqual([mine.length, ['cdk.context.json']]);
  });

  describeWith([mountLab], 'where the system refuses the write', () => {
    const MINE = JSON.stringify({ mine: 'x'.repeat(3500) });
    const through = (launcher: string[], args = ['snapshot', '--vpc-id', irish.id, '--region', 'eu-west-1']) =>
      runNode(BUNDLE, args, at(), { AWS_ENDPOINT_URL: ec2.url }, launcher);
    // The disk vanishes with the namespace, so the script copies back what is on it.
    const onDisk = (options: string, command = '"$@"') => ['unshare', '-rm', 'sh', '-c', `
      mkdir disk && mount -t tmpfs -o ${options} tmpfs disk && mv cdk.context.json disk && cd disk || exit 99
      ${command}; code=$?
      cp -a . .. && cd .. && umount disk && rmdir disk && exit $code`, 'sh'];

    beforeEach(() => writeFileSync(at('cdk.context.json'), MINE));

    test.each([
      ['room for a part of the text', onDisk('size=8k'), /ENOSPC: no space left/],
      ['no room', onDisk('size=4k'), /ENOSPC/],
      ['no inode for the lock', onDisk('nr_inodes=2'), /ENOSPC/],
      ['no inode for the draft', onDisk('nr_inodes=3'), /ENOSPC/],
      ['a limit on file size', ['prlimit', '--fsize=4096'], /EFBIG: file too large/],
      // In a user namespace with no mapping, even root is held to the file's mode.
      ['a read-only file', ['sh', '-c', 'chmod 444 cdk.context.json && exec unshare --user "$@"', 'sh'], /EACCES: permission denied/],
    ])('with %s, names the cause and leaves the folder as it was', async (_, launcher, cause) => {
      expectProblem(await through(launcher), new RegExp(`^error: Cannot write cdk.context.json .${cause.source}`));
      expect([file(), readdirSync(at())]).toEqual([MINE, ['cdk.context.json']]);
    });

    test('exits 2 when its log is on the full disk too', async () => {
      expect([(await through(onDisk('size=4k', '"$@" 2>log'))).code, file()]).toEqual([2, MINE]);
    });

    test('report does not pass off a part of its output as the whole', async () => {
      writeAssembly(at('out'), Object.assign({}, ...Array.from({ length: 50 }, (_, index) => recorded({ ...SMALL, cluster: `C${index}` }))));
      expectProblem(await through(onDisk('size=8k', '"$@" >report'), ['report', at('out')]), /^error: Cannot write the output \(ENOSPC/);
    });
  });

  test('goes on without Block Public Access, and says so', async () => {
    ec2.intercept('DescribeVpcBlockPublicAccessOptions', refusal(400, 'InvalidAction', 'The action is not valid for this web service.'));
    expect(await ofIrish()).toMatchObject({ code: 0, stderr: expect.stringContaining('Block Public Access is left out') });
    expect(stored(irish).network.hidden).toEqual(['dns-zones']);
  });

  test.each<[string, string, Intercept, RegExp]>([
    ['a denied call', 'DescribeRouteTables', denied, /^error: ec2:DescribeRouteTables was denied in eu-west-1\. Allow it/],
    ['wrong credentials', '*', refusal(401, 'AuthFailure', 'AWS was not able to validate\nthe credentials'), /^error: AWS refused the credentials.*Log in again/],
    ['a proxy\'s page', '*', () => ({ status: 200, xml: '<html>Blocked</html>' }), /^error: Cannot reach EC2 in eu-west-1 for DescribeVpcs, because the reply, with HTTP 200, is not from AWS/],
    ['an empty reply', 'DescribeRouteTables', () => ({ status: 200, xml: '' }), /^error: Cannot reach EC2 .* DescribeRouteTables, .* is not from AWS/],
    ['a dropped connection', '*', () => Promise.reject(new Error('drop')), /^error: Cannot reach EC2 in eu-west-1 .*ECONNRESET/],
  ])('names %s, and changes nothing', async (_, action, intercept, line) => {
    writeFileSync(at('cdk.context.json'), '{"mine":1}');
    ec2.intercept(action, intercept);
    expectProblem(await ofIrish(), line);
    expect(file()).toBe('{"mine":1}');
  });

  test('stores none if one of several VPCs is unknown', async () => {
    lookUp(irish, { id: 'vpc-0dead', region: 'eu-west-1' });
    const before = file();
    expectProblem(await snapshot([]), /^error: There is no vpc-0dead in eu-west-1.*Check --vpc-id/);
    expect(file()).toBe(before);
  });

  test('names missing credentials, and makes no file', async () => {
    expectProblem(await ofIrish(NO_KEYS), /^error: No AWS credentials.*pass --profile/);
    expectProblem(await snapshot(['--vpc-id', irish.id, '--region', 'eu-west-1', '--profile', 'typo']), /^error: No AWS credentials for the profile typo/);
    expect(existsSync(at('cdk.context.json'))).toBe(false);
  });

  test('names a file that is not JSON before it calls AWS', async () => {
    writeFileSync(at('cdk.context.json'), '{"mine":');
    expectProblem(await ofIrish(), /^error: cdk.context.json is not JSON.*line 1.*Repair it/);
    expect([file(), ec2.calls]).toEqual(['{"mine":', []]);
  });

  test.each([
    [[], /^error: There is no cdk.context.json here.*pass --vpc-id/],
    [['--vpc-id', 'vpc-1'], /^error: No valid region is configured\. Pass --region/],
    [['--vpc-id', 'subnet-1'], /^error: .*'subnet-1' is invalid\. It should look like vpc-/],
    [['--region', 'eu-west-1a'], /^error: .*It should look like eu-west-1/],
    [['--vpc'], /^error: unknown option '--vpc'/],
  ])('names what is wrong with the arguments %j', async (args, line) => {
    expectProblem(await snapshot(args), line);
  });
});
