// Cluster reports as synth records them, for a small VPC and for one with hostile names.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ClusterReport, PathReport, REPORT_METADATA } from '../../lib/formats/report/model';

export const path = (subnet: string, destination: string, verdict: PathReport['verdict'], hops: PathReport['hops'], reason?: string): PathReport =>
  ({ subnet, destination, callers: ['Fargate pods'], verdict, hops, reason });

export const WARNING: ClusterReport['findings'][number] =
  { rule: 'no-egress', level: 'warning', message: 'Subnet db cannot reach sts.\nFix: add a NAT.', subnets: ['db'], services: ['sts'], acknowledged: false };

export const SMALL: ClusterReport = {
  version: 1,
  cluster: 'App/Cluster',
  vpc: 'vpc-1',
  snapshotTakenAt: '2026-03-01T09:30:15Z',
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

export const HOSTILE_NAME = '"]-->x|a\\|b [l](http://e.example) <img src=x> `c` ``` *d* $$e$$ #9829; fa:fa-car %%{f}%% @team \x1b[31m\x9b\r\u202e';

export const HOSTILE: ClusterReport = {
  version: 1,
  cluster: HOSTILE_NAME,
  vpc: HOSTILE_NAME,
  paths: [path(HOSTILE_NAME, HOSTILE_NAME, 'blocked', [{ kind: 'nat', name: HOSTILE_NAME }], `${HOSTILE_NAME}\nend`)],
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
