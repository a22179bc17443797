import { isSameRole, nameIn } from '../../cluster/roles';
import { fix, obscuring, Result } from '../../findings/finding';
import { namesOf } from '../../findings/phrases';
import { Rule } from '../../findings/rule';
import { rolesMappedTwice } from '../admission';
import { isOutOfTouch } from '../groups';
import { LiveCluster } from '../model';

/** Nodes whose role aws-auth maps again, as to an administrator, become Ready. But EKS signs no serving certificate for such a user. */
export const mappedTwice: Rule<LiveCluster> = {
  id: 'role-not-admitted',
  check: (cluster) => rolesMappedTwice(cluster.kubernetes).flatMap((roleArn) => checkRole(roleArn, cluster)),
};

function checkRole(roleArn: string, { groups, roles }: LiveCluster): Result[] {
  const { entry } = roles.get(roleArn) ?? {};
  const working = groups.filter(({ members }) => members.some(({ state }) => state === 'ready') && !members.some(isOutOfTouch));
  const users = working.filter((group) => group.roleArn && isSameRole(group.roleArn, roleArn));
  // An access entry overrides aws-auth.
  if (entry || (users.length === 0 && working.every((group) => group.roleArn))) return [];
  if (entry === undefined || users.length === 0) {
    return [obscuring(['api-to-nodes'], `Could not check whether it matters that aws-auth maps the role ${nameIn(roleArn)} twice, because the access entries or the roles of nodes were not read.`)];
  }
  return [{
    rule: 'role-not-admitted',
    key: `mapped twice ${roleArn}`,
    headline: `The cluster does not admit the role ${nameIn(roleArn)} of ${namesOf(users)} as that of nodes.`,
    causes: [{ text: 'aws-auth maps it more than once, and the last mapping, which is the one that counts, is not that of a node' }],
    explanation: ['The nodes run pods, but their kubelets get no serving certificate, so kubectl logs and exec fail with a TLS error.'],
    fixes: [fix('give whoever needs that other mapping a role of their own, and then take the mapping out of mapRoles', ['kubectl', '-n', 'kube-system', 'edit', 'configmap', 'aws-auth'])],
    breaks: ['api-to-nodes'],
  }];
}
