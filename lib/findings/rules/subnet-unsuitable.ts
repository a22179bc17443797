import { Assessment } from '../../cluster/assessment';
import { DATED_FACTS } from '../../cluster/dated-facts';
import { Caller, CallerKind, Cluster } from '../../cluster/model';
import { Subnet } from '../../network/model';
import { defaultTarget, isPublic, seesAllRoutes } from '../../network/routes';
import { Topology } from '../../network/topology';
import { groupBy, latestBy, unique } from '../../util/collections';
import { Finding, fix, Fix } from '../finding';
import { allOf, forResources, subnetsSetting } from '../fixes/audience';
import { assignPublicAddresses, ownerOf, subnetsSettingOf } from '../fixes/callers';
import { headlineAbout, listed, namesOf } from '../phrases';
import { Rule } from '../rule';

const ID = 'subnet-unsuitable';

const { barredZoneIds, minimumFreeAddresses, freeAddressesInEachZone } = DATED_FACTS;

/** EKS will refuse the subnets: https://docs.aws.amazon.com/eks/latest/userguide/network-reqs.html */
export const subnetUnsuitable: Rule<Assessment, Finding> = { id: ID, check };

interface Refusal {
  readonly code: string;
  readonly subnets: Subnet[];
  /** What EKS refuses the subnets for. The default is the cluster. */
  readonly user?: string;
  /** A clause. */
  readonly cause: string;
  readonly fixes: Fix[];
  readonly isEnforced: boolean;
}

function check({ cluster, network, acknowledgements }: Assessment): Finding[] {
  const vpc = Topology.of(network);
  const subnets = cluster.controlPlane?.subnetIds.map((id) => vpc.subnet(id)) ?? [];
  const refusals = [
    oneZone(subnets, cluster),
    barredZones(subnets, cluster, vpc),
    ...fewAddresses(subnets, cluster, vpc),
    ...publicProfiles(subnets, cluster, vpc),
    nodesWithoutAddress(cluster, vpc),
  ];
  if (cluster.controlPlane?.isIpv6) refusals.push(...withoutIpv6(subnets, cluster, vpc));
  const isAcknowledged = (subnet: Subnet) => acknowledgements?.acceptsNarrowly(ID, { subnet });
  const parts = refusals.flatMap((refusal) => groupBy(refusal.subnets, isAcknowledged).map((some) => ({ ...refusal, subnets: some })));
  return parts.map(({ code, subnets: refused, user = 'the cluster', cause, fixes, isEnforced }) => ({
    rule: ID,
    key: `${code} ${refused.map(({ id }) => id)}`,
    ...headlineAbout(refused, (which) => `EKS ${isEnforced ? 'will' : 'may'} refuse ${which}.`),
    causes: [{ text: cause }],
    explanation: [`The deployment would then fail to create ${user}, and roll back.`],
    fixes,
    subnets: refused,
    isEnforced,
    isAcknowledged: isAcknowledged(refused[0]),
  }));
}

function oneZone(subnets: Subnet[], cluster: Cluster): Refusal {
  const zones = unique(subnets.map((subnet) => subnet.zone ?? subnet.zoneId));
  const isInOneZone = zones.length === 1 && zones[0] !== undefined;
  return {
    code: 'one zone',
    subnets: isInOneZone && !cluster.controlPlane?.onOutpost ? subnets : [],
    cause: 'a cluster needs subnets in two Availability Zones, and these are all in one',
    fixes: [fix(`add a subnet in another zone to ${subnetsSetting(cluster)}`)],
    isEnforced: true,
  };
}

/** The checks may have been added to a live cluster. EKS took its subnets long ago, and what it asks of a new cluster does not apply. */
const mayHoldACluster = ({ network }: Topology) =>
  network.hidden.includes('security-groups') || network.securityGroups.some((group) => group.madeByEks === 'existing');

function barredZones(subnets: Subnet[], cluster: Cluster, vpc: Topology): Refusal {
  const barred = subnets.filter(({ zoneId = '' }) => barredZoneIds.includes(zoneId));
  return {
    code: 'barred zone',
    subnets: barred,
    cause: `EKS places no control plane in zone ${listed(unique(barred.map(({ zoneId = '' }) => zoneId)))}`,
    fixes: [fix(`replace these subnets in ${subnetsSetting(cluster)} by subnets in another zone`)],
    isEnforced: !mayHoldACluster(vpc),
  };
}

/** The EKS guide asks for six free addresses in each subnet, but the API refuses a cluster only when a whole zone has too few. */
function fewAddresses(subnets: Subnet[], cluster: Cluster, vpc: Topology): Refusal[] {
  const hasFewerThan = (count: number) => ({ freeAddresses = Infinity }: Subnet) => freeAddresses < count;
  const fullZones = groupBy(subnets, ({ zone }) => zone).filter((inZone) => inZone.every(hasFewerThan(freeAddressesInEachZone)));
  const fatal = mayHoldACluster(vpc) ? [] : fullZones.flat();
  const fixes = [fix('free some addresses'), fix(`choose larger subnets for ${subnetsSetting(cluster)}`)];
  return [
    { code: 'full zone', subnets: fatal, cause: `a cluster needs ${freeAddressesInEachZone} free addresses in each of its zones`, fixes, isEnforced: true },
    {
      code: 'few addresses',
      subnets: subnets.filter(hasFewerThan(minimumFreeAddresses)).filter((subnet) => !fatal.includes(subnet)),
      cause: `EKS asks for ${minimumFreeAddresses} free addresses in each subnet`,
      fixes,
      isEnforced: false,
    },
  ];
}

const callersOf = ({ callers }: Cluster, ...kinds: CallerKind[]) => callers.filter(({ kind }) => kinds.includes(kind));

const subnetsOf = (callers: Caller[], vpc: Topology) => unique(callers.flatMap(({ subnetIds = [] }) => subnetIds)).map((id) => vpc.subnet(id));

const usersOf = (callers: Caller[], subnets: Subnet[]) => callers.filter(({ subnetIds }) => subnets.some(({ id }) => subnetIds?.includes(id)));

const namesOfCallers = (callers: Caller[]) => listed(unique(callers.map(ownerOf)));

/** We take an import's word that a subnet is public only if we cannot see the subnet's default route. */
function publicProfiles(clusterSubnets: Subnet[], cluster: Cluster, vpc: Topology): Refusal[] {
  const refusalOf = (isRefused: (subnet: Subnet) => boolean, cause: string, isSure: boolean): Refusal => {
    // A profile that names no subnets gets the cluster's private ones, and fails only if there are none.
    const ifNoneNamed = clusterSubnets.every(isRefused) ? clusterSubnets : [];
    const refusedFor = (profile: Caller) => (profile.subnetIds ? subnetsOf([profile], vpc).filter(isRefused) : ifNoneNamed);
    const profiles = callersOf(cluster, 'fargate-pods').filter((profile) => refusedFor(profile).length > 0);
    const edits = profiles.map((profile) =>
      fix(`${profile.subnetIds ? 'select only private subnets in' : 'add private subnets to'} ${subnetsSettingOf(profile, cluster)}`));
    return {
      code: isSure ? 'public profile' : 'imported as public',
      subnets: latestBy(profiles.flatMap(refusedFor), ({ id }) => id),
      user: profiles.every(({ detail }) => detail) ? `Fargate ${namesOfCallers(profiles)}` : namesOfCallers(profiles),
      cause,
      fixes: [allOf(edits)],
      isEnforced: isSure && profiles.some(({ undecided }) => !undecided),
    };
  };
  const isSaidToBePublic = (subnet: Subnet) => subnet.isImportedAsPublic === true && !seesAllRoutes(vpc, subnet) && !defaultTarget(vpc, subnet);
  return [
    refusalOf((subnet) => isPublic(vpc, subnet), 'Fargate takes no subnet that has a route to an internet gateway', true),
    refusalOf(isSaidToBePublic, 'Fargate takes no public subnet. Synth cannot see the routes, but the import of the VPC calls these subnets public', false),
  ];
}

/** EKS tests the subnet's setting and not the paths, so endpoints do not help. Whether a launch template's own address helps is not known. */
function nodesWithoutAddress(cluster: Cluster, vpc: Topology): Refusal {
  const groups = callersOf(cluster, 'managed-nodes').filter(({ publicIp }) => publicIp === 'subnet-default' || publicIp === 'no');
  const subnets = subnetsOf(groups, vpc).filter((subnet) => subnet.assignsPublicIp === false && isPublic(vpc, subnet));
  const users = usersOf(groups, subnets);
  return {
    code: 'no public address',
    subnets,
    user: `${namesOfCallers(users)}, with Ec2SubnetInvalidConfiguration`,
    cause: 'a managed node group takes a public subnet only if that subnet assigns public IP addresses',
    fixes: [assignPublicAddresses(subnets), allOf(users.map((group) => fix(`select only private subnets in ${subnetsSettingOf(group, cluster)}`)))],
    isEnforced: false,
  };
}

/** https://docs.aws.amazon.com/eks/latest/userguide/cni-ipv6.html */
function withoutIpv6(clusterSubnets: Subnet[], cluster: Cluster, vpc: Topology): Refusal[] {
  const ofHosts = subnetsOf(callersOf(cluster, 'fargate-pods', 'managed-nodes', 'self-managed-nodes'), vpc);
  const rangeless = latestBy([...clusterSubnets, ...ofHosts], ({ id }) => id).filter(({ hasIpv6 }) => hasIpv6 === false);
  // A launch template can give self-managed nodes an address, and AWS does not say that Fargate needs the setting.
  const groups = callersOf(cluster, 'managed-nodes');
  const unassigned = subnetsOf(groups, vpc).filter(({ hasIpv6, assignsIpv6 }) => hasIpv6 && assignsIpv6 === false);
  return [
    {
      code: 'no IPv6 range',
      subnets: rangeless,
      cause: 'an IPv6 cluster needs an IPv6 range on its VPC and on each subnet, and these subnets have none',
      fixes: [forResources(rangeless, (alike) => ({
        l2: 'set ipProtocol: IpProtocol.DUAL_STACK on the Vpc, and pass that to the cluster as vpc',
        template: `give the VPC an IPv6 AWS::EC2::VPCCidrBlock, and set Ipv6CidrBlock and AssignIpv6AddressOnCreation: true on ${namesOf(alike)}`,
        aws: `associate an IPv6 range with the VPC and with ${namesOf(alike)}, and turn on AssignIpv6AddressOnCreation there`,
      }))],
      isEnforced: false,
    },
    {
      code: 'no IPv6 assignment',
      subnets: unassigned,
      user: `${namesOfCallers(usersOf(groups, unassigned))}, with Ec2SubnetMissingIpv6Assignment`,
      cause: 'the nodes of an IPv6 cluster need subnets that assign IPv6 addresses',
      fixes: [forResources(unassigned, (alike) => ({
        l2: `set ipv6AssignAddressOnCreation: true in the subnetConfiguration of ${namesOf(alike)}, and remove any override of it`,
        template: `set AssignIpv6AddressOnCreation: true on ${namesOf(alike)}`,
        aws: `turn on AssignIpv6AddressOnCreation for ${namesOf(alike)}`,
      }))],
      isEnforced: false,
    },
  ];
}
