// Which connections each kind of caller needs. docs/model.md shows the same table, and a test compares the two.
import { Caller, CallerKind, Cluster, Feature } from './model';
import { Need } from './need';
import { API, ecrPull, fetchFrom, responseBucket, service, uncertain } from './services';
import { ALB_CALLS, Call } from './software';
import { PortRange } from '../network/model';
import { ALL_EPHEMERAL, LINUX_EPHEMERAL } from '../network/ports';
import { ANYTHING } from '../network/unknown-text';

/** What a kind of caller runs on, which decides its source ports and what the user sees when it is cut off. */
export type Runtime = 'lambda' | 'pod' | 'node';

interface Row {
  readonly name: string;
  readonly runtime: Runtime;
  readonly needs: (cluster: Cluster) => Need[];
  /** Present on a host of pods. The control plane calls its `kubelet`, and its pods call `coredns`. */
  readonly inside?: ('kubelet' | 'coredns')[];
  /** What the user would see, for a caller whose needs are all uncertain. */
  readonly ifCutOff?: string;
}

/** The endpoint suffixes of all the services that a caller can need. `addVpcEndpoints()` can add only these. */
export const SERVICES = [
  'cloudformation',
  'ec2',
  'ecr.api',
  'ecr.dkr',
  'eks',
  'eks-auth',
  'elasticloadbalancing',
  'lambda',
  'logs',
  's3',
  'sqs',
  'ssm',
  'states',
  'sts',
];

const describeCluster = (c: Cluster) => service(c, 'eks', 'eks:DescribeCluster');
const assumeRole = (c: Cluster) => service(c, 'sts', 'sts:AssumeRole');
const invoke = (c: Cluster) => service(c, 'lambda', 'lambda:InvokeFunction');
const framework = (c: Cluster) => [invoke(c), responseBucket(c)];
const call = (c: Cluster, { service: suffix, action }: Call) => uncertain(service(c, suffix, action));
const node = (c: Cluster) => [service(c, 'ec2', 'ec2:DescribeInstances'), ...ecrPull(c, true), API];

export const CALLERS: Record<CallerKind, Row> = {
  // The kubectl handler runs `aws eks update-kubeconfig` for every request. Only the handler of aws-eks also assumes a role.
  'kubectl-handler': { name: 'the kubectl handler', runtime: 'lambda', needs: (c) => [describeCluster(c), assumeRole(c), API] },
  'kubectl-handler-v2': { name: 'the kubectl handler', runtime: 'lambda', needs: (c) => [describeCluster(c), API] },
  'kubectl-framework': { name: 'the kubectl handler', runtime: 'lambda', needs: framework },
  'cluster-handler': { name: 'the cluster handler', runtime: 'lambda', needs: (c) => [describeCluster(c), assumeRole(c)] },
  'cluster-framework': {
    name: 'the cluster handler',
    runtime: 'lambda',
    needs: (c) => [...framework(c), service(c, 'states', 'states:StartExecution')],
  },
  'preflight-framework': { name: 'the preflight responder', runtime: 'lambda', needs: framework },
  'preflight-responder': { name: 'the preflight responder', runtime: 'lambda', needs: (c) => [invoke(c)] },
  // Where aws-auth is the only way into the cluster, the responder also assumes a role, to sign the token of the CoreDNS worker.
  'preflight-signer': { name: 'the preflight responder', runtime: 'lambda', needs: (c) => [assumeRole(c)] },
  'coredns-worker': { name: 'the CoreDNS worker', runtime: 'lambda', needs: () => [API] },
  // An older EKS guide says that Fargate itself needs STS. Newer guides do not contradict it, so we mark the need as uncertain.
  'fargate-pods': {
    name: 'Fargate pods',
    runtime: 'pod',
    needs: (c) => [...ecrPull(c, true), uncertain(service(c, 'sts', `sts:${ANYTHING}`)), API],
    inside: ['kubelet', 'coredns'],
  },
  'managed-nodes': { name: 'managed nodes', runtime: 'node', needs: node, inside: ['kubelet', 'coredns'] },
  'self-managed-nodes': { name: 'self-managed nodes', runtime: 'node', needs: node, inside: ['kubelet', 'coredns'] },
  // AWS has published no list of what an Auto Mode node needs in order to join. Any pod on it needs its image.
  'auto-mode-nodes': {
    name: 'Auto Mode nodes',
    runtime: 'node',
    needs: (c) => [...ecrPull(c, true), API].map(uncertain),
    // Each node runs a DNS server of its own.
    inside: ['kubelet'],
    ifCutOff: 'The deployment may succeed, but no pod would start on Auto Mode nodes there.',
  },
  // The ALB controller starts without these services, but then it cannot make a load balancer.
  'alb-controller': { name: 'the ALB controller', runtime: 'pod', needs: (c) => ALB_CALLS.map((one) => call(c, one)) },
  // The pods of any other chart or add-on have all their needs as features.
  'workload': {
    name: 'pods',
    runtime: 'pod',
    needs: () => [],
    ifCutOff: 'The pods of that chart or add-on would not work, and a deployment that waits for them would fail.',
  },
};

function needsOfFeature(feature: Feature, c: Cluster): Need[] {
  const repairsOnlyBlocked = 'repairsOnlyBlocked' in feature ? feature.repairsOnlyBlocked : undefined;
  const because = (purpose: string, needs: Need[]) => needs.map((need) => ({ ...need, purpose, repairsOnlyBlocked }));
  switch (feature.kind) {
    case 'chart':
      return because(`chart "${feature.name}"`, fetchFrom(c, feature.repository));
    case 'chart-asset':
      return because(`chart "${feature.name}"`, [service(c, 's3', 's3:GetObject')]);
    case 'image':
      return because('its image', fetchFrom(c, feature.repository));
    case 'call':
      return [call(c, feature)];
    case 'cloudwatch-logging':
      return because('the log router', [uncertain(service(c, 'logs', 'logs:PutLogEvents'))]);
    case 'pod-identity':
      return because('Pod Identity', [uncertain(service(c, 'eks-auth', 'eks-auth:AssumeRoleForPodIdentity'))]);
    case 'signals':
      return because('cfn-signal', [service(c, 'cloudformation', 'cloudformation:SignalResource')]);
    case 'describes-cluster':
      return because('bootstrap.sh', [describeCluster(c)]);
  }
}

const uncertainIf = (undecided: boolean | undefined, needs: Need[]): Need[] => (undecided ? needs.map(uncertain) : needs);

export function needsOf(caller: Caller, cluster: Cluster): Need[] {
  const ofFeatures = (caller.features ?? []).flatMap((feature) => uncertainIf(feature.undecided, needsOfFeature(feature, cluster)));
  return uncertainIf(caller.undecided, [...CALLERS[caller.kind].needs(cluster), ...ofFeatures]);
}

export function callerName({ kind, detail }: Caller): string {
  return detail ? `${CALLERS[kind].name} (${detail})` : CALLERS[kind].name;
}

export const runtimeOf = (caller: Caller): Runtime => CALLERS[caller.kind].runtime;

export const returnPortsOf = (caller: Caller): PortRange => (runtimeOf(caller) === 'lambda' ? ALL_EPHEMERAL : LINUX_EPHEMERAL);
