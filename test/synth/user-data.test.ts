import { gzipSync } from 'node:zlib';
import { CfnParameter } from 'aws-cdk-lib';
import { CfnAutoScalingGroup } from 'aws-cdk-lib/aws-autoscaling';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as eks from 'aws-cdk-lib/aws-eks';
import { ClusterPreflight } from '../../lib';
import * as bottlerocket from '../../lib/cluster/boot/bottlerocket';
import * as yaml from '../../lib/util/yaml';
import { allBut, ANYWHERE, DATA, TestApp } from '../support/app';
import { mime } from '../support/startup';
import { bareCluster, isolated, NODE_SERVICES, nodeCluster } from '../support/stock';
import { ofType } from '../support/template';
import { noted, twins } from '../support/twins';

const PROXY = 'export HTTPS_PROXY=http://10.0.0.9:3128';
const plain = (text: string) => Buffer.from(text).toString('base64');
const zipped = (text: string) => gzipSync(text).toString('base64');

const launchedWith = (t, userData: string) => ({ launchTemplateSpec: { id: new ec2.CfnLaunchTemplate(t.stack, 'Launch', { launchTemplateData: { userData } }).ref } });

afterEach(() => jest.restoreAllMocks());

twins('a call of bootstrap.sh, whose twin is a comment', ['no-egress eks'], (t, broken) => {
  const props = { version: eks.KubernetesVersion.V1_32, authenticationMode: eks.AuthenticationMode.API };
  const cluster = bareCluster(t, { ...isolated(t, [...allBut('eks'), 'ec2']), ...props });
  const nodes = cluster.addAutoScalingGroupCapacity('Nodes', { instanceType: new ec2.InstanceType('m5.large'), bootstrapEnabled: false, mapRole: false });
  new eks.CfnAccessEntry(t.stack, 'Entry', { clusterName: cluster.clusterName, principalArn: nodes.role.roleArn, type: 'EC2_LINUX' });
  nodes.addUserData(`${broken ? '' : '# was: '}/etc/eks/bootstrap.sh prod`);
}, { twinIsUnverified: true });

twins('a proxy in a comment, whose twin is one in gzip', [`no-egress ${NODE_SERVICES.join(' ')}`], (t, broken) =>
  nodeCluster(t, isolated(t, []), launchedWith(t, broken ? plain(mime('text/x-shellscript', `# ${PROXY}`)) : zipped(PROXY))), { twinIsUnverified: true });

twins('a taint in Bottlerocket\'s settings', ['coredns-unschedulable'], (t, broken) => nodeCluster(t, {}, {
  amiType: 'BOTTLEROCKET_x86_64', ...launchedWith(t, plain(`[settings.kubernetes.node-taints]\nteam = "batch:${broken ? '' : 'Prefer'}NoSchedule"\n`)),
}));

noted('the taints of user data from a parameter', /can run CoreDNS/, (t) => nodeCluster(t, {}, launchedWith(t, new CfnParameter(t.stack, 'Data').valueAsString)));

test.each([['has', 'config: { registerWithTaints: [] }', true], ['lacks', 'flags: []', false]])('user data that %s taints (%s) is parsed: %s', (_, kubelet, isParsed) => {
  const parsers = [jest.spyOn(yaml, 'readYaml'), jest.spyOn(bottlerocket, 'readBottlerocketSettings')];
  const t = new TestApp();
  nodeCluster(t, {}, launchedWith(t, plain(`apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n  kubelet:\n    ${kubelet}\n`)));
  t.synth();
  expect(parsers.map(({ mock }) => mock.calls.length > 0)).toEqual([isParsed, false]);
});

describe('the repair', () => {
  const JOIN = '/etc/eks/bootstrap.sh prod';

  test.each([
    ['keeps ec2 for nodes whose proxy is encoded', zipped(PROXY), 'blocked', 'ec2', true],
    ['adds no ec2 for nodes whose proxy is in plain text', plain(PROXY), 'blocked', 'ec2', false],
    ['adds ec2 if that is commented out', plain(`# ${PROXY}`), 'blocked', 'ec2', true],
    ['adds no ec2 on a guess if that is commented out', plain(`# ${PROXY}`), 'unknown', 'ec2', false],
    ['keeps eks for a call behind a wrapper', plain(`retry ${JOIN}`), 'unknown', 'eks', true],
    ['keeps eks for a call whose next line has a variable', plain(`${JOIN} \\\n --node-labels $LABELS`), 'blocked', 'eks', true],
    ['adds eks for a call in gzip', zipped(JOIN), 'blocked', 'eks', true],
    ['adds no eks on a guess for a call in gzip', zipped(JOIN), 'unknown', 'eks', false],
    ['adds no eks on a guess for a call with a variable after it', plain(`${JOIN}; echo $?`), 'unknown', 'eks', false],
  ])('%s', (_, userData, path, service, hasEndpoint) => {
    const t = new TestApp();
    const { vpc } = isolated(t, []);
    for (const subnet of path === 'unknown' ? vpc.isolatedSubnets : []) {
      new ec2.CfnRoute(subnet, 'Out', { routeTableId: subnet.routeTable.routeTableId, destinationCidrBlock: ANYWHERE, transitGatewayId: 'tgw-0123' });
    }
    const cluster = bareCluster(t, { vpc, vpcSubnets: DATA, authenticationMode: eks.AuthenticationMode.API });
    new CfnAutoScalingGroup(t.stack, 'Nodes', {
      minSize: '1',
      maxSize: '1',
      vpcZoneIdentifier: vpc.isolatedSubnets.map(({ subnetId }) => subnetId),
      launchTemplate: { launchTemplateId: launchedWith(t, userData).launchTemplateSpec.id, version: '1' },
      tags: [{ key: `kubernetes.io/cluster/${cluster.clusterName}`, value: 'owned', propagateAtLaunch: true }],
    });
    new ClusterPreflight(t.stack, 'Preflight', { cluster }).addVpcEndpoints();
    const endpoints = Object.values(t.synth().templates).flatMap((template) => ofType(template, 'AWS::EC2::VPCEndpoint'));
    expect(endpoints.some(({ Properties }) => JSON.stringify(Properties.ServiceName).includes(`.${service}"`))).toBe(hasEndpoint);
  });
});
