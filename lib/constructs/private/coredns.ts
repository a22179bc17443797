import { CfnResource, Duration, Stack, Tokenization } from 'aws-cdk-lib';
import * as eksV2 from 'aws-cdk-lib/aws-eks-v2';
import { Construct, DependencyGroup, IDependable } from 'constructs';
import { authorize } from './coredns-access';
import { handler } from './functions';
import { Preflight, PreflightProps } from './preflight';
import { addRight, functionRole, TO_RUN_IN_A_VPC } from './roles';
import { clusterResource, functionSubnetIds, hasPrivateApi, StockCluster } from './stock-cluster';
import { COREDNS_TYPE, CoreDnsProperties } from '../../deploy/properties';
import { deferredStockPatch, disarmStockPatch, STOCK_RESOURCES, stockResource } from '../../synth/cdk-internals';
import { VerifiedClusterOptions } from '../options';
import { Responder } from './responder';
import { PROBE_ENVIRONMENT } from '../../deploy/probe-environment';

/** A function lives for 15 minutes, and needs the rest to connect and to answer. */
const LONGEST_WAIT_SECONDS = 13 * 60;

interface Verification {
  readonly preflight: Preflight;
  readonly coreDnsReady: IDependable;
}

/** What the constructor of a verified cluster adds, after the stock constructor has run without making its CoreDNS patch. */
export function verifyCluster(cluster: StockCluster, props: VerifiedClusterOptions & PreflightProps): Verification {
  const { migrateFromStockPatch = false, coreDnsTimeout = Duration.minutes(10) } = props;
  // A context value from the command line is a string. If we took "true" to mean off, the migration would be skipped.
  if (typeof migrateFromStockPatch !== 'boolean') {
    throw new Error(`migrateFromStockPatch must be a boolean, but is ${JSON.stringify(migrateFromStockPatch)}.`);
  }
  const timeoutSeconds = secondsOf(coreDnsTimeout);

  // Stock CDK wants no patch if the props, or a property injector, keep CoreDNS on EC2.
  const addStockPatch = deferredStockPatch(cluster);
  const preflight = new Preflight(cluster, props, { hasCoreDnsStep: addStockPatch !== undefined });
  const { responder } = preflight;
  if (!addStockPatch || !responder) return { preflight, coreDnsReady: new DependencyGroup() };

  const step = addCoreDnsStep(preflight, responder, {
    TimeoutSeconds: timeoutSeconds,
    StockPatchId: migrateFromStockPatch ? undefined : logicalIdOfStockPatch(cluster),
  });
  if (migrateFromStockPatch) step.node.addDependency(addHarmlessStockPatch(cluster, addStockPatch));
  return { preflight, coreDnsReady: step };
}

function addCoreDnsStep(preflight: Preflight, responder: Responder, settings: Pick<CoreDnsProperties, 'TimeoutSeconds' | 'StockPatchId'>) {
  const { cluster } = preflight;
  const scope = new Construct(preflight, 'CoreDns');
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
  if (isInjectedIntoVpc) addRight(role, TO_RUN_IN_A_VPC);

  const properties: CoreDnsProperties = {
    ClusterName: cluster.clusterName,
    ApiEndpoint: cluster.clusterEndpoint,
    CertificateAuthority: cluster.clusterCertificateAuthorityData,
    WorkerArn: worker.functionArn,
    ...settings,
  };
  const step = responder.addStep(scope, { resourceType: COREDNS_TYPE, properties });
  responder.allowInvoking(scope, step, [worker.functionArn]);
  step.node.addDependency(...preflight.checks, ...authorize(scope, cluster, role));
  // The migration guard's right has time to apply while the cluster is created. The Network check, if there is one, does the same.
  if (preflight.checks.length === 0) clusterResource(cluster).node.addDependency(responder.role);
  return step;
}

function secondsOf(timeout: Duration): string {
  if (typeof timeout !== 'object') throw new Error(`coreDnsTimeout must be a Duration, but is ${JSON.stringify(timeout)}.`);
  if (timeout.isUnresolved()) return Tokenization.stringifyNumber(timeout.toSeconds());
  const seconds = timeout.toSeconds({ integral: false });
  if (seconds < 1 || seconds > LONGEST_WAIT_SECONDS) {
    throw new Error(
      `coreDnsTimeout must be between 1 second and ${LONGEST_WAIT_SECONDS / 60} minutes, but is ${timeout.toHumanString()}.`,
    );
  }
  return String(Math.ceil(seconds));
}

/** The stock patch writes `ec2` back when it is deleted, which happens after our step has succeeded. This copy of it writes nothing. */
function addHarmlessStockPatch(cluster: StockCluster, addStockPatch: () => void): CfnResource {
  if (cluster instanceof eksV2.Cluster && !cluster.kubectlProvider) {
    throw new Error('migrateFromStockPatch keeps the stock CoreDNS patch, which needs kubectlProviderOptions. Keep both until that deployment is done.');
  }
  addStockPatch();
  const patch = stockResource(cluster, 'coreDnsPatch');
  disarmStockPatch(patch);
  // The policy is an override, so that the cluster's removalPolicy does not undo it.
  patch.addOverride('DeletionPolicy', 'Retain');
  return patch;
}

/** A stack may make logical IDs in its own way. So we ask it about a stand-in that has the path of the stock patch. */
function logicalIdOfStockPatch(cluster: StockCluster): string {
  const { path: [outer, inner, leaf], type } = STOCK_RESOURCES.coreDnsPatch;
  const standIn = new CfnResource(new Construct(new Construct(cluster, outer), inner), leaf, { type });
  const logicalId = Stack.of(cluster).getLogicalId(standIn);
  cluster.node.tryRemoveChild(outer);
  return logicalId;
}
