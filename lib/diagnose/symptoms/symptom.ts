// What can be seen to be wrong, whatever the cause. A finding names the symptoms that it explains by their IDs.
import { Fix, Observation, Subject, SymptomId } from '../../findings/finding';
import { listed } from '../../findings/phrases';
import { Rule } from '../../findings/rule';
import { groupBy, unique } from '../../util/collections';
import { stateOf } from '../coredns';
import { Group, LiveCluster, Member, MemberState, FargateProfile } from '../model';

export interface Symptom {
  readonly kind: 'symptom';
  readonly id: SymptomId;
  /** The things whose leads, and whose causes that were ruled out, bear on this symptom. */
  readonly about: Subject[];
  /** Whole sentences. */
  readonly seen: string[];
  /** Present on the symptom of one node. One sentence tells of all the nodes of a group that fail alike. */
  readonly node?: { readonly group: Group; readonly member: Member };
  /**
   * The symptoms that would bring this one about. It is not reported if one of them is a fault, or if a finding explains one of them.
   * It is only a remark while one of them is starting.
   */
  readonly followsFrom?: SymptomId[];
  /** A fault has the next step. What is only starting, or has recovered, has a remark. */
  readonly outlook: { readonly next: Fix } | { readonly remark: string; readonly isStarting?: boolean };
}

export type SymptomRule = Rule<LiveCluster, Symptom | Observation>;

export const COREDNS_SYMPTOM: SymptomId = 'coredns';

export const nodeSymptom = ({ id }: Member): SymptomId => `node ${id}`;

/** The group has fewer instances than it should. */
export const launchSymptom = ({ kind, id }: Group): SymptomId => `launch ${kind} ${id}`;

export const profileSymptom = ({ id }: FargateProfile): SymptomId => `profile ${id}`;

/** The ways in which the group may fall short of its Ready nodes. */
export const shortfallsOf = (group: Group): SymptomId[] =>
  [launchSymptom(group), ...group.members.filter(({ state }) => state !== 'ready').map(nodeSymptom)];

/** What a cause explains that keeps the profile from starting pods. */
export const symptomsOfProfile = (profile: FargateProfile, cluster: LiveCluster): SymptomId[] =>
  (stateOf(profile, cluster) === 'failing' ? [profileSymptom(profile), COREDNS_SYMPTOM] : [profileSymptom(profile)]);

const MOST_IDS = 3;

const WORDS: Partial<Record<MemberState, [one: string, several: string]>> = {
  'absent': ['has not joined the cluster', 'have not joined the cluster'],
  'not-ready': ['is NotReady', 'are NotReady'],
  'silent': ['has stopped reporting to Kubernetes', 'have stopped reporting to Kubernetes'],
};

export function seenIn(symptoms: Symptom[]): string[] {
  const byGroup = groupBy(symptoms.flatMap(({ node }) => node ?? []), ({ group }) => group);
  const tallies = byGroup.flatMap((nodes) => groupBy(nodes, ({ member }) => member.state)).flatMap((alike) => {
    const [{ group, member: { state } }] = alike;
    const words = WORDS[state]?.[alike.length === 1 ? 0 : 1];
    const ids = listed(alike.map(({ member }) => member.id), MOST_IDS);
    return words ? [`${alike.length} of ${group.members.length} in ${group.name} ${words} (${ids}).`] : [];
  });
  return unique([...tallies, ...symptoms.flatMap(({ seen }) => seen)]);
}
