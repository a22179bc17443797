import { EC2Client } from '@aws-sdk/client-ec2';
import { REGION } from './cluster';
import { describeVpc } from '../../lib/aws/describe';
import { briefClient } from '../../lib/aws/sdk';
import { isOwner, toNetwork } from '../../lib/aws/to-network';
import { DESCRIBE_ACTIONS } from '../../lib/formats/steps/describe-actions';
import { describeWith } from '../lab/availability';
import { MOTO_ACCOUNT, motoLab } from '../lab/moto';
import { answer, atFirst, blockPublicAccess, denied, LabEc2, refusal, silent, throttled } from '../lab/moto-ec2';
import { LabVpc } from '../lab/moto-vpc';

describeWith([motoLab], 'the Describe reader, through the real SDK', () => {
  let ec2: LabEc2;
  let vpc: LabVpc;
  let nat: { natId: string; publicSubnetId: string };
  let mainSubnetId: string;

  beforeAll(async () => {
    ec2 = await LabEc2.start();
    process.env.AWS_ENDPOINT_URL = ec2.url;
    await (await LabVpc.create(ec2.admin(REGION))).addNat(); // a neighbour, of which nothing may show
    vpc = await LabVpc.create(ec2.admin(REGION));
    nat = await vpc.addNat();
    mainSubnetId = await vpc.addSubnet('on the main table', 'c');
    await vpc.addEndpoints(['s3', 'sts']);
    await vpc.ec2.associateVpcCidrBlock({ VpcId: vpc.id, CidrBlock: '100.64.0.0/16' });
    const { DhcpOptions } = await vpc.ec2.createDhcpOptions({ DhcpConfigurations: [{ Key: 'domain-name-servers', Values: ['10.0.0.2'] }] });
    await vpc.ec2.associateDhcpOptions({ VpcId: vpc.id, DhcpOptionsId: DhcpOptions!.DhcpOptionsId });
  }, 180_000);
  afterEach(() => ec2.reset());
  afterAll(() => ec2?.stop());

  async function read(patience = { firstCallMs: 30_000, restMs: 30_000 }, vpcId = vpc.id) {
    const { description, failures } = await describeVpc(briefClient(EC2Client, REGION), vpcId, patience);
    return { description, network: toNetwork(description), failures: failures.map(({ action, kind }) => `${action} ${kind}`) };
  }

  test('reads a VPC, and nothing of its neighbour', async () => {
    const { network, failures } = await read();
    expect(failures).toEqual([]);
    expect(network).toMatchObject({
      id: vpc.id,
      ownerId: MOTO_ACCOUNT,
      hidden: ['dns-zones'],
      cidrs: ['10.0.0.0/16', '100.64.0.0/16'],
      dnsSupport: true,
      dnsHostnames: true,
      customResolver: undefined,
      hasInternetGateway: true,
      nats: [{ id: nat.natId, kind: 'public', subnetId: nat.publicSubnetId, publicIps: [expect.any(String)] }],
    });
    expect([network.subnets, network.routeTables, network.acls, network.securityGroups].map((items) => items.length)).toEqual([4, 3, 1, 2]);
    expect(network.subnets.find(({ id }) => id === vpc.subnetIds[0])).toEqual({
      id: vpc.subnetIds[0],
      name: `${vpc.subnetIds[0]} (app-a)`,
      cidr: '10.0.0.0/24',
      zone: 'eu-west-1a',
      zoneId: expect.stringMatching(/^euw1-az\d$/),
      freeAddresses: expect.any(Number),
      hasIpv6: false,
      assignsIpv6: false,
      routeTableId: vpc.routeTableId,
      aclId: network.acls[0].id,
      assignsPublicIp: false,
    });
    const routesOf = (subnetId: string) =>
      network.routeTables.find(({ id }) => id === network.subnets.find((subnet) => subnet.id === subnetId)!.routeTableId)!.routes;
    expect(routesOf(vpc.subnetIds[0])).toEqual([{ cidr: '0.0.0.0/0', target: { id: nat.natId, name: nat.natId, kind: 'nat' } }]);
    expect(routesOf(mainSubnetId)).toEqual([]);
    expect(network.endpoints).toEqual(expect.arrayContaining([
      expect.objectContaining({ service: 's3', kind: 'gateway', routeTableIds: [vpc.routeTableId] }),
      expect.objectContaining({ service: 'sts', kind: 'interface', privateDns: true, uncertain: undefined, subnetIds: [...vpc.subnetIds].sort() }),
    ]));
  });

  test('makes exactly the calls for which the check is given permissions', async () => {
    ec2.intercept('DescribeVpcBlockPublicAccessOptions', blockPublicAccess('block-ingress'));
    await read();
    expect([...new Set(ec2.calls)].map((action) => `ec2:${action}`).sort()).toEqual(DESCRIBE_ACTIONS);
  });

  test.each([
    ['DescribeInternetGateways'], ['DescribeSubnets'], ['DescribeRouteTables'], ['DescribeNetworkAcls'], ['DescribeSecurityGroups'],
    ['DescribeNatGateways'], ['DescribeVpcEndpoints'],
  ])('follows %s past an empty page', async (action) => {
    const whole = await read();
    ec2.intercept(action, (parameters, moto) => {
      if (Number(parameters.get('MaxResults')) > 100) return refusal(400, 'InvalidParameterValue', 'Too many')(parameters, moto);
      if (parameters.get('NextToken') !== 'second') return answer('<nextToken>second</nextToken>');
      parameters.delete('NextToken');
      return moto();
    });
    expect(await read()).toEqual(whole);
  });

  test('joins the pages of Block Public Access exclusions', async () => {
    const page = (subnetId: string, rest = '') => answer(`<vpcBlockPublicAccessExclusionSet><item><state>create-complete</state>
      <resourceArn>arn:aws:ec2:${REGION}:${MOTO_ACCOUNT}:subnet/${subnetId}</resourceArn></item></vpcBlockPublicAccessExclusionSet>${rest}`);
    ec2.intercept('DescribeVpcBlockPublicAccessOptions', blockPublicAccess('block-bidirectional'));
    ec2.intercept('DescribeVpcBlockPublicAccessExclusions', (parameters) =>
      (parameters.has('NextToken') ? page(mainSubnetId) : page(nat.publicSubnetId, '<nextToken>2</nextToken>')));
    const { subnets } = (await read()).network;
    expect(subnets.filter((subnet) => subnet.internetBlock === 'bidirectional').map(({ id }) => id)).toEqual([...vpc.subnetIds].sort());
  });

  test('retries a throttled call and a server error', async () => {
    ec2.intercept('DescribeSubnets', atFirst(1, throttled));
    ec2.intercept('DescribeVpcs', atFirst(1, refusal(500, 'InternalError', 'An internal error has occurred')));
    const { network, failures } = await read();
    expect(failures).toEqual([]);
    expect(network.subnets).toHaveLength(4);
  });

  test.each([
    ['DescribeRouteTables', 'routes'], ['DescribeNetworkAcls', 'acls'], ['DescribeSecurityGroups', 'security-groups'], ['DescribeVpcEndpoints', 'endpoints'],
  ])('hides only one part when %s is denied', async (action, part) => {
    ec2.intercept(action, denied);
    const { network, failures } = await read();
    expect(failures).toEqual([`${action} denied`]);
    expect(network.hidden).toEqual(['dns-zones', part].sort());
    expect(network.nats).toHaveLength(1);
  });

  test('gives up on a call that gets no answer, and keeps the rest', async () => {
    ec2.intercept('DescribeNatGateways', silent);
    const { network, failures } = await read({ firstCallMs: 30_000, restMs: 3_000 });
    expect(failures).toEqual(['DescribeNatGateways unreachable']);
    expect(network.subnets).toHaveLength(4);
  });

  test('stops after the first call if EC2 does not answer it', async () => {
    ec2.intercept('*', silent);
    await expect(read({ firstCallMs: 300, restMs: 60_000 })).rejects.toMatchObject({ action: 'DescribeVpcs', kind: 'unreachable' });
    expect(ec2.calls.filter((action) => action !== 'DescribeVpcs')).toEqual([]);
  });

  test('says that an unknown VPC was not found', async () => {
    await expect(read(undefined, 'vpc-00000000')).rejects.toMatchObject({ kind: 'not-found' });
  });

  test('tells a participant from the owner, even with no word of the caller\'s account', async () => {
    ec2.intercept('DescribeVpcBlockPublicAccessOptions', denied);
    expect(isOwner((await read()).description)).toBe(true);
    ec2.actAsParticipant('999999999999');
    expect((await read()).network.hidden).toEqual(['dns-zones', 'endpoints', 'security-groups']);
    ec2.intercept('DescribeVpcBlockPublicAccessOptions', denied);
    expect((await read()).network.hidden).toEqual(['dns-zones', 'endpoints', 'security-groups']);
  });
});
