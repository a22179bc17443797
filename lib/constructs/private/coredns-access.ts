import { Aws } from 'aws-cdk-lib';
import * as eks from 'aws-cdk-lib/aws-eks';
import { IRole } from 'aws-cdk-lib/aws-iam';
import { Construct, IConstruct } from 'constructs';
import { StockCluster } from './stock-cluster';
import { COREDNS_RBAC_RULES } from '../../deploy/properties';

const NAMESPACE = 'kube-system';

/** The name of the Kubernetes user, of its group, of the Role and of the RoleBinding. */
const NAME = 'eks-preflight-coredns';

/** Gives the CoreDNS worker an identity of its own, with no more rights than the authentication mode forces. */
export function authorize(scope: Construct, cluster: StockCluster, role: IRole): IConstruct[] {
  const entry = (rights: Partial<eks.CfnAccessEntryProps>) =>
    new eks.CfnAccessEntry(scope, 'Access', { clusterName: cluster.clusterName, principalArn: role.roleArn, ...rights });

  if (!(cluster instanceof eks.Cluster) || cluster.authenticationMode === eks.AuthenticationMode.API) {
    // Only kubectl could make a Role, and these clusters may do without it. This is the narrowest access policy that can patch a Deployment.
    const policyArn = `arn:${Aws.PARTITION}:eks::aws:cluster-access-policy/AmazonEKSEditPolicy`;
    return [entry({ accessPolicies: [{ policyArn, accessScope: { type: 'namespace', namespaces: [NAMESPACE] } }] })];
  }
  if (cluster.authenticationMode === eks.AuthenticationMode.API_AND_CONFIG_MAP) {
    return [entry({ kubernetesGroups: [NAME] }), bindRole(scope, cluster)];
  }
  cluster.awsAuth.addRoleMapping(role, { username: NAME, groups: [NAME] });
  return [cluster.awsAuth, bindRole(scope, cluster)];
}

function bindRole(scope: Construct, cluster: eks.Cluster): IConstruct {
  const apiGroup = 'rbac.authorization.k8s.io';
  const object = (kind: string) => ({ apiVersion: `${apiGroup}/v1`, kind, metadata: { name: NAME, namespace: NAMESPACE } });
  return new eks.KubernetesManifest(scope, 'Rbac', {
    cluster,
    overwrite: true,
    prune: false,
    manifest: [
      { ...object('Role'), rules: COREDNS_RBAC_RULES },
      {
        ...object('RoleBinding'),
        roleRef: { apiGroup, kind: 'Role', name: NAME },
        subjects: [{ apiGroup, kind: 'Group', name: NAME }],
      },
    ],
  });
}
