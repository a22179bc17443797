import { Admission, ADMISSIONS } from '../../cluster/admission';
import { nameIn } from '../../cluster/roles';
import { Finding, fix, lead, notChecked, Observation, Result, ruledOut, SymptomId } from '../../findings/finding';
import { allOf } from '../../findings/fixes/audience';
import { listed, namesOf } from '../../findings/phrases';
import { Rule } from '../../findings/rule';
import { groupBy, unique } from '../../util/collections';
import { admit, associatePolicy, judgeRole, Rejection, UNAUTHORIZED_ROLE } from '../admission';
import { isOf, podsStuckIn, stateOf } from '../coredns';
import { hasLostRunning, isOutOfTouch } from '../groups';
import { Group, LiveCluster, FargateProfile } from '../model';
import { sentence, sourceOf } from '../phrases';
import { launchSymptom, nodeSymptom, symptomsOfProfile, symptomsOfUnjoined } from '../symptoms/symptom';

/** The role of nodes, or of Fargate pods, has no fitting access entry or aws-auth mapping. A kubelet that reports is proof of the opposite. */
export const roleNotAdmitted: Rule<LiveCluster> = { id: 'role-not-admitted', check };

/** One role, in one use. */
interface RoleUse {
  readonly roleArn: string;
  readonly admission: Admission;
  readonly users: (Group | FargateProfile)[];
}

function check(cluster: LiveCluster): Result[] {
  const groups = groupsInDoubt(cluster);
  // EKS admits the role of a profile itself, while it creates that.
  const profiles = (cluster.profiles ?? []).filter((profile) => profile.status === 'ACTIVE' && stateOf(profile, cluster) !== 'working');
  const uses = groupBy([...groups, ...profiles].filter(({ roleArn }) => roleArn), (user) => `${user.roleArn} ${admissionOf(user).type}`)
    .map((users): RoleUse => ({ roleArn: users[0].roleArn!, admission: admissionOf(users[0]), users }));

  const results: Result[] = [...withoutRole(groups.filter(({ lacksRole }) => lacksRole), cluster), ...refusedToAutoMode(cluster)];
  const rejected: (RoleUse & Rejection)[] = [];
  for (const use of uses) {
    const verdict = verdictOn(use, cluster);
    if (typeof verdict === 'object') rejected.push({ ...use, ...verdict });
    else results.push(...verdict === 'admitted' ? admitted(use) : unsure(use, cluster));
  }
  return [...results, ...groupBy(rejected, ({ code }) => code).map((alike) => describe(alike, cluster))];
}

function admissionOf(user: Group | FargateProfile): Admission {
  if (!('members' in user)) return ADMISSIONS.fargate;
  if (user.kind === 'auto-mode') return ADMISSIONS.autoMode;
  return user.image === 'windows' ? ADMISSIONS.windows : ADMISSIONS.linux;
}

function groupsInDoubt({ groups }: LiveCluster): Group[] {
  const provenRoles = new Set(groups.filter(({ members }) => members.some(({ state }) => state === 'ready')).flatMap(({ roleArn }) => roleArn ?? []));
  return groups.filter((group) => {
    const { kind, members, roleArn = '', status, pool } = group;
    if (members.some(({ state }) => state === 'absent') || hasLostRunning(group)) return true;
    // EKS admits the role of a managed group itself, while it creates that, and long before an instance counts as absent.
    if (provenRoles.has(roleArn) || status === 'CREATING') return false;
    return members.some(isOutOfTouch) || (kind === 'auto-mode' && members.length === 0 && !pool);
  });
}

function verdictOn({ roleArn, admission, users }: RoleUse, cluster: LiveCluster): ReturnType<typeof judgeRole> {
  const { problem } = cluster.kubernetes.coreDns ?? {};
  const [code] = users.flatMap((user) => {
    if ('members' in user) return [];
    return [...podsStuckIn(user, cluster), ...problem && isOf(user, problem.pod) ? [problem] : []].map((one) => one.code);
  });
  if (code === 'fargate-cannot-assume-role') {
    const trust = 'let eks-fargate-pods.amazonaws.com call sts:AssumeRole in its trust policy, under conditions that fit this profile';
    return { code, cause: 'Fargate cannot assume the role', fix: fix(`restore the role if it is gone, and ${trust}`) };
  }
  const verdict = judgeRole(roleArn, admission, cluster);
  // Fargate's own event is proof where we could not read the entries or aws-auth.
  if (verdict || code !== 'fargate-role-not-admitted') return verdict;
  return { code, cause: 'Fargate says that the role is not admitted, or lacks its permissions', fix: admit(roleArn, admission, cluster) };
}

const symptomsOf = (user: Group | FargateProfile, cluster: LiveCluster): SymptomId[] =>
  ('members' in user ? [...user.members.filter(isOutOfTouch).map(nodeSymptom), ...symptomsOfUnjoined(user)] : symptomsOfProfile(user, cluster));

/** Auto Mode launches no instance for a class whose role has no fitting access entry, and says so in a condition. */
function refusedToAutoMode(cluster: LiveCluster): Finding[] {
  const refused = cluster.groups.filter(({ pool }) => pool?.nodeClass?.troubles.some(({ reason }) => reason === UNAUTHORIZED_ROLE));
  return groupBy(refused, ({ roleArn }) => roleArn).map((users) => {
    const [{ roleArn = '' }] = users;
    const admission = ADMISSIONS.autoMode;
    const verdict = judgeRole(roleArn, admission, cluster);
    const cure = typeof verdict === 'object' ? verdict.fix : { text: 'see that it has an access entry', commands: verdict ? [associatePolicy(roleArn, admission, cluster)] : [] };
    return {
      rule: 'role-not-admitted',
      key: `auto mode ${roleArn}`,
      headline: `The cluster does not admit ${roleArn ? phraseFor({ roleArn, admission, users }) : `the role of ${namesOf(users)}`}.`,
      causes: [{ text: `${listed(unique(users.map(sourceOf)))} reports ${UNAUTHORIZED_ROLE}, so no instance launches` }],
      fixes: [{ ...cure, text: `${cure.text}, of the type ${admission.type} and with the access policy ${admission.policy}` }],
      explains: users.map(launchSymptom),
      unlessNeeded: [],
    };
  });
}

const phraseFor = ({ roleArn, users }: RoleUse) => `the role ${nameIn(roleArn)} of ${namesOf(users)}`;

function withoutRole(groups: Group[], cluster: LiveCluster): Finding[] {
  return groups.length === 0 ? [] : [{
    rule: 'role-not-admitted',
    key: 'no role',
    headline: `The instances of ${namesOf(groups)} have no IAM role, so they cannot join.`,
    fixes: [fix(`give their ${listed(unique(groups.map(sourceOf)))} an instance profile that holds the nodes' role, and replace the instances`)],
    explains: groups.flatMap((group) => symptomsOf(group, cluster)),
  }];
}

function describe(uses: (RoleUse & Rejection)[], cluster: LiveCluster): Finding {
  return {
    rule: 'role-not-admitted',
    key: uses[0].code,
    headline: `The cluster does not admit ${listed(uses.map(phraseFor))}.`,
    causes: uses.map(({ roleArn, cause }) => ({ text: uses.length > 1 ? `as for ${nameIn(roleArn)}, ${cause}` : cause })),
    fixes: [allOf(uses.map((use) => (uses.length > 1 ? { ...use.fix, text: `for each role, ${use.fix.text}` } : use.fix)))],
    explains: uses.flatMap(({ users }) => users.flatMap((user) => symptomsOf(user, cluster))),
  };
}

function admitted(use: RoleUse): Observation[] {
  const { admission: { policy }, users } = use;
  if (!policy) return ruledOut(users, `The cluster admits ${phraseFor(use)}.`);
  return [
    ...ruledOut(users, sentence(`${phraseFor(use)} has a fitting access entry`)),
    notChecked(`Did not check that the access entry of ${phraseFor(use)} has the policy ${policy}, which it needs.`),
  ];
}

function unsure(use: RoleUse, { roles, kubernetes: { awsAuth } }: LiveCluster): Observation[] {
  const ofAwsAuth = awsAuth === 'unsure' ? 'the mapRoles of aws-auth is YAML that parsers disagree on, so that EKS may lose some of it, or all' : 'aws-auth was not read';
  const why = roles.get(use.roleArn)?.entry === null ? `it has no access entry, and ${ofAwsAuth}` : 'its access entry was not read';
  const doubt = `whether the cluster admits ${phraseFor(use)}, because ${why}`;
  return [notChecked(`Could not check ${doubt}.`), lead(use.users, `It is not known ${doubt}.`)];
}
