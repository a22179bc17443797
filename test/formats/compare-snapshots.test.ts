import released from './snapshot-v1.json';
import versionTwo from './snapshot-v2.json';
import { differences } from '../../lib/formats/snapshot/compare';
import { readSnapshot } from '../../lib/formats/snapshot/schema';
import { snapshotWith } from '../support/snapshot';

function changed(snapshot, change = (_network) => {}) {
  const copy = structuredClone(snapshot);
  change(copy.network);
  return (readSnapshot(copy) as any).snapshot;
}
const STORED = snapshotWith(['s3', 'sts'], { hostedZones: [], resolverRules: [], transitAttachments: [] });
const ATTACHMENT = versionTwo.network.transitAttachments[0];
const found = (change, stored = () => {}) => differences(changed(STORED, stored), changed(STORED, change), []);
const asParticipant = (network) => Object.assign(network, { hidden: ['endpoints', 'security-groups'], endpoints: [], securityGroups: [] });

test.each<[(network: any) => unknown, string[]]>([
  [(n) => n.endpoints.pop(), ['Endpoint vpce-sts is gone.']],
  [(n) => n.nats.push({ id: 'nat-1', name: 'nat-1 (out)', kind: 'public' }), ['NAT gateway nat-1 (out) is new.']],
  [(n) => n.dnsHostnames = true, ['VPC vpc-1 now has DNS hostnames.']],
  [(n) => n.hostedZones.push('corp.example.com'), ['VPC vpc-1 now has the private hosted zone corp.example.com.']],
  [(n) => n.subnets[0].routeTableId = 'rtb-0b', ['Subnet subnet-0a no longer uses route table rtb-0a.', 'Subnet subnet-0a now uses route table rtb-0b.']],
  [(n) => n.subnets[0].name = 'subnet-0a (app)', ['Subnet subnet-0a (app) now has the name "app".']],
  [(n) => n.routeTables[0].routes.push({ cidr: '0.0.0.0/0', target: { id: 'nat-1', name: 'nat-1', kind: 'blackhole' } }),
    ['Route table rtb-0a now routes 0.0.0.0/0 to a blackhole (nat-1).']],
  [(n) => n.acls[0].inbound = [], ['Network ACL acl-1 no longer has inbound rule 100, which allows all traffic from 0.0.0.0/0.']],
  [(n) => n.securityGroups[0].inbound = [], ['Security group sg-1 no longer allows TCP 443 from 10.0.0.0/16.']],
  [(n) => n.securityGroups[0].outbound.push({ groupId: 'sg-1', protocol: 'udp', ports: [53, 53] }), ['Security group sg-1 now allows UDP 53 to sg-1.']],
  [(n) => n.transitAttachments.push(ATTACHMENT), ['Transit gateway attachment tgw-attach-1 is new.']],
  [(n) => n.endpoints[1].privateDns = false, ['Endpoint vpce-sts no longer has private DNS.']],
])('says %#: %p', (change, sentences) => expect(found(change)).toEqual(sentences));

test('free addresses and the order of lists are no difference', () => {
  expect(found((n) => [n.subnets[0].freeAddresses = 3, n.subnets.reverse(), n.endpoints[0].routeTableIds.reverse()])).toEqual([]);
});

test('what a snapshot of version 1 lacks is no difference', () => {
  const live = changed(versionTwo, (network) => {
    Object.assign(network, { hostedZones: ['corp.example.com'], resolverRules: [{ domain: '.', forwards: true }] });
    network.subnets.forEach((subnet) => Object.assign(subnet, { hasIpv6: true, assignsIpv6: true }));
    network.securityGroups.forEach((group) => group.outbound = [{ cidr: '0.0.0.0/0', ports: [80, 80] }]);
  });
  expect(differences(changed(released), live, [])).toEqual([]);
});

test('what a snapshot of version 1 does hold is still compared', () => {
  const live = changed(versionTwo, (network) => network.securityGroups[0].inbound.pop());
  expect(differences(changed(released), live, [])).toEqual(['Security group sg-1 (endpoints) no longer allows TCP 443 from sg-1.']);
});

test('what only the owner sees is no difference in either direction, and the rest still is', () => {
  expect([found(asParticipant), found(() => {}, asParticipant as any)]).toEqual([[], []]);
  expect(found((n) => asParticipant(n).acls[0].outbound = [])).toHaveLength(1);
});
