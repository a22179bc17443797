import { Assessment } from '../../cluster/assessment';
import { DATED_FACTS } from '../../cluster/dated-facts';
import { Cluster } from '../../cluster/model';
import { Subnet } from '../../network/model';
import { isPublic } from '../../network/routes';
import { Topology } from '../../network/topology';
import { groupBy, unique } from '../../util/collections';
import { forCluster, subnetsSetting } from '../fixes/reader';
import { fixLines, headlineAbout, listed } from '../phrases';
import { Case, rule } from '../rule';

const { barredZoneIds, minimumFreeAddresses, freeAddressesInEachZone } = DATED_FACTS;

/** EKS will refuse the subnets: https://docs.aws.amazon.com/eks/latest/userguide/network-reqs.html */
export const subnetUnsuitable = rule({ id: 'subnet-unsuitable', level: 'warning', readsVpc: true, find });

interface Refusal {
  readonly subnets: Subnet[];
  /** What EKS refuses the subnets for. The default is the cluster. */
  readonly user?: string;
  /** A clause that ends with a full stop. */
  readonly cause: string;
  readonly fixes: string[];
  readonly isEnforced: boolean;
}

function find({ cluster, network }: Assessment): Case[] {
  const vpc = Topology.of(network);
  const subnets = cluster.controlPlane?.subnetIds.map((id) => vpc.subnet(id)) ?? [];
  const refusals = [
    oneZone(subnets, cluster),
    barredZones(subnets, cluster),
    ...fewAddresses(subnets, cluster, vpc),
    ...publicProfiles(subnets, cluster, vpc),
  ];
  return refusals.filter((refusal) => refusal.subnets.length > 0).map(({ subnets: refused, user = 'the cluster', cause, fixes, isEnforced }) => ({
    lines: [
      ...headlineAbout(refused, (which) => `EKS ${isEnforced ? 'will' : 'may'} refuse ${which}.`),
      `Cause: ${cause}`,
      `The deployment would then fail to create ${user}, and roll back.`,
      ...fixLines(fixes),
    ],
    subnets: refused,
    isEnforced,
  }));
}

function oneZone(subnets: Subnet[], cluster: Cluster): Refusal {
  const zones = unique(subnets.map((subnet) => subnet.zone ?? subnet.zoneId));
  const isInOneZone = zones.length === 1 && zones[0] !== undefined;
  return {
    subnets: isInOneZone && !cluster.controlPlane?.onOutpost ? subnets : [],
    cause: 'a cluster needs subnets in two Availability Zones, and these are all in one.',
    fixes: [`add a subnet in another zone to ${subnetsSetting(cluster)}`],
    isEnforced: true,
  };
}

function barredZones(subnets: Subnet[], cluster: Cluster): Refusal {
  const barred = subnets.filter(({ zoneId = '' }) => barredZoneIds.includes(zoneId));
  return {
    subnets: barred,
    cause: `EKS places no control plane in zone ${listed(unique(barred.map(({ zoneId = '' }) => zoneId)))}.`,
    fixes: [`replace these subnets in ${subnetsSetting(cluster)} by subnets in another zone`],
    isEnforced: true,
  };
}

/** The EKS guide asks for six free addresses in each subnet, but the API refuses a cluster only when a whole zone has too few. */
function fewAddresses(subnets: Subnet[], cluster: Cluster, { network }: Topology): Refusal[] {
  const hasFewerThan = (count: number) => ({ freeAddresses = Infinity }: Subnet) => freeAddresses < count;
  // The checks may have been added to a live cluster, which took its addresses long ago.
  const mayExist = network.hidden.includes('security-groups') || network.securityGroups.some((group) => group.madeByEks === 'existing');
  const fullZones = groupBy(subnets, ({ zone }) => zone).filter((inZone) => inZone.every(hasFewerThan(freeAddressesInEachZone)));
  const fatal = mayExist ? [] : fullZones.flat();
  const fixes = ['free some addresses', `choose larger subnets for ${subnetsSetting(cluster)}`];
  return [
    { subnets: fatal, cause: `a cluster needs ${freeAddressesInEachZone} free addresses in each of its zones.`, fixes, isEnforced: true },
    {
      subnets: subnets.filter(hasFewerThan(minimumFreeAddresses)).filter((subnet) => !fatal.includes(subnet)),
      cause: `EKS asks for ${minimumFreeAddresses} free addresses in each subnet.`,
      fixes,
      isEnforced: false,
    },
  ];
}

function publicProfiles(clusterSubnets: Subnet[], cluster: Cluster, vpc: Topology): Refusal[] {
  return cluster.callers.filter(({ kind }) => kind === 'fargate-pods').map((profile) => {
    const subnets = profile.subnetIds?.map((id) => vpc.subnet(id)) ?? clusterSubnets;
    const publicOnes = subnets.filter((subnet) => isPublic(vpc, subnet));
    const ownSetting = forCluster(cluster, { l2: 'the subnetSelection of the profile', template: 'the Subnets of the profile', aws: 'a new profile' });
    return {
      // A profile that names no subnets gets the cluster's private ones, and fails only if there are none.
      subnets: profile.subnetIds || publicOnes.length === subnets.length ? publicOnes : [],
      user: `Fargate ${profile.detail}`,
      cause: 'Fargate takes no subnet that has a route to an internet gateway.',
      fixes: [profile.subnetIds ? `select only private subnets in ${ownSetting}` : `add private subnets to ${subnetsSetting(cluster)}`],
      isEnforced: !profile.undecided,
    };
  });
}
