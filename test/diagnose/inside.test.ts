// The paths to the kubelets and to CoreDNS, and the attachment to a transit gateway, in a live cluster.
import { ABSENT, after, warning } from './diagnosis';
import { routeTo, securityGroup, subnet } from './plain-network';
import { podInterfacesOf } from '../../lib/diagnose/collect/read-interfaces';
import { tcp, udp } from '../../lib/network/ports';

const DNS = [udp(53), tcp(53)];
const admit = (c, id: string, groupId: string, ...traffic) =>
  c.network.securityGroups.find((group) => group.id === id).inbound.push(...traffic.map((one) => ({ groupId, ...one })));

/** Nodes in a group that admits itself, and the control plane to the kubelet. CoreDNS runs on the first node of the first group. */
function ownGroup(c, name: string, { kubelet = 10250, ...options } = {}) {
  const id = `sg-${name}`;
  c.network.securityGroups.push(securityGroup(id));
  admit(c, 'sg-cluster', id, tcp(443));
  admit(c, id, 'sg-cluster', tcp(kubelet));
  c.addGroup(name, { groupIds: [id], ...options });
}

/** Makes the rules that the commands of the first fix would. */
function runCommands(c, says: string) {
  for (const [, id, protocol, port, groupId] of says.matchAll(/Run: aws ec2 authorize-security-group-ingress --group-id (\S+) --protocol (\w+) --port (\d+) --source-group (\S+)/g)) {
    admit(c, id, groupId, { protocol, ports: [Number(port), Number(port)] });
  }
}

const twoGroups = (c) => [ownGroup(c, 'first'), ownGroup(c, 'second')];
const onFargate = (c) => [c.addProfile('jobs', 'jobs'), ownGroup(c, 'main')];

test.each<[string, RegExp, (c) => unknown]>([
  ['the control plane cannot reach the kubelets', /TCP 10250 from the control plane \(security group sg-cluster\) to the kubelets on node group "main" \(security group sg-main\)/,
    (c) => ownGroup(c, 'main', { kubelet: 443 })],
  ['a kubelet listens on another port', /TCP 10251/, (c) => ownGroup(c, 'main', { node: { kubeletPort: 10251 } })],
  ['one group cannot reach CoreDNS on another', /UDP 53 and TCP 53 from node group "second" .* to CoreDNS on node group "first"/, twoGroups],
  ['a pod on Fargate cannot reach CoreDNS', /from Fargate \(security group sg-cluster\)/, (c) => [onFargate(c), c.addFargatePod('10.0.1.50', { asksCoreDns: true })]],
  ['Fargate, which cannot use NodeLocal DNSCache, is admitted only over TCP', /UDP 53 from Fargate/, (c) =>
    [onFargate(c), c.addFargatePod('10.0.1.50', { asksCoreDns: true }), admit(c, 'sg-main', 'sg-cluster', tcp(53)), c.workloads['node-local-dns'] = { kind: 'DaemonSet', duty: 'dns-cache' }]],
  ['the pods have other groups than their nodes', /from node group "main" \(security group sg-pods\)/, (c) => {
    c.addGroup('main');
    c.network.securityGroups.push(securityGroup('sg-pods'));
    c.network.subnets.push(subnet('pods', 7, 'rtb-app'));
    c.instances[1].podInterfaces = [{ subnetId: 'subnet-pods', groupIds: ['sg-pods'], addresses: [], prefixes: ['10.0.7.16/28'] }];
  }],
  ['CoreDNS has a security group of its own', /to CoreDNS on node group "main" \(security group sg-dns\)/, (c) => {
    c.addGroup('main');
    c.network.securityGroups.push(securityGroup('sg-dns'));
    c.coreDns.address = '10.0.0.99';
    c.podInterfaces.push({ subnetId: 'subnet-a', groupIds: ['sg-dns'], addresses: ['10.0.0.99'], prefixes: [] });
  }],
  ['no Kubernetes answers, and CoreDNS is cut off wherever it runs', /to CoreDNS/, (c) => [twoGroups(c), c.withoutKubernetes()]],
])('it is traffic-blocked if %s, and the commands end that', async (_, words, build) => {
  const found = await after(build);
  expect(found).toMatchObject(warning('traffic-blocked', words));
  expect((await after((c) => [build(c), runCommands(c, found.says)])).findings).toEqual([]);
});

test.each<[string, (c) => unknown]>([
  ['a group that admits the other to DNS alone', (c) => [twoGroups(c), admit(c, 'sg-first', 'sg-second', ...DNS)]],
  ['a single node, whose pods reach CoreDNS without leaving it', (c) => [ownGroup(c, 'main', { size: 1 }), c.network.securityGroups[1].inbound.shift()]],
  ['the same where the nodes cannot be listed', (c) => [ownGroup(c, 'main', { size: 1 }), c.network.securityGroups[1].inbound.shift(), c.unread = ['nodes']]],
  ['a pod on Fargate that asks the VPC\'s resolver', (c) => [onFargate(c), c.addFargatePod('10.0.1.50', { asksCoreDns: false })]],
  ['NodeLocal DNSCache, which needs only TCP', (c) => [twoGroups(c), admit(c, 'sg-first', 'sg-second', tcp(53)), c.workloads['node-local-dns'] = { kind: 'DaemonSet', duty: 'dns-cache' }]],
  ['an address of CoreDNS in a prefix of its node', (c) => {
    c.addGroup('main');
    Object.assign(c.instances[0].podInterfaces[0], { addresses: [], prefixes: ['10.0.0.96/27'] });
  }],
])('there is no finding and no gap for %s', async (_, build) => expect(await after(build)).toMatchObject({ findings: [], notChecked: [] }));

test.each<[string, RegExp, (c) => unknown]>([
  ['an overlay', /overlay/, (c) => [twoGroups(c), c.coreDns.address = '10.244.1.5']],
  ['Auto Mode beside other nodes, without Kubernetes', /only Kubernetes can tell/, (c) => [c.useAutoMode(), twoGroups(c), c.withoutKubernetes()]],
  ['an interface that EC2 does not show', /some pods of CoreDNS/, (c) => [twoGroups(c), c.coreDns.address = '10.0.0.99']],
  ['a closed group on which CoreDNS may not run, without Kubernetes', /cannot tell on which hosts/,
    (c) => [twoGroups(c), admit(c, 'sg-first', 'sg-second', ...DNS), c.withoutKubernetes()]],
])('%s is named as not checked, and not ruled out', async (_, words, build) => {
  const found = await after(build);
  expect(found).toMatchObject({ findings: [], gaps: expect.stringMatching(words) });
  expect(found.ruledOut.join()).not.toContain('to CoreDNS');
});

test('an interface that the CNI did not make holds no pod that asks CoreDNS', () => {
  const attached = (DeviceIndex, Description) =>
    ({ Description, SubnetId: Description, Attachment: { DeviceIndex }, Groups: [{ GroupId: 'sg-1' }], PrivateIpAddresses: [{ PrivateIpAddress: '10.0.0.9' }] });
  const NetworkInterfaces = [attached(0, 'primary'), attached(1, 'aws-K8S-i-1'), attached(2, 'multus')];
  expect(podInterfacesOf({ NetworkInterfaces }).map(({ subnetId }) => subnetId)).toEqual(['primary', 'aws-K8S-i-1']);
});

test('what is ruled out names the paths that were traced', async () => {
  expect((await after((c) => c.addGroup('main'))).ruledOut.filter((line) => line.includes('leave open'))).toEqual([
    'Network ACLs and security groups leave open TCP 10250 from the control plane to the kubelets on node group "main".',
    'Network ACLs and security groups leave open UDP 53 and TCP 53 from node group "main" to CoreDNS on node group "main".',
    'Routes, endpoints, network ACLs and security groups leave open the paths from node group "main" to ec2, ecr.api, ecr.dkr, kubernetes-api and s3.',
  ]);
});

describe('behind a transit gateway', () => {
  function spoke(c, attachment, routes = [routeTo('tgw-1', 'transit')]) {
    Object.assign(c.network, { nats: [], transitAttachments: [{ id: 'tgw-attach-1', name: 'tgw-attach-1', gateway: { id: 'tgw-1', name: 'tgw-1' }, state: 'available', ...attachment }] });
    c.network.routeTables[0].routes = routes;
  }

  test('the node in a zone that the attachment lacks is explained, and the command adds that zone', async () => {
    const found = await after((c) => [spoke(c, { subnetIds: ['subnet-a'] }), c.addGroup('main', { states: ['ready', 'absent'] })]);
    expect(found).toMatchObject(warning('no-egress', /no subnet in zone zone-1[^]*--transit-gateway-attachment-id tgw-attach-1 --add-subnet-ids subnet-b /));
  });

  test('a VPC that has lost its NAT gateway is not sent to the hub', async () => {
    const found = await after((c) => [spoke(c, { subnetIds: ['subnet-a', 'subnet-b'] }, [routeTo('nat-1', 'blackhole')]), c.addGroup('main', ABSENT)]);
    expect(found).toMatchObject(warning('no-egress', /replace the route to nat-1 by one to a new NAT gateway/));
  });

  test('a VPC whose attachment awaits acceptance, and so has no route, is told both', async () => {
    const found = await after((c) => [spoke(c, { state: 'not-accepted', subnetIds: ['subnet-a', 'subnet-b'] }, []), c.addGroup('main', ABSENT)]);
    expect(found).toMatchObject(warning('no-egress', /Fix: have the owner of tgw-1 accept attachment tgw-attach-1; and in rtb-app, route 0.0.0.0\/0 to tgw-1/));
  });
});
