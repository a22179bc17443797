import { launchSymptom, nodeSymptom, Symptom, SymptomRule } from './symptom';
import { fix, Fix, notChecked, Observation, ruledOut } from '../../findings/finding';
import { namesOf } from '../../findings/phrases';
import { isFailing, JOINING_MS, lacksInstances, launchIssuesOf } from '../groups';
import { Group, LiveCluster, Member } from '../model';
import { reportsOf, sentence } from '../phrases';

export const nodeSymptoms: SymptomRule = { id: 'unhealthy', check };

const isAllReady = ({ members }: Group) => members.length > 0 && members.every(({ state }) => state === 'ready');

function check(cluster: LiveCluster): (Symptom | Observation)[] {
  const { groups } = cluster;
  const ready = groups.filter(isAllReady);
  const unseen = groups.filter(({ members, status }) => members.some(({ state }) => state === 'unknown') && status !== 'ACTIVE');
  return [
    ...groups.flatMap((group) => [...ofMembers(group), ...ofLaunch(group, cluster), ...ofHealth(group, cluster)]),
    ...unseen.map(({ name }) => notChecked(`Could not check whether the nodes of ${name} have joined.`)),
    ...ruledOut(ready, `Every node is Ready in ${namesOf(ready)}.`),
  ];
}

/** What EKS says is wrong with a managed group. The reasons of a failed launch are left out, because `launch-failed` gives those. */
function healthOf(group: Group): string[] {
  const { name, issues, status = '' } = group;
  if (issues.length === 0) return /FAILED|DEGRADED/.test(status) ? [sentence(`${name} is ${status}`)] : [];
  const ofLaunches = launchIssuesOf(group);
  return reportsOf(name, issues.filter((issue) => !ofLaunches.includes(issue))).map(sentence);
}

/** Whether a launch that fails would account for all that EKS says of the group. */
const namesNoOtherCause = (group: Group) =>
  group.issues.every((issue) => issue.code === 'NodeCreationFailure' || launchIssuesOf(group).includes(issue));

const stillStarting = ({ name }: Group) =>
  ({ remark: `Instances are still starting or restarting in ${name}. Run this again in ten minutes.`, isStarting: true });

function ofMembers(group: Group): Symptom[] {
  const health = healthOf(group);
  // The next step is about the first node, so the one whose console was read comes first.
  const members = [...group.members].sort((a, b) => Number(b.id === group.sampleId) - Number(a.id === group.sampleId));
  return members.flatMap((member): Symptom[] => {
    const common = { kind: 'symptom' as const, id: nodeSymptom(member), about: [group], node: { group, member } };
    if (isFailing(member)) return [{ ...common, seen: health, outlook: { next: lookAt(member, group) } }];
    return member.state === 'starting' ? [{ ...common, seen: [], outlook: stillStarting(group) }] : [];
  });
}

function lookAt({ id, node, state, instance }: Member, { kind }: Group): Fix {
  if (kind === 'auto-mode') return fix('read why the node was not registered', ['kubectl', 'describe', 'nodeclaims']);
  if (node && (state === 'not-ready' || !instance)) return fix('read the conditions and the pods of one node', ['kubectl', 'describe', 'node', node.name]);
  if (state === 'not-ready') return fix('see whether the CNI\'s pods run', ['kubectl', 'get', 'pods', '--all-namespaces', '-o', 'wide']);
  const readConsole = ['aws', 'ec2', 'get-console-output', '--instance-id', id, '--output', 'text'];
  return fix('read the console output of one instance, and then the kubelet\'s log on it', readConsole);
}

function ofLaunch(group: Group, { now, hasAllGroups }: LiveCluster): Symptom[] {
  const { name, members, desired, createdAt = 0, scalingGroup } = group;
  if (!lacksInstances(group)) return [];
  const health = namesNoOtherCause(group) ? healthOf(group) : [];
  // Where AWS would not list the instances, we do not know how many there are.
  const count = hasAllGroups ? [sentence(`${name} has ${members.length || 'none'} of its ${desired} instances`)] : [];
  const common = { kind: 'symptom' as const, id: launchSymptom(group), about: [group], seen: [...count, ...health] };
  if (now - createdAt < JOINING_MS && health.length === 0) return [{ ...common, outlook: stillStarting(group) }];
  if (!hasAllGroups || !scalingGroup) return [];
  // An autoscaler may have asked for more instances a moment ago.
  if (members.length > 0 && (health.length === 0 || isAllReady(group))) {
    return [{ ...common, outlook: { remark: `${common.seen.join(' ')} Run this again in ten minutes.` } }];
  }
  const activities = ['aws', 'autoscaling', 'describe-scaling-activities', `--auto-scaling-group-name=${scalingGroup.name}`];
  return [{ ...common, outlook: { next: fix('read what Auto Scaling has tried', activities) } }];
}

function ofHealth(group: Group, cluster: LiveCluster): Symptom[] {
  const seen = healthOf(group);
  if (seen.length === 0) return [];
  const describe = ['aws', 'eks', 'describe-nodegroup', '--cluster-name', cluster.name, '--nodegroup-name', group.id];
  // A group keeps its status after the fault has gone.
  const outlook = isAllReady(group) ? { remark: `${seen.join(' ')} Its nodes are Ready all the same.` } : { next: fix('correct what EKS names', describe) };
  const followsFrom = group.members.filter(({ state }) => state !== 'ready' && state !== 'starting').map(nodeSymptom);
  if (namesNoOtherCause(group) && lacksInstances(group)) followsFrom.push(launchSymptom(group));
  return [{ kind: 'symptom', id: `health ${group.id}`, about: [group], seen, followsFrom, outlook }];
}
