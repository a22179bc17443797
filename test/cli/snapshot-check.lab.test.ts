import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { Route53 } from '@aws-sdk/client-route-53';
import { BUNDLE, runNode } from './command';
import { scratchFolder } from './fixtures';
import { describeWith } from '../lab/availability';
import { motoLab } from '../lab/moto';
import { blockPublicAccess, denied, LabEc2, xmlRefusal } from '../lab/moto-ec2';
import { LabVpc } from '../lab/moto-vpc';

describeWith([motoLab], 'cdk-eks-preflight snapshot --check', () => {
  const at = scratchFolder();
  let aws: LabEc2;
  let vpc: LabVpc;

  beforeAll(async () => void (aws = await LabEc2.start()), 180_000);
  beforeEach(async () => void (vpc = await LabVpc.create(aws.admin('eu-west-1'))));
  afterEach(() => aws.reset());
  afterAll(() => aws?.stop());

  const run = (...args: string[]) => runNode(BUNDLE, ['snapshot', ...args], at(), { AWS_ENDPOINT_URL: aws.url });
  const take = () => run('--vpc-id', vpc.id, '--region', 'eu-west-1');
  const file = () => readFileSync(at('cdk.context.json'), 'utf8');
  const cannotTell = (line: RegExp) => ({ code: 2, stdout: '', stderr: expect.stringMatching(new RegExp(`^error: ${line.source}.*\n$`, 'm')) });
  const denyZones = () => aws.intercept('ListHostedZonesByVPC', xmlRefusal(403, 'AccessDenied'));

  test('exits 0 for an unchanged VPC, whatever the date, and however the file was saved', async () => {
    await take();
    writeFileSync(at('cdk.context.json'), `\uFEFF${file().replace(/(?<="takenAt": ")[^"]+/, '2020-01-01T00:00:00Z').replaceAll('\n', '\r\n')}`);
    expect(await run('--check')).toMatchObject({ code: 0, stdout: `${vpc.id} in eu-west-1 matches its snapshot of 2020-01-01.\n` });
  });

  test('lists what differs, exits 1 and writes nothing', async () => {
    const { natId } = await vpc.addNat();
    await take();
    const before = file();
    await vpc.ec2.deleteRoute({ RouteTableId: vpc.routeTableId, DestinationCidrBlock: '0.0.0.0/0' });
    await vpc.addZone(new Route53(aws.adminSettings('eu-west-1')), 'corp.example.com');
    const { code, stdout } = await run('--check');
    expect([code, ...stdout.split('\n')]).toEqual([
      1,
      expect.stringMatching(/^vpc-\w+ in eu-west-1 has 2 differences from its snapshot of \d{4}-/),
      `  VPC ${vpc.id} now has the private hosted zone corp.example.com.`,
      `  Route table ${vpc.routeTableId} no longer routes 0.0.0.0/0 to ${natId}.`,
      `To refresh the snapshot, run: npx --no cdk-eks-preflight snapshot --vpc-id ${vpc.id} --region eu-west-1`,
      '',
    ]);
    expect([file(), readdirSync(at())]).toEqual([before, ['cdk.context.json']]);
  });

  test('a denied optional call matters only if the snapshot holds what it shows', async () => {
    denyZones();
    aws.intercept('DescribeVpcBlockPublicAccessOptions', denied);
    expect((await take()).stderr).toContain('A part of Route 53 is left out: route53:ListHostedZonesByVPC failed (denied).');
    expect((await run('--check')).code).toBe(0);

    aws.reset();
    aws.intercept('DescribeVpcBlockPublicAccessOptions', blockPublicAccess('block-ingress'));
    await take();
    denyZones();
    expect(await run('--check')).toEqual(cannotTell(/Cannot tell whether .* route53:ListHostedZonesByVPC/));
    aws.reset();
    aws.intercept('DescribeVpcBlockPublicAccessOptions', denied);
    expect(await run('--check')).toEqual(cannotTell(/Cannot tell whether .* ec2:DescribeVpcBlockPublicAccessOptions/));
  });

  test('exits 2 for a participant who checks the owner\'s snapshot, unless it sees a difference', async () => {
    await take();
    aws.actAsParticipant('999999999999');
    expect(await run('--check')).toEqual(cannotTell(/Cannot tell .* only account 123456789012 can see/));
    await vpc.addNat();
    expect((await run('--check')).code).toBe(1);
  });

  test('exits 2 with no snapshot, with a damaged one, and when EC2 denies a call', async () => {
    expect(await run('--check')).toEqual(cannotTell(/There is no snapshot in /));
    await take();
    expect(await run('--check', '--vpc-id', 'vpc-0dead')).toEqual(cannotTell(/There is no snapshot of vpc-0dead/));
    aws.intercept('DescribeRouteTables', denied);
    expect(await run('--check')).toEqual(cannotTell(/ec2:DescribeRouteTables was denied/));
    writeFileSync(at('cdk.context.json'), file().replace('"subnets"', '"subnet"'));
    expect(await run('--check')).toEqual(cannotTell(/The snapshot of vpc-\w+ is damaged at network.subnets/));
  });
});
