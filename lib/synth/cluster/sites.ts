import { CfnResource } from 'aws-cdk-lib';
import { IConstruct } from 'constructs';
import { AWS_AUTH_TYPE, COREDNS_TYPE, NETWORK_TYPE, PROBE_TYPE } from '../../formats/steps/properties';
import { Answer } from '../../network/answer';
import { symbolsIn } from '../../network/unknown-text';
import { onlyReadsIssuer, STOCK_SETTINGS, STOCK_TYPES } from '../cdk-internals';
import { AppIndex, Resource, Template } from '../template/model';
import { field, items, known, text, Value } from '../template/value';
import { evaluateId } from '../vpc/imported';
import { inputsOf, unseenCode } from '../vpc/unseen-changes';

export const TYPES = {
  cluster: ['AWS::EKS::Cluster', STOCK_TYPES.cluster],
  profile: ['AWS::EKS::FargateProfile', STOCK_TYPES.profile],
  nodeGroup: ['AWS::EKS::Nodegroup'],
  autoScalingGroup: ['AWS::AutoScaling::AutoScalingGroup'],
  addon: ['AWS::EKS::Addon'],
  access: ['AWS::EKS::AccessEntry', 'AWS::EKS::PodIdentityAssociation'],
  kubectl: [STOCK_TYPES.manifest, STOCK_TYPES.patch, STOCK_TYPES.objectValue, STOCK_TYPES.chart],
  /** Our own steps are listed in the order of their deployment. */
  ours: [NETWORK_TYPE, PROBE_TYPE, COREDNS_TYPE],
  awsAuthGuard: [AWS_AUTH_TYPE],
};

const EKS_TYPES = new Set(Object.values(TYPES).flat());

export const isEksResource = (construct: IConstruct): construct is CfnResource =>
  CfnResource.isCfnResource(construct) && EKS_TYPES.has(construct.cfnResourceType);

export const isClusterResource = (construct: IConstruct): construct is CfnResource =>
  CfnResource.isCfnResource(construct) && TYPES.cluster.includes(construct.cfnResourceType);

/** Where a cluster is in the app, and what belongs to it. */
export interface ClusterSite {
  /** The construct that the user knows as the cluster, and that carries the findings. */
  readonly anchor: IConstruct;
  readonly template: Template;
  /** Absent if the app only imports the cluster. */
  readonly resource?: Resource;
  readonly members: Resource[];
}

export const membersOf = (site: ClusterSite, kind: keyof typeof TYPES): Resource[] =>
  site.members.filter((member) => TYPES[kind].includes(member.type));

/** Whether a condition may leave the member out of a deployment that creates the cluster. */
export const isOptional = (member: Resource, site: ClusterSite): boolean =>
  member.openConditions.some((condition) => !site.resource?.openConditions.includes(condition));

/** Whether the member exists whenever the cluster does. */
export const existenceOf = (member: Resource, site: ClusterSite): Answer => (member.isUnreadable || isOptional(member, site) ? 'maybe' : 'yes');

/** The manifests, patches and charts whose text matches the pattern. */
export const kubectlMentioning = (site: ClusterSite, pattern: RegExp): Resource[] => membersOf(site, 'kubectl')
  .filter((resource) => ['Manifest', 'Chart', 'Repository'].some((name) => pattern.test(resource.text(name) ?? '')));

/** The custom resources and outside templates to which the app gives the cluster. We cannot see what they do in it. */
export function unseenUsersOf({ resource, template: { app } }: ClusterSite): Resource[] {
  if (!resource) return [];
  const name = known(setting(resource, 'Name'));
  const mentionsCluster = (json: string) =>
    symbolsIn(json).some((symbol) => app.resource(symbol) === resource) || (name && [`"${name}"`, `cluster/${name}"`].some((form) => json.includes(form)));
  return unseenCode(app).filter((user) => !onlyReadsIssuer(user.type) && mentionsCluster(inputsOf(user)));
}

/** Marks a caller or a feature that only optional members give rise to. */
export const undecidedIfOptional = (members: Resource[], site: ClusterSite): { undecided?: true } =>
  (members.every((member) => isOptional(member, site)) ? { undecided: true } : {});

const lowerFirst = (name: string) => name.charAt(0).toLowerCase() + name.slice(1);

/** Reads a property by its CloudFormation name, from a native resource or from the custom resource that aws-eks has in its place. */
export function setting(resource: Resource, name: string, ...path: string[]): Value {
  return resource.get(STOCK_SETTINGS) === undefined
    ? resource.get(name, ...path)
    : resource.get(STOCK_SETTINGS, ...[name, ...path].map(lowerFirst));
}

/** An L2 cluster of either module, defined or imported. */
const isClusterConstruct = (construct: IConstruct): construct is IConstruct & { clusterName: string } =>
  'addManifest' in construct && 'clusterName' in construct;

export const anchorOf = (construct: IConstruct): IConstruct => construct.node.scopes.reverse().find(isClusterConstruct) ?? construct;

export function findClusters(app: AppIndex): ClusterSite[] {
  const sites: ClusterSite[] = app
    .ofType(...TYPES.cluster)
    .map((resource) => ({ anchor: anchorOf(resource.construct), template: resource.template, resource, members: [] }));
  const byAnchor = new Map(sites.map((site) => [site.anchor, site]));
  const byName = new Map<string, ClusterSite>(
    sites.flatMap((site) =>
      [site.resource!.id, text(setting(site.resource!, 'Name'))].map(
        (name) => [`${site.template.environment} ${name}`, site] as const,
      ),
    ),
  );

  const { cluster: _, ours, awsAuthGuard, ...memberTypes } = TYPES;
  for (const member of app.ofType(...ours, ...awsAuthGuard)) byAnchor.get(anchorOf(member.construct))?.members.push(member);
  for (const member of app.ofType(...Object.values(memberTypes).flat())) {
    if (member.isUnreadable) {
      byAnchor.get(anchorOf(member.construct))?.members.push(member);
      continue;
    }
    const name = clusterNameOf(member);
    if (name === undefined) continue;
    const importKey = `${member.template.root.stack.node.path}\n${name}`;
    let site = byName.get(`${member.template.environment} ${name}`) ?? byName.get(importKey);
    if (!site) {
      site = { anchor: importedClusters(app).get(importKey) ?? member.construct, template: member.template, members: [] };
      sites.push(site);
      byName.set(importKey, site);
    }
    site.members.push(member);
  }
  return sites;
}

/** Only a tag ties an Auto Scaling group to its cluster. */
function clusterNameOf(member: Resource): string | undefined {
  if (!TYPES.autoScalingGroup.includes(member.type)) return text(setting(member, 'ClusterName'));
  return items(member.get('Tags'))
    .map((tag) => /^kubernetes\.io\/cluster\/(.+)$/.exec(text(field(tag, 'Key')) ?? '')?.[1])
    .find(Boolean);
}

function importedClusters(app: AppIndex): Map<string, IConstruct> {
  return app.remember(
    'imported clusters',
    () =>
      new Map(
        app.constructs.flatMap(([construct, template]) =>
          isClusterConstruct(construct)
            ? [[`${template.root.stack.node.path}\n${evaluateId(template, construct.clusterName)}`, construct] as const]
            : [],
        ),
      ),
  );
}
