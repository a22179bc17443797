import { ABSENT, after, warning } from './diagnosis';
import { nodeConfig } from './plain-cluster';
import { endpointsFor, routeTo, securityGroup, subnet } from './plain-network';

const routeApp = (c, ...routes) => c.network.routeTables[0].routes = routes;
const isolated = (edit: (c) => unknown) => after((c) => [routeApp(c), c.network.nats = [], edit(c)]);
const addDeadSubnet = (c) => c.network.subnets.push(subnet('db', 3, 'rtb-empty'));

test('names the subnets with no way out, and the route that their neighbours have', async () => {
  const { findings, says } = await after((c) => [addDeadSubnet(c), c.addGroup('main'), c.addGroup('db', { ...ABSENT, subnetIds: ['subnet-db'] })]);
  expect(findings).toMatchObject([{ rule: 'no-egress', subnets: ['subnet-db'], services: ['ec2', 'ecr.api', 'ecr.dkr', 's3'] }]);
  expect(says).toContain('create-route --route-table-id rtb-empty --destination-cidr-block 0.0.0.0/0 --nat-gateway-id nat-1');
});

test('restores a lost route, to the NAT gateway or from it, and does not ask for a new gateway', async () => {
  const withoutRoutesIn = (index) => after((c) => [c.addGroup('main', ABSENT), c.network.routeTables[index].routes = []]);
  expect(await withoutRoutesIn(0)).toMatchObject(warning('no-egress', /\nSeen: .*\nCause: [^]*\nFix: .*route 0.0.0.0\/0 to nat-1/));
  expect(await withoutRoutesIn(1)).toMatchObject(warning('no-egress', /Fix: in rtb-public, route 0.0.0.0\/0 to an internet gateway/));
});

test('judges an instance by its own security groups', async () => {
  const found = await after((c) => [c.network.securityGroups.push(securityGroup('sg-own')), c.addGroup('main', { ...ABSENT, groupIds: ['sg-own'] })]);
  expect(found).toMatchObject(warning('traffic-blocked', /Kubernetes API +needed by managed nodes[^]*authorize-security-group-ingress --group-id sg-cluster/));
});

test('names an allow list that lacks the NAT gateway, and its command keeps that list', async () => {
  const found = await after((c) => [Object.assign(c.facts.controlPlane, { privateAccess: false, publicCidrs: ['192.0.2.0/24'] }), c.addGroup('main', ABSENT)]);
  expect(found).toMatchObject(warning('api-unreachable', /'{"endpointPrivateAccess":true,"endpointPublicAccess":true,"publicAccessCidrs":\["192.0.2.0\/24"]}'/));
});

test('offers the endpoints that the VPC has', async () => {
  const found = await isolated((c) => {
    c.network.endpoints = endpointsFor('s3', 'ec2', 'ecr.api', 'ecr.dkr');
    Object.assign(c.network.endpoints[0], { routeTableIds: [] });
    Object.assign(c.network.endpoints[1], { privateDns: false });
    c.addGroup('main', ABSENT);
  });
  expect(found).toMatchObject(warning('no-egress', /vpce-ec2 --private-dns-enabled[^]*vpce-s3 --add-route-table-ids rtb-app/));
});

test('Ready nodes overrule a path that we cannot follow, which is otherwise a lead and not a cause', async () => {
  const behindHub = (options) => after((c) => [routeApp(c, routeTo('tgw-1', 'transit')), c.addGroup('main', options)]);
  expect(await behindHub(ABSENT)).toMatchObject({ ...warning('unhealthy', /Lead: .* not followed to their end.*tgw-1/), gaps: expect.stringContaining('tgw-1') });
  expect(await behindHub({})).toMatchObject({ findings: [], notChecked: [], ruledOut: expect.arrayContaining([expect.stringMatching(/shows that its paths to ec2, ecr.api, ecr.dkr and s3 work/)]) });
});

describe('a path that only may be missing', () => {
  const withoutEc2 = (more: (c) => unknown, options = {}) => isolated((c) => {
    routeApp(c, routeTo('tgw-1', 'transit', '10.128.0.0/9'));
    c.network.endpoints = endpointsFor('s3', 'ecr.api', 'ecr.dkr');
    c.addGroup('main', { ...ABSENT, ...options });
    more(c);
  });

  test('explains nodes that fail', async () => expect((await withoutEc2(() => {})).findings).toMatchObject([{ rule: 'maybe-no-egress', services: ['ec2'] }]));

  test('does not, if a private zone takes the names', async () => {
    expect((await withoutEc2((c) => c.network.hostedZones = ['ec2.eu-west-1.amazonaws.com'])).warns).toEqual(['unhealthy']);
  });

  test('gives way to a certain cause', async () => expect((await withoutEc2(() => {}, { entry: null })).warns).toEqual(['role-not-admitted']));
});

test('a blocked path under nodes that work is a remark, until CoreDNS cannot pull its image', async () => {
  const working = (more) => isolated((c) => [c.addGroup('main'), c.addGroup('spare', { size: 0, managed: false }), more(c)]);
  const remark = { warns: [], remarks: expect.stringContaining('seems to have no path') };
  expect([await working(() => {}), await working((c) => c.withoutKubernetes())]).toMatchObject([remark, remark]);
  expect(await working((c) => c.coreDns = { waiting: { reason: 'ImagePullBackOff' } })).toMatchObject(warning('no-egress', /Seen: .*Pod coredns-1: ImagePullBackOff/));
});

test('a blocked path explains nodes that have all gone silent, but not one beside Ready nodes', async () => {
  const warnsOf = async (states) => (await isolated((c) => [c.network.dnsHostnames = false, c.addGroup('main', { states })])).warns;
  expect([await warnsOf(['ready', 'silent']), await warnsOf(['silent', 'silent'])]).toEqual([['unhealthy'], ['no-egress', 'vpc-dns']]);
});

test('a Ready Fargate pod of any kind shows that its subnet works', async () => {
  const withProfile = (more) => isolated((c) => [c.addGroup('main'), c.addProfile('apps', 'default'), more(c)]);
  expect((await withProfile(() => {})).warns).toEqual(['no-egress']);
  expect((await withProfile((c) => c.addNode('fargate', 'ready', { computeType: 'fargate', address: '10.0.0.9' }))).warns).toEqual([]);
});

test('a deleted NAT gateway is a fault even under nodes that still work, but not behind a proxy', async () => {
  const withUserData = (userData) => isolated((c) => [routeApp(c, routeTo('nat-1', 'blackhole')), c.addGroup('main', { userData })]);
  expect(await withUserData(nodeConfig())).toMatchObject(warning('no-egress', /nat-1/));
  expect((await withUserData(nodeConfig().replace('export', 'export HTTPS_PROXY=http://proxy.example.com:3128'))).warns).toEqual([]);
});

test('a profile that works in one subnet does not excuse its dead one', async () => {
  const working = (c) => [c.addProfile('system', 'kube-system'), c.addProfile('apps', 'default'), c.coreDns = { profile: 'system' }];
  expect((await isolated(working)).warns).toEqual([]);
  const { findings } = await after((c) => [working(c), addDeadSubnet(c), c.profiles[0].subnetIds.push('subnet-db')]);
  expect(findings).toContainEqual(expect.objectContaining({ rule: 'no-egress', subnets: ['subnet-db'], services: ['ecr.api', 'ecr.dkr', 's3'] }));
});

test('Auto Mode in subnets with no way out is warned of, unless it has a Ready node', async () => {
  expect(await isolated((c) => c.useAutoMode())).toMatchObject(warning('no-egress', /Auto Mode nodes/));
  expect((await isolated((c) => [c.useAutoMode(), c.addNode('i-a', 'ready', { computeType: 'auto' })])).warns).toEqual([]);
});

test('DNS hostnames that are off explain nodes that fail, and are only a remark beside nodes that work', async () => {
  const withoutHostnames = (more) => after((c) => [c.network.dnsHostnames = false, c.addGroup('main'), more(c)]);
  expect(await withoutHostnames(() => {})).toMatchObject({ warns: [], remarks: expect.stringContaining('enableDnsHostnames off') });
  expect(await withoutHostnames((c) => c.addGroup('new', ABSENT))).toMatchObject(warning('vpc-dns', /modify-vpc-attribute --vpc-id vpc-1 --enable-dns-hostnames/));
});
