import { CNI_ACTIONS, cniPolicyOf, nameIn, NODE_ACTIONS } from '../../cluster/roles';
import { Finding, fix, notChecked, Result, ruledOut } from '../../findings/finding';
import { listed, namesOf } from '../../findings/phrases';
import { Rule } from '../../findings/rule';
import { groupBy, unique } from '../../util/collections';
import { addonNamed } from '../addons';
import { isFailing } from '../groups';
import { Group, LiveCluster, Member } from '../model';
import { nodeSymptom } from '../symptoms/symptom';

/** IAM's simulator refuses a call that the nodes must make. It does not weigh everything that IAM does, so any surer cause goes first. */
export const nodePermissions: Rule<LiveCluster> = { id: 'missing-permissions', check };

function check(cluster: LiveCluster): Result[] {
  const failing = cluster.groups.filter(({ members, roleArn }) => roleArn && members.some(isFailing));
  return groupBy(failing, ({ roleArn }) => roleArn).flatMap((groups): Result[] => {
    const actions = cluster.roles.get(groups[0].roleArn ?? '')?.actions;
    if (!actions) return [];
    const members = groups.flatMap((group) => group.members);
    const needed = unique(members.flatMap((member) => actionsNeededBy(member, cluster)));
    const [refused, undecided] = [actions.refused, actions.undecided].map((some) => some.filter((action) => needed.includes(action)));
    const results: Result[] = [];
    if (refused.length > 0) results.push(describe(groups, refused, cluster));
    if (undecided.length > 0) {
      results.push(notChecked(`Could not check that the nodes of ${namesOf(groups)} may call ${listed(undecided)}, because a condition or the organisation decides that.`));
    }
    return results.length > 0 || needed.length === 0 ? results : ruledOut(groups, `IAM's simulator lets the nodes of ${namesOf(groups)} call ${listed(needed)}.`);
  });
}

/** A node that has joined still needs the images of its CNI. Where we cannot see the CNI's pods, its add-on says whose role they use. */
function actionsNeededBy({ state }: Member, cluster: LiveCluster): string[] {
  if (state !== 'not-ready') return state === 'absent' ? NODE_ACTIONS : [];
  const cniUsesRole = !cluster.kubernetes.daemonSets && addonNamed(cluster, 'vpc-cni')?.hasOwnRole === false;
  return ['ecr:GetAuthorizationToken', ...cniUsesRole ? CNI_ACTIONS : []];
}

function describe(groups: Group[], refused: string[], cluster: LiveCluster): Finding {
  const policies: Record<string, string> = {
    'ec2:DescribeInstances': 'AmazonEKSWorkerNodePolicy',
    'ecr:GetAuthorizationToken': 'AmazonEC2ContainerRegistryPullOnly',
    'ec2:DescribeNetworkInterfaces': cniPolicyOf(cluster),
  };
  const role = nameIn(groups[0].roleArn ?? '');
  const isStopped = (member: Member) => actionsNeededBy(member, cluster).some((action) => refused.includes(action));
  return {
    rule: 'missing-permissions',
    key: `nodes ${role}`,
    headline: `The role ${role} of ${namesOf(groups)} lacks a permission that the nodes need.`,
    causes: [{ text: `IAM's simulator does not let it call ${listed(refused)}` }],
    fixes: [fix(`attach ${listed(refused.map((action) => policies[action]))} to it, and remove any Deny of those calls`)],
    explains: groups.flatMap(({ members }) => members.filter(isStopped)).map(nodeSymptom),
    unlessNeeded: [],
  };
}
