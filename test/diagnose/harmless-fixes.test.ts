// A change to the network is traced for everything that works, before it is offered.
import { ABSENT, after } from './diagnosis';
import { endpointsFor, securityGroup, subnet } from './plain-network';

/** The group "batch" is in a subnet with no way out, beside one that works. */
function besideWorking(edit: (c) => unknown, workingGroupId = 'sg-cluster') {
  return after((c) => {
    c.network.subnets.push(subnet('dead', 5, 'rtb-empty'));
    c.network.securityGroups.push(securityGroup('sg-other'));
    [c.addGroup('payments', { groupIds: [workingGroupId] }), c.addGroup('batch', { ...ABSENT, subnetIds: ['subnet-dead'] })];
    edit(c);
  });
}

const withoutPrivateDns = (c) => c.network.endpoints = [
  ...endpointsFor('ec2', 'ecr.api', 'ecr.dkr').map((endpoint) => ({ ...endpoint, privateDns: false })),
  { ...endpointsFor('s3')[0], routeTableIds: ['rtb-empty'] },
];

test('private access comes after the rule that the working nodes would then need', async () => {
  const { says } = await besideWorking((c) => c.facts.controlPlane.privateAccess = false, 'sg-other');
  expect(says).toMatch(/cuts off managed nodes \(node group "payments"\)\); and turn on private access.*\n.*authorize-security-group-ingress.*\n.*update-cluster-config/);
});

test('private DNS comes after the rule that working nodes, or pods with groups of their own, would then need', async () => {
  expect((await besideWorking(withoutPrivateDns)).says).toMatch(/Fix: turn on private DNS/);
  expect((await besideWorking(withoutPrivateDns, 'sg-other')).says).toMatch(/Fix: allow TCP 443 .*"payments".*; and turn on private DNS/);
  const { says } = await besideWorking((c) => [withoutPrivateDns(c), c.instances[0].podInterfaces[0].groupIds = ['sg-other']]);
  expect(says).toMatch(/Fix: allow TCP 443 .*cuts off pods \(in security group sg-other\).*; and turn on private DNS/);
});

test('private DNS on an S3 interface endpoint is not offered as a cure', async () => {
  const { says } = await besideWorking((c) => c.network.endpoints = [...endpointsFor('ec2', 'ecr.api', 'ecr.dkr'), { ...endpointsFor('sts')[0], service: 's3', privateDns: false }]);
  expect([says.includes('--private-dns-enabled'), says.includes('a gateway endpoint for s3')]).toEqual([false, true]);
});

test('a new route names the other subnets of its table, and the ACL that would stop it', async () => {
  const { says } = await besideWorking((c) => {
    c.network.subnets.push(subnet('data', 6, 'rtb-empty'));
    c.network.acls.push({ ...c.network.acls[0], id: 'acl-2', name: 'acl-2', outbound: [{ number: 100, allow: true, cidr: '10.0.0.0/16', ports: [0, 65535] }] });
    c.network.subnets.find(({ id }) => id === 'subnet-dead').aclId = 'acl-2';
  });
  expect(says).toMatch(/Fix: allow outbound TCP 443 .* acl-2; and in rtb-empty, route 0.0.0.0\/0 to nat-1.*also changes the routes of subnet subnet-data/);
});
