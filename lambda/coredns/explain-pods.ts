// The failures of a step whose CoreDNS does not become ready, with the fixes that the owner of a CDK app can make.
import { CoreDnsTask, WorkerAnswer } from './contract';
import { KubernetesClient } from '../../lib/kubernetes/client';
import { CoreDnsProblemCode, coreDnsProblemOf, statementOf } from '../../lib/kubernetes/coredns-problem';
import { annotationOf, COMPUTE_TYPE, hasNode, isReady, State } from '../../lib/kubernetes/coredns-state';

type App = Pick<CoreDnsTask, 'selectedByProfile' | 'onlyWaits' | 'nodes'>;

const ADD_A_PATH = 'Fix: give those subnets a NAT gateway, or call addVpcEndpoints() on the verified cluster or the ClusterPreflight.';
const LOOK = 'Next: deploy with --no-rollback and run `kubectl -n kube-system describe deployment/coredns`. If the pods were only slow, raise coreDnsTimeout.';
const PATHS_OF_NODES = 'they need a path to the Kubernetes API, ec2, ecr.api, ecr.dkr and s3';

const ADVICE: Partial<Record<CoreDnsProblemCode, { readonly likelyCause?: string; readonly advice: string }>> = {
  'paused': { advice: 'Fix: run `kubectl -n kube-system rollout resume deployment/coredns`.' },
  'pods-refused': { advice: 'Fix: exempt CoreDNS from the quota or admission policy named above.' },
  'image-pull': {
    likelyCause: 'Its subnets probably have no path to ecr.api, ecr.dkr or s3.',
    advice: `${ADD_A_PATH} Endpoint policies must allow AWS's own registry, and the pod execution role or node role must be able to read ECR.`,
  },
  'fargate-not-started': {
    likelyCause: 'The profile\'s subnets probably have no path to the Kubernetes API, sts, ecr.api, ecr.dkr or s3.',
    advice: `${ADD_A_PATH} If they have a path, check the pod execution role and the account's Fargate quota, or raise coreDnsTimeout.`,
  },
  'fargate-cannot-assume-role': { advice: 'Fix: let eks-fargate-pods.amazonaws.com call sts:AssumeRole in the trust policy of the profile\'s podExecutionRole.' },
  'fargate-role-not-admitted': {
    advice: 'Fix: find what removes or replaces the access entry or the aws-auth mapping that EKS gives the profile\'s podExecutionRole.',
  },
  'no-sandbox': { advice: 'Fix: correct what the event names, which is most often a subnet with no free address, or a CNI that is not running.' },
};

export const NO_DEPLOYMENT: WorkerAnswer = {
  ok: false,
  reason: 'The cluster has no Deployment named coredns in kube-system.',
  advice: 'Fix: add the coredns add-on to the cluster. If you run DNS in another way, leave this step out: turn verifyCoreDns off, or on a verified cluster set coreDnsComputeType to EC2.',
};

export async function explainNotReady(state: State, app: App, seconds: number, client: KubernetesClient): Promise<WorkerAnswer> {
  const problem = await coreDnsProblemOf(state, client);
  const progress = `${state.pods.filter(isReady).length} of ${state.deployment.spec.replicas} pods were up to date and ready after ${seconds} s.`;
  const failure = (cause: string, advice: string): WorkerAnswer =>
    ({ ok: false, reason: [cause, problem.account, progress].filter(Boolean).join('\n'), advice });
  if (problem.code === 'unschedulable') {
    const [cause, advice] = whyStranded(state, app);
    return failure(`CoreDNS has nowhere to run: ${cause}.`, advice);
  }
  const { likelyCause, advice = LOOK } = ADVICE[problem.code] ?? {};
  return failure([statementOf(problem), likelyCause].filter(Boolean).join(' '), advice);
}

function whyStranded({ deployment, pods }: State, { onlyWaits, selectedByProfile, nodes }: App): [cause: string, advice: string] {
  if (onlyWaits) {
    return ['it is meant to run on EC2 nodes, and no node has joined that can take it', nodes === 'no'
      ? 'Fix: add a node group. Or ask for Fargate, with coreDnsComputeType and with the computeType of the add-on, if the app sets that.'
      : `Fix: let Linux nodes with no taints join: ${PATHS_OF_NODES}.`];
  }
  if (selectedByProfile !== 'no' && annotationOf(deployment, COMPUTE_TYPE) === 'ec2') {
    return [`its template is still annotated ${COMPUTE_TYPE}: ec2, which keeps it off Fargate`, pods.some(hasNode)
      ? 'Fix: give the other pods a node. Or move them all to Fargate, by setting that annotation to fargate. This step does not move a pod that has a node.'
      : 'Fix: remove the annotation from whatever puts it back, such as computeType in the configuration of the add-on.'];
  }
  if (selectedByProfile === 'yes') {
    return [
      'Fargate did not take its new pods, although a profile of the app selects it, and no node can take them',
      'Fix: check that the profile still exists and is ACTIVE, and that its selector matches the labels of the pods.',
    ];
  }
  const addProfile = 'Fix: add a Fargate profile that selects the namespace kube-system, with no labels or with k8s-app=kube-dns.';
  return [
    'no Fargate profile selects it, and no node has joined that can take it',
    nodes === 'no' ? addProfile : `${addProfile} Or let nodes join: ${PATHS_OF_NODES}.`,
  ];
}
