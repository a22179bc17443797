import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { App, NestedStack, Stack, Stage } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import stringWidth from 'string-width';
import { BUNDLE, Environment, ROOT, runNode } from './command';
import { expectProblem, scratchFolder } from './fixtures';
import { HOSTILE, HOSTILE_NAME, INSIDE, path, recorded, SMALL, WARNING, writeAssembly } from './reports';
import { Format, report } from '../../lib/cli/report';
import { FINDING_METADATA, recordOf } from '../../lib/findings/render';
import { unreachedCluster } from '../../lib/findings/unreached-cluster';
import { ClusterReport, REPORT_METADATA } from '../../lib/formats/report/model';

const at = scratchFolder();

function show(cluster: ClusterReport, format: Format) {
  writeAssembly(at(), recorded(cluster));
  return report(at(), { format, coloured: false }).output;
}

const diagramOf = (cluster: ClusterReport) => /```mermaid\n([^]*?)\n```\n/.exec(show(cluster, 'markdown'))![1];

describe('the formats', () => {
  test('text has the table, its paths, the findings and a summary', () => {
    expect(show(SMALL, 'text')).toBe(`Cluster App/Cluster
VPC: vpc-1, from a snapshot of 2026-03-01T09:30:15Z

Subnet  s3        sts
app     open [1]  open [2]
db      open [1]  blocked [3]
hub     -         unknown [4]

[1]  via endpoint vpce-1
[2]  via NAT nat-1, then internet gateway igw-1
[3]  there is no route
[4]  via transit tgw-1: it may filter

no-egress (warning)
  Subnet db cannot reach sts.
  Fix: add a NAT.

1 cluster, 1 warning.
`);
  });

  test('a cell shows each outcome where callers fare differently, and says whose it is', () => {
    const paths = [{ ...path('app', 'sts', 'blocked', [], 'a group drops it'), callers: ['the cluster handler'] }, SMALL.paths[0]];
    expect(show({ ...SMALL, paths }, 'text')).toMatch(/blocked \[1\], open \[2\]\n\n\[1\] {2}for the cluster handler: a group drops it\n\[2\] {2}for Fargate pods: via NAT/);
  });

  test('the API and a proxy are named once', () => {
    const paths = [path('a', 'kubernetes-api', 'open', [{ kind: 'api', name: 'the API' }]), path('a', 's3', 'unknown', [{ kind: 'proxy', name: 'a proxy' }])];
    expect(show({ ...SMALL, paths }, 'text')).toContain('[1]  via the cluster\'s private endpoint\n[2]  via a proxy\n');
  });

  test('columns stay in line beside wide characters', () => {
    expect(show({ ...SMALL, paths: [path('生产环境', 's3', 'open', []), path('abc', 's3', 'open', [])] }, 'text')).toContain('生产环境  open [1]\nabc       open [1]');
  });

  test('the table fits 80 columns, however many destinations and however long the names, and loses no text', () => {
    const destinations = [...'abcdefghijk'].map((name) => `service-${name}`).concat(`${'long.'.repeat(20)}example.com`);
    const paths = ['生产环境'.repeat(12), 'app'].flatMap((subnet) => destinations.map((name) => path(subnet, name, 'blocked', [], 'there is no route '.repeat(9))));
    const text = show({ ...SMALL, paths, findings: [] }, 'text');
    expect(text.split('\n').filter((line) => stringWidth(line) > 80)).toEqual([]);
    expect([text.match(/blocked \[1\]/g)!.length, text.match(/service-\w/g)!.length, text.replace(/\s/g, '').match(/long\./g)!.length]).toEqual([24, 11, 20]);
  });

  test('a cluster with nothing in the VPC has no table and no diagram', () => {
    expect(show({ ...SMALL, paths: [], findings: [] }, 'markdown')).toMatch(/Z\n\nNo findings.\n$/);
    expect(show({ ...SMALL, paths: [], findings: [] }, 'text')).toMatch(/Z\n\nNo findings.\n\n1 cluster, 0 warnings.\n$/);
  });

  test('Markdown has the table, its paths and the findings', () => {
    const markdown = show(SMALL, 'markdown');
    expect(markdown).toContain('| Subnet | s3 | sts |\n| --- | --- | --- |\n| app | open [1] | open [2] |\n| db | open [1] | **blocked** [3] |');
    expect(markdown).toContain('\n3. blocked: there is no route\n');
    expect(markdown).toContain('### no-egress (warning)\n\n```text\nSubnet db cannot reach sts.\nFix: add a NAT.\n```');
  });

  test('the paths inside the cluster have a table of their own', () => {
    const cluster = { ...SMALL, insidePaths: INSIDE };
    expect(show(cluster, 'text')).toContain(`Inside the cluster
open     TCP 10250  the control plane to kubelet on Nodes
blocked  UDP 53     Batch to coredns on Nodes: no rule allows it
`);
    expect(show(cluster, 'markdown')).toContain('| Batch to coredns on Nodes: no rule allows it | UDP 53 | **blocked** |');
  });

  test('a path inside the cluster that an ACL stops has the ranges of its ends', () => {
    const insidePaths = [{ ...INSIDE[1], stoppedBy: { kind: 'network-acl' as const, name: 'acl-1', afterHops: 0 } }];
    expect(show({ ...SMALL, insidePaths }, 'markdown')).toContain('| Batch in 10.0.0.0/24 to coredns on Nodes in db: ');
  });

  function edgesOf(diagram: string) {
    const plain = (text: string) => text.replace(/<\/?b>/g, '').replaceAll('<br>', '/');
    const labels = new Map([...diagram.matchAll(/^ {2}(n\d+)[([]"(.*)"/gm)].map(([, id, label]) => [id, label]));
    return [...diagram.matchAll(/^ {2}(n\d+) (-.*) (n\d+)$/gm)].map(([, from, arrow, to]) => plain(`${labels.get(from)} ${arrow} ${labels.get(to)}`));
  }

  test('the diagram shows where each subnet is, follows each path and marks where it breaks', () => {
    const diagram = diagramOf({ ...SMALL, insidePaths: INSIDE });
    const app = 'app/10.0.0.0/24, eu-west-1a/route table rtb-1';
    expect(edgesOf(diagram)).toEqual([
      `${app} -->|"TCP 443"| sts`, 'sts --> NAT/nat-1', 'NAT/nat-1 --> internet gateway/igw-1', `${app} -->|"TCP 443"| s3`, 's3 --> endpoints/vpce-1',
      'db -->|"TCP 443"| s3', 'db -->|"TCP 443"| sts', 'sts --x ✗ blocked/there is no route',
      'hub -->|"TCP 443"| sts', 'sts --> transit/tgw-1', 'transit/tgw-1 -.-> ? unknown/it may filter',
      'the control plane -->|"TCP 10250"| kubelet/on Nodes',
      'Batch -->|"UDP 53/TCP 53"| coredns/on Nodes', 'coredns/on Nodes --x ✗ security group/no rule allows it',
    ]);
    expect(diagram).toContain('linkStyle 7,13 stroke:#cf222e');
  });

  test('the diagram does not lead an open path through the box of a blocked one', () => {
    const insidePaths = [INSIDE[1], { ...INSIDE[1], callers: ['Other'], verdict: 'open' as const, reason: undefined, stoppedBy: undefined }];
    expect(diagramOf({ ...SMALL, insidePaths }).match(/<b>coredns/g)).toHaveLength(2);
  });

  test('the diagram ends a path at the filter that stops it, and not after the hops behind that', () => {
    const stoppedBy = { kind: 'network-acl' as const, name: 'acl-1', afterHops: 1 };
    const paths = [{ ...SMALL.paths[0], verdict: 'blocked' as const, reason: 'it drops replies', stoppedBy }];
    expect(edgesOf(diagramOf({ ...SMALL, paths })).slice(1)).toEqual(['sts --> NAT/nat-1', 'NAT/nat-1 --x ✗ network ACL/it drops replies']);
  });

  test('the diagram of a large VPC stays within Mermaid\'s limits, and shows what is broken first', () => {
    const paths = Array.from({ length: 200 }, (_, index) => ['ecr.api', 'eks', 's3', 'sts'].map((service) => index < 199
      ? path(`subnet-${index} (${'long '.repeat(50)})`, service, 'open', [{ kind: 'nat', name: `nat-${index}` }])
      : path('the last', service, 'blocked', [], 'there is no route'))).flat();
    const diagram = diagramOf({ ...SMALL, paths });
    expect(diagram).toMatch(/the last[^]*there is no route[^]*188 more subnets/);
    expect(diagram.length).toBeLessThan(50_000);
    expect(diagram.match(/ --/g)!.length).toBeLessThan(500);
  });

  test('subnets that fare alike share a box', () => {
    expect(diagramOf({ ...SMALL, paths: [...'abcdefgh'].map((name) => path(name, 's3', 'open', [])) })).toContain('<b>d</b><br><b>e</b><br>and 3 more"]');
  });

  test('JSON has the documented shape', () => {
    const documented = /<!-- report.json -->\n```json\n([^]*?)```/.exec(readFileSync(join(ROOT, 'docs', 'cli.md'), 'utf8'))![1];
    const { clusters: [cluster], findings: [{ construct, acknowledged, ...finding }] } = JSON.parse(documented);
    writeAssembly(at(), { ...recorded({ version: 1, ...cluster }), [`/${construct}`]: [{ type: FINDING_METADATA, data: finding }] });
    expect(JSON.parse(report(at(), { format: 'json', coloured: false }).output)).toEqual(JSON.parse(documented));
  });
});

describe('hostile names', () => {
  test.each<Format>(['text', 'markdown', 'json'])('send no control character to a terminal in %s', (format) => {
    expect(show(HOSTILE, format).replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
  });

  test('come back whole from JSON', () => {
    expect(JSON.parse(show(HOSTILE, 'json')).clusters[0].paths).toEqual(HOSTILE.paths);
  });

  test('make no cell, markup, link or mention in Markdown, and do not close a fence', () => {
    const markdown = show(HOSTILE, 'markdown');
    const row = markdown.split('\n').find((line) => line.includes('**blocked**'))!;
    const [, name, ...rest] = row.replace(/\\./g, '').split('|');
    expect(rest).toEqual([' **blocked** [1] ', '']);
    expect(name.replace('@<!-- -->', '')).not.toMatch(/[[\]<>`*$#@]|:\/\//);
    expect(markdown).toMatch(/\n````text\n.*\n```\n# Heading\n````\n$/);
  });

  test.each([
    ['direction TB', 'direction#32;TB'], ['1. one', '#8288;1. one'], ['a *b* _c d_e', 'a #42;#8202;b#42;#8202; #95;#8202;c d#95;e'],
    ['a$$', 'a#36;#8288;#36;#8288;'], ['fa:fa-car', 'fa#58;#8288;fa-car'],
  ])('such as %j are no syntax to Mermaid', (name, label) => {
    expect(diagramOf({ ...SMALL, paths: [path(name, 's3', 'open', [])] })).toContain(`["<b>${label}</b>"]`);
  });

  test('are only letters and entity codes in the diagram', () => {
    const labels = [...diagramOf(HOSTILE).matchAll(/"(.*)"/g)].map(([, label]) => label.replace(/<\/?br?>|#\d+;|[✗?ˋ]/g, ''));
    expect(labels).toHaveLength(9);
    expect(labels.join('')).toMatch(/^[\w ,./()…-]+$/);
  });
});

describe('the assembly', () => {
  test('is read through stages and nested stacks, as CDK writes it', () => {
    const app = new App({ outdir: at() });
    const stack = new Stack(app, 'Top');
    for (const scope of [stack, new NestedStack(stack, 'Nested'), new Stack(new Stage(new Stage(app, 'Prod'), 'Eu'), 'Deep')]) {
      const cluster = new Construct(scope, 'Cluster');
      cluster.node.addMetadata(REPORT_METADATA, JSON.stringify({ ...SMALL, cluster: cluster.node.path }));
      cluster.node.addMetadata(FINDING_METADATA, WARNING);
    }
    stack.node.addMetadata(FINDING_METADATA, recordOf(unreachedCluster('Test/Stack/Cluster', 'Test')));
    app.synth();
    expect(JSON.parse(report(at(), { format: 'json', coloured: false }).output)).toMatchObject({
      clusters: ['Prod/Eu/Deep/Cluster', 'Top/Cluster', 'Top/Nested/Cluster'].map((cluster) => ({ cluster })),
      findings: [{ construct: 'Top', rule: 'not-checked', acknowledged: false }],
    });
  });

  test.each([
    ['a warning', recorded(SMALL), 1],
    ['no finding', recorded({ ...SMALL, findings: [] }), 0],
    ['an acknowledged warning', recorded({ ...SMALL, findings: [{ ...WARNING, acknowledged: true }] }), 0],
    ['a note', recorded({ ...SMALL, findings: [{ ...WARNING, rule: 'unverified', level: 'info' }] }), 0],
    ['a cluster that was not checked', { '/Top': [{ type: FINDING_METADATA, data: recordOf(unreachedCluster('Test/Stack/Cluster', 'Test')) }] }, 1],
  ])('with %s is shown, and has its exit code', (_, metadata, exitCode) => {
    writeAssembly(at(), metadata);
    expect(report(at(), { format: 'text', coloured: false })).toEqual({ exitCode, output: expect.stringMatching(/\((warning|acknowledged|info)\)|No findings/) });
  });

  test.each<[string, object, object, RegExp]>([
    ['has no checked cluster', {}, {}, /holds no cluster that was checked\. Use VerifiedFargateCluster/],
    ['still waits for a VPC lookup', recorded(SMALL), { missing: [{ provider: 'vpc-provider' }] }, /before its lookups had run \(vpc-provider\)/],
    ['still waits for any other lookup', recorded(SMALL), { missing: [{ provider: 'ssm' }] }, /before its lookups had run \(ssm\)/],
    ['is from a newer release', recorded({ ...SMALL, version: 2 }), {}, /App\/Cluster is from another release/],
    ['says nothing of the paths inside the cluster', recorded({ ...SMALL, insidePaths: undefined } as any), {}, /from another release.*Run cdk synth again/],
    ['has a damaged report', recorded({ ...SMALL, paths: [{}] } as any), {}, /is damaged at paths.0.subnet\. Run cdk synth again/],
    ['has a report that is nested too deeply', { '/C': [{ type: REPORT_METADATA, data: '['.repeat(501) }] }, {}, /report of C is nested deeper than the limit/],
    ['has another program\'s manifest', {}, { version: undefined }, /manifest.json is damaged at version/],
    ['has lost a file', {}, { artifacts: { App: { type: 'stack', additionalMetadataFile: 'App.metadata.json' } } }, /There is no .*App.metadata.json/],
    ['holds itself as a stage', {}, { artifacts: { Loop: { type: 'cdk:cloud-assembly', properties: { directoryName: '.' } } } }, /is damaged at .*directoryName/],
  ])('that %s is refused', (_, metadata, manifest, message) => {
    writeAssembly(at(), metadata, manifest);
    expect(() => report(at(), { format: 'text', coloured: false })).toThrow(message);
  });
});

describe('the bundled command', () => {
  const run = (args: string[], environment?: Environment) => runNode(BUNDLE, args, at(), environment);

  test('reads cdk.out by default, and colours only when asked and allowed', async () => {
    writeAssembly(at('cdk.out'), recorded(SMALL));
    const plain = await run(['report'], { CI: 'true' });
    expect(plain).toEqual({ code: 1, stdout: report(at('cdk.out'), { format: 'text', coloured: false }).output, stderr: '' });
    expect((await run(['report'], { FORCE_COLOR: '1' })).stdout).toContain('\x1b[31mblocked [3]');
    expect(await run(['report'], { FORCE_COLOR: '1', NO_COLOR: '1' })).toEqual(plain);
  });

  test('writes all of a long report to a pipe', async () => {
    const clusters = Array.from({ length: 300 }, (_, index) => recorded({ ...SMALL, cluster: `C${index}`, findings: [] }));
    writeAssembly(at('out'), Object.assign({}, ...clusters));
    const { code, stdout } = await run(['report', 'out', '--format', 'json']);
    expect([code, JSON.parse(stdout).clusters.length]).toEqual([0, 300]);
  });

  test('names a folder that is missing, a manifest that is cut short and a format that it lacks', async () => {
    expectProblem(await run(['report']), /^error: There is no cdk.out.manifest.json\. Run cdk synth first/);
    expectProblem(await run(['report', HOSTILE_NAME]), /\\u001b\[31m/);
    writeFileSync(at('manifest.json'), '{"version":');
    expectProblem(await run(['report', '.']), /^error: manifest.json is not JSON.*Run cdk synth again/);
    expectProblem(await run(['report', '--format', 'html']), /^error: .*Allowed choices are text, markdown, json/);
  });

  test.each(['manifest.json', 'App.metadata.json'])('names the limit when %s is nested too deeply', async (name) => {
    writeAssembly(at(), {}, { artifacts: { App: { type: 'stack', additionalMetadataFile: 'App.metadata.json' } } });
    writeFileSync(at(name), '['.repeat(1e5));
    expectProblem(await run(['report', '.']), new RegExp(`^error: ${name} is nested deeper than the limit of 500 levels`));
  });

  test('has help and a version', async () => {
    expect(await run(['--help'])).toMatchObject({ code: 0, stdout: expect.stringMatching(/snapshot[^]*report/) });
    expect(await run(['--version'])).toMatchObject({ code: 0, stdout: `${JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')).version}\n` });
    expect(await run([])).toMatchObject({ code: 2, stderr: expect.stringContaining('Usage:') });
  });
});
