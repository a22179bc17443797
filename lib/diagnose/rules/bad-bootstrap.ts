import { Fit, JoinSettings } from '../../cluster/boot/fit';
import { refusedAmong } from '../../cluster/boot/labels';
import { NODE_CONFIG_TYPE } from '../../cluster/boot/node-config';
import { A_NODE_CONFIG, BOOT_DOUBTS, BootWords, wordsFor } from '../../findings/boot-faults';
import { Finding, fix, lead, notChecked, Observation, Result, ruledOut } from '../../findings/finding';
import { listed, namesOf } from '../../findings/phrases';
import { Rule } from '../../findings/rule';
import { groupBy, unique } from '../../util/collections';
import { hasNeverJoined } from '../groups';
import { Group, LiveCluster, Member } from '../model';
import { sourceOf } from '../phrases';
import { symptomsOfUnjoined } from '../symptoms/symptom';

/** The user data of nodes that never joined does not fit their image, or names another cluster. No message quotes the user data. */
export const badBootstrap: Rule<LiveCluster> = { id: 'bad-bootstrap', check };

interface FailedBoot {
  readonly group: Group;
  readonly key: string;
  readonly words: BootWords;
  /** Present if the edit is not one of the user data. */
  readonly edit?: string;
}

/** Where nodes are Ready, a new instance gets its time to join, whatever we make of its user data. */
const isOnlyGrowing = (members: Member[]) => members.some(({ state }) => state === 'ready') && !members.some(({ state }) => state === 'absent');

function check(cluster: LiveCluster): Result[] {
  const failures: FailedBoot[] = [];
  const fitting: Group[] = [];
  const doubts: Observation[] = [];
  for (const group of cluster.groups) {
    const { kind, members, userData } = group;
    if (kind === 'auto-mode' || !(members.some(hasNeverJoined) || group.lostInstances) || isOnlyGrowing(members)) continue;
    const failure = byLabels(group) ?? failureIn(group, userData?.fit) ?? byConsole(group);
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

const CONTROLLER_SETTINGS: Record<keyof JoinSettings, string> = {
  name: 'settings.clusterName (CLUSTER_NAME)',
  endpoint: 'settings.clusterEndpoint (CLUSTER_ENDPOINT)',
  certificateAuthority: 'settings.clusterCABundle (CLUSTER_CA_BUNDLE)',
};

function failureIn(group: Group, fit: Fit | undefined): FailedBoot | undefined {
  if (fit?.verdict !== 'wrong') return undefined;
  const { fault } = fit;
  const failure = { group, key: JSON.stringify(fault), words: wordsFor(fault) };
  if (group.kind !== 'karpenter' || fault.code !== 'other-cluster') return failure;
  // Karpenter writes these into the user data itself, unless the class has the family Custom.
  const settings = listed(fault.settings.map((key) => CONTROLLER_SETTINGS[key]));
  const edit = `set ${settings} of Karpenter's controller for this cluster, and correct any such value in the userData of ${sourceOf(group)}`;
  return { ...failure, key: `controller ${failure.key}`, edit };
}

/** EKS accepts such a label on a managed group, and hands it to the kubelet unless the image is custom. */
function byLabels(group: Group): FailedBoot | undefined {
  const labels = refusedAmong(group.labelKeys ?? []);
  const fault = group.userData?.fit.verdict === 'wrong' ? group.userData.fit.fault : undefined;
  if (labels.length === 0 || !(group.isBootedByEks || fault?.code === 'refused-label')) return undefined;
  const words = wordsFor({ code: 'refused-label', labels });
  return { group, key: `labels ${labels}`, words, edit: `create the group again without that label, or ${words[1]}` };
}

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

function doubtsAbout(group: Group): Observation[] {
  const { fault, doubt } = group.userData?.fit.verdict === 'unsure' ? group.userData.fit : { fault: undefined, doubt: undefined };
  const gap = (why: string) => notChecked(`Could not check that the user data of ${group.name} fits its image, because ${why}.`);
  if (doubt === 'variables') return [gap(BOOT_DOUBTS[doubt])];
  if (doubt) return [gap(BOOT_DOUBTS[doubt]), lead([group], `The user data of ${group.name} may be at fault: ${BOOT_DOUBTS[doubt]}.`)];
  if (!fault) return [gap('one of them is custom or was not read')];
  const [cause] = wordsFor(fault);
  return [gap('it may do more than the checks can read'), lead([group], `The user data of ${group.name} may be at fault: as far as it can be read, ${cause}.`)];
}

function describe(failures: FailedBoot[], { name, isIpv6 }: LiveCluster): Finding {
  const [{ key, words: [cause, ofUserData], edit }] = failures;
  const groups = failures.map(({ group }) => group);
  const query = `cluster.[name,endpoint,certificateAuthority.data,kubernetesNetworkConfig.serviceIpv${isIpv6 ? 6 : 4}Cidr]`;
  return {
    rule: 'bad-bootstrap',
    key,
    headline: `The user data of ${namesOf(groups)} cannot join its instances to this cluster.`,
    causes: [{ text: `on ${listed(groups.flatMap(({ sampleId }) => sampleId ?? []))}, ${cause}` }],
    fixes: [fix(edit ?? `in the user data of its ${listed(unique(groups.map(sourceOf)))}, ${ofUserData}; and replace the instances`)],
    nextSteps: [fix('see the cluster\'s values', ['aws', 'eks', 'describe-cluster', '--name', name, '--query', query])],
    explains: groups.flatMap(symptomsOfUnjoined),
  };
}
