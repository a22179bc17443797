// The CoreDNS worker's way into the cluster. It is never a mapping in aws-auth: CDK writes that ConfigMap whole, so any change to its
// manifest erases the mappings that were made outside CDK.
import { Aws, CfnResource, Fn } from 'aws-cdk-lib';
import * as eks from 'aws-cdk-lib/aws-eks';
import { ArnPrincipal, IRole, PolicyStatement } from 'aws-cdk-lib/aws-iam';
import { Construct, IConstruct } from 'constructs';
import { lacksAccessEntries, StockCluster } from './stock-cluster';
import { COREDNS_RBAC_RULES } from '../../formats/steps/properties';

const NAMESPACE = 'kube-system';

export interface WorkerAccess {
  /** What must exist before the worker calls the cluster. */
  readonly prerequisites: IConstruct[];
  /** The role as which the responder signs the worker's token. Absent if the cluster admits the worker's own role. */
  readonly kubectlRoleArn?: string;
}

interface Roles {
  readonly worker: IRole;
  readonly responder: IRole;
}

/** Lets the worker in, with no more permissions than the authentication mode forces. `name` is that of its group, Role and RoleBinding. */
export function authorize(scope: Construct, cluster: StockCluster, { worker, responder }: Roles, name: string): WorkerAccess {
  const entry = (permissions: Partial<eks.CfnAccessEntryProps>) =>
    new eks.CfnAccessEntry(scope, 'Access', { clusterName: cluster.clusterName, principalArn: worker.roleArn, ...permissions });

  if (!(cluster instanceof eks.Cluster) || cluster.authenticationMode === eks.AuthenticationMode.API) {
    // Only kubectl could make a Role, and these clusters may do without it. This is the narrowest access policy that can patch a Deployment.
    const policyArn = `arn:${Aws.PARTITION}:eks::aws:cluster-access-policy/AmazonEKSEditPolicy`;
    return { prerequisites: [entry({ accessPolicies: [{ policyArn, accessScope: { type: 'namespace', namespaces: [NAMESPACE] } }] })] };
  }
  if (!lacksAccessEntries(cluster)) {
    return { prerequisites: [entry({ kubernetesGroups: [name] }), bindRole(scope, cluster, name)] };
  }
  // The admin role created the cluster, and so needs no mapping. Stock CDK's kubectl handler gets in by the same trust.
  cluster.adminRole.assumeRolePolicy?.addStatements(new Trust(cluster.adminRole, responder));
  return { prerequisites: [], kubectlRoleArn: cluster.adminRole.roleArn };
}

const conditionOf = (role: IRole) => (role.node.defaultChild as CfnResource | undefined)?.cfnOptions?.condition;

/** Lets one role assume another. The app may put its cluster, and so the trusted role, under a condition that the trusting role lacks. */
class Trust extends PolicyStatement {
  constructor(private readonly trusting: IRole, private readonly trusted: IRole) {
    // CDK merges no statement that has an ID into another.
    super({ sid: 'EksPreflightResponder', actions: ['sts:AssumeRole'], principals: [new ArnPrincipal(trusted.roleArn)] });
  }

  public toStatementJson(): unknown {
    const [statement, condition] = [super.toStatementJson(), conditionOf(this.trusted)];
    return condition && condition !== conditionOf(this.trusting) ? Fn.conditionIf(condition.logicalId, statement, Aws.NO_VALUE) : statement;
  }
}

function bindRole(scope: Construct, cluster: eks.Cluster, name: string): IConstruct {
  const apiGroup = 'rbac.authorization.k8s.io';
  const object = (kind: string) => ({ apiVersion: `${apiGroup}/v1`, kind, metadata: { name, namespace: NAMESPACE } });
  return new eks.KubernetesManifest(scope, 'Rbac', {
    cluster,
    overwrite: true,
    prune: false,
    manifest: [
      { ...object('Role'), rules: COREDNS_RBAC_RULES },
      {
        ...object('RoleBinding'),
        roleRef: { apiGroup, kind: 'Role', name },
        subjects: [{ apiGroup, kind: 'Group', name }],
      },
    ],
  });
}
