// Finds the instances that ended without joining. Karpenter replaces one every 15 minutes, so the newest mostly looks as if it were still starting.
import { JOINED_TAG } from './read-compute';
import { endedAtLaunch, JOINING_MS } from '../groups';
import { Group, Instance } from '../model';

/** An instance that never joins is replaced, or rolled back, within about half an hour. One that lived longer was probably a node. */
const LONGEST_ATTEMPT_MS = 40 * 60_000;

/** Karpenter gives up on an instance after 15 minutes, and ends an empty node at any time. */
const KARPENTER_ATTEMPT_MS = [14 * 60_000, 20 * 60_000];

/** One instance can fail by chance. */
const FEWEST_LOST = 2;

export function withLostInstances(group: Group, ended: Instance[], now: number): Group {
  const { kind, members, pool } = group;
  const joined = members.filter(({ node, state }) => node || state === 'presumed');
  // EKS may tag an instance late. The lack of the tag says something only while every node that has joined has it.
  const isTagReliable = joined.every(({ instance }) => !instance || instance.tags[JOINED_TAG]) && pool?.registration !== 'healthy';
  const [shortest, longest] = kind === 'karpenter' || kind === 'auto-mode' ? KARPENTER_ATTEMPT_MS : [JOINING_MS, LONGEST_ATTEMPT_MS];
  const wasGivenUp = ({ launchedAt, ending }: Instance) =>
    isTagReliable && ending?.at !== undefined && ending.at - launchedAt >= shortest && ending.at - launchedAt <= longest;

  const successes = [...joined.flatMap(({ instance }) => instance ?? []), ...ended.filter(({ tags }) => tags[JOINED_TAG])];
  const lastSuccessAt = successes.reduce((latest, { launchedAt }) => Math.max(latest, launchedAt), 0);
  const lostInstances = ended
    .filter((instance) => instance.launchedAt > lastSuccessAt && (endedAtLaunch(instance) || wasGivenUp(instance)))
    .sort((a, b) => b.launchedAt - a.launchedAt);
  const isRepeating = lostInstances.length >= FEWEST_LOST;
  // The condition stays False until enough later nodes have registered.
  const failsToRegister = typeof pool?.registration === 'object' && pool.registration.reason === 'RegistrationFailed' && pool.registration.since > lastSuccessAt;
  const lastFailureAt = Math.max(lostInstances.at(0)?.ending?.at ?? 0, failsToRegister ? now : 0);
  // A new instance gets no time to join while the ones before it have just failed to.
  const forfeitsGrace = (failsToRegister || (isRepeating && !endedAtLaunch(lostInstances[0]))) && now - lastFailureAt < LONGEST_ATTEMPT_MS;
  return {
    ...group,
    lostInstances: isRepeating ? lostInstances : undefined,
    members: members.map((member) =>
      (forfeitsGrace && member.instance && !member.node && (member.state === 'starting' || member.state === 'unknown') ? { ...member, state: 'absent' } : member)),
  };
}
