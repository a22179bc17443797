import { healthSymptom, launchSymptom, nodeSymptom, Symptom, SymptomRule, workloadSymptom } from './symptom';
import { Command, ConditionId, fix, Fix, notChecked, Observation, ruledOut } from '../../findings/finding';
import { namesOf } from '../../findings/phrases';
import { isFailing, lacksInstances, launchIssuesOf, waitsForCni } from '../groups';
import { Group, LiveCluster, Member } from '../model';
import { reportsOf, sentence } from '../phrases';
import { workloadsWith } from '../workloads';

export const nodeSymptoms: SymptomRule = { id: 'unhealthy', check };

const isAllReady = ({ members }: Group) => members.length > 0 && members.every(({ state }) => state === 'ready');

function check(cluster: LiveCluster): (Symptom | Observation)[] {
  const { groups } = cluster;
  const ready = groups.filter(isAllReady);
  const unseen = groups.filter(({ members, status }) => members.some(({ state }) => state === 'unknown') && status !== 'ACTIVE');
  return [
    ...groups.flatMap((group) => [...ofMembers(group, cluster), ...ofHealth(group, cluster)]),
    ...unseen.map(({ name }) => notChecked(`Could not check whether the nodes of ${name} have joined.`)),
    ...ruledOut(ready, `Every node is Ready in ${namesOf(ready)}.`),
  ];
}

/** What EKS says is wrong with a managed group. The reasons of a failed launch are left out, because `launch-failed` gives those. */
export function healthOf(group: Group): string[] {
  const { name, issues, status = '' } = group;
  if (issues.length === 0) return /FAILED|DEGRADED/.test(status) ? [sentence(`${name} is ${status}`)] : [];
  const ofLaunches = launchIssuesOf(group);
  return reportsOf(name, issues.filter((issue) => !ofLaunches.includes(issue))).map(sentence);
}

/** Whether a launch that fails would account for all that EKS says of the group. */
export const namesNoOtherCause = (group: Group) =>
  group.issues.every((issue) => issue.code === 'NodeCreationFailure' || launchIssuesOf(group).includes(issue));

export const stillStarting = ({ name }: Group) => ({ remark: `Instances are still starting or restarting in ${name}.`, isStarting: true });

function ofMembers(group: Group, { kubernetes }: LiveCluster): Symptom[] {
  const refusalsOfCni = workloadsWith('cni', kubernetes).map((cni) => workloadSymptom(cni, 'refused'));
  const health = healthOf(group);
  // The next step is about the first node, so the one whose console was read comes first.
  const members = [...group.members].sort((a, b) => Number(b.id === group.sampleId) - Number(a.id === group.sampleId));
  return members.flatMap((member): Symptom[] => {
    const conditions: ConditionId[] = waitsForCni(member) ? ['nodes', 'pod-network'] : ['nodes'];
    const common = { kind: 'symptom' as const, id: nodeSymptom(member), about: [group], conditions, node: { group, member } };
    const followsFrom = waitsForCni(member) ? refusalsOfCni : [];
    if (isFailing(member)) return [{ ...common, seen: health, followsFrom, outlook: { next: lookAt(member, group) } }];
    return member.state === 'starting' ? [{ ...common, seen: [], outlook: stillStarting(group) }] : [];
  });
}

export const readConsole = (instanceId: string, { lacksLatestConsole }: Group): Command =>
  ['aws', 'ec2', 'get-console-output', '--instance-id', instanceId, ...lacksLatestConsole ? [] : ['--latest'], '--output', 'text'];

function lookAt({ id, node, state, instance }: Member, group: Group): Fix {
  if (group.kind === 'auto-mode' && !node) return fix('read the console output of one instance, and the conditions of its claim', readConsole(id, group), ['kubectl', 'describe', 'nodeclaims']);
  if (node && (state === 'not-ready' || !instance)) return fix('read the conditions and the pods of one node', ['kubectl', 'describe', 'node', node.name]);
  if (state === 'not-ready') return fix('see whether the CNI\'s pods run', ['kubectl', 'get', 'pods', '--all-namespaces', '-o', 'wide']);
  return fix('read the console output of one instance, and then the kubelet\'s log on it', readConsole(id, group));
}

function ofHealth(group: Group, cluster: LiveCluster): Symptom[] {
  const seen = healthOf(group);
  if (seen.length === 0) return [];
  const describe = ['aws', 'eks', 'describe-nodegroup', '--cluster-name', cluster.name, '--nodegroup-name', group.id];
  // A group keeps its status after the fault has gone.
  const haveJoined = group.members.length > 0 && group.members.every(({ state }) => state === 'presumed') && namesNoOtherCause(group);
  const outlook = isAllReady(group) || haveJoined
    ? { remark: `${seen.join(' ')} Its ${haveJoined ? 'present instances have joined' : 'nodes are Ready'} all the same.` }
    : { next: fix('read its description', describe) };
  const followsFrom = group.members.filter(({ state }) => state !== 'ready' && (state !== 'starting' || namesNoOtherCause(group))).map(nodeSymptom);
  if (namesNoOtherCause(group) && lacksInstances(group)) followsFrom.push(launchSymptom(group));
  return [{ kind: 'symptom', id: healthSymptom(group), about: [group], conditions: ['nodes'], seen, followsFrom, outlook }];
}
