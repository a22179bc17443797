import { lead, notChecked, Observation, ruledOut } from '../../findings/finding';
import { listed, namesOf } from '../../findings/phrases';
import { Rule } from '../../findings/rule';
import { addonNamed } from '../coredns';
import { isFailing } from '../groups';
import { Group, LiveCluster } from '../model';
import { CNI_ACTIONS, nameIn, NODE_ACTIONS } from '../roles';

/** IAM's simulator refuses a call that the nodes must make. It does not weigh everything that IAM does, so that is a lead. */
export const nodePermissions: Rule<LiveCluster> = { id: 'unhealthy', check };

function check(cluster: LiveCluster): Observation[] {
  const results: Observation[] = [];
  const allowed: Group[] = [];
  for (const group of cluster.groups.filter(({ members }) => members.some(isFailing))) {
    const actions = cluster.roles.get(group.roleArn ?? '')?.actions;
    if (!actions) continue;
    const needed = actionsNeededBy(group, cluster);
    const refused = actions.refused.filter((action) => needed.includes(action));
    const undecided = actions.undecided.filter((action) => needed.includes(action));
    if (refused.length > 0) results.push({ ...lead([group], describeRefusal(group, refused, cluster)), isLikely: true });
    if (undecided.length > 0) {
      results.push(notChecked(`Could not check that the nodes of ${group.name} may call ${listed(undecided)}, because a condition or the organisation decides that.`));
    }
    if (refused.length + undecided.length === 0) allowed.push(group);
  }
  return [...results, ...ruledOut(allowed, `IAM's simulator lets the nodes of ${namesOf(allowed)} call ${listed(NODE_ACTIONS)}.`)];
}

/** The permissions of the VPC CNI count only if the nodes wait for it, and it has no role of its own. */
function actionsNeededBy({ members }: Group, cluster: LiveCluster): string[] {
  const { cnis } = cluster.kubernetes;
  const addon = addonNamed(cluster, 'vpc-cni');
  const cniUsesRole = cnis ? cnis.some(({ name, pod }) => name === 'aws-node' && pod && !pod.hasOwnRole) : addon && !addon.hasOwnRole;
  return cniUsesRole && members.some(({ state }) => state === 'not-ready') ? [...NODE_ACTIONS, ...CNI_ACTIONS] : NODE_ACTIONS;
}

function describeRefusal({ roleArn = '', name }: Group, refused: string[], { isIpv6 }: LiveCluster): string {
  const policies: Record<string, string> = {
    'ec2:DescribeInstances': 'AmazonEKSWorkerNodePolicy',
    'ecr:GetAuthorizationToken': 'AmazonEC2ContainerRegistryPullOnly',
    'ec2:DescribeNetworkInterfaces': isIpv6 ? 'the VPC CNI\'s policy for IPv6 from the EKS user guide' : 'AmazonEKS_CNI_Policy',
  };
  return `IAM's simulator does not let the role ${nameIn(roleArn)} of ${name} call ${listed(refused)}, which is very likely the cause. `
    + `Attach ${listed(refused.map((action) => policies[action]))} to it, and remove any Deny.`;
}
