import * as ec2 from 'aws-cdk-lib/aws-ec2';
import { allBut, ANYWHERE, SIX, TestApp } from '../support/app';
import { lookedUp, named, snapshotContext, snapshotWith } from '../support/snapshot';
import { idsOf } from '../support/template';

function synth(snapshot, change = (_cluster, _t) => {}) {
  const t = new TestApp({ context: snapshotContext(snapshot) });
  change(t.cluster(lookedUp(t)), t);
  return t.synth();
}

test('a sound snapshot is silent', () => expect(synth(snapshotWith(SIX)).findings).toEqual([]));

test('a finding gives the snapshot\'s date and how to refresh it', () => {
  expect(synth(snapshotWith(allBut('lambda'))).findings).toMatchObject([{
    rule: 'no-egress',
    services: ['lambda'],
    subnets: ['subnet-0a', 'subnet-0b'],
    message: expect.stringContaining('from 2026-11-30. To refresh it, run: npx --no cdk-eks-preflight snapshot --vpc-id vpc-1 --region eu-west-1'),
  }]);
});

test('what the app adds counts: an endpoint, a rule, an ACL entry', () => {
  expect(synth(snapshotWith(allBut('lambda')), (cluster, t) => t.endpoints(cluster.vpc, ['lambda'])).verdicts).toEqual([]);

  const closed = snapshotWith(SIX, { securityGroups: [{ ...named('sg-1'), inbound: [], outbound: [] }] });
  expect(synth(closed).verdicts).toEqual([`traffic-blocked ${allBut('s3').join(' ')}`]);
  expect(synth(closed, (cluster, t) => ec2.SecurityGroup.fromSecurityGroupId(t.stack, 'Theirs', 'sg-1').addIngressRule(cluster.clusterSecurityGroup, ec2.Port.HTTPS)).verdicts).toEqual([]);

  const deny = (_cluster, t) => new ec2.CfnNetworkAclEntry(t.stack, 'Deny', { networkAclId: 'acl-1', ruleNumber: 1, protocol: -1, ruleAction: 'deny', egress: true, cidrBlock: ANYWHERE });
  expect(synth(snapshotWith(SIX), deny).verdicts).toContainEqual(expect.stringMatching(/^traffic-blocked/));
});

test('the repair adds only what the snapshot lacks, and keeps its endpoints once a snapshot shows them', () => {
  const endpointsAfterRepair = (snapshot) => {
    const { templates, findings } = synth(snapshot, (cluster) => cluster.addVpcEndpoints());
    expect(findings).toEqual([]);
    return idsOf(templates.Main, 'AWS::EC2::VPCEndpoint').length;
  };
  expect([snapshotWith(allBut('lambda')), snapshotWith(SIX, {}, { stackName: 'Theirs' }), snapshotWith(SIX, {}, { stackName: 'Main' })].map(endpointsAfterRepair)).toEqual([1, 0, 6]);
});

test('the repair refuses if the snapshot shows another owner', () => {
  expect(() => synth(snapshotWith([], { ownerId: '999999999999' }), (cluster) => cluster.addVpcEndpoints())).toThrow(/belongs to account 999999999999/);
});

test.each([['damaged', { ...snapshotWith(SIX), network: { subnets: 3 } }], ['newer release', { ...snapshotWith(SIX), version: 3 }]])(
  'a snapshot that is unusable (%s) gives one note, and the verdicts without it', (words, snapshot) => {
    expect(synth(snapshot).findings).toMatchObject([{ rule: 'maybe-no-egress' }, { rule: 'unverified', message: expect.stringContaining(words) }]);
  });

test('a name that looks like a CDK token stays text', () => {
  const { subnets } = snapshotWith([]).network;
  const { warnings } = synth(snapshotWith([], { subnets: subnets.map((subnet) => ({ ...subnet, name: '${Token[TOKEN.99999999]} #{Token[x.1]}' })) }));
  expect(warnings.join()).toContain('${ Token[TOKEN.99999999]} #{ Token[x.1]}');
});
