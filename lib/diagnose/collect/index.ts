// Reads a live cluster: first what EKS says of it, then everything else at once, and last a closer look at what is not known to work.
import { assembleGroups } from './assemble-groups';
import { Calls } from './calls';
import { inspectGroups } from './inspect-groups';
import { ClusterFacts, Group, LiveCluster, Role } from '../model';
import { readKubernetes } from './kubernetes';
import { withoutKubernetes } from './kubernetes/gaps';
import { gapsOfFailures } from './permissions';
import { clusterTag, readCompute } from './read-compute';
import { isWhole, listAccessEntries, readAddons, readAssociations, readManagedGroups, readProfiles } from './read-eks';
import { hasOidcProvider, readCallerArn, readRole } from './read-iam';
import { readPodInterfaces } from './read-interfaces';
import { needsRoleOf, questionsAboutRoles } from './role-questions';
import { ROUTE_53_PATIENCE_MS } from '../../aws/access';
import { describeVpc } from '../../aws/describe';
import { describeDns } from '../../aws/describe-dns';
import { DescribeFailure } from '../../aws/failure';
import { isOwner, toNetwork } from '../../aws/to-network';
import { leavesAGap } from '../../aws/transit';
import { Network } from '../../network/model';
import { Log } from '../../util/clock';
import { troubledWorkloads } from '../credentials';

export async function readLiveCluster(calls: Calls, cluster: ClusterFacts, usesKubernetes: boolean, progress: Log): Promise<LiveCluster> {
  const { name, vpcId, autoMode } = cluster;
  progress(`Reading its nodes, profiles and add-ons, ${vpcId}${usesKubernetes ? ', and Kubernetes' : ''} ...`);
  const [managedGroups, profiles, addons, entryArns, compute, vpc, read] = await Promise.all([
    readManagedGroups(calls, name),
    readProfiles(calls, name),
    readAddons(calls, name),
    listAccessEntries(calls, cluster),
    readCompute(calls, name, autoMode !== undefined),
    readNetwork(calls, cluster),
    usesKubernetes ? readKubernetes(cluster, calls.access) : withoutKubernetes('you passed --no-kubernetes'),
  ]);

  const now = calls.access.now();
  const callerArn = read.kubernetes.refusesCaller ? await readCallerArn(calls) : undefined;
  const { kubernetes, gaps } = read.kubernetes.refusesCaller && hasLostCredentials(calls) ? withoutKubernetes(CREDENTIALS_REFUSED) : read;
  const { nodes, pools } = kubernetes;
  const assembled = assembleGroups(cluster, { ...compute, managedGroups: managedGroups.items, nodes, pools }, now);
  const troubled = troubledWorkloads(kubernetes);
  const [inspected, podInterfaces, associations, hasProvider] = await Promise.all([
    inspectGroups(calls, cluster, assembled, needsRoleOf(kubernetes)),
    vpc.network && readPodInterfaces(calls, vpc.network, assembled, kubernetes),
    readAssociations(calls, name, troubled),
    cluster.issuer && troubled.some(({ credentials }) => credentials?.source === 'irsa') ? hasOidcProvider(calls, cluster) : undefined,
  ]);
  const questions = questionsAboutRoles({ ...cluster, groups: inspected, profiles: profiles.items, kubernetes, associations });
  const roles = new Map(await Promise.all(questions.map(async (question) =>
    [question.roleArn, await readRole(calls, cluster, question, entryArns)] as const)));
  const hasAllInstances = compute.scalingGroups !== undefined && compute.instances !== undefined;
  const strangers = inspected.filter((group) => isNoNode(group, roles.get(group.roleArn ?? '')));
  const groups = inspected.filter((group) => !strangers.includes(group));
  const otherGaps = strangers.map((group) => `Did not check ${group.name}. Its instances, such as ${group.sampleId}, `
    + `have the tag ${clusterTag(name)}, but neither their image nor their user data is that of a node.`);
  const undescribed = [...managedGroups.failed.map((id) => `node group "${id}"`), ...profiles.failed.map((id) => `Fargate profile "${id}"`)]
    .map((one) => `Could not describe ${one}.`);
  return {
    ...cluster,
    now,
    groups,
    hasAllGroups: hasAllInstances && isWhole(managedGroups),
    hasAllInstances,
    profiles: profiles.items,
    hasAllProfiles: isWhole(profiles),
    addons,
    network: vpc.network,
    kubernetes,
    podInterfaces,
    roles,
    associations,
    hasOidcProvider: hasProvider,
    callerArn,
    gaps: [...gaps, ...gapsOfFailures(calls.failures.all), ...undescribed, ...vpc.gaps, ...otherGaps],
  };
}

/** Kubernetes answers 401 both to an identity that it does not know and to credentials that have expired. Only AWS tells the two apart. */
const hasLostCredentials = ({ failures }: Calls) => failures.all.some(({ kind }) => kind === 'bad-credentials' || kind === 'no-credentials');

const CREDENTIALS_REFUSED = 'its API refused your credentials, as AWS did';

/** Some tools put the cluster's tag on all that they make, such as a bastion host. */
function isNoNode({ kind, image, userData, members, sampleId }: Group, role: Role | undefined): boolean {
  const hasSignOfANode = members.some(({ node, state }) => node || state === 'presumed');
  const hasNodeImage = image !== undefined && image !== 'other' && image !== 'windows';
  if ((kind !== 'self-managed' && kind !== 'other') || members.length === 0 || !sampleId || hasSignOfANode || hasNodeImage) return false;
  if (userData?.mentionsKubernetes) return false;
  // An Auto Scaling group with the tag is most likely meant for nodes, unless its whole user data, or a user's access entry, says otherwise.
  return kind === 'other' || userData?.mayHoldMore === false || role?.entry?.type === 'STANDARD';
}

async function readNetwork(calls: Calls, { vpcId, account, region }: ClusterFacts): Promise<{ network?: Network; gaps: string[] }> {
  const [described, { dns, failures }] = await Promise.all([
    describeVpc(calls.ec2, vpcId).catch((failure: DescribeFailure) => void calls.failures.add(failure)),
    describeDns(vpcId, region, (ClientClass) => calls.access.senderFor(ClientClass, ROUTE_53_PATIENCE_MS)),
  ]);
  calls.failures.add(...described?.failures.filter((failure) => leavesAGap(failure, described.description)) ?? [], ...failures);
  if (!described) return { gaps: [] };
  const description = { ...described.description, account };
  const network = { ...toNetwork(description), ...dns };
  // Only a Route 53 Profile could still hide a zone. That is rare, and a live cluster has its nodes to show whether a path works.
  const hidden = network.hidden.filter((part) => part !== 'dns-zones' || failures.length > 0);
  return {
    network: { ...network, hidden },
    gaps: isOwner(description) ? [] : [`Could not check the NAT gateways, endpoints and security groups of account ${network.ownerId}, which owns ${vpcId}.`],
  };
}
