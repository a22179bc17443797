// The Lambda functions behind a cluster's custom resources. They are callers only if they are in the VPC.
import type { ICluster } from 'aws-cdk-lib/aws-eks';
import { IConstruct } from 'constructs';
import { repositoryAt } from './repositories';
import { anchorOf, ClusterSite, membersOf, undecidedIfOptional } from './sites';
import { Outsider } from '../../cluster/contents';
import { Caller, CallerKind, Feature } from '../../cluster/model';
import { proxyIn } from '../../cluster/proxy';
import { originOf } from '../../cluster/services';
import { COREDNS_TYPE } from '../../formats/steps/properties';
import { groupBy } from '../../util/collections';
import { handlerArnOf, kubectlVersionIn, STOCK_KUBECTL_ROLE } from '../cdk-internals';
import { Resource } from '../template/model';
import { entries, isUnknown, items, text, texts, Value } from '../template/value';
import { evaluateId } from '../vpc/imported';

const functionAt = (from: Resource, arn: Value) => from.template.app.resource(arn, 'AWS::Lambda::Function');

/** The two functions of the `cr.Provider` that serves a custom resource. */
export function providerOf(resource: Resource): { framework?: Resource; handler?: Resource } {
  const framework = functionAt(resource, resource.get('ServiceToken'));
  if (!framework) return {};
  const handlerArn = handlerArnOf(framework.construct, (name) => framework.get('Environment', 'Variables', name));
  return { framework, handler: functionAt(framework, handlerArn) };
}

const subnetsOf = (fn: Resource) => texts(fn.get('VpcConfig', 'SubnetIds'));

function proxyOf(fn: Resource) {
  const variables = fn.get('Environment', 'Variables');
  if (isUnknown(variables)) return { proxied: true };
  return proxyIn(entries(variables).filter(([name, value]) => /^(https?|all)_proxy$/i.test(name) && value).map(([name]) => name).join());
}

/** `users` are the custom resources that the function serves. */
function asCaller(fn: Resource | undefined, kind: CallerKind, users: Resource[], more: Partial<Caller> = {}): Caller[] {
  if (!fn || subnetsOf(fn).length === 0) return [];
  const groupIds = texts(fn.get('VpcConfig', 'SecurityGroupIds'));
  return [{ kind, subnetIds: subnetsOf(fn), groupIds, ...proxyOf(fn), startedBy: users.map(({ id }) => id), ...more }];
}

const coreDnsSteps = (site: ClusterSite) => membersOf(site, 'ours').filter(({ type }) => type === COREDNS_TYPE);

const workerOf = (step: Resource) => functionAt(step, step.get('WorkerArn'));

export function readFunctions(site: ClusterSite): Caller[] {
  const providerCallers = (users: Resource[], handlerKind: CallerKind, frameworkKind: CallerKind) => {
    const { handler, framework } = users.length > 0 ? providerOf(users[0]) : { handler: undefined, framework: undefined };
    return [...asCaller(handler, handlerKind, users), ...asCaller(framework, frameworkKind, users)];
  };
  return [
    ...providerCallers(site.resource ? [site.resource] : [], 'cluster-handler', 'cluster-framework'),
    ...kubectlUsers(site).flatMap((users) => kubectlCallers(users, site)),
    ...providerCallers(membersOf(site, 'ours'), 'preflight-responder', 'preflight-framework'),
    ...coreDnsSteps(site).flatMap(signerOf),
    ...coreDnsSteps(site).flatMap((step) => asCaller(workerOf(step), 'coredns-worker', [step])),
  ];
}

function signerOf(step: Resource): Caller[] {
  if (step.get('KubectlRoleArn') === undefined) return [];
  return asCaller(providerOf(step).handler, 'preflight-signer', [step], { repairsOnlyBlocked: true });
}

/** The functions that call the Kubernetes API from outside any VPC, and without a proxy. */
export function readOutsiders(site: ClusterSite): Outsider[] {
  const asOutsider = (fn: Resource | undefined, name: string, user: Resource): Outsider[] => {
    if (!fn || subnetsOf(fn).length > 0 || proxyOf(fn).proxied) return [];
    const importer = clusterConstructOf(fn.construct, user.construct);
    return [{ name, importedAt: importer === site.anchor ? undefined : importer.node.path, module: isOfV1([user]) ? 'aws-eks' : 'aws-eks-v2' }];
  };
  return [
    ...kubectlUsers(site).flatMap(([user]) => asOutsider(providerOf(user).handler, 'the kubectl handler', user)),
    ...coreDnsSteps(site).flatMap((step) => asOutsider(workerOf(step), 'the CoreDNS worker', step)),
  ];
}

/** The cluster construct for which the function was made. A provider in a nested stack is not under that construct, but its users usually are. */
export function clusterConstructOf(fn: IConstruct, user: IConstruct): IConstruct {
  return anchorOf(fn) === fn ? anchorOf(user) : anchorOf(fn);
}

/** The subnets in which stock CDK creates the cluster's kubectl handler, even if no resource uses it. Each EKS module says so in its own way. */
export function kubectlSubnetIds({ anchor, template }: ClusterSite): (string | undefined)[] {
  const { kubectlPrivateSubnets = [], kubectlProvider } = anchor as Partial<ICluster>;
  const framework = template.app.resource(template.valueOf(kubectlProvider?.serviceToken), 'AWS::Lambda::Function');
  return framework ? subnetsOf(framework) : kubectlPrivateSubnets.map(({ subnetId }) => evaluateId(template, subnetId));
}

/** The kubectl resources whose provider is not in the app. */
export const outsideKubectlUsers = (site: ClusterSite): Resource[] =>
  kubectlUsers(site).filter(([user]) => !user.isUnreadable && !providerOf(user).framework).flat();

const isOfV1 = (users: Resource[]) => users.some((user) => user.get(STOCK_KUBECTL_ROLE) !== undefined);

/** The kubectl resources, by provider. A provider that no resource uses is never called. */
export const kubectlUsers = (site: ClusterSite): Resource[][] => groupBy(membersOf(site, 'kubectl'), (resource) => resource.text('ServiceToken') ?? '');

function kubectlCallers(users: Resource[], site: ClusterSite): Caller[] {
  const { framework, handler } = providerOf(users[0]);
  const common = { detail: jobOf(users), ...undecidedIfOptional(users, site) };
  const features = users.flatMap((user) => chartSource(user).map((feature) => ({ ...feature, ...undecidedIfOptional([user], site) })));
  return [
    ...asCaller(handler, isOfV1(users) ? 'kubectl-handler' : 'kubectl-handler-v2', users, { ...common, features }),
    ...asCaller(framework, 'kubectl-framework', users, common),
  ];
}

function jobOf(users: Resource[]): string {
  if (users.some((user) => user.text('Manifest')?.includes('"name":"aws-auth"'))) return 'applies aws-auth';
  if (users.some((user) => user.get('Chart') ?? user.get('ChartAssetURL'))) return 'installs charts';
  return users.every((user) => user.get('ResourceName') === 'deployment/coredns') ? 'patches CoreDNS' : 'applies manifests';
}

function chartSource(user: Resource): Feature[] {
  const chart = user.text('Chart');
  const chartUrl = chart?.includes('://') ? chart : undefined;
  const name = (chartUrl ? undefined : chart) ?? user.text('Release') ?? '';
  if (user.get('ChartAssetURL') !== undefined) return [{ kind: 'chart-asset', name }];
  const repository = user.text('Repository') ?? chartUrl;
  return repository ? [{ kind: 'chart', name, ...repositoryAt(originOf(repository), user) }] : [];
}

export function readKubectlVersion(site: ClusterSite): string | undefined {
  return kubectlUsers(site)
    .flatMap(([user]) => items(providerOf(user).handler?.get('Layers')))
    .map((arn) => kubectlVersionIn(text(site.template.app.resource(arn)?.get('Description')) ?? ''))
    .find(Boolean);
}
