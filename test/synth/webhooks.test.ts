// The ports on which the control plane calls the pods of known charts and add-ons.
import { CfnParameter } from 'aws-cdk-lib';
import { TestApp } from '../support/app';
import { admit, chart, DNS, KUBELET, ownNodes, withStockNodes } from '../support/inside';
import { addon, bareCluster, BATCH_TAINT } from '../support/stock';
import { noted, sound, twins } from '../support/twins';

function portsCalled(install: (t: TestApp, cluster) => unknown) {
  const t = new TestApp();
  install(t, withStockNodes(t));
  return t.synth().reports[0].insidePaths.filter(({ destination }) => !['kubelet', 'coredns'].includes(destination)).map(({ port }) => port ?? 'unknown');
}

test.each<[string, object, object, unknown[]]>([
  ['aws-load-balancer-controller', {}, {}, [9443]],
  ['aws-load-balancer-controller', { webhookBindPort: '9444' }, {}, [9444]],
  ['aws-load-balancer-controller', { replicaCount: 0 }, {}, []],
  ['cert-manager', {}, {}, [10250]],
  ['cert-manager', { webhook: { securePort: 10260, config: { securePort: 10261 } } }, {}, [10261]],
  ['cert-manager', {}, { repository: 'https://charts.bitnami.com/bitnami' }, ['unknown']],
  ['metrics-server', {}, {}, [10250]],
  ['metrics-server', {}, { version: '3.10.0' }, [10250]],
  ['metrics-server', {}, { version: '3.9.0' }, [4443]],
  ['metrics-server', {}, { version: '^3.8.0' }, ['unknown']],
  ['metrics-server', {}, { version: '7.4.0' }, ['unknown']],
  ['metrics-server', {}, { repository: 'https://charts.bitnami.com/bitnami' }, ['unknown']],
  ['metrics-server', { args: ['--secure-port=4443'] }, {}, ['unknown']],
  ['metrics-server', { apiService: { create: false } }, {}, []],
  ['karpenter', {}, { version: 'v0.32.1' }, [8443]],
  ['karpenter', {}, { version: '0.37.0' }, []],
  ['karpenter', {}, { version: '0.36.5' }, ['unknown']],
  ['karpenter', { webhook: { port: 8444 } }, { version: '1.0.0' }, [8444]],
  ['karpenter', { webhook: { enabled: false } }, { version: '1.0.0' }, []],
  ['karpenter', { webhook: { enabled: true } }, { version: '1.1.0' }, []],
  ['karpenter', {}, {}, []],
  ['istiod', {}, {}, [15017]],
  ['mesh', {}, { repository: 'oci://registry.example.com/charts/istiod' }, [15017]],
  ['prometheus-adapter', {}, {}, [6443]],
  ['shop', {}, {}, []],
])('chart %s with %j and %j is called on %j', (name, values, props, ports) =>
  expect(portsCalled((_, cluster) => chart(cluster, name, values, props))).toEqual(ports));

test.each([['', 10251], ['containerPort: 10255', 10255]])('the metrics-server add-on with %j is called on %i', (configurationValues, port) =>
  expect(portsCalled((t, cluster) => addon(t, cluster, 'metrics-server', { configurationValues }))).toEqual([port]));

describe('a closed port', () => {
  const MOVED = { webhook: { securePort: 10260 } };

  twins('under the only nodes', ['traffic-blocked'], (t, broken) => {
    const cluster = bareCluster(t);
    ownNodes(t, cluster, { fromCluster: broken ? [KUBELET] : [KUBELET, 'tcp 10260'] });
    chart(cluster, 'cert-manager', MOVED);
  });

  function besideOpenNodes(t, groupProps, values) {
    const cluster = withStockNodes(t);
    admit(cluster.clusterSecurityGroup, ownNodes(t, cluster, { fromCluster: [KUBELET, ...DNS], ...groupProps }), ...DNS);
    chart(cluster, 'cert-manager', { webhook: { ...MOVED.webhook, ...values } });
  }
  noted('under nodes that a global selector may leave out', /cannot tell on which hosts/, (t) => {
    const cluster = withStockNodes(t);
    admit(cluster.clusterSecurityGroup, ownNodes(t, cluster, { fromCluster: [KUBELET, ...DNS] }), ...DNS);
    chart(cluster, 'cert-manager', { ...MOVED, global: { nodeSelector: { role: 'system' } } });
  });
  twins('under nodes whose taint the webhook tolerates', ['traffic-blocked'], (t, broken) =>
    besideOpenNodes(t, { taints: [BATCH_TAINT] }, { tolerations: broken ? [{ operator: 'Exists' }] : [] }));
  noted('under nodes that a selector may leave out', /cannot tell on which hosts/, (t) => besideOpenNodes(t, {}, { nodeSelector: { role: 'system' } }));

  const withUnknownPort = (t, cluster) => chart(cluster, 'aws-load-balancer-controller', { webhookBindPort: new CfnParameter(t.stack, 'Port').valueAsString });
  noted('that may be the one which a parameter gives', /cannot tell which port/, (t) => {
    const cluster = bareCluster(t);
    ownNodes(t, cluster);
    withUnknownPort(t, cluster);
  });
  sound('is none in a stock cluster, whatever the parameter', (t) => withUnknownPort(t, withStockNodes(t)));
});

describe('under another CNI', () => {
  const withCilium = (values) => (t) => {
    const cluster = withStockNodes(t);
    chart(cluster, 'cilium');
    chart(cluster, 'aws-load-balancer-controller', values);
  };
  noted('a webhook', /overlay/, withCilium({}));
  sound('a webhook in its node\'s network', withCilium({ hostNetwork: true }));
});

describe('the port of the kubelet', () => {
  const FAILING = ['webhook-failing'];
  twins('for cert-manager on Fargate', FAILING, (t, broken) => chart(t.cluster(), 'cert-manager', broken ? {} : { webhook: { securePort: 10260 } }));
  twins('for the metrics-server chart on Fargate', FAILING, (t, broken) => chart(t.cluster(), 'metrics-server', {}, { version: broken ? '3.12.0' : '3.8.2' }));
  sound('is not that of the metrics-server add-on', (t) => addon(t, t.cluster(), 'metrics-server'));

  twins('in a node\'s network', FAILING, (t, broken) => chart(withStockNodes(t), 'cert-manager', { webhook: { hostNetwork: broken } }));

  twins('in a profile that selects the webhook by a label', FAILING, (t, broken) => {
    const cluster = withStockNodes(t);
    cluster.addFargateProfile('Some', { selectors: [{ namespace: 'certificates', labels: { app: broken ? 'webhook' : 'cainjector' } }] });
    chart(cluster, 'cert-manager', {}, { namespace: 'certificates' });
  });

  noted('for a chart of an unknown version on Fargate', /Whether the kubelet has the port/, (t) => chart(t.cluster(), 'metrics-server', {}, { version: '>=3' }));
});
