import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { toNetwork } from '../../lib/aws/to-network';
import { assess } from '../../lib/cluster/assessment';
import { findingsOf } from '../../lib/findings';
import { recordOf } from '../../lib/findings/render';
import { makeSnapshot, readSnapshot, snapshotKey } from '../../lib/formats/snapshot/schema';
import { DESCRIBE_ACTIONS } from '../../lib/formats/steps/describe-actions';
import { CLUSTER_GROUP } from '../../lib/formats/steps/properties';
import { Network } from '../../lib/network/model';
import { clusterGroup } from '../../lib/network/security-groups';
import { fargateCluster, REGION } from '../aws/cluster';
import { DESCRIPTION } from '../aws/description';

/** Users have committed files like this one. Never edit it: add another for a new version. */
const versionOne = () => JSON.parse(readFileSync(join(__dirname, 'snapshot-v1.json'), 'utf8'));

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
  const result = readSnapshot(versionOne());
  expect(result).toEqual({ snapshot: versionOne() });
  expect(recordsOf((result as any).snapshot.network).filter(({ level }) => level === 'warning'))
    .toMatchObject([{ rule: 'no-egress', subnets: ['subnet-b'], services: ['ecr.api', 'ecr.dkr', 'eks', 'lambda'] }]);
});

test('a snapshot holds all that the reader saw, but a count of free addresses only where it is low', () => {
  const network = toNetwork(DESCRIPTION);
  const stored = JSON.parse(JSON.stringify(makeSnapshot(network, REGION, new Date('2026-03-01T09:30:15.123Z'))));
  const subnets = network.subnets.map((subnet) => ({ ...subnet, freeAddresses: subnet.id === 'subnet-b' ? 9 : undefined }));
  expect(readSnapshot(stored)).toEqual({ snapshot: { version: 1, takenAt: '2026-03-01T09:30:15Z', region: REGION, network: { ...network, subnets } } });
});

test('a snapshot from a newer release is told from a damaged one', () => {
  expect(readSnapshot({ version: 2, anything: true })).toEqual({ problem: expect.stringMatching(/^is from a newer release.*format 2/) });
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
