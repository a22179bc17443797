// Whether the cluster admits the role of its nodes, and whether roles have what they need.
import { CfnParameter, CustomResource } from 'aws-cdk-lib';
import * as eks from 'aws-cdk-lib/aws-eks';
import * as iam from 'aws-cdk-lib/aws-iam';
import { fixes } from '../support/fixes';
import { BOTTLEROCKET, IMAGES, NODE_POLICIES, nodeRole, storeCluster } from '../support/startup';
import { addon, bareCluster, laterStack, manifest, nodeCluster, ROLE } from '../support/stock';
import { noted, sound, twins, unknown } from '../support/twins';

const accept = (t, says) => t.acknowledge(t.stack, says(/acknowledge (\S+)/)?.[1]);

describe('admission', () => {
  const NOT_ADMITTED = ['role-not-admitted'];

  /** The app makes an entry for an administrator, and none for its nodes. */
  function besideAdmin(t, launch = {}) {
    const cluster = storeCluster(t);
    cluster.admit(ROLE, 'STANDARD', 'Admin');
    const role = nodeRole(t, NODE_POLICIES, { roleName: 'nodes', path: '/eks/' });
    cluster.addOwnNodes({ role, entry: null, ...launch });
    return { cluster, role };
  }

  fixes('an entry of the wrong type', /EC2_LINUX/, (t, says) => storeCluster(t).addOwnNodes({ entry: says(/set Type: (\w+) on Entry/)?.[1] ?? 'STANDARD' }));
  fixes('no entry', /AccessEntry/, (t, says) => {
    const { cluster, role } = besideAdmin(t);
    if (says(/add an AWS::EKS::AccessEntry/)) cluster.admit(role.roleArn, 'EC2_LINUX');
    accept(t, says);
  });
  fixes('the self-managed nodes of aws-eks-v2', /CfnAccessEntry/, (t, says) => {
    const cluster = nodeCluster(t);
    const { role } = cluster.addAutoScalingGroupCapacity('Own', BOTTLEROCKET as any);
    const type = says(/add a CfnAccessEntry .* type: '(\w+)'/)?.[1];
    if (type) new eks.CfnAccessEntry(t.stack, 'Entry', { clusterName: cluster.clusterName, principalArn: role.roleArn, type });
    accept(t, says);
  });
  fixes('no mapping in aws-auth', /addRoleMapping/, (t, says) => {
    const cluster = bareCluster(t);
    cluster.addNodegroupCapacity('Managed');
    const { role } = cluster.addAutoScalingGroupCapacity('Own', { ...BOTTLEROCKET, mapRole: false });
    const [, username, ...groups] = says(/addRoleMapping.*username (\S+) and the groups (\S+) and (\S+),/) ?? [];
    if (username) cluster.awsAuth.addRoleMapping(role, { username, groups });
    accept(t, says);
  });

  fixes('no mapping in an aws-auth of the app\'s own', /mapRoles of Cluster\/manifest-Auth/, (t, says) => {
    const cluster = bareCluster(t);
    const { role } = cluster.addAutoScalingGroupCapacity('Own', { ...BOTTLEROCKET, mapRole: false });
    const item = `- rolearn: ${role.roleArn}\n  username: system:node:{{EC2PrivateDNSName}}\n  groups: [system:bootstrappers, system:nodes]`;
    cluster.addManifest('Auth', { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'aws-auth' }, data: { mapRoles: says(/give the role one mapping/) ? item : '[]' } });
    accept(t, says);
  });

  sound('a mapping beside that of an administrator from a parameter', (t) => {
    const cluster = bareCluster(t);
    cluster.awsAuth.addMastersRole(iam.Role.fromRoleArn(t.stack, 'Admin', new CfnParameter(t.stack, 'Arn').valueAsString));
    cluster.addAutoScalingGroupCapacity('Own', BOTTLEROCKET);
  });
  twins('a second mapping, as an administrator', NOT_ADMITTED, (t, broken) => {
    const cluster = bareCluster(t);
    const { role } = cluster.addAutoScalingGroupCapacity('Own', BOTTLEROCKET);
    if (broken) cluster.awsAuth.addMastersRole(role);
  });
  twins('an entry for people on the role of a managed group', NOT_ADMITTED, (t, broken) => {
    const cluster = storeCluster(t);
    cluster.addNodes();
    cluster.admit(broken ? ROLE : `${ROLE}-else`);
  });
  noted('no instance profile', /no instance profile/, (t) => storeCluster(t).addOwnNodes({ iamInstanceProfile: undefined }));

  sound('an entry that spells out the ARN', (t) => besideAdmin(t).cluster.admit(`arn:${t.stack.partition}:iam::${t.stack.account}:role/eks/nodes`, 'EC2_LINUX'));
  sound('the role of a managed group too', (t) => {
    const { cluster, role } = besideAdmin(t);
    cluster.addNodes({ nodeRole: role.roleArn });
  });
  noted('an app that makes no entries', /Whether the cluster admits the role NodeRole/, (t) => storeCluster(t).addOwnNodes({ entry: null }));
  unknown('an entry for a role from a parameter', (t) => besideAdmin(t).cluster.admit(new CfnParameter(t.stack, 'Arn').valueAsString, 'EC2_LINUX'));
  unknown('a custom resource that is given the role', (t) =>
    new CustomResource(t.stack, 'Mapper', { serviceToken: 'arn:aws:lambda:::mapper', properties: { Role: besideAdmin(t).role.roleArn } }));
  unknown('a group with the cluster\'s tag that is no group of nodes', (t) => besideAdmin(t, { imageId: IMAGES.custom, userData: '#!/bin/bash\nsshd' }));
});

describe('the permissions of nodes', () => {
  const MISSING = ['missing-permissions'];
  const WITHOUT_CNI = NODE_POLICIES.filter((name) => !name.includes('CNI'));
  const withRole = (t, policies, props?) => {
    const [cluster, role] = [bareCluster(t), nodeRole(t, policies, props)];
    cluster.addNodegroupCapacity('Nodes', { nodeRole: role });
    return { cluster, role };
  };

  fixes('a role with no policy', /attach AmazonEKSWorkerNodePolicy/, (t, says) => {
    withRole(t, says(/attach (.*) to NodeRole/)?.[1].split(/, | and /) ?? []);
    accept(t, says);
  });
  twins('a role that does not trust EC2', MISSING, (t, broken) => withRole(t, NODE_POLICIES, { assumedBy: new iam.ServicePrincipal(`${broken ? 'eks' : 'ec2'}.amazonaws.com`) }));
  twins('a statement of the app\'s own', MISSING, (t, broken) =>
    withRole(t, WITHOUT_CNI).role.addToPolicy(new iam.PolicyStatement({ actions: [broken ? 's3:*' : 'EC2:Describe*'], resources: ['*'] })));
  twins('a managed policy of the app\'s own', MISSING, (t, broken) => new iam.ManagedPolicy(t.stack, 'Cni', {
    roles: [withRole(t, WITHOUT_CNI).role],
    statements: [new iam.PolicyStatement({ actions: ['ec2:*'], resources: ['*'], effect: broken ? iam.Effect.DENY : iam.Effect.ALLOW })],
  }));
  twins('a CNI with no role of its own', MISSING, (t, broken) => addon(t, withRole(t, WITHOUT_CNI).cluster, 'vpc-cni', broken ? {} : { serviceAccountRoleArn: ROLE }));
  twins('a grant to another role, whose ARN is a parameter', MISSING, (t, broken) => {
    const { role } = withRole(t, WITHOUT_CNI);
    const grantee = iam.Role.fromRoleArn(t.stack, 'Grantee', broken ? new CfnParameter(t.stack, 'Arn').valueAsString : role.roleArn);
    grantee.addToPrincipalPolicy(new iam.PolicyStatement({ actions: ['ec2:*'], resources: ['*'] }));
  });
  sound('a service account for the CNI', (t) => withRole(t, WITHOUT_CNI).cluster.addServiceAccount('Cni', { name: 'aws-node', namespace: 'kube-system' }));
  sound('a policy of AWS that we do not know', (t) => withRole(t, ['AdministratorAccess']));
  sound('a policy of the company', (t) => withRole(t, []).role.addManagedPolicy(iam.ManagedPolicy.fromManagedPolicyName(t.stack, 'Ours', 'nodes')));
});

fixes('an import that is given the role which made the cluster', /kubectlProvider/, (t, says) => {
  const mastersRole = new iam.Role(t.stack, 'Admin', { assumedBy: new iam.AccountRootPrincipal() });
  const [cluster, later] = [bareCluster(t, { mastersRole }), laterStack(t)];
  cluster.addNodegroupCapacity('Nodes');
  manifest(eks.Cluster.fromClusterAttributes(later, 'Imported', {
    clusterName: cluster.clusterName,
    kubectlLayer: t.clusterProps(later).kubectlLayer,
    kubectlRoleArn: (says(/such as its mastersRole/) ? mastersRole : cluster.kubectlRole!).roleArn,
    kubectlProvider: says(/KubectlProvider.getOrCreate/) ? eks.KubectlProvider.getOrCreate(later, cluster) : undefined,
  }));
});
