import { Finding } from './finding';
import { listed, subnetsPhrase } from './phrases';
import { finding, Rule } from './rule';
import { callerName } from '../cluster/callers';
import { DATED_FACTS } from '../cluster/dated-facts';
import { Cluster } from '../cluster/model';
import { Subnet } from '../network/model';
import { isPublic } from '../network/routes';
import { Topology } from '../network/topology';
import { unique } from '../util/collections';

const { barredZoneIds, minimumFreeAddresses } = DATED_FACTS;

/** EKS will refuse the subnets: https://docs.aws.amazon.com/eks/latest/userguide/network-reqs.html */
export const subnetUnsuitable: Rule = ({ cluster, network }) => {
  const vpc = Topology.of(network);
  const subnets = cluster.controlPlane?.subnetIds.map((id) => vpc.subnet(id)) ?? [];
  const zones = unique(subnets.map((subnet) => subnet.zone ?? subnet.zoneId));
  const inOneZone = zones.length === 1 && zones[0] !== undefined && !cluster.controlPlane?.onOutpost;
  const barred = subnets.filter((subnet) => barredZoneIds.includes(subnet.zoneId ?? ''));
  const full = subnets.filter((subnet) => (subnet.freeAddresses ?? Infinity) < minimumFreeAddresses);
  return [
    ...refused(
      inOneZone ? subnets : [],
      'the cluster',
      'it needs two Availability Zones, and has one',
      'add a subnet in another zone to vpcSubnets',
    ),
    ...refused(
      barred,
      'the cluster',
      `it places no control plane in zone ${listed(unique(barred.map((subnet) => subnet.zoneId ?? '')))}`,
      'leave that zone out of vpcSubnets',
    ),
    ...refused(
      full,
      'the cluster',
      `it needs ${minimumFreeAddresses} free addresses in each subnet`,
      'free some addresses, or choose other vpcSubnets',
    ),
    ...publicProfiles(cluster, vpc, subnets),
  ];
};

function publicProfiles(cluster: Cluster, vpc: Topology, clusterSubnets: Subnet[]): Finding[] {
  return cluster.callers
    .filter((caller) => caller.kind === 'fargate-pods')
    .flatMap((profile) => {
      const subnets = profile.subnetIds?.map((id) => vpc.subnet(id)) ?? clusterSubnets;
      const publicOnes = subnets.filter((subnet) => isPublic(vpc, subnet));
      // A profile that names no subnets gets the cluster's private ones, and fails only if there are none.
      return refused(
        profile.subnetIds || publicOnes.length === subnets.length ? publicOnes : [],
        callerName(profile),
        'Fargate takes no subnet that has a route to an internet gateway',
        `select private subnets in ${profile.subnetIds ? "the profile's subnetSelection" : 'vpcSubnets'}`,
      );
    });
}

function refused(subnets: Subnet[], user: string, reason: string, fix: string): Finding[] {
  return subnets.length === 0
    ? []
    : [
      finding(
        'subnet-unsuitable',
        [
          `EKS will refuse ${subnetsPhrase(subnets)} for ${user}, because ${reason}.`,
          'The deployment would fail and roll back.',
          `Fix: ${fix}.`,
        ],
        subnets,
      ),
    ];
}
