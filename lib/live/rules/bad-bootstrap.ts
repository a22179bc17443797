import { Finding, fix, notChecked, Result, ruledOut } from '../../findings/finding';
import { listed, namesOf } from '../../findings/phrases';
import { Rule } from '../../findings/rule';
import { groupBy, unique } from '../../util/collections';
import { hasNeverJoined } from '../cluster/groups';
import { Group, LiveCluster, Member } from '../cluster/model';
import { sourceOf } from '../phrases';
import { nodeSymptom } from '../symptoms/symptom';

interface Fault {
  readonly cause: string;
  readonly edit: string;
}

const NODE_CONFIG = 'a NodeConfig for nodeadm that gives the cluster\'s name, apiServerEndpoint, certificateAuthority and cidr';

/** The user data of nodes that never joined does not fit their image, or names another cluster. No message quotes the user data. */
export const badBootstrap: Rule<LiveCluster> = { id: 'bad-bootstrap', check };

function check(cluster: LiveCluster): Result[] {
  const groups = cluster.groups.filter(({ kind, members }) => kind !== 'auto-mode' && members.some(hasNeverJoined) && !isOnlyGrowing(members));
  const faults = groups.flatMap((group) => {
    const fault = wrongCluster(group, cluster) ?? wrongForImage(group) ?? byConsole(group);
    return fault ? [{ ...fault, group }] : [];
  });
  const others = groups.filter((group) => !faults.some((fault) => fault.group === group));
  const fitting = others.filter(isKnownToFit);
  return [
    ...groupBy(faults, ({ cause }) => cause).map((alike) => describe(alike.map(({ group }) => group), alike[0], cluster)),
    ...others.filter((group) => !isKnownToFit(group))
      .map(({ name }) => notChecked(`Could not check that the user data of ${name} fits its image, because one of them is custom or was not read.`)),
    ...ruledOut(fitting, `The user data of ${namesOf(fitting)} fits the image, and names no other cluster.`),
  ];
}

/** Where nodes are Ready, a new instance gets its time to join, whatever we make of its user data. */
const isOnlyGrowing = (members: Member[]) => members.some(({ state }) => state === 'ready') && !members.some(({ state }) => state === 'absent');

function describe(groups: Group[], { cause, edit }: Fault, { name, isIpv6 }: LiveCluster): Finding {
  const query = `cluster.[name,endpoint,certificateAuthority.data,kubernetesNetworkConfig.serviceIpv${isIpv6 ? 6 : 4}Cidr]`;
  return {
    rule: 'bad-bootstrap',
    key: cause,
    headline: `The user data of ${namesOf(groups)} cannot join its instances to this cluster.`,
    causes: [{ text: `on ${listed(groups.flatMap(({ sampleId }) => sampleId ?? []))}, ${cause}` }],
    fixes: [fix(`in the user data of its ${listed(unique(groups.map(sourceOf)))}, ${edit}; and replace the instances`)],
    nextSteps: [fix('see the cluster\'s values', ['aws', 'eks', 'describe-cluster', '--name', name, '--query', query])],
    explains: groups.flatMap(({ members }) => members.filter(hasNeverJoined).map(nodeSymptom)),
  };
}

function wrongCluster({ userData }: Group, { name }: LiveCluster): Fault | undefined {
  if (!userData?.mismatches.length) return undefined;
  const settings = listed(userData.mismatches);
  return { cause: `it gives the ${settings} of another cluster`, edit: `give the ${settings} of cluster ${name}` };
}

function wrongForImage({ image, userData }: Group): Fault | undefined {
  if (!userData) return undefined;
  const { nodeConfig, runsBootstrapScript, mayHoldMore, isEmpty, hasBottlerocketSettings } = userData;
  if (image === 'al2023') {
    if (nodeConfig === 'invalid') return { cause: 'its NodeConfig is not valid YAML', edit: `put ${NODE_CONFIG}` };
    if (nodeConfig === 'none' && runsBootstrapScript) return NO_SCRIPT;
    if (nodeConfig === 'none' && !mayHoldMore) return { cause: 'it has no NodeConfig, which Amazon Linux 2023 needs', edit: `add ${NODE_CONFIG}` };
    const missing = typeof nodeConfig === 'object' && !mayHoldMore ? listed(nodeConfig.missingFields) : '';
    return missing ? { cause: `its NodeConfig lacks ${missing} under spec.cluster`, edit: `add ${missing} to the NodeConfig` } : undefined;
  }
  if (image === 'al2' && !runsBootstrapScript && (isEmpty || (!mayHoldMore && typeof nodeConfig === 'object'))) {
    const instead = isEmpty ? 'it is empty' : 'it has only a NodeConfig for nodeadm';
    return { cause: `${instead}, and Amazon Linux 2 joins only through bootstrap.sh`, edit: 'run /etc/eks/bootstrap.sh with the cluster\'s name' };
  }
  if (image === 'bottlerocket' && !hasBottlerocketSettings) {
    return { cause: 'it is not the TOML that Bottlerocket reads', edit: 'set cluster-name, api-server and cluster-certificate under [settings.kubernetes]' };
  }
  return undefined;
}

const NO_SCRIPT: Fault = {
  cause: 'it runs /etc/eks/bootstrap.sh, which Amazon Linux 2023 does not have',
  edit: `replace that call by ${NODE_CONFIG}`,
};

/** The console tells of an image whose name we do not know. A script that fails beside a NodeConfig does not keep a node out. */
function byConsole({ consoleSigns = [], userData }: Group): Fault | undefined {
  if (consoleSigns.includes('no-bootstrap-script') && (userData?.nodeConfig ?? 'none') === 'none') {
    return { ...NO_SCRIPT, cause: 'the console shows that it runs bootstrap.sh, which its image does not have' };
  }
  // nodeadm runs before the scripts do, so it also complains on a node that a script joins later.
  const mayJoinLater = userData?.nodeConfig === 'unread' || (userData?.mayHoldMore && !userData.runsBootstrapScript);
  if (!consoleSigns.includes('no-node-config') || mayJoinLater) return undefined;
  return { cause: 'the console shows that nodeadm found no complete NodeConfig', edit: `add ${NODE_CONFIG}, in a MIME part of the type application/node.eks.aws` };
}

function isKnownToFit({ image, userData }: Group): boolean {
  if (image === 'al2023') return typeof userData?.nodeConfig === 'object' && userData.nodeConfig.missingFields.length === 0;
  return Boolean((image === 'al2' && userData?.runsBootstrapScript) || (image === 'bottlerocket' && userData?.hasBottlerocketSettings));
}
