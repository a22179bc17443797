import { CustomResource, Duration } from 'aws-cdk-lib';
import { Construct, IDependable } from 'constructs';
import { guardAwsAuth } from './aws-auth-guard';
import { authorize } from './coredns-access';
import { handler } from './functions';
import { Preflight } from './preflight';
import { addPermission, functionRole, TO_RUN_IN_A_VPC } from './roles';
import { clusterResource, functionSubnetIds, hasPrivateApi } from './stock-cluster';
import { PROBE_ENVIRONMENT } from '../../formats/steps/probe-environment';
import { COREDNS_TYPE, CoreDnsProperties, KUBERNETES_NAMES, WorkerProperties } from '../../formats/steps/properties';

export interface Verification {
  readonly preflight: Preflight;
  readonly coreDnsReady: IDependable;
}

interface StepOptions {
  /** The construct ID, which deployed stacks hold. */
  readonly id: keyof typeof KUBERNETES_NAMES;
  readonly settings: Pick<CoreDnsProperties, 'TimeoutSeconds' | 'StockPatchId' | 'Rolls'>;
}

export function addCoreDnsStep(preflight: Preflight, { id, settings }: StepOptions): CustomResource {
  const { cluster, responder } = preflight;
  const scope = new Construct(preflight, id);
  const inVpc = hasPrivateApi(cluster);
  const role = functionRole(scope, 'Role', responder.logGroup, inVpc ? [TO_RUN_IN_A_VPC] : []);
  const worker = handler(scope, 'Worker', {
    asset: 'coredns',
    description: 'cdk-eks-preflight: moves CoreDNS to Fargate and waits until it is ready',
    timeout: Duration.seconds(870),
    role,
    logGroup: responder.logGroup,
    placement: inVpc ? { subnetIds: functionSubnetIds(cluster), securityGroupIds: [cluster.clusterSecurityGroupId] } : undefined,
    environment: PROBE_ENVIRONMENT,
  });
  const isInjectedIntoVpc = !inVpc && worker.isBoundToVpc;
  if (isInjectedIntoVpc) addPermission(role, TO_RUN_IN_A_VPC);

  const access = authorize(scope, cluster, { worker: role, responder: responder.role }, KUBERNETES_NAMES[id]);
  const toReachTheCluster: WorkerProperties = {
    ClusterName: cluster.clusterName,
    ApiEndpoint: cluster.clusterEndpoint,
    CertificateAuthority: cluster.clusterCertificateAuthorityData,
    WorkerArn: worker.functionArn,
    KubectlRoleArn: access.kubectlRoleArn,
  };
  const properties: CoreDnsProperties = { ...toReachTheCluster, ...settings };
  const step = responder.addStep(scope, { name: 'CoreDns', resourceType: COREDNS_TYPE, properties });
  const toSign = access.kubectlRoleArn ? [{ actions: ['sts:AssumeRole'], resources: [access.kubectlRoleArn] }] : [];
  const prerequisites = [responder.allowInvoking(scope, [worker.functionArn], toSign), ...preflight.checks, ...access.prerequisites];
  step.node.addDependency(...prerequisites);
  preflight.whenAppIsFinished(() => guardAwsAuth(preflight, { cluster, responder, worker: toReachTheCluster, prerequisites }));
  // The responder's permissions have time to apply while the cluster is created. The Network check, if there is one, does the same.
  if (preflight.checks.length === 0) clusterResource(cluster).node.addDependency(responder.role);
  return step;
}
