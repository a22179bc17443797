import { has, intersect } from 'multi-integer-range';
import { ControlPlane } from './model';
import { addressesOf, INTERNET, isCidr, nearlyAll, overlap, unionOf } from '../network/addresses';
import { all, Answer, answerOf, any } from '../network/answer';
import { Client } from '../network/flow';
import { Gate, traceInternet } from '../network/internet-path';
import { traceLocal } from '../network/local-path';
import { Topology } from '../network/topology';
import { Hop, oneOf, Trace, unseen } from '../network/trace';

const API_HOP: Hop = { kind: 'api', name: 'the Kubernetes API' };

/**
 * With private access on, the API's name resolves inside the VPC to the cluster's own interfaces. Without, a caller
 * goes out to the internet: https://docs.aws.amazon.com/eks/latest/userguide/cluster-endpoint.html
 */
export function traceApi(vpc: Topology, client: Client, controlPlane: ControlPlane | undefined): Trace {
  if (!controlPlane) return unseen({ code: 'imported-cluster' });
  const { privateAccess, subnetIds, clusterGroupId, otherGroupIds, publicCidrs } = controlPlane;
  const server = { id: clusterGroupId, hop: API_HOP, subnetIds, groupIds: [clusterGroupId, ...otherGroupIds] };
  return oneOf(
    [
      ...(privateAccess !== false ? [traceLocal(vpc, client, server)] : []),
      ...(privateAccess !== true ? [traceInternet(vpc, client, allowList(publicCidrs))] : []),
    ],
    { code: 'unsure-private-access' },
  );
}

function allowList(cidrs: string[]): Gate {
  const allowed = unionOf(cidrs.filter(isCidr).map(addressesOf));
  return (publicIps) => {
    const sources = publicIps?.length ? unionOf(publicIps.map((ip) => addressesOf(`${ip}/32`))) : INTERNET;
    if (has(allowed, sources)) return undefined;
    if (overlap(allowed, sources) || !cidrs.every(isCidr)) return { kind: 'unseen', cause: { code: 'unsure-allow-list' } };
    return { kind: 'api-access', cause: { code: 'api-allow-list', publicIps } };
  };
}

/** Whether the public endpoint lets in a function outside any VPC. Such a function may have any of AWS's addresses. */
export function admitsOutsiders({ publicAccess, publicCidrs }: ControlPlane): Answer {
  const isOpenToAll = nearlyAll(intersect(unionOf(publicCidrs.filter(isCidr).map(addressesOf)), INTERNET), INTERNET);
  return all([answerOf(publicAccess), any([answerOf(isOpenToAll), publicCidrs.every(isCidr) ? 'no' : 'maybe'])]);
}
