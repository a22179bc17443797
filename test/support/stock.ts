// Stock clusters under the aspect, and the parts that tests add to them.
import { Aspects } from 'aws-cdk-lib';
import * as eks from 'aws-cdk-lib/aws-eks';
import * as eksV2 from 'aws-cdk-lib/aws-eks-v2';
import { ACCOUNT, DATA, TestApp } from './app';
import { ClusterChecks } from '../../lib';

export const NODE_SERVICES = ['ec2', 'ecr.api', 'ecr.dkr', 's3'];
export const ROLE = `arn:aws:iam::${ACCOUNT}:role/some`;
export const MIRROR = `${ACCOUNT}.dkr.ecr.eu-west-1.amazonaws.com`;
export const KARPENTER = { chart: 'karpenter', repository: 'oci://public.ecr.aws/karpenter/karpenter', namespace: 'karpenter' };
export const BATCH_TAINT = { key: 'batch', value: 'true', effect: eks.TaintEffect.NO_SCHEDULE };

const check = (t: TestApp) => Aspects.of(t.app).add(new ClusterChecks());

/** The props that put a cluster in isolated subnets which have these endpoints. */
export function isolated(t: TestApp, services: string[]) {
  const vpc = t.vpc(['data']);
  t.endpoints(vpc, services);
  return { vpc, vpcSubnets: DATA };
}

/** A cluster of aws-eks with no nodes. */
export function bareCluster(t: TestApp, props = {}) {
  check(t);
  return new eks.Cluster(t.stack, 'Cluster', { ...t.clusterProps(), defaultCapacity: 0, ...props });
}

export function autoModeCluster(t: TestApp, props = {}) {
  check(t);
  return new eksV2.Cluster(t.stack, 'Cluster', { version: eksV2.KubernetesVersion.V1_35, ...props });
}

/** A cluster of aws-eks-v2, and so with no kubectl handler, that has one managed node group. */
export function nodeCluster(t: TestApp, props = {}, groupProps = {}) {
  const cluster = autoModeCluster(t, { defaultCapacityType: eksV2.DefaultCapacityType.NODEGROUP, defaultCapacity: 0, ...props });
  return Object.assign(cluster, { nodes: cluster.addNodegroupCapacity('Nodes', groupProps) });
}

export function rawCluster(t: TestApp, subnets, props = {}, access: object = { endpointPrivateAccess: true }) {
  check(t);
  const subnetIds = subnets.map((subnet) => subnet.subnetId ?? subnet);
  const cluster = new eks.CfnCluster(t.stack, 'Cluster', { version: '1.35', roleArn: ROLE, resourcesVpcConfig: { subnetIds, ...access }, ...props });
  return Object.assign(cluster, {
    addNodes: (more = {}, scope = t.stack) => new eks.CfnNodegroup(scope, 'Nodes', { clusterName: cluster.ref, nodeRole: ROLE, subnets: subnetIds, ...more }),
    addProfile: (namespace = 'kube-system') =>
      new eks.CfnFargateProfile(t.stack, 'Profile', { clusterName: cluster.ref, podExecutionRoleArn: ROLE, subnets: subnetIds, selectors: [{ namespace }] }),
  });
}

export const addon = (t: TestApp, cluster, addonName: string, props = {}, scope = t.stack) =>
  new eks.CfnAddon(scope, addonName, { clusterName: cluster.clusterName ?? cluster.ref, addonName, ...props });

export function laterStack(t: TestApp) {
  const stack = t.newStack('Later');
  stack.addDependency(t.stack);
  return stack;
}

export const manifest = (cluster, kind = 'Namespace') => cluster.addManifest(kind, { apiVersion: 'v1', kind, metadata: { name: 'team' } });
