import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import versionTwo from './snapshot-v2.json';
import { toNetwork } from '../../lib/aws/to-network';
import { assess } from '../../lib/cluster/assessment';
import { findingsOf } from '../../lib/findings';
import { recordOf } from '../../lib/findings/render';
import { makeSnapshot, readSnapshot, snapshotKey } from '../../lib/formats/snapshot/schema';
import { DESCRIBE_ACTIONS } from '../../lib/formats/steps/describe-actions';
import { CLUSTER_GROUP } from '../../lib/formats/steps/properties';
import { Direction, Network, Traffic } from '../../lib/network/model';
import { tcp, udp } from '../../lib/network/ports';
import { admittedByGroups, clusterGroup } from '../../lib/network/security-groups';
import { Topology } from '../../lib/network/topology';
import { fargateCluster, REGION } from '../aws/cluster';
import { DESCRIPTION } from '../aws/description';

/** Users have committed files like this one. Never edit it: add another for a new version. */
const versionOne = () => JSON.parse(readFileSync(join(__dirname, 'snapshot-v1.json'), 'utf8'));

const BY_PORT = { outboundByPort: [{ cidr: '0.0.0.0/0', ports: [80, 80] }] };

const recordsOf = (network: Network) =>
  findingsOf(assess(fargateCluster(['subnet-a', 'subnet-b']), { ...network, securityGroups: [...network.securityGroups, clusterGroup(CLUSTER_GROUP)] }))
    .map((finding) => recordOf(finding));

function edited(path: string, value: unknown) {
  const snapshot = versionOne();
  const keys = path.split('.');
  keys.slice(0, -1).reduce((parent, key) => parent[key], snapshot)[keys.at(-1)!] = value;
  return snapshot;
}

const pathsOf = (value: unknown): string[] => (typeof value === 'object' && value
  ? Object.entries(value).flatMap(([key, item]) => [key, ...pathsOf(item).map((path) => `${key}.${path}`)])
  : []);

test('the key names the region and the VPC', () => {
  expect(snapshotKey('eu-west-1', 'vpc-1')).toBe('eks-preflight:vpc:region=eu-west-1:vpc-id=vpc-1');
});

test('the manual lists the permissions that a snapshot needs', () => {
  expect(readFileSync(join(__dirname, '..', '..', 'docs', 'cli.md'), 'utf8').match(/^ec2:\w+$/gm)).toEqual(DESCRIBE_ACTIONS);
});

test('a snapshot of version 1 loads whole, and gives its verdicts', () => {
  const { snapshot } = readSnapshot(versionOne()) as any;
  const stored = versionOne();
  const onTcp = (rules) => rules.map((rule) => ({ ports: [443, 443], ...rule, protocol: 'tcp' }));
  const withTcpRules = (lists) => ({ ...lists, inbound: onTcp(lists.inbound), outbound: onTcp(lists.outbound), listsOnly: expect.anything() });
  const { acls, securityGroups } = stored.network;
  const network = { ...stored.network, acls: acls.map(withTcpRules), securityGroups: securityGroups.map(withTcpRules) };
  expect(snapshot).toEqual({ ...stored, network });
  expect(recordsOf(snapshot.network).filter(({ level }) => level === 'warning'))
    .toMatchObject([{ rule: 'no-egress', subnets: ['subnet-b'], services: ['ecr.api', 'ecr.dkr', 'eks', 'lambda'] }]);
});

test.each<[string, object, Direction, Traffic, string]>([
  ['443 that it does not allow', {}, 'outbound', tcp(443), 'closed'],
  ['443 that it allows', {}, 'inbound', tcp(443), 'open'],
  ['another inbound port', {}, 'inbound', tcp(10250), 'unknown'],
  ['UDP on 443', {}, 'inbound', udp(443), 'unknown'],
  ['another outbound port', {}, 'outbound', tcp(80), 'unknown'],
  ['a port that outboundByPort allows', BY_PORT, 'outbound', tcp(80), 'open'],
  ['a port that outboundByPort lacks', BY_PORT, 'outbound', tcp(81), 'closed'],
  ['UDP beside outboundByPort', BY_PORT, 'outbound', udp(80), 'unknown'],
])('in a security group of version 1, %s is as it was stored', (_, more, direction, traffic, expected) => {
  const stored = versionOne();
  Object.assign(stored.network.securityGroups[0], more);
  const { certain, possible } = admittedByGroups(Topology.of((readSnapshot(stored) as any).snapshot.network), ['sg-1'], direction, [], traffic);
  expect(['closed', 'unknown', 'open'][Number(possible.length > 0) + Number(certain.length > 0)]).toBe(expected);
});

test('a snapshot of version 2 loads whole', () => {
  expect(readSnapshot(versionTwo)).toEqual({ snapshot: versionTwo });
});

test('a snapshot holds all that the reader saw, but a count of free addresses only where it is low', () => {
  const network = toNetwork(DESCRIPTION);
  const stored = JSON.parse(JSON.stringify(makeSnapshot(network, REGION, new Date('2026-03-01T09:30:15.123Z'))));
  const subnets = network.subnets.map((subnet) => ({ ...subnet, freeAddresses: subnet.id === 'subnet-b' ? 9 : undefined }));
  expect(readSnapshot(stored)).toEqual({ snapshot: { version: 2, takenAt: '2026-03-01T09:30:15Z', region: REGION, network: { ...network, subnets } } });
});

test('a snapshot from a newer release is told from a damaged one', () => {
  expect(readSnapshot({ version: 3, anything: true })).toEqual({ problem: expect.stringMatching(/^is from a newer release.*format 3/) });
});

test.each([null, 'text', 7, undefined])('%j is not a snapshot', (value) => {
  expect(readSnapshot(value)).toEqual({ problem: 'is damaged: it is not a JSON object' });
});

test.each([
  ['version', '1'], ['takenAt', 'yesterday'], ['network.subnets', undefined], ['network.hidden.0', 'moon'],
  ['network.cidrs.0', '10.0.0.0'], ['network.subnets.0.cidr', '10.0.0.0/33'], ['network.subnets.0.cidr', '::/0'],
  ['network.acls.0.inbound.0.ports', [443, 80]], ['network.acls.0.inbound.0.ports.1', 65536], ['network.acls.0.inbound.0.ports.0', 0.5],
  ['network.nats.0.publicIps.0', '198.51.100'], ['network.routeTables.0.routes.0.target.kind', 'wormhole'],
])('damage at %s (%j) is named', (path, value) => {
  expect(readSnapshot(edited(path, value))).toEqual({ problem: `is damaged at ${path}` });
});

test('a name stays text, in a terminal and to CDK', () => {
  expect(readSnapshot(edited('network.name', '\x1b[2J ${Token[TOKEN.1]}'))).toMatchObject({ snapshot: { network: { name: '\\u001b[2J ${ Token[TOKEN.1]}' } } });
});

test('no edit that still loads crashes the engine', () => {
  const likely = [undefined, [], '', '0.0.0.0/0', '10.0.0.5/8', '010.0.0.0/8', '1.2.3.4', 'subnet-a', 'nat-1', 'nat', 'rtb-a', '__proto__', '(*[', 0, true, false];
  let loaded = 0;
  fc.assert(fc.property(fc.constantFrom(...pathsOf(versionOne())), fc.oneof(fc.constantFrom<unknown>(...likely), fc.jsonValue()), (path, value) => {
    const result = readSnapshot(edited(path, value));
    if ('snapshot' in result) {
      loaded++;
      recordsOf(result.snapshot.network);
    }
  }), { seed: 1, numRuns: 2_000 });
  expect(loaded).toBeGreaterThan(200);
});
