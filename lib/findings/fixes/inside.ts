// The fix for filters that block traffic inside the cluster.
import { openFilters } from './filters';
import { Assessment } from '../../cluster/assessment';
import { InsidePath, Party } from '../../cluster/inside/model';
import { PRIVATE_CIDRS } from '../../network/addresses';
import { Filter } from '../../network/obstacle';
import { filtersIn } from '../../network/trace';
import { unique } from '../../util/collections';
import { Fix } from '../finding';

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
