// Which role a system pod really uses, and which calls it cannot start without.
import { Kubernetes, UnreadyPod, Workload } from './kubernetes-model';
import { Association, Group, LiveCluster } from './model';
import { workloadsIn } from './workloads';
import { CNI_ACTIONS } from '../cluster/roles';
import { CoreDnsProblem } from '../kubernetes/coredns-problem';
import { unique } from '../util/collections';

export type IdentityFacts = Pick<LiveCluster, 'groups' | 'associations'>;

export interface AwsNeeds {
  /** Calls that take no resource, so that the simulator can judge them. */
  readonly actions: string[];
  /** What gives the permissions. */
  readonly policy: string;
}

/** The software that does not become ready without AWS. Any other may make no call at all, so its lack of credentials says nothing. */
const NEEDS: Record<string, AwsNeeds | undefined> = {
  'aws-node': { actions: CNI_ACTIONS, policy: 'AmazonEKS_CNI_Policy' },
  'ebs-csi-controller': { actions: ['ec2:DescribeAvailabilityZones'], policy: 'AmazonEBSCSIDriverPolicy' },
  'karpenter': { actions: ['ec2:DescribeInstanceTypes'], policy: 'the controller\'s policy from Karpenter\'s guide' },
  'aws-load-balancer-controller': { actions: [], policy: 'the policy from the controller\'s guide' },
  'cluster-autoscaler': { actions: ['autoscaling:DescribeAutoScalingGroups'], policy: 'the policy from the autoscaler\'s guide' },
  'aws-cluster-autoscaler': { actions: ['autoscaling:DescribeAutoScalingGroups'], policy: 'the policy from the autoscaler\'s guide' },
};

export const awsNeedsOf = ({ aliases }: Workload): AwsNeeds | undefined => NEEDS[aliases.find((alias) => Object.hasOwn(NEEDS, alias)) ?? ''];

/** A pod that has not started its containers has not asked for credentials. */
export const runsAndFails = ({ code }: UnreadyPod | CoreDnsProblem): boolean => code === 'crashing' || code === 'not-ready';

/** The workloads whose trouble may be one of credentials. */
export const troubledWorkloads = (kubernetes: Kubernetes): Workload[] =>
  workloadsIn(kubernetes).filter(({ unreadyPods = [], deniedActions = [] }) => unreadyPods.some(runsAndFails) || deniedActions.length > 0);

export const associationOf = ({ pod, serviceAccount }: Workload, { associations }: IdentityFacts): Association | undefined =>
  associations?.find((one) => one.namespace === pod.namespace && one.serviceAccount === serviceAccount);

/** The groups on which the workload's pods fail. If none fails, as when only the calls of the CNI do, they are all that have nodes. */
export function groupsHosting({ unreadyPods = [] }: Workload, groups: Group[]): Group[] {
  const nodeNames = new Set(unreadyPods.filter(runsAndFails).map(({ nodeName }) => nodeName));
  return groups.filter(({ members }) => members.some(({ node }) => node && (nodeNames.size === 0 || nodeNames.has(node.name))));
}

/** The roles with which the failing pods make their calls, as far as we know them. */
export function rolesOf(workload: Workload, facts: IdentityFacts): string[] {
  const { credentials } = workload;
  switch (credentials?.source) {
    case 'irsa': return [credentials.roleArn];
    case 'pod-identity': return [associationOf(workload, facts)?.roleArn ?? []].flat();
    case 'node': return unique(groupsHosting(workload, facts.groups).flatMap(({ roleArn }) => roleArn ?? []));
    default: return [];
  }
}
