import { Aws, CfnParameter } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as iam from 'aws-cdk-lib/aws-iam';
import { PrivateHostedZone } from 'aws-cdk-lib/aws-route53';
import { Bucket } from 'aws-cdk-lib/aws-s3';
import { allBut, DATA, SIX } from '../support/app';
import { sound, twins, unknown } from '../support/twins';

const rawSts = (t, vpc, props = {}) => new ec2.CfnVPCEndpoint(t.stack, 'Sts', {
  vpcId: vpc.vpcId,
  serviceName: `com.amazonaws.${Aws.REGION}.sts`,
  vpcEndpointType: 'Interface',
  privateDnsEnabled: true,
  subnetIds: vpc.isolatedSubnets.map((subnet) => subnet.subnetId),
  securityGroupIds: vpc.node.findChild('eks').connections.securityGroups.map((group) => group.securityGroupId),
  ...props,
});

describe('name resolution', () => {
  for (const service of SIX) {
    twins(`no endpoint for ${service}`, [`no-egress ${service}`], (t, broken) => t.privateCluster(broken ? allBut(service) : SIX));
  }
  for (const region of ['cn-north-1', 'us-gov-west-1', 'us-iso-east-1', 'eusc-de-east-1', null]) {
    // Whether GovCloud offers Fargate is in doubt.
    const twinIsUnverified = region === 'us-gov-west-1';
    twins(`no endpoint for ecr.api in ${region ?? 'a stack with no region'}`, ['no-egress ecr.api', ...twinIsUnverified ? ['unverified'] : []], (t, broken) =>
      t.privateCluster(broken ? allBut('ecr.api') : SIX), { region, twinIsUnverified });
  }
  twins('private DNS left at its default', ['no-egress sts'], (t, broken) => rawSts(t, t.privateCluster(allBut('sts')).vpc, broken ? { privateDnsEnabled: undefined } : {}));
  twins('an endpoint for another region', ['no-egress sts'], (t, broken) =>
    rawSts(t, t.privateCluster(allBut('sts')).vpc, { serviceName: `com.amazonaws.${broken ? 'us-east-1' : 'eu-west-1'}.sts` }));
  twins('an endpoint in another VPC', ['no-egress sts'], (t, broken) => {
    const { vpc } = t.privateCluster(allBut('sts'));
    t.endpoints(broken ? t.vpc(['data'], {}, t.newStack('Other')) : vpc, ['sts']);
  });
  twins('a closed endpoint that takes the name from a working NAT', ['traffic-blocked eks'], (t, broken) =>
    t.endpoints(t.cluster().vpc, ['eks'], { open: false, privateDnsEnabled: broken }));
  twins('an S3 gateway on other route tables', ['no-egress s3'], (t, broken) => {
    const vpc = t.vpc(['edge', 'data']);
    t.endpoints(vpc, allBut('s3'));
    t.endpoints(vpc, ['s3'], { subnets: [{ subnetGroupName: broken ? 'edge' : 'data' }] });
    t.cluster({ vpc, vpcSubnets: DATA });
  });
  twins('a hosted zone that is not for the service', ['no-egress sts'], (t, broken) =>
    new PrivateHostedZone(t.stack, 'Zone', { vpc: t.privateCluster(allBut('sts')).vpc, zoneName: broken ? 'sts.example.com' : 'sts.eu-west-1.amazonaws.com' }), { twinIsUnverified: true });

  sound('an endpoint in one zone only', (t) => t.endpoints(t.privateCluster(allBut('sts')).vpc, ['sts'], { subnets: { availabilityZones: ['eu-west-1a'] } }));
  unknown('an S3 interface endpoint in place of the gateway', (t) =>
    t.privateCluster(allBut('s3')).vpc.addInterfaceEndpoint('S3', { service: ec2.InterfaceVpcEndpointAwsService.S3 }));
  unknown('an endpoint whose service is a parameter', (t) =>
    rawSts(t, t.privateCluster(allBut('sts')).vpc, { serviceName: new CfnParameter(t.stack, 'Service').valueAsString }));
  unknown('whether a custom resolver forwards to the endpoints', (t) => new ec2.CfnVPCDHCPOptionsAssociation(t.stack, 'Dhcp', {
    vpcId: t.privateCluster(SIX).vpc.vpcId,
    dhcpOptionsId: new ec2.CfnDHCPOptions(t.stack, 'Options', { domainNameServers: ['10.9.0.2'] }).ref,
  }));
});

describe('an endpoint\'s security group', () => {
  const admitting = (t, allow) => {
    const cluster = t.privateCluster(allBut('sts'));
    allow(t.endpoints(cluster.vpc, ['sts'], { open: false }, t.stack).sts.connections, cluster);
  };
  const BLOCKED = ['traffic-blocked sts'];
  twins('another range', BLOCKED, (t, broken) => admitting(t, (c) => c.allowDefaultPortFrom(ec2.Peer.ipv4(broken ? '10.1.0.0/16' : '10.0.0.0/23'))));
  twins('another port', BLOCKED, (t, broken) => admitting(t, (c) => c.allowFromAnyIpv4(broken ? ec2.Port.udp(443) : ec2.Port.tcpRange(400, 500))));
  twins('another group', BLOCKED, (t, broken) => admitting(t, (c, cluster) =>
    c.allowDefaultPortFrom(broken ? new ec2.SecurityGroup(t.stack, 'Other', { vpc: cluster.vpc }) : cluster.clusterSecurityGroup)));
  twins('the VPC\'s default group', BLOCKED, (t, broken) => rawSts(t, t.privateCluster(allBut('sts')).vpc, broken ? { securityGroupIds: undefined } : {}));
  twins('only the primary range, with callers in a secondary one', ['traffic-blocked ecr.api'], (t, broken) => {
    const cluster = t.privateCluster(allBut('ecr.api'));
    t.endpoints(cluster.vpc, ['ecr.api'], { open: false })['ecr.api'].connections.allowDefaultPortFrom(ec2.Peer.ipv4(broken ? '10.0.0.0/16' : '0.0.0.0/0'));
    for (const service of ['ecr.dkr', 'sts', 'eks', 'lambda']) (cluster.vpc.node.findChild(service) as any).connections.allowDefaultPortFromAnyIpv4();
    (cluster.vpc.isolatedSubnets[0].node.defaultChild as ec2.CfnSubnet).cidrBlock = '100.64.0.0/20';
  });
  unknown('a prefix list', (t) => admitting(t, (c) => c.allowDefaultPortFrom(ec2.Peer.prefixList('pl-1'))));
  unknown('a group given by its ID, which may be the cluster\'s', (t) => admitting(t, (c) => c.allowDefaultPortFrom(ec2.Peer.securityGroupId('sg-12345678'))));
  unknown('an imported group', (t) => rawSts(t, t.privateCluster(allBut('sts')).vpc, { securityGroupIds: ['sg-12345678'] }));
});

describe('an endpoint\'s policy', () => {
  const withPolicy = (t, service, ...statements) => {
    const endpoint = t.privateCluster(SIX).vpc.node.findChild(service);
    statements.forEach((statement) => endpoint.addToPolicy(new iam.PolicyStatement({ principals: [new iam.AnyPrincipal()], actions: ['*'], resources: ['*'], ...statement })));
  };
  const buckets = (...names) => ({ resources: names.map((name) => `arn:aws:s3:::${name}/*`) });
  const S3 = ['traffic-blocked s3'];

  twins('no response bucket', S3, (t, broken) =>
    withPolicy(t, 's3', buckets('prod-eu-west-1-starport-layer-bucket', `cloudformation-custom-resource-response-${broken ? 'eu-west-1' : 'euwest1'}`)));
  twins('only the app\'s own bucket', S3, (t, broken) =>
    withPolicy(t, 's3', { resources: [new Bucket(t.stack, 'Own').arnForObjects('*')] }, ...broken ? [] : [buckets('prod-*', 'cloudformation-*')]), { region: null });
  twins('reads only', S3, (t, broken) => withPolicy(t, 's3', { actions: broken ? ['s3:Get*'] : ['S3:get*', 's3:PutObject'] }));
  twins('a deny beside an allow', S3, (t, broken) => withPolicy(t, 's3', {}, { effect: iam.Effect.DENY, actions: [broken ? 's3:Put*' : 's3:Delete*'] }));
  twins('a deny of all but some buckets', S3, (t, broken) =>
    withPolicy(t, 's3', {}, { effect: iam.Effect.DENY, resources: [], notResources: buckets(broken ? 'mine' : '*').resources }));
  twins('only the user\'s own account', S3, (t, broken) =>
    withPolicy(t, 's3', { conditions: { StringEquals: { 'aws:ResourceAccount': broken ? Aws.ACCOUNT_ID : [Aws.ACCOUNT_ID, '999999999999'] } } }), { twinIsUnverified: true });
  twins('only the user\'s organisation, which signs for STS but not for S3', S3, (t, broken) =>
    withPolicy(t, broken ? 's3' : 'sts', { conditions: { StringEquals: { 'aws:PrincipalOrgID': 'o-abcdefghij' } } }), { twinIsUnverified: true });
  twins('only the user\'s own repositories', ['traffic-blocked ecr.dkr'], (t, broken) =>
    withPolicy(t, 'ecr.dkr', { resources: [`arn:aws:ecr:eu-west-1:${broken ? Aws.ACCOUNT_ID : '*'}:repository/*`] }), { twinIsUnverified: true });
  twins('no AssumeRole', ['traffic-blocked sts', 'unverified'], (t, broken) => withPolicy(t, 'sts', { actions: [broken ? 'sts:AssumeRoleWithWebIdentity' : 'sts:AssumeRole*'] }), { twinIsUnverified: true });
  unknown('a condition that we do not evaluate', (t) => withPolicy(t, 's3', { conditions: { Bool: { 'aws:SecureTransport': 'true' } } }));
});
