// CDK prints the user's file and line only for a warning that is on a CloudFormation resource.
import { Annotations, CfnResource } from 'aws-cdk-lib';
import * as eks from 'aws-cdk-lib/aws-eks';
import { report } from '../../lib/cli/report';
import { TestApp } from '../support/app';
import { spoke } from '../support/spoke';
import { isolated, laterStack, nodeCluster } from '../support/stock';

function warningsIn(t: TestApp) {
  t.synth();
  return t.app.node.findAll().flatMap((construct) => construct.node.metadata
    .filter(({ type, data }) => type === 'aws:cdk:warning' && data.includes('[ack: eks-preflight::'))
    .map(({ data }) => ({ path: construct.node.path, isResource: CfnResource.isCfnResource(construct), message: data })));
}

/** Two manifests that do not wait for their namespace, which is in a later stack. */
function withEarlyObjects(t: TestApp) {
  const cluster = t.cluster();
  const object = (kind: string) => ({ apiVersion: 'v1', kind, metadata: { name: 'team', namespace: 'team' } });
  const objects = [cluster.addManifest('Settings', object('ConfigMap')), new eks.KubernetesManifest(t.stack, 'Keys', { cluster, manifest: [object('Secret')] })];
  new eks.KubernetesManifest(laterStack(t), 'Team', { cluster, manifest: [object('Namespace')] });
  return objects;
}

test('a warning about the network is on the cluster\'s resource, once, and its metadata stays on the cluster', () => {
  const t = new TestApp();
  const cluster = t.privateCluster([]);
  t.app.synth();
  t.app.synth({ force: true });
  expect(warningsIn(t)).toMatchObject([{ path: 'Main/Cluster/Resource/Resource/Default', isResource: true }]);
  expect(cluster.node.metadata.filter(({ type }) => type === 'eks-preflight:finding')).toHaveLength(1);
});

test.each<[string, (cluster) => any]>([
  ['the App', (cluster) => cluster.node.root],
  ['the cluster', (cluster) => cluster],
  ['the resource that would carry it', (cluster) => cluster.node.findChild('Resource').node.findChild('Resource').node.defaultChild],
])('it can be acknowledged on %s, for the checks at deploy too', (_, scopeOf) => {
  const t = new TestApp();
  Annotations.of(scopeOf(t.privateCluster([]))).acknowledgeWarning('eks-preflight::no-egress');
  expect(warningsIn(t)).toEqual([]);
  expect(JSON.stringify(t.synth().templates.Main)).toContain('"Acknowledged":["no-egress"]');
});

test('a part of it can be acknowledged on the resource of a stock cluster', () => {
  const t = new TestApp();
  const { node } = nodeCluster(t, isolated(t, ['ecr.api', 'ecr.dkr', 's3']));
  t.acknowledge(node.defaultChild as any, 'eks-preflight::no-egress[ec2]');
  expect(warningsIn(t)).toEqual([]);
});

test('a warning about several resources moves to one that does not acknowledge it, and then names its cluster', () => {
  const warningsWith = (acknowledging: number) => {
    const t = new TestApp();
    withEarlyObjects(t).slice(0, acknowledging).forEach((object) => t.acknowledge(object, 'eks-preflight::wrong-order'));
    return warningsIn(t).map(({ path, message }) => [path, message.includes('This is about the cluster Main/Cluster.')]);
  };
  expect([0, 1, 2].map(warningsWith)).toEqual([[['Main/Cluster/manifest-Settings/Resource/Default', false]], [['Main/Keys/Resource/Default', true]], []]);
});

describe('a note', () => {
  afterEach(() => [jest.restoreAllMocks(), delete process.env.CDK_CLI_VERSION]);

  test.each([[true, true, 1], [true, false, 0], [false, true, 0]])('under the CLI (%s) with a validation report (%s) is printed %i times by us', (isCli, hasReport, times) => {
    const [warn] = (['warn', 'error'] as const).map((name) => jest.spyOn(console, name).mockImplementation(() => {}));
    if (isCli) process.env.CDK_CLI_VERSION = '2';
    const t = new TestApp({ context: { '@aws-cdk/core:annotationsInValidationReport': hasReport } });
    Annotations.of(t.cluster(spoke(t).props)).addWarningV2('other', 'Another warning');
    t.app.synth();
    expect(warn.mock.calls.filter(([line]) => /^\[Info at \/Main\/Cluster\] The checks could not follow/.test(line))).toHaveLength(times as number);
  });
});

test.each(['no-egress', 'no-egress[sts]'])('report gives the reason for which %s is acknowledged', (id) => {
  const t = new TestApp();
  t.acknowledge(t.privateCluster([]), `eks-preflight::${id}`);
  const show = (format) => report(t.app.synth().directory, { format, coloured: false }).output;
  for (const format of ['text', 'markdown']) expect(show(format).match(/Acknowledged, with the reason: The test accepts it/g)).toHaveLength(1);
  expect(JSON.parse(show('json')).clusters[0].findings.filter(({ acknowledged }) => acknowledged)).toMatchObject([{ reason: 'The test accepts it' }]);
});
