// Kubernetes objects that do not wait for their namespace, or for the ALB controller.
import { CfnCondition, CfnParameter, CfnResource, Fn } from 'aws-cdk-lib';
import * as eks from 'aws-cdk-lib/aws-eks';
import { fixes } from '../support/fixes';
import { addon, laterStack } from '../support/stock';
import { sound, twins } from '../support/twins';

const WRONG = ['wrong-order'];
const NAMESPACE = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'team' } };
const inTeam = (kind = 'ConfigMap') => ({ apiVersion: 'v1', kind, metadata: { name: 'one', namespace: 'team' } });
const CHART = { chart: 'raw', repository: 'https://charts.example.com', namespace: 'team' };

describe('a namespace', () => {
  fixes('a service account', /addDependency/, (t, says) => {
    const cluster = t.cluster();
    const [namespace, account] = [cluster.addManifest('Team', NAMESPACE), cluster.addServiceAccount('Clerk', { name: 'clerk', namespace: 'team' })];
    if (says(/on Cluster\/Clerk, call node.addDependency\(\) with Cluster\/manifest-Team$/)) account.node.addDependency(namespace);
  });
  fixes('a namespace that waits for its object', /remove what makes/, (t, says) => {
    const cluster = t.cluster();
    const [namespace, object] = [cluster.addManifest('Team', NAMESPACE), cluster.addManifest('Settings', inTeam())];
    if (!says(/remove what makes/)) namespace.node.addDependency(object);
    if (says(/call node.addDependency/)) object.node.addDependency(namespace);
  });
  fixes('a namespace that comes last in its manifest', /first/, (t, says) =>
    t.cluster().addManifest('All', ...says(/put the Namespace first/) ? [NAMESPACE, inTeam()] : [inTeam(), NAMESPACE]));
  fixes('a namespace that only a later chart makes', /add a new KubernetesManifest/, (t, says) => {
    const cluster = t.cluster();
    const [object, chart] = [cluster.addManifest('Settings', inTeam()), cluster.addHelmChart('App', CHART)];
    chart.node.addDependency(object);
    const namespace = says(/add a new KubernetesManifest for the namespace team/) && new eks.KubernetesManifest(t.stack, 'Team', { cluster, manifest: [NAMESPACE], overwrite: true });
    if (says(/call node.addDependency/)) [object, chart].forEach(({ node }) => node.addDependency(namespace!));
  });

  twins('a chart that does not create its namespace', WRONG, (t, broken) => {
    const cluster = t.cluster();
    cluster.addManifest('Team', NAMESPACE);
    cluster.addHelmChart('App', { ...CHART, createNamespace: !broken });
  });
  twins('a kind that has a namespace', WRONG, (t, broken) => {
    const cluster = t.cluster();
    cluster.addManifest('Team', NAMESPACE);
    cluster.addManifest('Other', ...(broken ? ['Secret'] : ['PersistentVolume', 'ClusterIssuer']).map(inTeam));
  });
  twins('a namespace in a later stack', WRONG, (t, broken) => {
    const cluster = t.cluster();
    const [first, then] = broken ? [inTeam(), NAMESPACE] : [NAMESPACE, inTeam()];
    cluster.addManifest('First', first);
    new eks.KubernetesManifest(laterStack(t), 'Then', { cluster, manifest: [then] });
  });
  sound('an object that waits for the chart which makes the namespace', (t) => {
    const cluster = t.cluster();
    cluster.addManifest('Settings', inTeam()).node.addDependency(cluster.addHelmChart('App', CHART));
  });
  sound('an object that waits for an add-on, which may make the namespace before a chart does', (t) => {
    const cluster = t.cluster();
    cluster.addHelmChart('App', CHART);
    cluster.addManifest('Settings', inTeam()).node.addDependency(addon(t, cluster, 'team-agent'));
  });
  sound('a namespace that a condition may leave out', (t) => {
    const cluster = t.cluster();
    const expression = Fn.conditionEquals(new CfnParameter(t.stack, 'IsNew').valueAsString, 'yes');
    const resource: any = cluster.addManifest('Team', NAMESPACE).node.findAll().find(CfnResource.isCfnResource);
    resource.cfnOptions.condition = new CfnCondition(t.stack, 'MakesIt', { expression });
    cluster.addManifest('Settings', inTeam());
  });
  sound('a namespace that the app does not make', (t) => t.cluster().addManifest('Settings', inTeam()));
});

describe('the ALB controller', () => {
  const withController = (t) => t.cluster({ albController: { version: eks.AlbControllerVersion.V2_8_2 } });
  const service = (annotations, spec = {}) => ({ apiVersion: 'v1', kind: 'Service', metadata: { name: 'web', annotations }, spec: { type: 'LoadBalancer', ...spec } });
  const ingress = (ingressClassName) => ({ apiVersion: 'networking.k8s.io/v1', kind: 'Ingress', metadata: { name: 'web' }, spec: { ingressClassName } });

  fixes('an Ingress', /cluster.albController/, (t, says) => {
    const cluster = withController(t);
    const object = cluster.addManifest('Web', ingress('alb'));
    if (says(/cluster.albController/)) object.node.addDependency(cluster.albController);
  });

  for (const [name, object, twin] of [
    ['a kind of its own', { apiVersion: 'elbv2.k8s.aws/v1beta1', kind: 'IngressClassParams', metadata: { name: 'web' } }, ingress('nginx')],
    ['a Service with its annotation', service({ 'service.beta.kubernetes.io/aws-load-balancer-type': 'external' }), service({})],
    ['a Service of its class', service({}, { loadBalancerClass: 'service.k8s.aws/nlb' }), service({}, { type: 'ClusterIP' })],
  ] as const) twins(name, WRONG, (t, broken) => withController(t).addManifest('Web', broken ? object : twin));

  sound('an Ingress in an app that does not install it', (t) => t.cluster().addManifest('Web', ingress('alb')));
});
