// What the Network check does when calls fail, or when EC2 hides a part of the VPC.
import { check, startScene } from './network-scene';
import { DESCRIBE_ACTIONS } from '../../../lib/formats/steps/describe-actions';
import { fargateCluster } from '../../aws/cluster';
import { describeWith } from '../../lab/availability';
import { motoLab } from '../../lab/moto';
import { atFirst, blockPublicAccess, denied, LabEc2, silent, throttled } from '../../lab/moto-ec2';
import { LabVpc } from '../../lab/moto-vpc';

describeWith([motoLab], 'the Network check, where it cannot read everything,', () => {
  let ec2: LabEc2;
  let newVpc: () => Promise<LabVpc>;
  let isolated: LabVpc;
  let withNat: LabVpc;
  let withEndpoints: LabVpc;

  beforeAll(async () => ({ ec2, newVpc, isolated, withNat, withEndpoints } = await startScene()), 180_000);
  afterEach(() => ec2.reset());
  afterAll(() => ec2?.stop());

  test('does not wait for its permissions on an Update, when they are old', async () => {
    ec2.intercept('*', denied);
    expect((await check(isolated, {}, {}, 'Update')).pauses).toEqual([]);
  });

  test.each(['Options', 'Exclusions'])('still fails at once when the optional call on Block Public Access %s hangs', async (call) => {
    ec2.intercept('DescribeVpcBlockPublicAccessOptions', blockPublicAccess('block-ingress'));
    ec2.intercept(`DescribeVpcBlockPublicAccess${call}`, silent);
    expect(await check(isolated)).toMatchObject({ ok: false, pauses: [], log: expect.stringContaining(`BlockPublicAccess${call} shows`) });
  }, 15_000); // which is less than the time that the other calls get

  test('does not wait for an optional call that is denied', async () => {
    ec2.intercept('DescribeVpcBlockPublicAccessOptions', denied);
    expect(await check(withNat)).toMatchObject({ ok: true, pauses: [] });
  });

  test('checks after all when its permissions arrive a moment late', async () => {
    ec2.intercept('DescribeVpcs', atFirst(1, denied));
    expect((await check(isolated)).ok).toBe(false);
  });

  test.each([['denied', denied], ['throttled', throttled], ['unreachable', silent]])('succeeds, and logs why, when EC2 is %s', async (kind, intercept) => {
    ec2.intercept('*', intercept);
    const { ok, log, summary } = await check(isolated);
    expect(ok).toBe(true);
    expect(summary).toContain(`Could not read ${isolated.id}`);
    // Backoff may outlast our patience, and then the last attempt has had no answer.
    expect(log).toMatch(new RegExp(`Not checked: what ec2:DescribeVpcs shows, as the call failed \\((${kind}|unreachable: no answer in time)`));
  });

  test.each(DESCRIBE_ACTIONS.filter((action) => !/DhcpOptions|Attachments/.test(action)))('never fails a sound VPC when only %s is denied', async (action) => {
    ec2.intercept('DescribeVpcBlockPublicAccessOptions', blockPublicAccess('block-ingress'));
    ec2.intercept(action.replace('ec2:', ''), denied);
    for (const vpc of [withNat, withEndpoints]) {
      expect(await check(vpc)).toMatchObject({ ok: true, log: expect.stringContaining(`Not checked: what ${action} shows`) });
    }
  });

  test('does not take a public subnet for one of the pods\' when the routes are hidden', async () => {
    const vpc = await newVpc();
    const { publicSubnetId } = await vpc.addNat();
    await vpc.addEndpoints(['ecr.api'], ['10.0.0.0/23']);
    const controlPlane = fargateCluster([...vpc.subnetIds, publicSubnetId]).controlPlane;
    ec2.intercept('DescribeRouteTables', denied);
    expect((await check(vpc, {}, { controlPlane })).reason).toBeUndefined();
  });

  test('still fails on what it can see when another call is denied', async () => {
    ec2.intercept('DescribeNetworkAcls', denied);
    expect((await check(isolated)).ok).toBe(false);
  });

  test('succeeds in another account\'s VPC, and logs what it could not see', async () => {
    ec2.actAsParticipant('999999999999');
    for (const vpc of [withNat, withEndpoints, isolated]) {
      expect(await check(vpc, {}, { account: '999999999999' })).toMatchObject({
        ok: true,
        log: expect.stringContaining('Not checked: the NAT gateways, endpoints and security groups of account 123456789012'),
      });
    }
    // The same empty answers, given to the owner, are evidence.
    expect((await check(isolated)).ok).toBe(false);
  });
});
