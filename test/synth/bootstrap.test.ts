// Whether the image and the user data of nodes join them to the cluster.
import { CfnParameter, Fn } from 'aws-cdk-lib';
import * as eks from 'aws-cdk-lib/aws-eks';
import { TestApp } from '../support/app';
import { fixes } from '../support/fixes';
import { BOTTLEROCKET, IMAGES, mime, nodeConfig, storeCluster } from '../support/startup';
import { addon, bareCluster, manifest, ROLE } from '../support/stock';
import { noted, sound, twins } from '../support/twins';

const BAD = ['bad-bootstrap'];
const parameter = (t) => new CfnParameter(t.stack, 'Given').valueAsString;
const script = (cluster, more = '') =>
  `#!/bin/bash\n/etc/eks/bootstrap.sh ${cluster.ref} --apiserver-endpoint ${cluster.attrEndpoint} --b64-cluster-ca ${cluster.attrCertificateAuthorityData} ${more}\n`;
const toml = (cluster, more = '') =>
  `[settings.kubernetes]\ncluster-name = "${cluster.ref}"\napi-server = "${cluster.attrEndpoint}"\ncluster-certificate = "${cluster.attrCertificateAuthorityData}"\n${more}`;

const own = (launch, props = {}) => (t, broken?) => {
  const cluster = storeCluster(t, props);
  cluster.addOwnNodes(launch(cluster, broken, t));
};
const managed = (launch, group = {}) => (t, broken?) => {
  const cluster = storeCluster(t);
  cluster.addNodes({ launchTemplate: cluster.launchTemplate(launch(cluster, broken, t)), ...group });
};

describe('self-managed nodes', () => {
  twins('bootstrap.sh on AL2023', BAD, own((cluster, broken) => ({ userData: script(cluster), imageId: broken ? IMAGES.al2023 : IMAGES.al2 })));
  twins('a NodeConfig on Amazon Linux 2', BAD, own((_, broken) => ({ imageId: broken ? IMAGES.al2 : IMAGES.al2023 })));
  twins('a script on Bottlerocket', BAD, own((cluster, broken) => ({ imageId: IMAGES.bottlerocket, userData: broken ? script(cluster) : toml(cluster) })));
  twins('another name', BAD, own((cluster, broken) => ({ userData: nodeConfig(cluster, { name: broken ? 'shop' : 'store' }) })));
  twins('a NodeConfig with no range', BAD, own((cluster, broken) => ({ userData: nodeConfig(cluster, { cidr: broken ? '' : '172.20.0.0/16' }) })));
  twins('a label that the kubelet refuses', BAD, own((cluster, broken) =>
    ({ userData: nodeConfig(cluster, { more: `  kubelet:\n    flags: ["--node-labels=${broken ? 'node-role' : 'node'}.kubernetes.io/a=b"]` }) })));
  twins('the endpoint of another cluster of the app', BAD, own((cluster, broken, t) => {
    const other = new eks.CfnCluster(t.stack, 'Other', { version: '1.35', roleArn: ROLE, resourcesVpcConfig: cluster.resourcesVpcConfig });
    return { userData: nodeConfig(cluster).replace(cluster.attrEndpoint, broken ? other.attrEndpoint : cluster.attrEndpoint) };
  }));
  twins('the DNS address of a default range', BAD, own(
    (cluster, broken) => ({ imageId: IMAGES.al2, userData: script(cluster, broken ? '' : '--dns-cluster-ip 192.168.0.10') }),
    { kubernetesNetworkConfig: { serviceIpv4Cidr: '192.168.0.0/16' } },
  ));

  twins('the range of the VPC in place of that of the Services', BAD, own((cluster, broken) => ({ userData: nodeConfig(cluster, { cidr: broken ? '10.0.0.0/16' : '172.20.0.0/16' }) })));

  sound('a copied endpoint beside a reference to the same', own((cluster) =>
    ({ userData: `${nodeConfig(cluster).replace(cluster.attrEndpoint, 'https://a1b2.example.com')}# ${cluster.attrEndpoint}` })));
  sound('a name from a parameter', own((cluster, _, t) => ({ userData: nodeConfig(cluster, { name: parameter(t) }) })));
  sound('a name and an endpoint that may be copied from the deployed cluster', own(
    (cluster) => ({ userData: nodeConfig(cluster, { name: 'Cluster-a1b2' }).replace(cluster.attrEndpoint, 'https://a1b2.example.com') }), { name: undefined }));
  sound('what CDK writes for Bottlerocket', (t) => bareCluster(t).addAutoScalingGroupCapacity('Own', BOTTLEROCKET));

  noted('a number from a parameter in TOML', /user data of Own/, own((cluster, _, t) => ({ imageId: IMAGES.bottlerocket, userData: toml(cluster, `max-pods = ${parameter(t)}`) })));
  noted('a list from a parameter in a NodeConfig', /user data of Own/, own((cluster, _, t) => ({ userData: nodeConfig(cluster, { more: `  kubelet:\n    flags: ${parameter(t)}` }) })));
  noted('user data from a parameter', /user data of Own/, own((_, __, t) => ({ userData: parameter(t) })));
  noted('an image of the user\'s own', /does not know what the image does/, own((cluster) => ({ imageId: IMAGES.custom, userData: script(cluster) })));

  test('no finding quotes the user data', () => {
    const t = new TestApp();
    own(() => ({ userData: '#!/bin/bash\nexport KEY=hunter2\n/etc/eks/bootstrap.sh hunter2' }))(t);
    const { verdicts, findings, reports } = t.synth();
    expect([verdicts, JSON.stringify([findings, reports]).includes('hunter2')]).toEqual([BAD, false]);
  });
});

describe('values in a part that is in base64, as MultipartUserData writes it', () => {
  const encoded = (type, text) => mime(`${type}\nContent-Transfer-Encoding: base64`, Fn.base64(text));
  const configured = (text) => ({ userData: encoded('application/node.eks.aws', text) });

  sound('a script that refers to the cluster', own((cluster) => ({ imageId: IMAGES.al2, userData: encoded('text/x-shellscript', script(cluster)) })));
  twins('the endpoint of another cluster of the app', BAD, own((cluster, broken, t) => {
    const other = new eks.CfnCluster(t.stack, 'Other', { version: '1.35', roleArn: ROLE, resourcesVpcConfig: cluster.resourcesVpcConfig });
    return configured(nodeConfig(cluster).replace(cluster.attrEndpoint, broken ? other.attrEndpoint : cluster.attrEndpoint));
  }));
  noted('a list from a parameter', /user data of Own/, own((cluster, _, t) => configured(nodeConfig(cluster, { more: `  kubelet:\n    flags: ${parameter(t)}` }))));
  noted('lines from a parameter', /user data of Own/, own((cluster, _, t) => configured(nodeConfig(cluster, { cidr: '', more: parameter(t) }))));
});

describe('a managed group', () => {
  const SCRIPT = '#!/bin/bash\ndnf install -y jq';
  twins('a bare script', BAD, managed((_, broken) => ({ userData: broken ? SCRIPT : mime('text/x-shellscript', SCRIPT) })));
  twins('MIME on Bottlerocket', BAD, managed(
    (_, broken) => ({ userData: broken ? mime('text/x-shellscript', SCRIPT) : '[settings.kernel]\nlockdown = "none"' }), { amiType: 'BOTTLEROCKET_x86_64' }));
  twins('a NodeConfig of its own that nodeadm refuses', BAD, managed((_, broken) =>
    ({ userData: mime('application/node.eks.aws', `apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n  kubelet:\n    flags: ${broken ? '-v' : '[-v]'}`) })));
  twins('one of AWS\'s images in its template, and no user data', BAD, managed((cluster, broken) => ({ imageId: IMAGES.al2023, userData: broken ? undefined : nodeConfig(cluster) })));
  sound('a call of bootstrap.sh beside what EKS adds', managed((cluster) => ({ userData: mime('text/x-shellscript', script(cluster)) })));
  noted('a NodeConfig of its own that parsers disagree on', /parsers disagree/, managed(() =>
    ({ userData: mime('application/node.eks.aws', 'apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\n\t\n') })));
  noted('an image of its own, and no user data', /there is none/, managed(() => ({ imageId: IMAGES.custom })));

  fixes('a label that the kubelet refuses', /domain of your own/, (t, says) =>
    bareCluster(t).addNodegroupCapacity('Nodes', { labels: { [says(/use a label under a domain/) ? 'example.com/role' : 'node-role.kubernetes.io/worker']: 'true' } }));
});

fixes('CDK\'s default image for self-managed nodes', /Bottlerocket/, (t, says) =>
  bareCluster(t).addAutoScalingGroupCapacity('Own', says(/MachineImageType.BOTTLEROCKET/) ? BOTTLEROCKET : { instanceType: BOTTLEROCKET.instanceType }));

fixes('CDK\'s script in a cluster with a range of its own', /dnsClusterIp/, (t, says) =>
  bareCluster(t, { version: eks.KubernetesVersion.V1_32, serviceIpv4Cidr: '192.168.0.0/16' })
    .addAutoScalingGroupCapacity('Own', { instanceType: BOTTLEROCKET.instanceType, bootstrapOptions: { dnsClusterIp: says(/--dns-cluster-ip .* to ([\d.]+),/)?.[1] } }));

describe('custom networking', () => {
  function notesWith(values, more = (_cluster) => {}) {
    const t = new TestApp();
    const cluster = bareCluster(t);
    cluster.addNodegroupCapacity('Nodes');
    addon(t, cluster, 'vpc-cni', { configurationValues: JSON.stringify({ env: { AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG: 'true' }, ...values }) });
    more(cluster);
    return t.synth().findings.some(({ message }) => message.includes('makes no ENIConfig'));
  }

  test('is noted unless a manifest or the add-on makes an ENIConfig', () => {
    expect([notesWith({}), notesWith({}, (cluster) => manifest(cluster, 'ENIConfig')), notesWith({ eniConfig: { create: true } })]).toEqual([true, false, false]);
  });
});
