// The configuration values of an add-on are JSON or YAML, and the deployment may fill in any part of them.
import { CfnParameter, Fn } from 'aws-cdk-lib';
import * as yaml from '../../lib/util/yaml';
import { TestApp } from '../support/app';
import { addon, BATCH_TAINT, isolated, NODE_SERVICES, nodeCluster, ROLE } from '../support/stock';
import { noted, sound, twins } from '../support/twins';

const STRANDED = ['coredns-unschedulable'];
const UNREAD = /cannot read all the configuration values of add-on coredns/;
const UNPLACED = /Whether anything can run CoreDNS/;

const parameter = (t: TestApp, props = {}) => new CfnParameter(t.stack, 'Given', props).valueAsString;
const onTaintedNodes = (t: TestApp, configurationValues?: string) =>
  addon(t, nodeCluster(t, {}, { taints: [BATCH_TAINT] }), 'coredns', { configurationValues });

afterEach(() => jest.restoreAllMocks());

describe('on tainted nodes', () => {
  const PAIRS = {
    'no replicas': ['replicaCount: 3\n', 'replicaCount: 0\n'],
    'a toleration': ['tolerations:\n- key: other\n  operator: Exists', 'tolerations:\n- key: batch\n  operator: Exists'],
    'a toleration in a comment': ['# tolerations: [{operator: Exists}]', '{tolerations: [{operator: Exists}]}'],
    'tolerations of something else': ['other:\n  tolerations:\n  - operator: Exists', '---\r\ntolerations:\r\n- operator: Exists\r\n'],
    'empty fields': ['tolerations:', 'tolerations:\n- key:\n  effect:\n  operator: Exists\n  tolerationSeconds: 60'],
    'an alias': ['all: &all [{operator: Exists}]', 'all: &all [{operator: Exists}]\ntolerations: *all'],
  };
  for (const [name, [faulty, good]] of Object.entries(PAIRS)) {
    twins(`YAML with ${name}`, STRANDED, (t, broken) => onTaintedNodes(t, broken ? faulty : good));
  }
  twins('the default of a parameter', STRANDED, (t, broken) => onTaintedNodes(t, parameter(t, { default: `replicaCount: ${broken ? 2 : 0}` })));
  twins('JSON in which a setting that does not matter is unknown', STRANDED, (t, broken) =>
    onTaintedNodes(t, `{"corefile":"a \\" b","autoScaling":{"maxReplicas":${parameter(t)}},"replicaCount":${broken ? 2 : 0}}`));
  twins('YAML in which a setting that does not matter is unknown', STRANDED, (t, broken) =>
    onTaintedNodes(t, `resources:\n  limits:\n    memory: ${parameter(t)}\nreplicaCount: ${broken ? 2 : 0}`));

  const UNKNOWNS: Record<string, [RegExp, (given: string) => string]> = {
    'all of the text': [UNREAD, (given) => given],
    'the replicas in JSON': [UNREAD, (given) => `{"replicaCount":${given}}`],
    'the replicas in YAML': [UNREAD, (given) => `replicaCount: ${given}`],
    'more members in JSON': [UNREAD, (given) => `{"autoScaling":1${given}}`],
    'more lines in YAML': [UNREAD, (given) => `replicaCount: 2\n${given}`],
    'the name of a setting': [UNREAD, (given) => `${given}: []`],
    'the tolerations': [UNPLACED, (given) => `{"tolerations":${given}}`],
    'one toleration': [UNPLACED, (given) => `tolerations:\n- ${given}`],
    'the key of a toleration': [UNPLACED, (given) => `tolerations:\n- key: ${given}\n  operator: Exists`],
  };
  for (const [name, [pattern, valuesWith]] of Object.entries(UNKNOWNS)) {
    noted(`a parameter for ${name}`, pattern, (t) => onTaintedNodes(t, valuesWith(parameter(t))));
  }
  noted('a dynamic reference', UNREAD, (t) => onTaintedNodes(t, '{{resolve:ssm:/coredns}}'));
  noted('an import from another app', UNREAD, (t) => onTaintedNodes(t, Fn.importValue('coredns')));
  noted('a value that YAML reads as a boolean', UNPLACED, (t) => onTaintedNodes(t, 'tolerations:\n- key: batch\n  value: true'));
  for (const text of ['tolerations: [', 'a: &a [*a]', '- 1']) noted(`the text "${text}"`, UNREAD, (t) => onTaintedNodes(t, text));
});

noted('a compute type that may keep CoreDNS off Fargate', UNREAD, (t) =>
  addon(t, t.cluster(), 'coredns', { configurationValues: `computeType: ${parameter(t)}` }));

sound('a compute type in the text of the Corefile', (t) =>
  addon(t, t.cluster(), 'coredns', { configurationValues: 'corefile: |\n  computeType: ec2\n' }));

twins('a proxy in a comment', ['no-egress sts'], (t, broken) => addon(t, nodeCluster(t, isolated(t, NODE_SERVICES)), 'aws-ebs-csi-driver', {
  serviceAccountRoleArn: ROLE, configurationValues: `${broken ? '# ' : ''}proxy: {https_proxy: "http://10.0.0.9:3128"}`,
}), { twinIsUnverified: true });

noted('a chart that may have no replicas', /pods of chart "shop"/, (t) => t.cluster().addHelmChart('Shop', {
  chart: 'shop', namespace: 'shop', wait: true, values: { replicaCount: new CfnParameter(t.stack, 'Replicas', { type: 'Number' }).valueAsNumber },
}));

test.each<[string, number, (t: TestApp) => string | undefined]>([
  ['absent', 0, () => undefined],
  ['JSON', 0, () => '{"replicaCount":2}'],
  ['JSON with an unknown number', 0, (t) => `{"replicaCount":${parameter(t)}}`],
  ['unknown', 0, (t) => parameter(t)],
  ['YAML', 1, () => 'replicaCount: 2'],
])('for values that are %s, the YAML parser runs %d times', (_, times, valuesOf) => {
  const readYaml = jest.spyOn(yaml, 'readYaml');
  const t = new TestApp();
  onTaintedNodes(t, valuesOf(t));
  t.synth();
  expect(readYaml).toHaveBeenCalledTimes(times);
});
