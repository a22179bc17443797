import { CfnParameter } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import { allBut, ANYWHERE, DATA, SIX } from '../support/app';
import { sound, twins, unknown } from '../support/twins';

/** A rule is [direction, action, cidr, from, to], in the order of its number. */
function protect(t, vpc, subnetGroupName, rules) {
  const acl = new ec2.NetworkAcl(t.stack, 'Acl', { vpc, subnetSelection: { subnetGroupName } });
  rules.forEach(([direction, action, cidr, from, to], i) => acl.addEntry(`Rule${i}`, {
    ruleNumber: 100 + i,
    direction: direction === 'in' ? ec2.TrafficDirection.INGRESS : ec2.TrafficDirection.EGRESS,
    ruleAction: action,
    cidr: ec2.AclCidr.ipv4(cidr),
    traffic: from === undefined ? ec2.AclTraffic.allTraffic() : ec2.AclTraffic.tcpPortRange(from, to),
  }));
}

const behindNat = (t, group, rules) => protect(t, t.cluster({ vpc: t.vpc(['edge', 'work']) }).vpc, group, rules);
const OPEN = [['in', 'allow', ANYWHERE], ['out', 'allow', ANYWHERE]];
const LOCAL = [['in', 'allow', '10.0.0.0/16'], ['out', 'allow', '10.0.0.0/16']];
const ALL = [`traffic-blocked ${SIX.join(' ')}`];

twins('an ACL with no rules', [...ALL, 'unverified'], (t, broken) => behindNat(t, 'work', broken ? [] : OPEN));
twins('a deny before the allow', [...ALL, 'unverified'], (t, broken) => {
  const deny = ['out', 'deny', ANYWHERE, 443, 443];
  behindNat(t, 'work', broken ? [deny, ...OPEN] : [...OPEN, deny]);
});
twins('no return ports', ALL, (t, broken) => behindNat(t, 'work', [...LOCAL, ['out', 'allow', ANYWHERE, 443, 443], ['in', 'allow', ANYWHERE, ...broken ? [443, 443] : [1024, 65535]]]));
twins('only the return ports of Linux, which Lambda exceeds', ['traffic-blocked eks lambda s3 sts'], (t, broken) =>
  behindNat(t, 'work', [...LOCAL, ['out', 'allow', ANYWHERE], ['in', 'allow', ANYWHERE, broken ? 32768 : 1024, 65535]]));
twins('a deny of over 1% of the return ports', ['traffic-blocked eks lambda s3 sts', 'unverified'], (t, broken) => behindNat(t, 'work', [['in', 'deny', ANYWHERE, 3000, broken ? 3645 : 3644], ...OPEN]));
twins('the NAT\'s subnet does not admit the caller', [...ALL, 'unverified'], (t, broken) => behindNat(t, 'edge', [['in', 'deny', broken ? '10.0.0.0/16' : '10.1.0.0/16', 443, 443], ...OPEN]));
twins('the NAT\'s subnet does not admit replies', ALL, (t, broken) =>
  behindNat(t, 'edge', [...LOCAL, ['out', 'allow', ANYWHERE], ['in', 'allow', ANYWHERE, broken ? 32768 : 1024, 65535]]));
twins('only local traffic, though S3 keeps its public addresses behind a gateway', ['traffic-blocked s3'], (t, broken) =>
  protect(t, t.privateCluster(SIX).vpc, 'data', broken ? LOCAL : OPEN));
twins('the endpoint\'s subnet does not admit the caller', ['traffic-blocked eks'], (t, broken) => {
  const vpc = t.vpc(['edge', 'data']);
  t.endpoints(vpc, allBut('eks'));
  t.endpoints(vpc, ['eks'], { subnets: { subnetGroupName: 'edge' } });
  t.cluster({ vpc, vpcSubnets: DATA });
  protect(t, vpc, 'edge', broken ? [['out', 'allow', ANYWHERE]] : LOCAL);
});

sound('ordinary hardening', (t) => behindNat(t, 'work', [['in', 'deny', ANYWHERE, 3389, 3389], ['out', 'deny', '8.8.8.0/24'], ...OPEN]));
unknown('an ACL that allows some public ranges', (t) => behindNat(t, 'work', [...LOCAL, ['out', 'allow', '52.0.0.0/8'], ['in', 'allow', '52.0.0.0/8']]));
unknown('an ACL with a range that is a parameter', (t) => behindNat(t, 'work', [['out', 'allow', new CfnParameter(t.stack, 'Range').valueAsString]]));
