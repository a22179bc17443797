// The fixes for filters that block traffic inside the cluster.
import { forResources } from './audience';
import { openFilters } from './filters';
import { Assessment } from '../../cluster/assessment';
import { InsidePath, Party } from '../../cluster/inside/model';
import { traceInside } from '../../cluster/inside/planned';
import { PRIVATE_CIDRS } from '../../network/addresses';
import { Filter } from '../../network/obstacle';
import { filtersIn } from '../../network/trace';
import { unique } from '../../util/collections';
import { Fix } from '../finding';
import { namesOf } from '../phrases';

export const openInside = (paths: InsidePath[], assessment: Assessment): Fix => openFilters(filtersInside(paths, assessment), assessment.cluster);

/** The filters that stop these paths, each with the peers that a new rule should name. */
export function filtersInside(paths: InsidePath[], { cluster, network }: Assessment): Filter[] {
  // A subnet whose range is unknown may have any address, but no kubelet should be opened to the internet.
  const ownCidrs = network.audience && network.cidrs.length > 0 ? network.cidrs : PRIVATE_CIDRS;
  // In an app, a rule that names the other end's security group can make a dependency cycle.
  const groupsOf = (parties: Party[]) => (cluster.audience === 'aws' ? unique(parties.map(({ groupIds }) => groupIds[0])) : undefined);
  return paths.flatMap(({ trace, from, to }) => filtersIn([trace]).map((filter) => {
    if (filter.code === 'endpoint-policy') return filter;
    const cidrs = filter.cidrs.includes('0.0.0.0/0') ? ownCidrs : filter.cidrs;
    return filter.code === 'acl' ? { ...filter, cidrs } : { ...filter, cidrs, peerGroupIds: groupsOf(filter.code === 'group-ingress' ? from : to) };
  }));
}

/** EKS gives the cluster security group only to nodes whose launch template names no group. The fix is offered only if it opens every path. */
export function addClusterGroup(paths: InsidePath[], { cluster, network }: Assessment): Fix[] {
  const { controlPlane, contents, callers } = cluster;
  const names = new Set(unique(paths.flatMap(({ from, to }) => [...from, ...to])).map(({ name }) => name));
  const groups = (contents?.hosts ?? []).filter((host) => host.kind === 'nodes').filter((host) => host.templateLackingClusterGroup && names.has(host.name));
  if (!controlPlane || groups.length === 0) return [];

  const groupIds = new Set<string | undefined>(groups.map(({ id }) => id));
  const changed = callers.map((caller) =>
    (groupIds.has(caller.startedBy?.[0]) ? { ...caller, groupIds: [...caller.groupIds, controlPlane.clusterGroupId] } : caller));
  if (traceInside({ ...cluster, callers: changed }, network).some(({ trace }) => trace.verdict === 'blocked')) return [];
  return [forResources(groups.flatMap((group) => group.templateLackingClusterGroup ?? []), (templates) => {
    const why = 'since EKS does not add it to a launch template that names groups (this replaces the nodes)';
    return {
      l2: `call addSecurityGroup(cluster.clusterSecurityGroup) on ${namesOf(templates)}, ${why}`,
      template: `add the ClusterSecurityGroupId of the cluster to the security groups of ${namesOf(templates)}, ${why}`,
    };
  })];
}
