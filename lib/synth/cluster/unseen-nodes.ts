// The signs that nodes will join from somewhere other than the app's node groups.
import { Installed, installedIn } from './installed';
import { settingOf } from './settings';
import { ClusterSite, kubectlMentioning, membersOf, setting, unseenUsersOf } from './sites';
import { Host, UnseenNodes } from '../../cluster/contents';
import { isKnown } from '../../network/unknown-text';
import { matches } from '../../network/wildcards';
import { unique } from '../../util/collections';
import { Resource } from '../template/model';
import { text } from '../template/value';
import { inputsOf } from '../vpc/unseen-changes';

export function readUnseenNodes(site: ClusterSite, hosts: Host[]): UnseenNodes[] {
  const { resource } = site;
  const nodes = (source: UnseenNodes['source'], id: string, name: string): UnseenNodes => ({ kind: 'unseen', source, id, name, exists: 'maybe' });
  const karpenters = installedIn(site).filter(({ software }) => software?.provides === 'nodes');
  const isHybrid = (resource && setting(resource, 'RemoteNetworkConfig')) !== undefined
    || membersOf(site, 'access').some((entry) => entry.text('Type')?.startsWith('HYBRID'));
  const awaitsKarpenter = karpenters.length === 0 && speaksOfKarpenter(site, hosts);
  const hasOwnNodeRole = karpenters.length > 0 || awaitsKarpenter || hosts.some(({ kind }) => kind === 'auto-mode');
  const unseen: UnseenNodes[] = karpenters
    .map((chart) => ({ ...nodes('karpenter', chart.resource.id, `chart "${chart.name}"`), needsCoreDns: needsCoreDns(chart) }));
  if (awaitsKarpenter) unseen.push(nodes('karpenter', 'karpenter', 'Karpenter'));
  unseen.push(...hyperPodsOf(site).map(({ id, name }) => nodes('hyperpod', id, name)));
  if (hosts.length === 0) unseen.push(...mayBringNodes(site).map(({ id, name }) => nodes('unseen-code', id, name)));
  if (isHybrid) unseen.push(nodes('hybrid', 'hybrid', 'hybrid nodes'));
  if (spareNodeRoles(site) > Number(hasOwnNodeRole)) unseen.push(nodes('admitted-role', 'admitted-role', 'other nodes'));
  return unseen;
}

/** Karpenter may come from manifests or from outside the app. The node pools of Auto Mode use its name too, and are no sign of it. */
function speaksOfKarpenter(site: ClusterSite, hosts: Host[]): boolean {
  const hasProfile = hosts.some((host) => host.kind === 'profile' && /karpenter/i.test(JSON.stringify(host.selectors)));
  return hasProfile || (hosts.every(({ kind }) => kind !== 'auto-mode') && kubectlMentioning(site, /karpenter/i).length > 0);
}

/** A template or a custom resource that is given a cluster with no hosts, and that speaks of nodes, is likely to bring them. */
const mayBringNodes = (site: ClusterSite) =>
  unseenUsersOf(site).filter((user) => /node|hyperpod|sagemaker|instance|capacity/i.test(user.name + inputsOf(user)));

function needsCoreDns(chart: Installed): boolean {
  const installation = { setting: (path: string) => settingOf(chart, path), version: chart.resource.text('Version'), usesIrsa: false };
  return chart.software?.needsCoreDns?.(installation) ?? false;
}

/** The ARN of the orchestrator may be the cluster's attribute, may be built from its name, or may be unknown. */
function hyperPodsOf({ resource, template: { app } }: ClusterSite): Resource[] {
  const names = [resource?.id, resource && text(setting(resource, 'Name'))];
  return app.ofType('AWS::SageMaker::Cluster').filter((hyperPod) => {
    const arn = hyperPod.text('Orchestrator', 'Eks', 'ClusterArn');
    if (arn === undefined) return false;
    const name = arn.replace(/.*cluster\//, '');
    const named = app.resource(name);
    if (named?.type === resource?.type) return named === resource;
    return !isKnown(name) || names.some((own) => own !== undefined && own !== resource?.id && matches(own, name) !== 'no');
  });
}

/** Counts the roles that the cluster admits as those of EC2 nodes, and that the app's own groups do not account for. */
function spareNodeRoles(site: ClusterSite): number {
  const inEntries = membersOf(site, 'access').filter((entry) => entry.text('Type')?.startsWith('EC2')).map((entry) => entry.text('PrincipalArn'));
  const inAwsAuth = membersOf(site, 'kubectl')
    .flatMap((manifest) => (manifest.text('Manifest') ?? '').split('rolearn').slice(1))
    .filter((mapping) => mapping.includes('{{EC2PrivateDNSName}}'))
    .map((mapping) => /[^\\"':\s][^\\"'\s]*/.exec(mapping)?.[0]);
  const ofManagedGroups = membersOf(site, 'nodeGroup').map((group) => group.text('NodeRole'));
  return unique([...inEntries, ...inAwsAuth]).filter((role) => !ofManagedGroups.includes(role)).length - membersOf(site, 'autoScalingGroup').length;
}
