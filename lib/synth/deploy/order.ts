import { CfnResource, Fn, Stack } from 'aws-cdk-lib';
import { IConstruct } from 'constructs';
import { recordOwnDependency } from './own-dependencies';
import { referencesIn } from './references';
import { deploysAfter, seenFrom } from './stacks';
import { closureOf, unique } from '../../util/collections';
import { Memo } from '../../util/memo';
import { addResourceDependency, addStackDependency, ordersStacksWithoutResources } from '../cdk-internals';
import { isClusterResource } from '../cluster/sites';
import { AppIndex, Resource, Template } from '../template/model';

/**
 * The order in which the app's resources will be created. We add to it, and never make a cycle.
 *
 * We run before CDK has turned references and `node.addDependency()` into `DependsOn`, nested stack parameters and stack dependencies.
 * So this class works out the same order from those sources, and only for the resources that it is asked about.
 */
export class DeployOrder {
  private readonly prerequisiteMemo = new Memo<Resource>();
  private readonly clusterMemo = new Memo<Resource>();
  private readonly dependencyMemo = new Memo<IConstruct>();
  private readonly declaredMemo = new Memo<Template>();
  private readonly stackMemo = new Memo<Template>();

  constructor(private readonly app: AppIndex) {}

  /** Whether `resource` can be created only after `other`, so that `other` must not wait for it. */
  public waitsFor(resource: Resource, other: Resource): boolean {
    const pair = inOneTemplate(resource, other);
    if (pair) return this.waitsInTemplate(...pair);
    const { root } = resource.template;
    return closureOf([root], (template) => this.stacksNeededBy(template)).has(other.template.root);
  }

  /**
   * Makes `later` wait for `earlier`, and returns whether it now does. That is impossible if `earlier` waits for `later`. It is also
   * not done between top-level stacks, whose order the user decides.
   */
  public require(later: Resource, earlier: Resource): boolean {
    const pair = inOneTemplate(later, earlier);
    if (!pair) return false;
    const [source, target] = pair;
    if (this.prerequisites(source).has(target)) return true;
    if (this.waitsInTemplate(target, source)) return false;
    addDependency(source, target);
    this.prerequisites(source).add(target);
    if (isClusterResource(target.construct)) this.clustersBefore(source).add(target);
    return true;
  }

  /** As `require`, but it also puts top-level stacks in order. */
  public requireAcrossStacks(later: Resource, earlier: Resource): boolean {
    const [source, target] = [later.template.root.stack, earlier.template.root.stack];
    if (source === target) return this.require(later, earlier);
    // CDK's own test for a cycle walks every path between two stacks, so each needless link can double the time of a synth.
    if (deploysAfter(source, target)) return true;
    if (this.waitsFor(earlier, later)) return false;
    addStackDependency(source, target, `${later.path} uses the VPC endpoints that addVpcEndpoints() adds to ${target.node.path}`);
    return true;
  }

  /** The top-level stacks that `addDependency()` calls put before this one, directly or not. References do not count. */
  public declaredStacksBefore(root: Template): Set<Template> {
    const directly = (template: Template) => this.declaredMemo.get(template, () => {
      const stacks = [...this.stacksOfConstructDependencies(template), ...this.stackDependenciesOf(template)];
      return unique(stacks).filter((other) => other !== template);
    });
    return closureOf(directly(root), directly);
  }

  /** The top-level stacks that CDK will put before this one because of `node.addDependency()` calls. */
  private stacksOfConstructDependencies({ stack }: Template): Template[] {
    const sources = [...stack.node.scopes, ...stack.node.findAll()].filter(({ node }) => node.dependencies.length > 0);
    if (ordersStacksWithoutResources(stack)) {
      const holders = sources.flatMap(({ node }) => node.dependencies).flatMap(({ node }) => node.scopes.filter(Stack.isStack).slice(-1));
      return holders.flatMap(({ node }) => this.app.templateAt(node.path)?.root ?? []);
    }
    return sources.filter(({ node }) => node.findAll().some(CfnResource.isCfnResource))
      .flatMap((source) => this.dependenciesOf(source)).map((target) => target.template.root);
  }

  private stackDependenciesOf({ stack }: Template): Template[] {
    return stack.dependencies.flatMap((other) => this.app.templateAt(other.node.path) ?? []);
  }

  private waitsInTemplate(resource: Resource, other: Resource): boolean {
    // A prerequisite of `other` cannot also wait for it. To stop the search there saves rendering most of the stack.
    // The prerequisites of a cluster count too, because they include the large stack of its provider.
    const otherAndClusters = [...closureOf([other], (next) => this.clustersBefore(next))];
    const isBefore = (next: Resource) => otherAndClusters.some((later) => this.prerequisites(later).has(next));
    const reached = closureOf([resource], (next) => (isBefore(next) || next === other ? [] : this.prerequisites(next)));
    // A resource that we cannot render may refer to anything.
    return reached.has(other) || [...reached].some((next) => next.isUnreadable && !isBefore(next));
  }

  /** The clusters among the prerequisites. They are remembered apart, because a step can have a prerequisite for each part of a network. */
  private clustersBefore(resource: Resource): Set<Resource> {
    return this.clusterMemo.get(resource, () => new Set([...this.prerequisites(resource)].filter(({ construct }) => isClusterResource(construct))));
  }

  /** The resources of its own template for which the resource waits directly. */
  private prerequisites(resource: Resource): Set<Resource> {
    return this.prerequisiteMemo.get(resource, () => {
      const found = new Set(this.needsOf(resource).flatMap((target) => resourceSeenFrom(resource.template, target) ?? []));
      found.delete(resource);
      return found;
    });
  }

  private stacksNeededBy(root: Template): Template[] {
    const implied = this.stackMemo.get(root, () => {
      const ofResources = this.needsOfTemplate(root).map((target) => target.template);
      // A reference to a parameter of another stack, or to its ID, names no resource.
      const ofValues = this.app.templates.filter((template) => template.root === root).flatMap((template) => [...template.referredStacks]);
      return unique([...ofResources, ...ofValues, ...this.stacksOfConstructDependencies(root)].map((template) => template.root));
    });
    return [...implied, ...this.stackDependenciesOf(root)];
  }

  /** The resources, in any stack, that the resource needs. A nested stack needs all that its own resources need. */
  private needsOf(resource: Resource): Resource[] {
    const { definition: { DependsOn = [], ...rest }, template, construct } = resource;
    const nested = this.app.nestedTemplate(resource);
    const needs = [
      ...[DependsOn as string | string[]].flat().flatMap((logicalId) => template.resource(logicalId) ?? []),
      ...referencesIn(rest, template),
      ...construct.node.scopes.flatMap((scope) => this.dependenciesOf(scope)),
    ];
    return nested ? needs.concat(this.needsOfTemplate(nested)) : needs;
  }

  private needsOfTemplate(template: Template): Resource[] {
    return template.elements.flatMap((element) => {
      const resource = CfnResource.isCfnResource(element) ? this.app.resourceOf(element) : undefined;
      return resource ? this.needsOf(resource) : referencesIn(template.definitionOf(element, 'Outputs'), template);
    });
  }

  /** What `node.addDependency()` on this construct makes every resource under it wait for. */
  private dependenciesOf(scope: IConstruct): Resource[] {
    return this.dependencyMemo.get(scope, () => scope.node.dependencies
      .flatMap((target) => target.node.findAll())
      .filter(CfnResource.isCfnResource)
      .flatMap((target) => this.app.resourceOf(target) ?? []));
  }
}

/** All who work from one reading share its order, so that each sees what the others have added. */
export const orderOf = (app: AppIndex): DeployOrder => app.remember('deploy order', () => new DeployOrder(app));

/** CloudFormation rejects a `DependsOn` that names a resource whose condition is false, but it follows a reference in metadata. */
function addDependency({ construct: later }: Resource, { construct: earlier, template, definition: { Condition } }: Resource) {
  if (Condition === undefined) {
    addResourceDependency(later, earlier);
    recordOwnDependency(later, earlier);
  } else {
    later.addMetadata(`eks-preflight:after:${template.render(earlier.logicalId)}`, Fn.conditionIf(String(Condition), earlier.ref, ''));
  }
}

function resourceSeenFrom({ app, stack }: Template, { construct }: Resource): Resource | undefined {
  const seen = seenFrom(stack, construct);
  return seen && app.resourceOf(seen);
}

/** The two resources, or the nested stacks that hold them, in the innermost template that contains both. */
function inOneTemplate(a: Resource, b: Resource): [Resource, Resource] | undefined {
  const other = resourceSeenFrom(a.template, b);
  if (other) return [a, other];
  const outer = a.template.resourceInParent;
  return outer && inOneTemplate(outer, b);
}
