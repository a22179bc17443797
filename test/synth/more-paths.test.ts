// Paths that depend on more than one subnet's routes and rules for TCP 443.
import { Aspects, CfnOutput, CfnParameter, Fn, NestedStack } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as eks from 'aws-cdk-lib/aws-eks';
import { PrivateHostedZone } from 'aws-cdk-lib/aws-route53';
import { CfnFirewallRuleGroupAssociation } from 'aws-cdk-lib/aws-route53resolver';
import { StringParameter } from 'aws-cdk-lib/aws-ssm';
import { ClusterChecks } from '../../lib';
import { allBut, ANYWHERE, SIX, TestApp } from '../support/app';
import { mime } from '../support/startup';
import { addon, bareCluster, isolated, laterStack, manifest, NODE_SERVICES, nodeCluster, rawCluster, ROLE } from '../support/stock';
import { noted, sound, twins } from '../support/twins';

const NO_EGRESS = [`no-egress ${SIX.join(' ')}`];

describe('a kubectl handler outside the VPC', () => {
  function imported(t, endpointAccess, attributes = (_cluster) => ({})) {
    const [cluster, stack] = [bareCluster(t, { endpointAccess }), laterStack(t)];
    const { kubectlLayer } = t.clusterProps(stack);
    manifest(eks.Cluster.fromClusterAttributes(stack, 'Shop', { clusterName: cluster.clusterName, kubectlRoleArn: ROLE, kubectlLayer, ...attributes(cluster) }));
  }
  const { PRIVATE, PUBLIC_AND_PRIVATE } = eks.EndpointAccess;
  twins('facing a private API', ['api-unreachable'], (t, broken) => imported(t, broken ? PRIVATE : PUBLIC_AND_PRIVATE));
  twins('facing an allow list', ['api-unreachable'], (t, broken) => imported(t, PUBLIC_AND_PRIVATE.onlyFrom(...broken ? ['52.1.2.0/24'] : ['0.0.0.0/1', '128.0.0.0/1'])));
  noted('an allow list that is a parameter', /lets in the kubectl handler/, (t) =>
    imported(t, PUBLIC_AND_PRIVATE.onlyFrom(new CfnParameter(t.stack, 'Office').valueAsString)));
  noted('a handler that the app imports', /imports that handler/, (t) => imported(t, PRIVATE, () => ({
    kubectlProvider: eks.KubectlProvider.fromKubectlProviderAttributes(t.stack, 'Provider', {
      functionArn: 'arn:aws:lambda:eu-west-1:111122223333:function:kubectl', kubectlRoleArn: ROLE, handlerRole: undefined as never,
    }),
  })));
});

describe('a chart on another port', () => {
  function chartBehindAcl(t, repository, port) {
    const vpc = t.vpc(['edge', 'work']);
    t.endpoints(vpc, SIX);
    const acl = new ec2.NetworkAcl(t.stack, 'Acl', { vpc, subnetSelection: { subnetGroupName: 'edge' } });
    const allow = (ruleNumber, direction, cidr, traffic) => acl.addEntry(`${ruleNumber}`, { ruleNumber, direction, cidr: ec2.AclCidr.ipv4(cidr), traffic });
    allow(1, ec2.TrafficDirection.INGRESS, ANYWHERE, ec2.AclTraffic.allTraffic());
    allow(2, ec2.TrafficDirection.EGRESS, '10.0.0.0/16', ec2.AclTraffic.allTraffic());
    allow(3, ec2.TrafficDirection.EGRESS, ANYWHERE, ec2.AclTraffic.tcpPort(port));
    t.cluster({ vpc }).addHelmChart('Shop', { chart: 'shop', repository });
  }
  twins('behind an ACL', ['traffic-blocked'], (t, broken) => chartBehindAcl(t, 'https://charts.example.com:8443', broken ? 443 : 8443));
  twins('over plain HTTP', ['traffic-blocked'], (t, broken) => chartBehindAcl(t, 'http://charts.example.com', broken ? 443 : 80));
  twins('behind a security group', ['traffic-blocked'], (t, broken) => {
    const vpc = t.vpc(['edge', 'work']);
    const group = new ec2.SecurityGroup(t.stack, 'Own', { vpc, allowAllOutbound: false });
    [443, broken ? 80 : 8443].forEach((port) => group.addEgressRule(ec2.Peer.anyIpv4(), ec2.Port.tcp(port)));
    const cluster = nodeCluster(t, { vpc, kubectlProviderOptions: { kubectlLayer: t.clusterProps().kubectlLayer, securityGroups: [group] } });
    cluster.connections.allowDefaultPortFrom(ec2.Peer.ipv4('10.0.0.0/16'));
    cluster.addHelmChart('Shop', { chart: 'shop', repository: 'https://charts.example.com:8443' });
  });
});

describe('Block Public Access in the app', () => {
  function blocked(t, internetGatewayBlockMode = 'block-bidirectional') {
    const options = new ec2.CfnVPCBlockPublicAccessOptions(t.stack, 'Block', { internetGatewayBlockMode });
    return { options, vpc: t.cluster({ vpc: t.vpc(['edge', 'work']) }).vpc };
  }
  const exclude = (t, id, target) => new ec2.CfnVPCBlockPublicAccessExclusion(t.stack, id, { internetGatewayExclusionMode: 'allow-egress', ...target });

  twins('in both directions', NO_EGRESS, (t, broken) => blocked(t, broken ? 'block-bidirectional' : 'block-ingress'));
  twins('with another VPC excluded', NO_EGRESS, (t, broken) => exclude(t, 'Vpc1', { vpcId: [blocked(t).vpc.vpcId, 'vpc-0123'][Number(broken)] }));
  twins('with the callers excluded, and not their NAT gateways', NO_EGRESS, (t, broken) =>
    blocked(t).vpc[broken ? 'privateSubnets' : 'publicSubnets'].forEach(({ subnetId }, i) => exclude(t, `Subnet${i}`, { subnetId })));
  twins('inward, for nodes that have public addresses', [`no-egress ${NODE_SERVICES.join(' ')}`], (t, broken) => {
    new ec2.CfnVPCBlockPublicAccessOptions(t.stack, 'Block', { internetGatewayBlockMode: 'block-ingress' });
    nodeCluster(t, { vpc: t.vpc(['edge', 'work']) }, { subnets: { subnetGroupName: broken ? 'edge' : 'work' } });
  });
  noted('a mode that is a parameter', /Block Public Access/, (t) => blocked(t, new CfnParameter(t.stack, 'Mode').valueAsString));
});

describe('http_proxy alone', () => {
  const PROXY = 'http://10.0.0.9:3128';
  twins('for the kubectl handler', ['no-egress eks sts'], (t, broken) =>
    manifest(bareCluster(t, { ...isolated(t, ['lambda', 's3']), kubectlEnvironment: { [broken ? 'HTTP_PROXY' : 'HTTPS_PROXY']: PROXY } })), { twinIsUnverified: true });
  twins('for nodes', [`no-egress ${NODE_SERVICES.join(' ')}`], (t, broken) => {
    const userData = Fn.base64(mime('text/x-shellscript', `export ${broken ? 'http' : 'https'}_proxy=${PROXY}`));
    nodeCluster(t, isolated(t, []), { launchTemplateSpec: { id: new ec2.CfnLaunchTemplate(t.stack, 'Launch', { launchTemplateData: { userData } }).ref } });
  }, { twinIsUnverified: true });
  noted('a chart over plain HTTP', /proxy/, (t) => bareCluster(t, { ...isolated(t, SIX), kubectlEnvironment: { http_proxy: PROXY } })
    .addHelmChart('Shop', { chart: 'shop', repository: 'http://charts.example.com' }));
});

describe('a hosted zone', () => {
  const zoned = (t, missing, ...names) => {
    const { vpc } = t.privateCluster(allBut(...missing));
    names.forEach((name) => new PrivateHostedZone(t.stack, name, { vpc, zoneName: `${name}.${t.stack.region}.amazonaws.com` }));
  };
  const unverifiedTwin = { twinIsUnverified: true };
  const ECR = ['ecr.api', 'ecr.dkr'];
  twins('for the API of ECR only', ['no-egress ecr.dkr', 'unverified'], (t, broken) => zoned(t, ECR, broken ? 'api.ecr' : 'ecr'), unverifiedTwin);
  twins('for the registries only', ['no-egress ecr.api', 'unverified'], (t, broken) => zoned(t, ECR, 'dkr.ecr', ...broken ? [] : ['api.ecr']), unverifiedTwin);
  twins('for the OIDC host, and not for EKS', ['no-egress eks'], (t, broken) => zoned(t, ['eks'], broken ? 'oidc.eks' : 'eks'), unverifiedTwin);
  twins('in a stack with no region', ['no-egress ecr.dkr'], (t, broken) => zoned(t, ['ecr.dkr'], broken ? 'api.ecr' : '602401143452.dkr.ecr'), { ...unverifiedTwin, region: null });
});

describe('what is deployed after its callers', () => {
  twins('endpoints in a later stack', ['no-egress eks'], (t, broken) => t.endpoints(t.privateCluster(allBut('eks')).vpc, ['eks', 'sqs'], {}, broken ? laterStack(t) : t.stack));
  twins('an endpoint that waits for the cluster construct', ['no-egress eks'], (t, broken) => {
    const cluster = t.privateCluster(allBut('eks'));
    t.endpoints(cluster.vpc, ['eks'], {}, t.stack).eks.node.addDependency(broken ? cluster : cluster.vpc);
  });
  twins('a nested stack that waits for the nodes', ['no-egress ec2'], (t, broken) => {
    const [cluster, nested] = [nodeCluster(t, isolated(t, ['ecr.api', 'ecr.dkr', 's3'])), new NestedStack(t.stack, 'Nested')];
    t.endpoints(cluster.vpc, ['ec2'], {}, nested);
    if (broken) nested.node.addDependency(cluster.nodes);
  });
  twins('routes in a later stack', NO_EGRESS, (t, broken) => {
    const scope = broken ? laterStack(t) : t.stack;
    t.privateCluster([]).vpc.isolatedSubnets.forEach(({ routeTable: { routeTableId } }, i) =>
      new ec2.CfnRoute(scope, `Out${i}`, { routeTableId, destinationCidrBlock: ANYWHERE, transitGatewayId: 'tgw-0123' }));
  }, { twinIsUnverified: true });
  sound('endpoints that come with their only callers', (t) => {
    const [vpc, later] = [t.vpc(['data']), laterStack(t)];
    rawCluster(t, vpc.isolatedSubnets).addNodes({}, later);
    t.endpoints(vpc, NODE_SERVICES, {}, later);
  });
  sound('an endpoint for a service that a NAT gateway reaches meanwhile', (t) => t.endpoints(t.cluster().vpc, ['sts'], {}, laterStack(t)));
  noted('endpoints that only pods wait for', /before Later\/sts/, (t) =>
    t.endpoints(t.privateCluster(allBut('sts'), { authenticationMode: eks.AuthenticationMode.API }).vpc, ['sts'], {}, laterStack(t)));
  noted('endpoints in a stack of no order', /which stack deploys first/, (t) => {
    const vpc = t.vpc(['data'], {}, t.newStack('Network'));
    t.endpoints(vpc, SIX, {}, t.newStack('Endpoints'));
    t.cluster({ vpc, vpcSubnets: [{ subnetGroupName: 'data' }] });
  });
});

describe('a route table that something else may fill', () => {
  const tablesOf = (t) => t.privateCluster([]).vpc.isolatedSubnets.map(({ routeTable }) => routeTable.routeTableId);
  const exportAll = (t) => tablesOf(t).map((value, i) => new CfnOutput(t.stack, `Table${i}`, { value, exportName: `table-${i}` }));

  noted('user data', /the user data of Nat/, (t) => new ec2.CfnInstance(t.stack, 'Nat', { userData: Fn.base64(`create-route ${tablesOf(t).join(' ')}`) }));
  noted('a launch template', /the user data of Nat/, (t) =>
    new ec2.CfnLaunchTemplate(t.stack, 'Nat', { launchTemplateData: { userData: Fn.base64(tablesOf(t).join(' ')) } }));
  noted('an export', /export table-0/, exportAll);
  noted('an SSM parameter', /SSM parameter Table0/, (t) => tablesOf(t).map((stringValue, i) => new StringParameter(t.stack, `Table${i}`, { stringValue })));
  twins('an output that is not exported', NO_EGRESS, (t, broken) =>
    tablesOf(t).map((value, i) => new CfnOutput(t.stack, `Table${i}`, { value, exportName: broken ? undefined : `table-${i}` })), { twinIsUnverified: true });
  twins('an export that the app imports itself', NO_EGRESS, (t, broken) => {
    const later = laterStack(t);
    exportAll(t).forEach((output, i) => new ec2.CfnRoute(later, `Route${i}`, {
      routeTableId: broken ? output.importValue : 'rtb-0123', destinationCidrBlock: '52.0.0.1/32', vpcPeeringConnectionId: undefined,
    }));
  }, { twinIsUnverified: true });
});

describe('the note', () => {
  const firewall = (t, vpcId) => new CfnFirewallRuleGroupAssociation(t.stack, 'Firewall', { vpcId, firewallRuleGroupId: 'rslvr-frg-1', priority: 101 });
  noted('a DNS Firewall', /DNS Firewall Firewall/, (t) => firewall(t, t.cluster().vpc.vpcId));
  sound('a DNS Firewall on another VPC', (t) => [t.cluster(), firewall(t, 'vpc-0123')]);
  noted('a NodeClass', /NodeClass/, (t) => manifest(t.cluster(), 'EC2NodeClass'));
  noted('Fargate in GovCloud', /GovCloud/, (t) => t.cluster(), { region: 'us-gov-west-1' });
  noted('an imported cluster', /imports this cluster/, (t) => {
    Aspects.of(t.app).add(new ClusterChecks());
    addon(t, eks.Cluster.fromClusterAttributes(t.stack, 'Shop', { clusterName: 'shop' }), 'metrics-server');
  });

  test('names the subnets of another app by their export and their parameter', () => {
    const t = new TestApp();
    rawCluster(t, [Fn.importValue('net-a'), new CfnParameter(t.stack, 'SubnetB').valueAsString]).addNodes();
    const { findings, reports } = t.synth();
    expect(findings).toMatchObject([{ message: expect.stringContaining('subnets export net-a and parameter SubnetB'), subnets: ['export net-a', 'parameter SubnetB'] }]);
    expect(JSON.stringify(reports)).not.toContain('…');
  });
});
