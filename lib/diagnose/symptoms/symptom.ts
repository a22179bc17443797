// What can be seen to be wrong, whatever the cause. A finding names the symptoms that it explains by their IDs.
import { ConditionId, Fix, Observation, Subject, SymptomId } from '../../findings/finding';
import { listed } from '../../findings/phrases';
import { Rule } from '../../findings/rule';
import { groupBy, unique } from '../../util/collections';
import { stopsCoreDns } from '../coredns';
import { hasLostRunning, hasNeverJoined, membersOf, waitsForCni } from '../groups';
import { Backend, Workload } from '../kubernetes-model';
import { Addon, Group, LiveCluster, Member, MemberState, FargateProfile } from '../model';

export interface Symptom {
  readonly kind: 'symptom';
  readonly id: SymptomId;
  /** The things whose leads, and whose causes that were ruled out, bear on this symptom. */
  readonly about: Subject[];
  /** The conditions that do not hold while it shows. */
  readonly conditions: ConditionId[];
  /** Whole sentences. The first is short enough to stand beside a condition. */
  readonly seen: string[];
  /** Present on the symptom of one node. One sentence tells of all the nodes of a group that fail alike. */
  readonly node?: { readonly group: Group; readonly member: Member };
  /**
   * The symptoms that would bring this one about. It is not reported if one of them is a fault, or if a finding explains one of them.
   * It is only a remark while one of them is starting.
   */
  readonly followsFrom?: SymptomId[];
  /** Set on what looks as if it were starting, and may have done so for long. It then excuses no other symptom. */
  readonly mayBeOld?: boolean;
  /** A fault has the next step. What is only starting, or has recovered, has a remark. */
  readonly outlook: { readonly next: Fix } | { readonly remark: string; readonly isStarting?: boolean };
}

export type SymptomRule = Rule<LiveCluster, Symptom | Observation>;

export const isFault = ({ outlook }: Symptom): boolean => 'next' in outlook;

export const COREDNS_SYMPTOM: SymptomId = 'coredns';

export const CLUSTER_SYMPTOM: SymptomId = 'cluster';

/** Pods that have a node get no address. */
export const ADDRESS_SYMPTOM: SymptomId = 'pod addresses';

export const addonSymptom = ({ name }: Addon): SymptomId => `add-on ${name}`;

/** EKS reports something of a managed group. */
export const healthSymptom = ({ id }: Group): SymptomId => `health ${id}`;

export const backendSymptom = ({ name }: Backend): SymptomId => `backend ${name}`;

/** The ways in which a workload can lack ready pods. Each is a symptom of its own, because each has other causes. */
export const LACKS = ['broken', 'on-failing-nodes', 'unplaced', 'refused', 'starting'] as const;

export const workloadSymptom = ({ name }: Workload, lack: typeof LACKS[number]): SymptomId => `${name} ${lack}`;

export const allSymptomsOf = (workload: Workload): SymptomId[] => LACKS.map((lack) => workloadSymptom(workload, lack));

/** What a cause explains that keeps the containers of the workload from working. Without its CNI no node is Ready, and no pod gets an address. */
export function symptomsOfRunning(workload: Workload, cluster: LiveCluster): SymptomId[] {
  const own = [workloadSymptom(workload, 'broken'), workloadSymptom(workload, 'on-failing-nodes')];
  if (workload.duty !== 'cni') return own;
  const nodeNames = new Set(workload.unreadyPods?.map(({ nodeName }) => nodeName));
  const waiting = membersOf(cluster).filter((member) => waitsForCni(member) && nodeNames.has(member.node?.name));
  return [...own, ADDRESS_SYMPTOM, ...waiting.map(nodeSymptom)];
}

export const nodeSymptom = ({ id }: Member): SymptomId => `node ${id}`;

/** The group has fewer instances than it should. */
export const launchSymptom = ({ kind, id }: Group): SymptomId => `launch ${kind} ${id}`;

export const profileSymptom = ({ id }: FargateProfile): SymptomId => `profile ${id}`;

/** The ways in which the group may fall short of its Ready nodes. */
export const shortfallsOf = (group: Group): SymptomId[] =>
  [launchSymptom(group), ...group.members.filter(({ state }) => state !== 'ready').map(nodeSymptom)];

/** What a cause explains that keeps the group's instances from joining. */
export const symptomsOfUnjoined = (group: Group): SymptomId[] =>
  [...group.members.filter(hasNeverJoined).map(nodeSymptom), ...hasLostRunning(group) ? [launchSymptom(group)] : []];

/** What a cause explains that keeps the profile from starting pods. */
export const symptomsOfProfile = (profile: FargateProfile, cluster: LiveCluster): SymptomId[] =>
  (stopsCoreDns(profile, cluster) ? [profileSymptom(profile), COREDNS_SYMPTOM] : [profileSymptom(profile)]);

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
