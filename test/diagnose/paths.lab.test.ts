// The commands in the fixes, run against EC2's stand-in.
import { split } from 'shlex';
import { ABSENT, warning } from './diagnosis';
import { diagnosis, diagnosisScene } from './lab-scene';
import { describeWith } from '../lab/availability';
import { motoLab } from '../lab/moto';

/** The options of each `aws` command in the text that has this operation. */
const commandsIn = (text: string, operation: string) => [...text.matchAll(new RegExp(`aws \\w+ ${operation} (.*)`, 'g'))].map(([, rest]) => {
  const words = split(rest);
  return Object.fromEntries(words.flatMap((word, index) => (word.startsWith('--') ? [[word.slice(2), words[index + 1]]] : [])));
});

describeWith([motoLab], 'the diagnosis of paths', () => {
  const scene = diagnosisScene();

  test('names the subnets with no way out, and its command ends that fault', async () => {
    const a = await scene.isolatedAccount();
    await a.vpc.addNat();
    const { RouteTableId } = (await a.vpc.ec2.createRouteTable({ VpcId: a.vpc.id })).RouteTable!;
    const dead = await a.vpc.addSubnet('db', 'a', RouteTableId);
    a.addGroup('main');
    a.addGroup('db', { ...ABSENT, subnetIds: [dead] });
    const { findings, says } = await diagnosis();
    expect(findings).toMatchObject([{ rule: 'no-egress', subnets: [dead], services: ['ec2', 'ecr.api', 'ecr.dkr', 's3'] }]);

    const [command] = commandsIn(says, 'create-route');
    await a.vpc.ec2.createRoute({ RouteTableId: command['route-table-id'], DestinationCidrBlock: command['destination-cidr-block'], NatGatewayId: command['nat-gateway-id'] });
    expect((await diagnosis()).warns).toEqual(['unhealthy']);
  });

  test('judges an instance by its own security groups, and its command opens the API', async () => {
    const a = await scene.isolatedAccount();
    await a.vpc.addNat();
    a.addGroup('main', { ...ABSENT, groupIds: [(await a.vpc.ec2.createSecurityGroup({ VpcId: a.vpc.id, GroupName: 'own', Description: 'Own' })).GroupId] });
    const found = await diagnosis();
    expect(found).toMatchObject(warning('traffic-blocked', /Kubernetes API +needed by managed nodes/));

    for (const command of commandsIn(found.says, 'authorize-security-group-ingress')) {
      const port = Number(command.port);
      const rule = { IpProtocol: command.protocol, FromPort: port, ToPort: port, IpRanges: [{ CidrIp: command.cidr }] };
      await a.vpc.ec2.authorizeSecurityGroupIngress({ GroupId: command['group-id'], IpPermissions: [rule] });
    }
    expect((await diagnosis()).warns).toEqual(['unhealthy']);
  });
});
