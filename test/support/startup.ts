// Nodes whose image, user data, role and admission a test chooses.
import { Fn } from 'aws-cdk-lib';
import { CfnAutoScalingGroup } from 'aws-cdk-lib/aws-autoscaling';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as eks from 'aws-cdk-lib/aws-eks';
import * as iam from 'aws-cdk-lib/aws-iam';
import { TestApp } from './app';
import { rawCluster } from './stock';

export const NODE_POLICIES = ['AmazonEKSWorkerNodePolicy', 'AmazonEKS_CNI_Policy', 'AmazonEC2ContainerRegistryPullOnly'];

/** The options of `addAutoScalingGroupCapacity()` for an image that every version has. */
export const BOTTLEROCKET = { instanceType: new ec2.InstanceType('m6i.large'), machineImageType: eks.MachineImageType.BOTTLEROCKET };

export const IMAGES = {
  al2: '{{resolve:ssm:/aws/service/eks/optimized-ami/1.32/amazon-linux-2/recommended/image_id}}',
  al2023: 'resolve:ssm:/aws/service/eks/optimized-ami/1.35/amazon-linux-2023/arm64/standard/recommended/image_id',
  bottlerocket: '{{resolve:ssm:/aws/service/bottlerocket/aws-k8s-1.35-nvidia/x86_64/latest/image_id}}',
  custom: 'ami-0c0ffee',
};

export const nodeRole = (t: TestApp, policies = NODE_POLICIES, props = {}) => new iam.Role(t.stack, 'NodeRole', {
  assumedBy: new iam.ServicePrincipal('ec2.amazonaws.com'),
  managedPolicies: policies.map((name) => iam.ManagedPolicy.fromAwsManagedPolicyName(name)),
  ...props,
});

export const nodeConfig = (cluster, { name = cluster.ref, cidr = cluster.attrKubernetesNetworkConfigServiceIpv6Cidr, more = '' } = {}) =>
  `apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n  cluster:\n    name: ${name}\n    apiServerEndpoint: ${cluster.attrEndpoint}\n`
  + `    certificateAuthority: ${cluster.attrCertificateAuthorityData}\n    cidr: ${cidr}\n${more}`;

export const mime = (type: string, text: string) => `MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary="B"\n\n--B\nContent-Type: ${type}\n\n${text}\n--B--\n`;

/** An L1 cluster named `store` that takes only access entries, behind NAT. */
export function storeCluster(t: TestApp, props = {}) {
  const { privateSubnets } = t.vpc(['edge', 'work']);
  const cluster = rawCluster(t, privateSubnets, { name: 'store', accessConfig: { authenticationMode: 'API' }, ...props });
  const admit = (principalArn: string, type?: string, id = 'Entry') => new eks.CfnAccessEntry(t.stack, id, { clusterName: cluster.ref, principalArn, type });

  function launchTemplate({ userData, ...data }: any) {
    const template = new ec2.CfnLaunchTemplate(t.stack, 'Launch', { launchTemplateData: { ...data, userData: userData && Fn.base64(userData) } });
    return { id: template.ref, version: template.attrLatestVersionNumber };
  }

  /** By default they have all that they need. An `entry` of null leaves their access entry out. */
  function addOwnNodes({ role = nodeRole(t), entry = 'EC2_LINUX', ...data }: any = {}) {
    if (entry) admit(role.roleArn, entry);
    const { id, version } = launchTemplate({
      imageId: IMAGES.al2023,
      userData: nodeConfig(cluster),
      securityGroupIds: [cluster.attrClusterSecurityGroupId],
      iamInstanceProfile: { name: new iam.CfnInstanceProfile(t.stack, 'Profile', { roles: [role.roleName] }).ref },
      ...data,
    });
    return new CfnAutoScalingGroup(t.stack, 'Own', {
      minSize: '1',
      maxSize: '2',
      vpcZoneIdentifier: privateSubnets.map(({ subnetId }) => subnetId),
      launchTemplate: { launchTemplateId: id, version },
      tags: [{ key: `kubernetes.io/cluster/${cluster.ref}`, value: 'owned', propagateAtLaunch: true }],
    });
  }
  return Object.assign(cluster, { admit, launchTemplate, addOwnNodes });
}
