// Puts into sentences what a cluster needs in order to come up, and the checks could not verify.
import { insideGaps } from './inside-paths';
import { namesOf, subnetsPhrase } from './phrases';
import { byObstacle, reasonOfPath } from './reasons';
import { admitsOutsiders } from '../cluster/api-path';
import { Assessment } from '../cluster/assessment';
import { Contents, UnseenNodes } from '../cluster/contents';
import { KUBELET_PORT } from '../cluster/inside/model';
import { subnetsIn } from '../cluster/paths';
import { canRunCoreDns, canStart, hostsOnKubeletPort, placesOfCoreDns, possibleHosts } from '../cluster/placement';
import { Topology } from '../network/topology';
import { unique } from '../util/collections';

/** Everything that was not checked, for `report`. */
export function notCheckedIn(assessment: Assessment): string[] {
  const unknown = assessment.paths.filter(({ trace }) => trace.verdict === 'unknown');
  return [
    ...(assessment.notes ?? []).filter(({ isRemark }) => !isRemark).map(({ text }) => text),
    ...gapsIn(assessment),
    ...byObstacle(unknown).map((alike) => `Some paths from ${subnetsPhrase(subnetsIn(alike))} were not followed to their end: ${reasonOfPath(alike[0])}.`),
    ...insideGaps(assessment.insidePaths ?? []),
  ];
}

/** The gaps other than paths. */
export function gapsIn(assessment: Assessment): string[] {
  const { contents, controlPlane } = assessment.cluster;
  if (!contents) return ipv6Gaps(assessment);
  const hasUnsureOutsiders = controlPlane !== undefined && contents.outsiders.length > 0 && admitsOutsiders(controlPlane) === 'maybe';
  const gaps = [...nodeGaps(contents), ...coreDnsGaps(contents), ...webhookGaps(contents)];
  // The note on an imported cluster says that its nodes are unknown.
  if (controlPlane) gaps.push(...chartGaps(contents));
  if (hasUnsureOutsiders) {
    gaps.push(`Whether the public API endpoint lets in ${namesOf(contents.outsiders)} was not checked, because only the deployment will know its settings.`);
  }
  return unique([...gaps, ...ipv6Gaps(assessment)]);
}

const UNSEEN_NODES: Record<UnseenNodes['source'], (name: string) => string> = {
  'karpenter': () => 'The nodes that Karpenter launches, and their paths, were not checked.',
  'hyperpod': (name) => `The nodes that SageMaker HyperPod cluster ${name} brings, and their paths, were not checked.`,
  'unseen-code': (name) => `Synth cannot see what ${name} does with the cluster. Any nodes that it brings were not checked.`,
  'hybrid': () => 'The hybrid nodes, and their paths, were not checked.',
  'admitted-role': () => 'The cluster admits a node role that no node group of the app uses. The nodes of that role were not checked.',
};

function nodeGaps({ hosts }: Contents): string[] {
  const unsureOfCni = hosts.filter((host) => host.kind === 'nodes' && host.hasCni === 'maybe');
  const hasOnlyOwnPools = hosts.some((host) => host.kind === 'auto-mode' && (host.pools.length === 0 || host.exists === 'maybe'));
  const gaps = hosts.filter((host) => host.kind === 'unseen').map(({ source, name }) => UNSEEN_NODES[source](name));
  if (hasOnlyOwnPools) gaps.push('The paths of Auto Mode nodes were not checked. Synth sees no built-in node pool, so a NodeClass may choose their subnets.');
  if (unsureOfCni.length > 0) {
    gaps.push(`Whether ${namesOf(unsureOfCni)} will get a CNI was not checked, because synth sees none that is sure to be installed.`);
  }
  return gaps;
}

function coreDnsGaps({ coreDns, hosts }: Contents): string[] {
  if (!coreDns) return [];
  const { pod, addon, isRestarted } = coreDns;
  const { onFargate, onNodes } = placesOfCoreDns(pod, hosts);
  if (onNodes === 'yes' || (onFargate === 'no' && onNodes === 'no')) return [];
  if (onFargate !== 'yes') return ['Whether anything can run CoreDNS was not checked, because synth cannot see enough of the profiles or the nodes.'];

  const profiles = hosts.filter((host) => canRunCoreDns(pod, host) === 'yes');
  const comesFirst = addon !== undefined && profiles.every(({ id }) => addon.laterProfileIds.includes(id));
  if (comesFirst && isRestarted !== 'no') return [`${addon.name} is created before its Fargate profile. Whether it can become ACTIVE then was not checked.`];
  const comesAfter = profiles.some(({ id }) => addon?.earlierProfileIds.includes(id));
  const isInDoubt = isRestarted === 'maybe' || onNodes === 'maybe' || (addon !== undefined && !comesFirst);
  if (isRestarted === 'yes' || comesAfter || !isInDoubt) return [];
  const cure = addon ? ` To make sure, let add-on ${addon.name} depend on ${namesOf(profiles)}.` : '';
  return [`Whether something restarts CoreDNS after its Fargate profile exists was not checked. Fargate takes only pods that are newer than the profile.${cure}`];
}

function chartGaps(contents: Contents): string[] {
  const unsure = contents.charts.filter((chart) => chart.isAwaited && canStart(chart, contents) === 'maybe');
  return unsure.length > 0 ? [`Whether the pods of ${namesOf(unsure)} have a place to run was not checked. That depends on labels, tolerations or nodes that synth cannot see.`] : [];
}

/** A webhook is in doubt if it may have both the kubelet's port and the kubelet's address. */
function webhookGaps({ webhooks, hosts }: Contents): string[] {
  const unsure = webhooks.filter((webhook) => {
    const { port, pod, server, usesHostNetwork } = webhook;
    const mayHavePort = port === KUBELET_PORT || (port === undefined && server.sparePort !== undefined);
    const mayShareAddress = usesHostNetwork !== 'no' || possibleHosts(pod, hosts).some(({ kind }) => kind === 'profile');
    return mayHavePort && mayShareAddress && hostsOnKubeletPort(webhook, hosts).length === 0;
  });
  if (unsure.length === 0) return [];
  return [`Whether the kubelet has the port that ${namesOf(unsure)} listens on was not checked. On Fargate, or with hostNetwork, that must not be ${KUBELET_PORT}.`];
}

function ipv6Gaps({ cluster: { controlPlane }, network }: Assessment): string[] {
  if (!controlPlane?.isIpv6) return [];
  const unknown = controlPlane.subnetIds.map((id) => Topology.of(network).subnet(id)).filter(({ hasIpv6 }) => hasIpv6 === undefined);
  return unknown.length > 0 ? [`The IPv6 ranges of ${subnetsPhrase(unknown)} were not checked, because synth cannot see them.`] : [];
}
