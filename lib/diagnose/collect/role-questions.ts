// Chooses the roles to read. IAM is asked only about what is not known to work, so a sound cluster costs no call for each group.
import { RoleQuestion } from './read-iam';
import { CNI_ACTIONS, NODE_ACTIONS } from '../../cluster/roles';
import { groupBy, unique } from '../../util/collections';
import { rolesMappedTwice } from '../admission';
import { awsNeedsOf, groupsHosting, IdentityFacts, rolesOf, troubledWorkloads } from '../credentials';
import { isFailing, isOutOfTouch } from '../groups';
import { Kubernetes } from '../kubernetes-model';
import { Group, LiveCluster } from '../model';

const isUnproven = ({ kind, members, lostInstances, pool }: Group) =>
  members.some(isOutOfTouch) || lostInstances !== undefined || (pool ? Boolean(pool.nodeClass?.troubles.length) : kind === 'auto-mode' && members.length === 0);

/** Returns a function that says whether a rule will ask about the role of a group. */
export function needsRoleOf(kubernetes: Kubernetes): (group: Group) => boolean {
  const borrowers = troubledWorkloads(kubernetes).filter(({ credentials }) => credentials?.source === 'node');
  const hasDoubleMapping = rolesMappedTwice(kubernetes).length > 0;
  return (group) =>
    hasDoubleMapping || isUnproven(group) || group.members.some(isFailing)
      || borrowers.some((workload) => groupsHosting(workload, [group]).length > 0);
}

export function questionsAboutRoles(cluster: IdentityFacts & Pick<LiveCluster, 'account' | 'kubernetes' | 'profiles'>): RoleQuestion[] {
  const { account, groups, profiles = [], kubernetes } = cluster;
  const failing = groups.filter(({ members }) => members.some(isFailing));
  const toAdmit = [...failing, ...groups.filter(isUnproven), ...profiles].map(({ roleArn }) => roleArn).concat(rolesMappedTwice(kubernetes));
  const questions = [
    ...toAdmit.map((roleArn) => ({ roleArn, mustBeAdmitted: true, actions: [] })),
    ...failing.filter(({ kind }) => kind !== 'auto-mode').map(({ roleArn }) => ({ roleArn, mustBeAdmitted: true, actions: [...NODE_ACTIONS, ...CNI_ACTIONS] })),
    ...troubledWorkloads(kubernetes).flatMap((workload) =>
      rolesOf(workload, cluster).map((roleArn) => ({ roleArn, mustBeAdmitted: false, actions: awsNeedsOf(workload)?.actions ?? [] }))),
  ];
  // IAM would answer about this account's role of the same name.
  return groupBy(questions.filter(({ roleArn }) => roleArn?.split(':')[4] === account), ({ roleArn }) => roleArn).map((alike) => ({
    roleArn: alike[0].roleArn!,
    mustBeAdmitted: alike.some(({ mustBeAdmitted }) => mustBeAdmitted),
    actions: unique(alike.flatMap(({ actions }) => actions)),
  }));
}
