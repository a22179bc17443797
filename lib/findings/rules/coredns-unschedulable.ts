import { Assessment } from '../../cluster/assessment';
import { CoreDns, Host } from '../../cluster/contents';
import { Cluster } from '../../cluster/model';
import { canRunCoreDns, placesOfCoreDns } from '../../cluster/placement';
import { Finding, fix } from '../finding';
import { allOf } from '../fixes/audience';
import { indented, namesOf } from '../phrases';
import { coreDnsHasNoPlace, fixesByNodes, moveCoreDnsToFargate, restartCoreDns } from '../placement';
import { Rule } from '../rule';

/** CoreDNS will stay Pending. The CoreDNS step sees the pods themselves, so the Network check does not enforce this. */
export const coreDnsUnschedulable: Rule<Assessment, Finding> = { id: 'coredns-unschedulable', check };

function check({ cluster }: Assessment): Finding[] {
  const { coreDns, hosts = [] } = cluster.contents ?? {};
  // A cluster with no hosts and no add-on deploys, and is usually given its nodes by another app.
  if (!coreDns || (hosts.length === 0 && !coreDns.addon)) return [];
  const { onFargate, onNodes } = placesOfCoreDns(coreDns.pod, hosts);
  if (onNodes !== 'no') return [];
  if (onFargate === 'no') return [nowhereToRun(coreDns, hosts, cluster)];
  return onFargate === 'yes' ? olderThanProfile(coreDns, hosts, cluster) : [];
}

const consequence = ({ addon }: CoreDns) => `Its pods would stay Pending${addon ? ', the CoreDNS add-on would stay DEGRADED' : ''}, and no pod could resolve a name.`;

function nowhereToRun(coreDns: CoreDns, hosts: Host[], cluster: Cluster): Finding {
  const { pod, addon } = coreDns;
  const finding = coreDnsHasNoPlace(pod, hosts);
  const karpenters = hosts.filter((host) => host.kind === 'unseen');
  const useFargate = allOf(moveCoreDnsToFargate(coreDns, hosts, cluster));
  const byNodes = fixesByNodes(pod, hosts, cluster, addon && `in the configuration values of add-on ${addon.name}`);
  const byHosts = hosts.some(({ kind }) => kind === 'nodes') ? [...byNodes, useFargate] : [useFargate, ...byNodes];
  return {
    ...finding,
    explanation: [
      ...finding.explanation,
      ...indented(karpenters.map(({ name }) => `Karpenter (${name}) could launch a node, but it cannot start until CoreDNS runs.`)),
      consequence(coreDns),
    ],
    fixes: [...karpenters.map(({ name }) => fix(`set dnsPolicy: 'Default' in the values of ${name}`)), ...byHosts],
  };
}

/** Fargate takes a pod only when the pod is created: https://docs.aws.amazon.com/eks/latest/userguide/fargate.html */
function olderThanProfile(coreDns: CoreDns, hosts: Host[], cluster: Cluster): Finding[] {
  const { pod, addon, isRestarted, canBeVerified } = coreDns;
  const profiles = hosts.filter((host) => canRunCoreDns(pod, host) !== 'no');
  // An add-on that comes after a profile, or at the same time, may replace the pods.
  const addonMayHelp = addon !== undefined && profiles.some(({ id }) => !addon.laterProfileIds.includes(id));
  if (isRestarted !== 'no' || addonMayHelp) return [];
  const names = namesOf(profiles);
  const fixes = [restartCoreDns(coreDns, names, cluster), ...fixesByNodes(pod, hosts, cluster, undefined)];
  // An add-on that comes first may never become ACTIVE, and then the deployment does not get as far as our step.
  if (canBeVerified && !addon) fixes.unshift(fix('set verifyCoreDns: true on a ClusterPreflight for this cluster'));
  return [{
    rule: 'coredns-unschedulable',
    key: 'older than profile',
    headline: 'CoreDNS would not run on Fargate: its pods are older than their profile, and nothing restarts them.',
    causes: [{ text: `${addon ? `add-on ${addon.name}` : 'the cluster'} creates the pods before ${names} exists, and Fargate takes only new pods` }],
    explanation: [consequence(coreDns)],
    fixes,
  }];
}
