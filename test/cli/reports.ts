// Cluster reports as synth records them, for a small VPC and for one with hostile names.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ClusterReport, PathReport, REPORT_METADATA } from '../../lib/formats/report/model';

export const path = (subnet: string, destination: string, verdict: PathReport['verdict'], hops: PathReport['hops'], reason?: string): PathReport =>
  ({ subnet, destination, port: 443, callers: ['Fargate pods'], verdict, hops, reason });

export const WARNING: ClusterReport['findings'][number] =
  { rule: 'no-egress', level: 'warning', message: 'Subnet db cannot reach sts.\nFix: add a NAT.', subnets: ['db'], services: ['sts'], acknowledged: false };

export const SMALL: ClusterReport = {
  version: 1,
  cluster: 'App/Cluster',
  vpc: 'vpc-1',
  snapshotTakenAt: '2026-03-01T09:30:15Z',
  subnets: [{ name: 'app', range: '10.0.0.0/24', zone: 'eu-west-1a', routeTable: 'rtb-1' }, { name: 'db' }, { name: 'hub' }],
  insidePaths: [],
  paths: [
    path('app', 'sts', 'open', [{ kind: 'nat', name: 'nat-1' }, { kind: 'internet-gateway', name: 'igw-1' }]),
    path('app', 's3', 'open', [{ kind: 'endpoint', name: 'vpce-1' }]),
    path('db', 's3', 'open', [{ kind: 'endpoint', name: 'vpce-1' }]),
    path('db', 'sts', 'blocked', [], 'there is no route'),
    path('hub', 'sts', 'unknown', [{ kind: 'transit', name: 'tgw-1' }], 'it may filter'),
  ],
  findings: [WARNING],
  notChecked: [],
};

const ENDS = { callerSubnets: ['app'], hostSubnets: ['db'] };

export const INSIDE: ClusterReport['insidePaths'] = [
  { destination: 'kubelet', protocol: 'tcp', port: 10250, callers: ['the control plane'], hosts: ['Nodes'], ...ENDS, verdict: 'open' },
  ...(['udp', 'tcp'] as const).map((protocol) => ({
    destination: 'coredns',
    protocol,
    port: 53,
    callers: ['Batch'],
    hosts: ['Nodes'],
    ...ENDS,
    verdict: 'blocked' as const,
    reason: 'no rule allows it',
    stoppedBy: { kind: 'security-group' as const, name: 'sg-1', afterHops: 0 },
  })),
];

export const HOSTILE_NAME = '"]-->x|a\\|b [l](http://e.example) <img src=x> `c` ``` *d* $$e$$ #9829; fa:fa-car %%{f}%% @team \x1b[31m\x9b\r\u202e';

export const HOSTILE: ClusterReport = {
  version: 1,
  cluster: HOSTILE_NAME,
  vpc: HOSTILE_NAME,
  subnets: [{ name: HOSTILE_NAME, range: HOSTILE_NAME, zone: HOSTILE_NAME, routeTable: HOSTILE_NAME }],
  paths: [{
    ...path(HOSTILE_NAME, HOSTILE_NAME, 'blocked', [{ kind: 'nat', name: HOSTILE_NAME }], `${HOSTILE_NAME}\nend`),
    stoppedBy: { kind: 'network-acl', name: HOSTILE_NAME, afterHops: 1 },
  }],
  insidePaths: [{ ...INSIDE[0], destination: HOSTILE_NAME, callers: [HOSTILE_NAME], hosts: [HOSTILE_NAME], verdict: 'unknown', reason: HOSTILE_NAME }],
  findings: [{ ...WARNING, message: `${HOSTILE_NAME}\n\`\`\`\n# Heading` }],
  notChecked: [],
};

export const recorded = (report: ClusterReport) => ({ [`/${report.cluster}`]: [{ type: REPORT_METADATA, data: JSON.stringify(report) }] });

/** An assembly of one stack, with its metadata inside the manifest. */
export function writeAssembly(directory: string, metadata: object, manifest: object = {}) {
  mkdirSync(directory, { recursive: true });
  const artifacts = { App: { type: 'aws:cloudformation:stack', metadata } };
  writeFileSync(join(directory, 'manifest.json'), JSON.stringify({ version: '99.0.0', artifacts, ...manifest }));
}
