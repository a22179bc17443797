// `report` must not let a cluster or a path pass as checked when it was not.
import { Aspects, NestedStack, Stage } from 'aws-cdk-lib';
import * as eks from 'aws-cdk-lib/aws-eks';
import { BUNDLE, runNode } from './command';
import { ClusterChecks } from '../../lib';
import { Format, report } from '../../lib/cli/report';
import * as checks from '../../lib/synth/check-cluster';
import { TestApp } from '../support/app';
import { spoke } from '../support/spoke';
import { manifest, ROLE } from '../support/stock';

const stock = (t, scope) => new eks.FargateCluster(scope, 'Stock', t.clusterProps(scope));
const raw = (scope) => new eks.CfnCluster(scope, 'Raw', { roleArn: ROLE, resourcesVpcConfig: { subnetIds: ['subnet-1', 'subnet-2'] } });

function reportOn(build, context = {}) {
  const t = new TestApp({ context });
  build(t);
  const { directory } = t.app.synth();
  const show = (format: Format, strict = false) => report(directory, { format, coloured: false, strict });
  return { directory, show, json: () => JSON.parse(show('json').output), exitCodes: () => [false, true].map((strict) => show('text', strict).exitCode) };
}

afterEach(() => jest.restoreAllMocks());

test('a sound cluster passes --strict', () => {
  const { json, exitCodes } = reportOn((t) => t.cluster());
  expect(json()).toMatchObject({ clusters: [{ notChecked: [], ruledOut: [] }], uncheckedClusters: [] });
  expect(exitCodes()).toEqual([0, 0]);
});

test.each([{}, { 'aws:cdk:enable-path-metadata': true }])('every cluster that has no checks is named, with the context %j', async (context) => {
  const { directory, show, json, exitCodes } = reportOn((t) => {
    t.cluster();
    stock(t, t.newStack('Other'));
    for (const id of ['One', 'Two']) raw(new NestedStack(t.stack, id));
    raw(t.newStack('Deep', new Stage(t.app, 'Prod')));
  }, context);
  const paths = ['Main/One/Raw', 'Main/Two/Raw', 'Other/Stock', 'Prod/Deep/Raw'];
  expect(json().uncheckedClusters).toEqual(paths.map((cluster) => ({ cluster, reason: expect.stringContaining('ClusterChecks') })));
  for (const format of ['text', 'markdown'] as const) expect(show(format).output.match(/\S+(?= was not checked)/g)).toEqual(paths);
  expect(show('text').output).toContain('1 cluster, 0 warnings. Not checked: 4 more clusters.');
  expect(exitCodes()).toEqual([0, 1]);
  expect(await runNode(BUNDLE, ['report', '.', '--strict'], directory)).toMatchObject({ code: 1, stderr: expect.stringContaining('--strict fails') });
});

test('without the metadata that leads to a construct, a cluster is named by its logical ID', () => {
  const { json } = reportOn((t) => [t.cluster(), raw(t.newStack('Other'))], { 'aws:cdk:disable-logicalId-metadata': true });
  expect(json().uncheckedClusters).toMatchObject([{ cluster: 'Other/Raw' }]);
});

test('a cluster whose checks crashed is named once', () => {
  jest.spyOn(checks, 'checkCluster').mockImplementation(() => { throw new Error('boom'); });
  const { json, exitCodes } = reportOn((t) => t.cluster());
  expect(json().uncheckedClusters).toEqual([{ cluster: 'Main/Cluster', reason: expect.stringContaining('crashed') }]);
  expect(exitCodes()).toEqual([0, 1]);
});

test('a cluster that its condition leaves out is not named', () => {
  const { exitCodes } = reportOn((t) => {
    Aspects.of(t.app).add(new ClusterChecks());
    t.cluster();
    t.makeOptional(raw(t.stack));
  });
  expect(exitCodes()).toEqual([0, 0]);
});

test('an assembly with only such clusters cannot be reported on, and the error names them', () => {
  expect(reportOn((t) => stock(t, t.stack)).json).toThrow('these have no checks: Main/Stock.');
});

test('an unknown path is given once', () => {
  const { show } = reportOn((t) => t.cluster(spoke(t).props));
  for (const format of ['text', 'markdown'] as const) {
    expect(show(format).output.replace(/```mermaid[^]*?```/, '').replace(/\s+/g, ' ').match(/may forward the traffic/g)).toHaveLength(1);
  }
});

test('what was not checked of a cluster fails only --strict', () => {
  const { json, show, exitCodes } = reportOn((t) => manifest(t.cluster(), 'NodeClass'));
  expect(json().clusters[0].notChecked).toEqual([expect.stringContaining('NodeClass')]);
  expect(show('markdown').output).toMatch(/### unverified \(info\)\n\n```text\nThe subnets/);
  expect(exitCodes()).toEqual([0, 1]);
});
