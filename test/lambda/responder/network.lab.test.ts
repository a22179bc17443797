// What the Network check makes of the VPC that EC2 shows it.
import { Route53 } from '@aws-sdk/client-route-53';
import { check, eventFor, startScene } from './network-scene';
import { CLUSTER_GROUP, NetworkProperties } from '../../../lib/formats/steps/properties';
import { fargateCluster, REGION } from '../../aws/cluster';
import { describeWith } from '../../lab/availability';
import { LambdaApi } from '../../lab/lambda-api';
import { asset } from '../../lab/lambda-function';
import { motoLab } from '../../lab/moto';
import { atFirst, blockPublicAccess, denied, Intercept, LabEc2, xmlRefusal } from '../../lab/moto-ec2';
import { FARGATE_ENDPOINTS, LabVpc } from '../../lab/moto-vpc';
import { inputOf } from '../simulation/world';

const replacing = (pattern: RegExp, text: string): Intercept => async (_, moto) => {
  const { status, xml } = await moto();
  return { status, xml: xml.replace(pattern, text) };
};

describeWith([motoLab], 'the Network check', () => {
  let ec2: LabEc2;
  let newVpc: () => Promise<LabVpc>;
  let isolated: LabVpc;
  let withNat: LabVpc;
  let withEndpoints: LabVpc;

  beforeAll(async () => ({ ec2, newVpc, isolated, withNat, withEndpoints } = await startScene()), 180_000);
  afterEach(() => ec2.reset());
  afterAll(() => ec2?.stop());

  test('passes a VPC with a NAT, and one with every endpoint, on the first reading', async () => {
    for (const vpc of [withNat, withEndpoints]) {
      expect(await check(vpc)).toMatchObject({ ok: true, summary: expect.stringMatching(/ 20 open, 0 unknown, 0 blocked/), pauses: [], log: '' });
    }
  });

  test('fails an isolated VPC with the subnets, the services, the callers, the fix and the way past', async () => {
    const { ok, reason, advice } = await check(isolated, {}, { repairableBy: 'cluster' });
    expect(ok).toBe(false);
    expect(reason).toContain(`${isolated.subnetIds[0]} (app-a) and ${isolated.subnetIds[1]} (app-b)`);
    expect(reason).toMatch(/eks, lambda, s3, sts +needed by the kubectl handler/);
    expect(reason).toMatch(/ecr.api, ecr.dkr, s3 +needed by Fargate pods/);
    expect(reason).toContain('addVpcEndpoints()');
    expect(advice).toContain('eks-preflight::no-egress');
  });

  test.each<[string, Partial<NetworkProperties>]>([
    ['deployChecks is REPORT', { Mode: 'REPORT' }],
    ['the app acknowledges it', { Acknowledged: ['no-egress'] }],
  ])('only logs the fault, and does not wait, when %s', async (excuse, properties) => {
    expect(await check(isolated, properties)).toMatchObject({ ok: true, pauses: [], log: expect.stringContaining(`Not enforced, because ${excuse}`) });
  });

  test('enforces what a narrow acknowledgement leaves, by the subnet\'s ID or, in format 2, by its name in the app', async () => {
    const [first, second] = isolated.subnetIds;
    const { reason, log } = await check(isolated, { Acknowledged: [`no-egress[${first}]`, 'no-egress[lambda]'] });
    expect([first, second, 'lambda'].map((part) => reason!.split('Fix:')[0].includes(part))).toEqual([false, true, false]);
    expect(log).toContain('Not enforced, because the app acknowledges it');
    const AppView = JSON.stringify({ makes: {}, endpointServices: [], dnsZones: [], subnets: [], warnings: [], subnetNames: [{ id: second, name: 'Vpc/db2' }] });
    const format2 = { Input: undefined, Cluster: JSON.stringify(fargateCluster(isolated.subnetIds)), AppView };
    expect(await check(isolated, { Acknowledged: [`no-egress[${first}]`, 'no-egress[Vpc/db2]'], ...format2 })).toMatchObject({ ok: true, pauses: [] });
  });

  describe('where one endpoint is missing', () => {
    let spoke: LabVpc;
    beforeAll(async () => (spoke = await newVpc()).addEndpoints(FARGATE_ENDPOINTS.filter((service) => service !== 'sts')));

    test('leaves it to the probe if the app calls it central, and warns that no route leads there', async () => {
      expect((await check(spoke)).ok).toBe(false);
      expect(await check(spoke, {}, { centralEndpoints: ['sts'] })).toMatchObject({ ok: true, pauses: [], log: expect.stringContaining('no route leads to another network') });
    });

    test('passes if a private zone takes its name, or if Route 53 will not say', async () => {
      await spoke.addZone(new Route53(ec2.adminSettings(REGION)), `sts.${REGION}.amazonaws.com`);
      expect(await check(spoke)).toMatchObject({ ok: true, log: expect.stringContaining('may point sts to another address') });
      ec2.intercept('ListHostedZonesByVPC', xmlRefusal(403, 'AccessDenied'));
      expect(await check(spoke)).toMatchObject({ ok: true, pauses: [2_000, 4_000], log: expect.stringContaining('Not checked: what route53:ListHostedZonesByVPC shows') });
    });
  });

  describe('behind a transit gateway that is attached in one zone', () => {
    const ATTACHMENTS = 'DescribeTransitGatewayVpcAttachments';
    let spoke: LabVpc;
    beforeAll(async () => {
      spoke = await newVpc();
      const { TransitGatewayId } = (await spoke.ec2.createTransitGateway({})).TransitGateway!;
      await spoke.ec2.createTransitGatewayVpcAttachment({ TransitGatewayId, VpcId: spoke.id, SubnetIds: spoke.subnetIds.slice(0, 1) });
      await spoke.ec2.createRoute({ RouteTableId: spoke.routeTableId, DestinationCidrBlock: '0.0.0.0/0', TransitGatewayId });
    });

    test('fails at once for the other zone, and for both if the attachment is not accepted', async () => {
      expect(await check(spoke)).toMatchObject({ ok: false, pauses: [], reason: expect.stringMatching(/^Subnet \S+ \(app-b\) cannot[^]*has no subnet in zone/) });
      ec2.intercept(ATTACHMENTS, replacing(/available/, 'pendingAcceptance'));
      expect(await check(spoke)).toMatchObject({ ok: false, reason: expect.stringMatching(/app-a[^]*app-b[^]*has not accepted/) });
    });

    test('waits for EC2 if the app makes the attachment', async () => {
      const { ok, pauses } = await check(spoke, { Input: inputOf({ makes: { routes: 1 } }, fargateCluster(spoke.subnetIds)) });
      expect([ok, pauses.length > 0]).toEqual([false, true]);
    });

    test.each([['the call is denied', denied], ['the attachment is being changed', replacing(/available/, 'modifying')]])('passes if %s', async (_, answer) => {
      ec2.intercept(ATTACHMENTS, answer);
      expect(await check(spoke)).toMatchObject({ ok: true, pauses: [] });
    });

    test('does not miss that call in a VPC with no such route', async () => {
      ec2.intercept(ATTACHMENTS, denied);
      expect(await check(withNat)).toMatchObject({ ok: true, pauses: [], log: '' });
    });
  });

  test('does not ask Route 53 about a sound VPC', async () => {
    await check(withNat);
    expect(ec2.calls.filter((action) => !action.startsWith('Describe'))).toEqual([]);
  });

  test('only logs a need that is not certain', async () => {
    const vpc = await newVpc();
    await vpc.addEndpoints(['ecr.api', 'ecr.dkr', 's3']);
    const { ok, log } = await check(vpc, {}, { callers: [{ kind: 'fargate-pods', groupIds: [CLUSTER_GROUP] }] });
    expect(ok).toBe(true);
    expect(log).toMatch(/Not enforced.*\(no-egress\)[^]*sts +needed by Fargate pods/);
  });

  test('fails when the NAT gateway has been deleted', async () => {
    const vpc = await newVpc();
    const { natId } = await vpc.addNat();
    await vpc.ec2.deleteNatGateway({ NatGatewayId: natId });
    expect((await check(vpc)).reason).toContain(`${natId}, which is deleted`);
  });

  test('fails when DNS hostnames are off', async () => {
    ec2.intercept('DescribeVpcAttribute', replacing(/(?<=<enableDnsHostnames>\s*<value>)true/, 'false'));
    expect((await check(withNat)).reason).toContain('enableDnsHostnames off');
  });

  test('fails under Block Public Access in both directions, but not when it only blocks ingress', async () => {
    ec2.intercept('DescribeVpcBlockPublicAccessOptions', blockPublicAccess('block-bidirectional'));
    expect((await check(withNat)).reason).toContain('Block Public Access');
    ec2.intercept('DescribeVpcBlockPublicAccessOptions', blockPublicAccess('block-ingress'));
    expect((await check(withNat)).ok).toBe(true);
  });

  async function addClusterTo(vpc: LabVpc) {
    const Tags = [{ Key: 'aws:eks:cluster-name', Value: 'live' }];
    await vpc.ec2.createSecurityGroup({ VpcId: vpc.id, GroupName: 'eks', Description: 'EKS', TagSpecifications: [{ ResourceType: 'security-group', Tags }] });
  }

  test('fails on a zone that EKS bars, unless the cluster may be there already', async () => {
    const vpc = await newVpc();
    await vpc.addEndpoints(FARGATE_ENDPOINTS);
    ec2.intercept('DescribeSubnets', replacing(/euw1-az\d/, 'use1-az3'));
    expect((await check(vpc)).reason).toContain('use1-az3');
    await addClusterTo(vpc);
    expect(await check(vpc)).toMatchObject({ ok: true, log: expect.stringContaining('use1-az3') });
  });

  test('fails on a zone with fewer than two free addresses, unless the cluster may be there already, and only logs other shortages', async () => {
    const vpc = await newVpc();
    await vpc.addNat();
    const onlyLogged = { ok: true, log: expect.stringContaining('free addresses') };
    ec2.intercept('DescribeSubnets', replacing(/(?<=<availableIpAddressCount>)\d+/g, '2'));
    expect(await check(vpc)).toMatchObject(onlyLogged);

    ec2.intercept('DescribeSubnets', replacing(/(?<=<availableIpAddressCount>)\d+/, '1'));
    const { controlPlane } = fargateCluster([...vpc.subnetIds, await vpc.addSubnet('spare-a', 'a', vpc.routeTableId)]);
    expect(await check(vpc, {}, { controlPlane })).toMatchObject(onlyLogged);
    expect((await check(vpc)).reason).toContain('free addresses');
    await addClusterTo(vpc);
    expect(await check(vpc)).toMatchObject({ ok: true, log: expect.stringContaining('free addresses') });
  });

  test('passes an endpoint that is pending, and fails one that has failed', async () => {
    ec2.intercept('DescribeVpcEndpoints', replacing(/(?<=<state>)available/gi, 'pending'));
    expect((await check(withEndpoints)).ok).toBe(true);
    ec2.intercept('DescribeVpcEndpoints', replacing(/(?<=<state>)available/gi, 'failed'));
    expect((await check(withEndpoints)).ok).toBe(false);
  });

  test('leaves an endpoint that will admit only the cluster\'s group to the probe', async () => {
    const vpc = await newVpc();
    await vpc.addEndpoints(FARGATE_ENDPOINTS, []);
    expect(await check(vpc, { Pending: ['security-groups'] })).toMatchObject({ ok: true, log: expect.stringContaining('Not checked: the security-groups') });
    expect((await check(vpc)).reason).toContain('no inbound rule');
  });

  test('passes when an endpoint of the app that EC2 did not show at first appears on the last reading', async () => {
    ec2.intercept('DescribeVpcEndpoints', atFirst(2, replacing(/\.lambda</, '.sqs<')));
    const Input = inputOf({ makes: { endpoints: 1 }, endpointServices: ['lambda'] }, fargateCluster(withEndpoints.subnetIds));
    expect(await check(withEndpoints, { Input })).toMatchObject({ ok: true, pauses: [2_000, 4_000] });
  });

  test('fails on a public chart with no way out, but not on a host that a private zone may serve, or on another port', async () => {
    const withChart = (repository: string) => check(withEndpoints, {}, {
      callers: [{ kind: 'kubectl-handler', subnetIds: withEndpoints.subnetIds, groupIds: [CLUSTER_GROUP], features: [{ kind: 'chart', name: 'c', repository }] }],
    });
    expect((await withChart('https://aws.github.io/eks-charts')).advice).toContain('needs-internet');
    expect((await withChart('https://aws.github.io:443/eks-charts')).ok).toBe(false);
    expect((await withChart('https://charts.example.com')).ok).toBe(true);
    expect(await withChart('https://aws.github.io:8443/eks-charts')).toMatchObject({ ok: true, log: expect.stringContaining('(needs-internet)') });
  });

  test('cannot run without its input', async () => {
    await expect(check(withNat, { Input: undefined })).rejects.toThrow('synth could not work out');
    await expect(check(withNat, { VpcId: undefined })).rejects.toThrow('no VpcId');
  });

  test('runs in the bundled responder', async () => {
    const lambda = await LambdaApi.start(REGION);
    try {
      lambda.define('responder', { code: asset('responder'), environment: { AWS_ENDPOINT_URL_EC2: ec2.url } });
      const { failed, peakMb } = await lambda.invoke('responder', eventFor(withEndpoints));
      expect(lambda.log()).toContain('20 open, 0 unknown, 0 blocked');
      expect(failed).toBe(false);
      expect(peakMb).toBeLessThan(256);
    } finally {
      await lambda.stop();
    }
  });
});
