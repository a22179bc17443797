// The Lambda functions behind a cluster's custom resources. They are callers only if they are in the VPC.
import { ClusterSite, membersOf, undecidedIfOptional } from './sites';
import { Caller, CallerKind, Feature } from '../../cluster/model';
import { COREDNS_TYPE } from '../../deploy/properties';
import { groupBy } from '../../util/collections';
import { handlerArnOf, kubectlVersionIn } from '../cdk-internals';
import { Resource } from '../template/model';
import { entries, isUnknown, items, text, texts, Value } from '../template/value';

const functionAt = (from: Resource, arn: Value) => from.template.app.resource(arn, 'AWS::Lambda::Function');

/** The two functions of the `cr.Provider` that serves a custom resource. */
function providerOf(resource: Resource): { framework?: Resource; handler?: Resource } {
  const framework = functionAt(resource, resource.get('ServiceToken'));
  if (!framework) return {};
  const handlerArn = handlerArnOf(framework.construct, (name) => framework.get('Environment', 'Variables', name));
  return { framework, handler: functionAt(framework, handlerArn) };
}

function asCaller(fn: Resource | undefined, kind: CallerKind, more: Partial<Caller> = {}): Caller[] {
  const subnetIds = texts(fn?.get('VpcConfig', 'SubnetIds'));
  if (!fn || subnetIds.length === 0) return [];
  const variables = fn.get('Environment', 'Variables');
  const proxied = isUnknown(variables) || entries(variables).some(([name, value]) => /^(https?|all)_proxy$/i.test(name) && value);
  return [{ kind, subnetIds, groupIds: texts(fn.get('VpcConfig', 'SecurityGroupIds')), proxied, ...more }];
}

export function readFunctions(site: ClusterSite): Caller[] {
  const cluster = site.resource ? providerOf(site.resource) : {};
  const ours = membersOf(site, 'ours');
  const preflight = ours.length > 0 ? providerOf(ours[0]) : {};
  return [
    ...asCaller(cluster.handler, 'cluster-handler'),
    ...asCaller(cluster.framework, 'cluster-framework'),
    ...kubectlUsers(site).flatMap((users) => kubectlCallers(users, site)),
    ...asCaller(preflight.handler, 'preflight-responder'),
    ...asCaller(preflight.framework, 'preflight-framework'),
    ...ours
      .filter(({ type }) => type === COREDNS_TYPE)
      .flatMap((step) => asCaller(functionAt(step, step.get('WorkerArn')), 'coredns-worker')),
  ];
}

/** The kubectl resources, by provider. A provider that no resource uses is never called. */
const kubectlUsers = (site: ClusterSite) => groupBy(membersOf(site, 'kubectl'), (resource) => resource.text('ServiceToken') ?? '');

function kubectlCallers(users: Resource[], site: ClusterSite): Caller[] {
  const { framework, handler } = providerOf(users[0]);
  const common = { detail: jobOf(users), ...undecidedIfOptional(users, site) };
  const features = users.flatMap((user) => chartSource(user).map((feature) => ({ ...feature, ...undecidedIfOptional([user], site) })));
  // The resources of aws-eks give the handler a role to assume, and those of aws-eks-v2 do not.
  const kind = users.some((user) => user.get('RoleArn') !== undefined) ? 'kubectl-handler' : 'kubectl-handler-v2';
  return [
    ...asCaller(handler, kind, { ...common, features }),
    ...asCaller(framework, 'kubectl-framework', common),
  ];
}

function jobOf(users: Resource[]): string {
  if (users.some((user) => user.text('Manifest')?.includes('"name":"aws-auth"'))) return 'applies aws-auth';
  if (users.some((user) => user.get('Chart') ?? user.get('ChartAssetURL'))) return 'installs charts';
  return users.every((user) => user.get('ResourceName') === 'deployment/coredns') ? 'patches CoreDNS' : 'applies manifests';
}

function chartSource(user: Resource): Feature[] {
  const name = withoutCredentials(user.text('Chart') ?? user.text('Release') ?? '');
  if (user.get('ChartAssetURL') !== undefined) return [{ kind: 'chart-asset', name }];
  const repository = user.text('Repository') ?? (name.includes('://') ? name : undefined);
  return repository ? [{ kind: 'chart', name, repository: withoutCredentials(repository) }] : [];
}

/** A URL's user, password and query may be secrets, which must not reach a message or a log. */
const withoutCredentials = (url: string) => url.replace(/(?<=:\/\/)[^/]*@|\?.*/g, '');

export function readKubectlVersion(site: ClusterSite): string | undefined {
  return kubectlUsers(site)
    .flatMap(([user]) => items(providerOf(user).handler?.get('Layers')))
    .map((arn) => kubectlVersionIn(text(site.template.app.resource(arn)?.get('Description')) ?? ''))
    .find(Boolean);
}
