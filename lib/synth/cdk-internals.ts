// Everything that we take from aws-cdk-lib beyond its public API: private members, construct IDs, and the names of types and variables.
// A function throws a plain error if it can tell that what it relies on has moved. Each item also has a test against CDK's real
// constructs, which CI runs on the oldest and the newest release. Two subjects have files of their own beside this one: tokens, and the
// `DependsOn` of a resource.
import { CfnElement, CfnResource, CustomResource, Resource, Stack, Validations } from 'aws-cdk-lib';
import type { IVpc } from 'aws-cdk-lib/aws-ec2';
import { IConstruct } from 'constructs';

export function moved(what: string): never {
  throw new Error(`this version of aws-cdk-lib no longer has ${what}, on which cdk-eks-preflight relies. Upgrade cdk-eks-preflight.`);
}

/** Returns a function that gives the element's part of the template, with escape-hatch overrides applied and tokens unresolved. */
export function templateFragment(element: CfnElement): () => unknown {
  const render = (element as unknown as { _toCloudFormation?: () => unknown })._toCloudFormation;
  return render ? () => render.call(element) : moved('CfnElement._toCloudFormation()');
}

/** The properties as they were given. Unlike a resolve, reading them freezes no lazy value. */
export function givenProperties(resource: CfnResource): Record<string, unknown> {
  return (resource as unknown as { cfnProperties?: Record<string, unknown> }).cfnProperties ?? moved('CfnResource.cfnProperties');
}

/** The types of the custom resources that stock CDK makes. */
export const STOCK_TYPES = {
  cluster: 'Custom::AWSCDK-EKS-Cluster',
  profile: 'Custom::AWSCDK-EKS-FargateProfile',
  manifest: 'Custom::AWSCDK-EKS-KubernetesResource',
  patch: 'Custom::AWSCDK-EKS-KubernetesPatch',
  objectValue: 'Custom::AWSCDK-EKS-KubernetesObjectValue',
  chart: 'Custom::AWSCDK-EKS-HelmChart',
  defaultGroupRestriction: 'Custom::VpcRestrictDefaultSG',
};

/** The properties that we read or write on those resources, and that CDK always sets. */
const STOCK_PROPERTIES: Record<string, string[] | undefined> = {
  [STOCK_TYPES.cluster]: ['Config'],
  [STOCK_TYPES.profile]: ['Config'],
  [STOCK_TYPES.manifest]: ['ClusterName', 'Manifest'],
  [STOCK_TYPES.patch]: ['ClusterName', 'ResourceName', 'ApplyPatchJson', 'RestorePatchJson'],
  [STOCK_TYPES.chart]: ['ClusterName', 'Release', 'Namespace'],
};

/** Throws if a resource that a stock construct has made lacks one of those properties. */
export function requireStockProperties(resource: CfnResource): void {
  if (!(resource.node.scope instanceof CustomResource)) return;
  const missing = STOCK_PROPERTIES[resource.cfnResourceType]?.find((name) => !(name in givenProperties(resource)));
  if (missing) moved(`the property ${missing} on ${resource.cfnResourceType}`);
}

/** The custom resources of aws-eks keep their settings in this property, spelled as the EKS API spells them. */
export const STOCK_SETTINGS = 'Config';

interface Given {
  readonly resourcesVpcConfig?: { readonly subnetIds?: unknown; readonly endpointPrivateAccess?: unknown };
  readonly subnets?: unknown;
  readonly vpcZoneIdentifier?: unknown;
}

/** The unresolved settings of a cluster, a profile or a group of nodes, from aws-eks or aws-eks-v2. */
export function givenSettings(resource: CfnResource): Given {
  const properties = givenProperties(resource);
  return properties[STOCK_SETTINGS] ?? properties;
}

/** The kubectl resources of aws-eks give their handler a role to assume in this property. Those of aws-eks-v2 do not. */
export const STOCK_KUBECTL_ROLE = 'RoleArn';

/** Whether the type is that of a custom resource of CDK's that is given a cluster's issuer, and does nothing in the cluster. */
export const onlyReadsIssuer = (type: string): boolean => /OpenIdConnect|CfnJson/i.test(type);

/** Makes the stock CoreDNS patch write nothing, whether it is created, updated or deleted. */
export function disarmStockPatch(patch: CfnResource): void {
  requireStockProperties(patch);
  patch.addPropertyOverride('ApplyPatchJson', '{}');
  patch.addPropertyOverride('RestorePatchJson', '{}');
}

/** Whether CDK is running an aspect at this moment. Only the call stack shows that. */
export function isCalledByAnAspect(): boolean {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = Infinity;
  const { stack = '' } = new Error();
  Error.stackTraceLimit = stackTraceLimit;
  return /\binvokeAspects/.test(stack);
}

/** Throws unless our hook has run between CDK's aspects and its validations. */
export function requireHook(hasRun: boolean): void {
  if (!hasRun) moved('the order of aspects and dependencies');
}

/** The resources that stock constructs make under fixed construct IDs. Each path starts at the cluster, unless its comment says otherwise. */
export const STOCK_RESOURCES = {
  clusterOfV1: { path: ['Resource', 'Resource', 'Default'], type: STOCK_TYPES.cluster },
  clusterOfV2: { path: ['Resource'], type: 'AWS::EKS::Cluster' },
  /** Every kubectl resource waits for the barrier. */
  kubectlBarrier: { path: ['KubectlReadyBarrier'], type: 'AWS::SSM::Parameter' },
  coreDnsPatch: { path: ['CoreDnsComputeTypePatch', 'Resource', 'Default'], type: STOCK_TYPES.patch },
  awsAuth: { path: ['AwsAuth', 'manifest', 'Resource', 'Default'], type: STOCK_TYPES.manifest },
  /** This path starts at the stack. */
  clusterHandler: { path: ['@aws-cdk--aws-eks.ClusterResourceProvider', 'OnEventHandler', 'Resource'], type: 'AWS::Lambda::Function' },
};

function findResource(scope: IConstruct, { path, type }: { path: string[]; type: string }): CfnResource | undefined {
  const child = path.reduce<IConstruct | undefined>((parent, id) => parent?.node.tryFindChild(id), scope);
  return child && CfnResource.isCfnResource(child) && child.cfnResourceType === type ? child : undefined;
}

export function stockResource(scope: IConstruct, name: keyof typeof STOCK_RESOURCES): CfnResource {
  const { path, type } = STOCK_RESOURCES[name];
  return findResource(scope, { path, type }) ?? moved(`a resource of type ${type} at ${[scope.node.path, ...path].join('/')}`);
}

/** Those of the stock resources that this cluster has. */
export const stockResourcesOf = (cluster: IConstruct): CfnResource[] =>
  Object.values(STOCK_RESOURCES).flatMap((place) => findResource(cluster, place) ?? []);

/** The CoreDNS patch that the constructor of a stock cluster has added, if it has added one. */
export const stockPatchOf = (cluster: IConstruct): CfnResource | undefined =>
  cluster.node.tryFindChild(STOCK_RESOURCES.coreDnsPatch.path[0]) && stockResource(cluster, 'coreDnsPatch');

/** Whether the cluster is a `FargateCluster` of either module. */
export const isFargateCluster = (cluster: IConstruct): boolean => 'defaultProfile' in cluster;

/** The manifest by which the cluster writes aws-auth, unless it has none or the app has removed it. To read `cluster.awsAuth` would create one. */
export function awsAuthManifestOf(cluster: IConstruct): CfnResource | undefined {
  const [holder] = STOCK_RESOURCES.awsAuth.path;
  const resources = cluster.node.tryFindChild(holder)?.node.findAll().filter(CfnResource.isCfnResource) ?? [];
  return resources.length > 0 ? stockResource(cluster, 'awsAuth') : undefined;
}

/** Whether CDK made the output for a reference between stacks. It keeps those in a construct of this ID. */
export const isAutomaticExport = (output: CfnElement): boolean => output.node.scope?.node.id === 'Exports';

/** The ID of the warning that stock CDK gives for a kubectl handler in isolated subnets. */
export const STOCK_SUBNET_WARNING = '@aws-cdk/aws-eks:isolatedSubnetsForKubectlPrivateSubnets';

/** The variable in which the framework function of a `cr.Provider` holds the ARN of the provider's handler. */
const HANDLER_VARIABLE = 'USER_ON_EVENT_FUNCTION_ARN';

/** Reads the handler's ARN from a function that serves a custom resource. It is absent if no `cr.Provider` made the function. */
export function handlerArnOf<T>(framework: CfnResource, variable: (name: string) => T | undefined): T | undefined {
  const arn = variable(HANDLER_VARIABLE);
  const isOfProvider = framework.node.scope?.node.id === 'framework-onEvent';
  return arn === undefined && isOfProvider ? moved(`the variable ${HANDLER_VARIABLE} in its provider framework`) : arn;
}

/** Whether a stock cluster made this node group for its `defaultCapacity`. */
export const isDefaultCapacity = (group: CfnResource): boolean => group.node.scope?.node.id === 'NodegroupDefaultCapacity';

/** The name that the app gave `addFargateProfile()`, from the construct path of the profile. */
export const profileIdIn = (path: string): string => path.replace(/\/Resource$/, '').replace(/.*\/(fargate-profile-)?/, '');

/** The name that the app gave `addHelmChart()` or `HelmChart`, from the construct path of the chart. */
export const chartIdIn = (path: string): string => path.replace(/\/Resource$/, '').replace(/.*\/(chart-)?/i, '');

/** The construct that the app made, from the path of the custom resource of a manifest, a chart, a service account or an `AlbController`. */
export const ownerOfKubectlResource = (path: string): string =>
  path.replace(/(\/manifest-[^/]*ServiceAccountResource)?(\/Resource)+$/, '').replace(/^\w+-AlbController$/, 'cluster.albController');

/** The version of kubectl in a layer that CDK publishes. Such a layer has a description like "/opt/kubectl/kubectl 1.35.0; ...". */
export const kubectlVersionIn = (layerDescription: string): string | undefined => /kubectl (\d+\.\d+)/.exec(layerDescription)?.[1];

/** Whether the value is one that CDK makes up for an SSM lookup that has not run yet. */
export const isDummyValue = (value: string): boolean => value.startsWith('dummy-value-for-');

/** Whether the CDK CLI has started this app, and not a test. */
export const isRunByCli = (): boolean => process.env.CDK_CLI_VERSION !== undefined;

/** Whether CDK copies the app's warnings into its validation report. */
export const reportsAnnotations = (construct: IConstruct): boolean =>
  String(construct.node.tryGetContext('@aws-cdk/core:annotationsInValidationReport')) === 'true';

/** The spelling in which the CLI of older releases tells users to acknowledge one of our warnings. */
export const olderAcknowledgementId = (id: string): string => `Annotation::${id.replace('::', '_')}`;

/** Adds a `DependsOn` between two resources. Newer releases have renamed the method. */
export function addResourceDependency(source: CfnResource, target: CfnResource): void {
  const renamed = (source as { addResourceDependency?: CfnResource['addDependency'] }).addResourceDependency;
  (renamed ?? source.addDependency).call(source, target);
}

/** The name of the method that puts one stack after another. Newer releases have renamed it, and print a warning for the old name. */
export const stackDependencyMethod = (stack: Stack): string => ('addStackDependency' in stack ? 'addStackDependency' : 'addDependency');

export function addStackDependency(source: Stack, target: Stack, reason: string): void {
  source[stackDependencyMethod(source) as 'addDependency'](target, reason);
}

/**
 * Whether `node.addDependency()` puts two stacks in order even if one of its two constructs holds no resource. Older releases ignore
 * such a dependency. The change came together with the new name of the method.
 */
export const ordersStacksWithoutResources = (stack: Stack): boolean => stackDependencyMethod(stack) !== 'addDependency';

/** Whether the construct is a VPC that the app imports. One that the app defines has its `CfnVPC` as its default child. */
export const isImportedVpc = (construct: IConstruct): construct is IVpc =>
  'selectSubnets' in construct && 'vpcId' in construct && construct.node.defaultChild === undefined;

/** Whether an imported VPC came from `Vpc.fromLookup()`. CDK does not export the class. */
export function isLookedUp(vpc: IConstruct): boolean {
  const { PROPERTY_INJECTION_ID: id = '' } = vpc.constructor as { PROPERTY_INJECTION_ID?: string };
  const stockClass = /^aws-cdk-lib\.aws-ec2\.(.*)/.exec(id)?.[1];
  if (stockClass !== undefined && stockClass !== 'LookedUpVpc' && stockClass !== 'ImportedVpc') {
    moved('the classes LookedUpVpc and ImportedVpc');
  }
  return stockClass === 'LookedUpVpc';
}

const ACKNOWLEDGEMENTS = Symbol.for('@aws-cdk/core.Acknowledgements');

/**
 * The IDs that this very construct acknowledges, through `Validations` or `Annotations`. Only the first keeps the reason.
 * CDK's own test misses an acknowledgement on the App for a warning that comes as late as ours.
 */
export function acknowledgedOn({ node }: IConstruct): [id: string, reason?: string][] {
  const root = node.root as { [ACKNOWLEDGEMENTS]?: { acks?: Map<string, Map<string, unknown> | Set<string>> } };
  return [
    ...[...root[ACKNOWLEDGEMENTS]?.acks?.get(node.path)?.keys() ?? []].map((id): [string] => [id]),
    ...node.metadata.filter(({ type }) => type === Validations.ACKNOWLEDGED_RULES_METADATA_KEY).flatMap(({ data }) => Object.entries<string>(data)),
  ];
}

/** The private method by which the constructor of a stock cluster adds its CoreDNS patch. */
const ADD_STOCK_PATCH = 'defineCoreDnsComputeType';

const DEFERRED_PATCH = Symbol('the deferred call of defineCoreDnsComputeType');

/**
 * Keeps the stock constructor from adding its CoreDNS patch to instances of the subclass. The prop `coreDnsComputeType` could do that
 * too, but then we would never learn which compute type the app's property injectors choose.
 */
export function deferStockPatch({ prototype }: { prototype: object }): void {
  const addPatch: unknown = Reflect.get(prototype, ADD_STOCK_PATCH);
  if (typeof addPatch !== 'function') return;
  Object.defineProperty(prototype, ADD_STOCK_PATCH, {
    value(this: IConstruct, computeType: string) {
      if (computeType !== 'ec2') Object.defineProperty(this, DEFERRED_PATCH, { value: () => addPatch.call(this, computeType) });
    },
  });
}

/** The function that adds the stock patch after all. It is absent if stock CDK would have added no patch. */
export function deferredStockPatch(cluster: IConstruct): (() => void) | undefined {
  const isIntercepted = ADD_STOCK_PATCH in cluster && !cluster.node.tryFindChild(STOCK_RESOURCES.coreDnsPatch.path[0]);
  return isIntercepted ? Reflect.get(cluster, DEFERRED_PATCH) : moved(`the method Cluster.${ADD_STOCK_PATCH}()`);
}

/** The IDs under which the L2s of aws-ec2 make the resources that are not their default child. */
const PARTS_OF_L2 = ['RouteTable', 'NATGateway', 'IGW'];

/** Whether the user edits the resource through the props of an L2 construct that made it, or through its CloudFormation properties. */
export function audienceOf(resource: CfnResource): 'l2' | 'template' {
  const { scope, id } = resource.node;
  const isOfResource = scope !== undefined && Resource.isResource(scope) && (scope.node.defaultChild === resource || PARTS_OF_L2.includes(id));
  // The FargateProfile of aws-eks-v2 is a plain construct, so we know it by one of its members.
  return isOfResource || (scope !== undefined && 'podExecutionRole' in scope) ? 'l2' : 'template';
}
