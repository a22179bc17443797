// Whether the pods of charts and add-ons can start, and can reach what they need.
import { CfnParameter } from 'aws-cdk-lib';
import * as eks from 'aws-cdk-lib/aws-eks';
import { Asset } from 'aws-cdk-lib/aws-s3-assets';
import { allBut, DATA, SIX } from '../support/app';
import { addon, bareCluster, BATCH_TAINT, isolated, KARPENTER, MIRROR, NODE_SERVICES, nodeCluster, ROLE } from '../support/stock';
import { noted, sound, twins, unknown } from '../support/twins';

const STUCK = ['pods-cannot-start'];
const ALB = { albController: { version: eks.AlbControllerVersion.V2_8_2 } };
const install = (cluster, props) => cluster.addHelmChart('Shop', { chart: 'shop', repository: 'https://charts.example.com', namespace: 'shop', wait: true, ...props });

describe('a chart that waits', () => {
  twins('in a namespace that no profile selects', STUCK, (t, broken) => install(t.cluster(), { namespace: broken ? 'shop' : 'default' }));
  twins('unlike one that does not', STUCK, (t, broken) => install(t.cluster(), { wait: broken }));
  twins('because it is atomic', STUCK, (t, broken) => install(t.cluster(), { wait: false, atomic: broken }));
  twins('for pods, unlike a chart of CRDs', STUCK, (t, broken) => install(t.cluster(), { chart: broken ? 'operator' : 'operator-crds' }));
  twins('for at least one replica', STUCK, (t, broken) => install(t.cluster(), { values: { replicaCount: broken ? 1 : 0 } }));
  twins('in the namespace that its values choose', STUCK, (t, broken) => install(t.cluster(), { values: { namespaceOverride: broken ? '' : 'default' } }));
  twins('for nodes that wait for it', STUCK, (t, broken) => {
    const cluster = bareCluster(t);
    const [nodes, chart] = [cluster.addNodegroupCapacity('Nodes'), install(cluster, {})];
    (broken ? nodes : chart).node.addDependency(broken ? chart : nodes);
  });
  twins('for Karpenter, which cannot launch its own first node', [...STUCK, 'unverified'], (t, broken) =>
    t.cluster().addHelmChart('Karpenter', { ...KARPENTER, namespace: broken ? 'karpenter' : 'kube-system', wait: true }), { twinIsUnverified: true });
  twins('for an image that its values name', ['needs-internet'], (t, broken) => install(t.privateCluster(SIX), {
    repository: `oci://${MIRROR}/shop`, namespace: 'default', values: { image: { repository: `${broken ? 'quay.io' : MIRROR}/shop` } },
  }));
  sound('an image to which the chart may add a registry', (t) => install(t.privateCluster(SIX), {
    repository: `oci://${MIRROR}/shop`, namespace: 'default', values: { image: { registry: MIRROR, repository: 'quay.io/shop' } },
  }));
  for (const [id, release] of [['karpenter', undefined], ['Autoscaler', 'karpenter']]) {
    noted(`nodes from the asset ${id}`, /Karpenter launches/, (t) => {
      const cluster = t.cluster();
      cluster.addHelmChart(id as string, { release, namespace: 'kube-system', chartAsset: new Asset(t.stack, 'Chart', { path: __dirname }) });
      install(cluster, {});
    });
  }
  noted('a selector with labels', /pods of chart "shop"/, (t) => {
    const cluster = t.cluster();
    cluster.addFargateProfile('Shop', { selectors: [{ namespace: 'shop', labels: { tier: 'web' } }] });
    install(cluster, {});
  });
  noted('tainted nodes', /pods of chart "shop"/, (t) => {
    const cluster = t.cluster();
    cluster.addNodegroupCapacity('Nodes', { taints: [BATCH_TAINT] });
    install(cluster, {});
  });
});

describe('the ALB controller', () => {
  const selecting = (labels) => ({ defaultProfile: { selectors: [{ namespace: 'kube-system', labels: { 'k8s-app': 'kube-dns' } }, { namespace: 'kube-system', labels }] } });
  const mirrored = (t, values) => t.privateCluster([...SIX, 'ec2', 'elasticloadbalancing'])
    .addHelmChart('Alb', { chart: 'aws-load-balancer-controller', namespace: 'kube-system', repository: `oci://${MIRROR}/alb`, values });

  twins('under selectors that miss it', STUCK, (t, broken) =>
    t.cluster({ ...ALB, ...selecting({ 'app.kubernetes.io/name': broken ? 'alb' : 'aws-load-balancer-controller' }) }));
  twins('on nodes that only CoreDNS tolerates', STUCK, (t, broken) =>
    bareCluster(t, ALB).addNodegroupCapacity('Nodes', { taints: broken ? [{ ...BATCH_TAINT, key: 'CriticalAddonsOnly' }] : [] }));
  for (const [region, suffix] of [['cn-north-1', 'com.cn'], ['us-gov-west-1', 'com']]) {
    twins(`in ${region}`, STUCK, (t, broken) => {
      const repository = broken ? undefined : `111122223333.dkr.ecr.${region}.amazonaws.${suffix}/alb`;
      bareCluster(t, { albController: { ...ALB.albController, repository } }).addNodegroupCapacity('Nodes');
    }, { region });
  }
  sound('in a stack with no region', (t) => t.cluster(ALB), { region: null });
  twins('with its default image', ['needs-internet'], (t, broken) => mirrored(t, broken ? { image: { tag: 'v2' } } : { image: { repository: `${MIRROR}/alb` } }));
  unknown('with an image that is a parameter', (t) => mirrored(t, { image: { repository: new CfnParameter(t.stack, 'Image').valueAsString } }));
});

describe('Karpenter', () => {
  const NEEDED = [...SIX, 'ec2', 'ssm'];
  const mirrored = (cluster, values = {}) => cluster.addHelmChart('Karpenter', {
    chart: 'karpenter', namespace: 'kube-system', repository: `oci://${MIRROR}/karpenter`, values: { controller: { image: { repository: `${MIRROR}/controller` } }, ...values },
  });
  const needs = (name, verdict, build) => twins(name, [verdict, 'unverified'], build, { twinIsUnverified: true });

  needs('needs EC2 and SSM', 'no-egress ec2 ssm', (t, broken) => mirrored(t.privateCluster(broken ? SIX : NEEDED)));
  needs('needs SQS for a queue', 'no-egress sqs', (t, broken) => mirrored(t.privateCluster(NEEDED), { settings: { interruptionQueue: broken ? 'events' : '' } }));
  needs('pulls from ECR Public by default', 'needs-internet', (t, broken) => mirrored(t.privateCluster(NEEDED), broken ? { controller: {} } : {}));
  needs('pulls its image without the proxy of its pod', 'needs-internet', (t, broken) =>
    mirrored(t.privateCluster(NEEDED), { env: [{ name: 'HTTPS_PROXY', value: 'http://10.0.0.9:3128' }], ...broken && { controller: {} } }));
  needs('asks EKS for the endpoint of the API unless it is told', 'no-egress eks', (t, broken) => {
    const vpc = t.vpc(['edge', 'work', 'data']);
    t.endpoints(vpc, NEEDED.filter((service) => service !== 'eks'));
    const cluster = bareCluster(t, { vpc });
    cluster.addNodegroupCapacity('Nodes', { subnets: DATA[0] });
    mirrored(cluster, { settings: { clusterEndpoint: broken ? undefined : cluster.clusterEndpoint } });
  });
});

describe('an add-on', () => {
  const disks = (t, services, props) => addon(t, nodeCluster(t, isolated(t, [...NODE_SERVICES, ...services])), 'aws-ebs-csi-driver', props);
  twins('with IRSA', ['no-egress sts'], (t, broken) => disks(t, broken ? ['eks-auth'] : ['sts'], { serviceAccountRoleArn: ROLE }));
  twins('with Pod Identity', ['no-egress eks-auth'], (t, broken) =>
    disks(t, broken ? ['sts'] : ['eks-auth'], { podIdentityAssociations: [{ roleArn: ROLE, serviceAccount: 'disks' }] }));
  noted('on tainted nodes', /pods of add-on metrics-server/, (t) =>
    addon(t, nodeCluster(t, {}, { taints: [{ ...BATCH_TAINT, key: 'CriticalAddonsOnly' }] }), 'metrics-server'));
  sound('with neither', (t) => disks(t, [], {}));
  sound('with Pod Identity on Fargate, which has no agent to call it', (t) =>
    addon(t, t.privateCluster(allBut()), 'adot', { podIdentityAssociations: [{ roleArn: ROLE, serviceAccount: 'adot' }] }));
});
