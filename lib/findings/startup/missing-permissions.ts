import { groupsOf, ifNodesFail } from './node-groups';
import { Cluster } from '../../cluster/model';
import { cniPolicyOf } from '../../cluster/roles';
import { NodeRole, Startup, UntrustedHandler } from '../../cluster/startup';
import { groupBy, unique } from '../../util/collections';
import { acknowledgementId } from '../catalogue';
import { Finding, Fix, fix } from '../finding';
import { allOf, forResource } from '../fixes/audience';
import { listed, namesOf } from '../phrases';
import { Rule } from '../rule';

/** A role of nodes that the app defines whole lacks a permission, or does not trust EC2. */
export const missingPermissions: Rule<Startup, Finding> = {
  id: 'missing-permissions',
  check(startup) {
    const lacking = startup.nodeRoles().filter(({ refusedActions, isUntrusted }) => refusedActions.length > 0 || isUntrusted);
    return groupBy(lacking, ({ role }) => role?.id).map((alike) => describeNodes(alike, startup.cluster));
  },
};

export const untrustedHandler: Rule<Startup, Finding> = { id: 'missing-permissions', check: (startup) => startup.untrustedHandlers().map(describeHandler) };

function policyFor(action: string, { controlPlane }: Cluster): string {
  if (action === 'ec2:DescribeInstances') return 'AmazonEKSWorkerNodePolicy';
  return action.startsWith('ecr:') ? 'AmazonEC2ContainerRegistryPullOnly' : cniPolicyOf(controlPlane ?? {});
}

function describeNodes(alike: NodeRole[], cluster: Cluster): Finding {
  const role = alike[0].role!;
  const actions = unique(alike.flatMap(({ refusedActions }) => refusedActions));
  const subject = `the role ${role.name} of ${groupsOf(alike)}`;
  const causes: string[] = [];
  const edits: Fix[] = [];
  if (actions.length > 0) {
    const policies = listed(actions.map((action) => policyFor(action, cluster)));
    causes.push(`no policy of ${subject} allows ${actions.join(' or ')}`);
    edits.push(forResource(role, {
      l2: `attach ${policies} to ${role.name}, with addManagedPolicy()`,
      template: `add ${policies} to the ManagedPolicyArns of ${role.name}`,
    }));
  }
  if (alike[0].isUntrusted) {
    causes.push(`${subject} does not trust EC2`);
    edits.push(fix(`let the service ec2.amazonaws.com assume ${role.name}`));
  }
  return {
    rule: 'missing-permissions',
    key: role.id,
    headline: 'Nodes would never become Ready, because their role lacks what they need.',
    causes: causes.map((text) => ({ text })),
    explanation: [ifNodesFail(alike)],
    fixes: [allOf(edits), fix(`if something outside this app supplies that, acknowledge ${acknowledgementId('missing-permissions')}`)],
    resourceIds: [role.id],
  };
}

function describeHandler({ role, users }: UntrustedHandler): Finding {
  return {
    rule: 'missing-permissions',
    key: `handler ${users[0].id}`,
    headline: 'The kubectl handler of an imported cluster could not assume the role that it is given.',
    causes: [{ text: `the import gets a new handler to apply ${namesOf(users)}, and the role ${role.name} does not trust that handler` }],
    explanation: ['The deployment would fail with AccessDenied on sts:AssumeRole, and roll back.'],
    fixes: [
      fix('give the import the cluster\'s own handler, with kubectlProvider: KubectlProvider.getOrCreate(stack, cluster), where cluster is the original'),
      fix('set kubectlRoleArn to a role that trusts the account, and that the cluster admits as an administrator, such as its mastersRole'),
    ],
    resourceIds: users.map(({ id }) => id),
  };
}
