import { Fit } from '../../cluster/boot/fit';
import { NODE_CONFIG_TYPE } from '../../cluster/boot/node-config';
import { A_NODE_CONFIG, BootWords, wordsFor } from '../../findings/boot-faults';
import { Finding, fix, lead, notChecked, Observation, Result, ruledOut } from '../../findings/finding';
import { listed, namesOf } from '../../findings/phrases';
import { Rule } from '../../findings/rule';
import { groupBy, unique } from '../../util/collections';
import { hasNeverJoined } from '../groups';
import { Group, LiveCluster, Member } from '../model';
import { sourceOf } from '../phrases';
import { nodeSymptom } from '../symptoms/symptom';

/** The user data of nodes that never joined does not fit their image, or names another cluster. No message quotes the user data. */
export const badBootstrap: Rule<LiveCluster> = { id: 'bad-bootstrap', check };

interface FailedBoot {
  readonly group: Group;
  readonly key: string;
  readonly words: BootWords;
}

/** Where nodes are Ready, a new instance gets its time to join, whatever we make of its user data. */
const isOnlyGrowing = (members: Member[]) => members.some(({ state }) => state === 'ready') && !members.some(({ state }) => state === 'absent');

function check(cluster: LiveCluster): Result[] {
  const failures: FailedBoot[] = [];
  const fitting: Group[] = [];
  const doubts: Observation[] = [];
  for (const group of cluster.groups) {
    const { kind, members, userData } = group;
    if (kind === 'auto-mode' || !members.some(hasNeverJoined) || isOnlyGrowing(members)) continue;
    const failure = failureIn(group, userData?.fit) ?? byConsole(group);
    if (failure) failures.push(failure);
    else if (userData?.fit.verdict === 'fits') fitting.push(group);
    else doubts.push(...doubtsAbout(group));
  }
  return [
    ...groupBy(failures, ({ key }) => key).map((alike) => describe(alike, cluster)),
    ...doubts,
    ...ruledOut(fitting, `The user data of ${namesOf(fitting)} fits the image, and names no other cluster.`),
  ];
}

const failureIn = (group: Group, fit: Fit | undefined): FailedBoot | undefined =>
  (fit?.verdict === 'wrong' ? { group, key: JSON.stringify(fit.fault), words: wordsFor(fit.fault) } : undefined);

/** The console tells of an image whose name we do not know, and settles what our parser cannot. */
function byConsole(group: Group): FailedBoot | undefined {
  const { consoleSigns = [], userData } = group;
  const fit = userData?.fitForNodeadm;
  // A script that fails beside a NodeConfig does not keep a node out.
  if (consoleSigns.includes('no-bootstrap-script') && (!fit || (fit.verdict !== 'fits' && ['old-script', 'no-node-config'].includes(fit.fault?.code ?? '')))) {
    const [, edit] = wordsFor({ code: 'old-script' });
    return { group, key: 'script in console', words: ['the console shows that it runs bootstrap.sh, which its image does not have', edit] };
  }
  // nodeadm runs before the scripts do, so it also complains on a node that a script joins later.
  const mayJoinLater = fit?.verdict === 'unsure' && fit.doubt !== 'yaml';
  if (!consoleSigns.includes('no-node-config') || mayJoinLater) return undefined;
  return failureIn(group, fit) ?? {
    group,
    key: 'nodeadm in console',
    words: ['the console shows that nodeadm found no complete NodeConfig', `add ${A_NODE_CONFIG}, in a MIME part of the type ${NODE_CONFIG_TYPE}`],
  };
}

const DOUBTS = {
  yaml: 'its NodeConfig is YAML that parsers disagree on',
  settings: 'it has settings that the checks do not know, and Bottlerocket does not boot with one that it does not know either',
};

function doubtsAbout(group: Group): Observation[] {
  const { fault, doubt } = group.userData?.fit.verdict === 'unsure' ? group.userData.fit : { fault: undefined, doubt: undefined };
  const gap = (why: string) => notChecked(`Could not check that the user data of ${group.name} fits its image, because ${why}.`);
  if (doubt === 'variables') return [gap('it does not write out the name that it gives to bootstrap.sh')];
  if (doubt) return [gap(DOUBTS[doubt]), lead([group], `The user data of ${group.name} may be at fault: ${DOUBTS[doubt]}.`)];
  if (!fault) return [gap('one of them is custom or was not read')];
  const [cause] = wordsFor(fault);
  return [gap('it may do more than the checks can read'), lead([group], `The user data of ${group.name} may be at fault: as far as it can be read, ${cause}.`)];
}

function describe(failures: FailedBoot[], { name, isIpv6 }: LiveCluster): Finding {
  const [{ key, words: [cause, edit] }] = failures;
  const groups = failures.map(({ group }) => group);
  const query = `cluster.[name,endpoint,certificateAuthority.data,kubernetesNetworkConfig.serviceIpv${isIpv6 ? 6 : 4}Cidr]`;
  return {
    rule: 'bad-bootstrap',
    key,
    headline: `The user data of ${namesOf(groups)} cannot join its instances to this cluster.`,
    causes: [{ text: `on ${listed(groups.flatMap(({ sampleId }) => sampleId ?? []))}, ${cause}` }],
    fixes: [fix(`in the user data of its ${listed(unique(groups.map(sourceOf)))}, ${edit}; and replace the instances`)],
    nextSteps: [fix('see the cluster\'s values', ['aws', 'eks', 'describe-cluster', '--name', name, '--query', query])],
    explains: groups.flatMap(({ members }) => members.filter(hasNeverJoined).map(nodeSymptom)),
  };
}
