// The fixes that change a caller, and not the network.
import { allOf, forResources, subnetsSetting } from './audience';
import { Path } from '../../cluster/assessment';
import { callerName } from '../../cluster/callers';
import { Caller, CallerKind, Cluster } from '../../cluster/model';
import { subnetsIn } from '../../cluster/paths';
import { Audience, Subnet } from '../../network/model';
import { unique } from '../../util/collections';
import { fix, Fix } from '../finding';
import { listed, namesOf } from '../phrases';

/** EKS does not let the subnets of a profile or of a managed node group change. */
const OWN_SUBNETS: Partial<Record<CallerKind, Record<Audience, string>>> = {
  'fargate-pods': { l2: 'the subnetSelection', template: 'the Subnets', aws: 'the subnets of a replacement' },
  'managed-nodes': { l2: 'the subnets', template: 'the Subnets', aws: 'the subnets of a replacement' },
  'self-managed-nodes': { l2: 'the vpcSubnets', template: 'the VPCZoneIdentifier', aws: 'the subnets' },
};

/** The profile or node group whose settings place the caller. The checks at deploy are not told its name. */
export const ownerOf = ({ kind, detail }: Caller): string => detail ?? `each ${kind === 'fargate-pods' ? 'Fargate profile' : 'node group'} that uses these subnets`;

/** The setting that puts the caller in its subnets. The pods of a chart or add-on have none, because they follow their hosts. */
export function subnetsSettingOf(caller: Caller, cluster: Cluster): string | undefined {
  if (caller.kind === 'workload' || caller.kind === 'alb-controller') return undefined;
  if (caller.nodeClass) return `the subnetSelectorTerms of ${caller.nodeClass}`;
  const host = cluster.contents?.hosts.find(({ id }) => caller.startedBy?.includes(id));
  if (host?.kind === 'nodes' && host.isDefaultCapacity) return 'the subnets of a node group of your own, in place of the defaultCapacity';
  const own = caller.subnetIds && OWN_SUBNETS[caller.kind];
  return own ? `${own[caller.audience ?? cluster.audience ?? 'l2']} of ${ownerOf(caller)}` : subnetsSetting(cluster);
}

export function setHttpsProxy(paths: Path[]): Fix[] {
  if (!paths.every(({ caller }) => caller.hasOnlyHttpProxy)) return [];
  return [fix(`set https_proxy too for ${listed(unique(paths.map(({ caller }) => callerName(caller))))}, because HTTPS calls do not use http_proxy`)];
}

export const assignPublicAddresses = (subnets: Subnet[]): Fix => forResources(subnets, (alike) => ({
  l2: `set mapPublicIpOnLaunch: true in the subnetConfiguration of ${namesOf(alike)}`,
  template: `set MapPublicIpOnLaunch: true on ${namesOf(alike)}`,
  aws: `turn on MapPublicIpOnLaunch for ${namesOf(alike)}`,
}));

/** Nodes in a public subnet need only a public address. Functions and Fargate pods cannot have one. */
export function givePublicAddresses(paths: Path[]): Fix[] {
  if (paths.some(({ caller }) => caller.publicIp === undefined)) return [];
  const followSubnet = paths.filter(({ caller }) => caller.publicIp === 'subnet-default');
  const edits = paths.filter(({ caller }) => caller.publicIp === 'no' && OWN_SUBNETS[caller.kind]).map(({ caller }) => associateAddress(caller));
  if (followSubnet.length > 0) edits.unshift(assignPublicAddresses(subnetsIn(followSubnet)));
  return [allOf(edits)];
}

function associateAddress(caller: Caller): Fix {
  if (caller.nodeClass) return fix(`set associatePublicIPAddress: true in ${caller.nodeClass}`);
  const hasProp = (caller.audience ?? 'l2') === 'l2' && caller.kind === 'self-managed-nodes';
  return fix(hasProp
    ? `set associatePublicIpAddress: true on ${ownerOf(caller)}`
    : `set AssociatePublicIpAddress: true in the launch template or launch configuration of ${ownerOf(caller)}`);
}
