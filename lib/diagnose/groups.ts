// Says how the members of a group fare.
import { Group, Issue, Member, MemberState } from './model';

/** A Linux node is ready in two or three minutes, and a Windows node takes longer. EKS itself waits for 15. */
export const JOINING_MS = 10 * 60_000;

const FAILING: MemberState[] = ['not-ready', 'silent', 'absent'];

/** The states in which nothing shows that the kubelet reaches Kubernetes and is let in. */
const OUT_OF_TOUCH: MemberState[] = ['silent', 'absent', 'starting', 'unknown', 'presumed'];

export const isFailing = ({ state }: Member): boolean => FAILING.includes(state);

export const isOutOfTouch = ({ state, node }: Member): boolean => OUT_OF_TOUCH.includes(state) && node?.ready !== 'False';

/** Whether nothing shows that the instance has ever joined. */
export const hasNeverJoined = ({ state, node, instance }: Member): boolean =>
  instance !== undefined && node === undefined && ['absent', 'starting', 'unknown'].includes(state);

export const lacksInstances = ({ desired = 0, members }: Group): boolean => members.length < desired;

/** The health codes of a managed group that say why it launches nothing. */
const LAUNCH_CODES = new RegExp(`^(${[
  'AmiIdNotFound', 'AsgInstanceLaunchFailures', 'AutoScalingGroup(InvalidConfiguration|NotFound|OptInRequired)', 'Ec2InstanceTypeDoesNotExist',
  '(Source)?Ec2LaunchTemplate(NotFound|InvalidConfiguration|MaxLimitExceeded)', 'Ec2SecurityGroupNotFound', 'Ec2Subnet\\w+',
  'Iam(InstanceProfile|NodeRole)NotFound', '(Iam|Instance)?LimitExceeded', 'InsufficientFreeAddresses',
].join('|')})$`);

export const launchIssuesOf = (group: Group): Issue[] => (lacksInstances(group) ? group.issues.filter(({ code }) => LAUNCH_CODES.test(code)) : []);
