import { CfnResource } from 'aws-cdk-lib';
import { certainReferencesIn } from './references';
import { seenFrom } from './stacks';
import { closureOf, indexBy } from '../../util/collections';
import { Memo } from '../../util/memo';
import { dependsOnOf, hasOverrides } from '../cdk-dependency-internals';
import { plainLogicalIdOf } from '../cdk-token-internals';
import { AppIndex, Template } from '../template/model';

type Definition = Record<string, unknown>;

/**
 * The order that holds within a template in every deployment, once CDK has added all dependencies. `DeployOrder` must avoid cycles, and
 * so counts whatever may hold. This class is used to drop dependencies, and so counts only what is certain.
 */
export class CertainOrder {
  private readonly definitions = new Memo<CfnResource>();
  private readonly references = new Memo<CfnResource>();
  private readonly ends: Set<CfnResource>;
  private readonly oursById: Map<string, CfnResource[]>;

  /**
   * @param app The reading of the wire phase, which has rendered most of what is needed here.
   * @param ours Our resources, which that phase has since added to and changed.
   * @param inQuestion The dependencies that may be dropped, by their source.
   */
  constructor(
    private readonly app: AppIndex, private readonly ours: Set<CfnResource>, private readonly inQuestion: Map<CfnResource, CfnResource[]>,
  ) {
    this.ends = new Set([...inQuestion].flat(2));
    this.oursById = indexBy([...ours], (resource) => `${resource.stack.node.path} ${plainLogicalIdOf(resource)}`);
  }

  /** The resources that `source` would wait for even without naming them in its `DependsOn`. */
  public impliedFor(source: CfnResource): Set<CfnResource> {
    const leadsOn = (next: CfnResource) => next !== source && this.isWorthRendering(next) && this.existsWith(next, source);
    const onward = (next: CfnResource) => (leadsOn(next) ? this.prerequisites(next) : []);
    return closureOf([...this.referencesOf(source), ...this.prerequisites(source).flatMap(onward)], onward);
  }

  /** IAM's documents are slow to render, and seldom hold the only path to a resource. Where one does, a needless entry stays. */
  private isWorthRendering(resource: CfnResource): boolean {
    return !resource.cfnResourceType.startsWith('AWS::IAM::') || this.inQuestion.has(resource) || dependsOnOf(resource)?.size !== 0;
  }

  /** A resource that a deployment leaves out orders nothing. One that we cannot render has no type here, and may have any condition. */
  private existsWith(resource: CfnResource, source: CfnResource): boolean {
    const { Type, Condition } = this.definitionOf(resource);
    return Type !== undefined && (Condition === undefined || Condition === this.definitionOf(source).Condition);
  }

  private prerequisites(resource: CfnResource): CfnResource[] {
    return [...dependsOnOf(resource) ?? this.overriddenDependsOn(resource), ...this.referencesOf(resource)];
  }

  private overriddenDependsOn(resource: CfnResource): CfnResource[] {
    const template = this.templateOf(resource);
    return [this.definitionOf(resource).DependsOn ?? []].flat().flatMap((name) => (template && this.named(String(name), template)) ?? []);
  }

  private referencesOf(resource: CfnResource): CfnResource[] {
    return this.references.get(resource, () => {
      // To look into a nested stack renders all of it, and those of stock CDK's providers are large.
      const targets = this.targetsOf(resource, this.ends.has(resource));
      return [...new Set(targets.flatMap((target) => seenFrom(resource.stack, target) ?? []))].filter((target) => target !== resource);
    });
  }

  /** The resources, in any stack, to which the resource refers. A nested stack is given all that its own resources refer to as parameters. */
  private targetsOf(resource: CfnResource, withNested: boolean): CfnResource[] {
    const [template, read] = [this.templateOf(resource), this.app.resourceOf(resource)];
    if (!template) return [];
    const inner = withNested && read ? this.app.nestedTemplate(read)?.elements.filter(CfnResource.isCfnResource) : undefined;
    return [
      ...certainReferencesIn(this.definitionOf(resource).Properties, template).flatMap(([name, owner]) => this.named(name, owner) ?? []),
      ...inner?.flatMap((one) => this.targetsOf(one, true)) ?? [],
    ];
  }

  private named(logicalId: string, template: Template): CfnResource | undefined {
    return this.oursById.get(`${template.stack.node.path} ${logicalId}`)?.[0] ?? template.resource(logicalId)?.construct;
  }

  private definitionOf(resource: CfnResource): Definition {
    return this.definitions.get(resource, () => {
      // The wire phase changes our resources in two ways, after it has read them.
      const mayHaveChanged = this.ours.has(resource) && (resource.cfnOptions.condition !== undefined || hasOverrides(resource));
      const read = mayHaveChanged ? undefined : this.app.resourceOf(resource);
      const definition = read?.definition ?? this.templateOf(resource)?.definitionOf(resource, 'Resources');
      return typeof definition === 'object' ? definition as Definition : {};
    });
  }

  private templateOf({ stack }: CfnResource): Template | undefined {
    return this.app.templateAt(stack.node.path);
  }
}
