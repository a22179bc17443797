import { CfnElement, CfnResource, Stack, Stage } from 'aws-cdk-lib';
import { IConstruct } from 'constructs';
import { AppIndex, Attachment, Resource, Template } from './model';
import { RenderedResource } from './resource';
import { Symbols } from './symbols';
import { StackTemplate } from './template';
import { text, Value } from './value';
import { indexBy } from '../../util/collections';
import { Memo } from '../../util/memo';

export interface ReadOptions {
  /** The CloudFormation types of a cluster. */
  readonly clusterTypes: string[];
  /** Whether a parameter has its default, as it does in a plain `cdk deploy`, or may have any value. */
  readonly parameters: 'defaults' | 'unknown';
  /** Chooses constructs to ignore, with all that is under them. */
  readonly leaveOut?: (construct: IConstruct) => boolean;
}

/** Builds the index in one walk over the construct tree. */
export class StageIndex implements AppIndex {
  public readonly symbols = new Symbols<Resource>();
  public readonly templates: Template[] = [];
  public readonly constructs: [IConstruct, Template][] = [];

  public hasIgnoredDefaults = false;

  private readonly resources = new Map<CfnResource, Resource>();
  private readonly byType = new Map<string, Resource[]>();
  private readonly byPath = new Map<string, Template>();
  private readonly nested = new Map<CfnResource, Template>();
  private readonly imports = new Set<string>();
  private readonly memo = new Memo();

  constructor(stage: IConstruct, private readonly options: ReadOptions) {
    stage.node.children.forEach((child) => this.add(child, undefined));
  }

  public remember<T>(question: string, workOut: () => T): T {
    return this.memo.get(question, workOut);
  }

  public assume(defaultValue: Value): Value {
    if (this.options.parameters === 'defaults') return defaultValue;
    if (defaultValue !== undefined) this.hasIgnoredDefaults = true;
    return undefined;
  }

  public isConditionOfAllClusters(template: Template, condition: string): boolean {
    const clusters = this.options.clusterTypes.flatMap((type) => this.byType.get(type) ?? []);
    return clusters.length > 0 && clusters.every((cluster) => cluster.template === template && cluster.definition.Condition === condition);
  }

  public get types(): string[] {
    return [...this.byType.keys()];
  }

  public ofType(...types: string[]): Resource[] {
    return types.flatMap((type) =>
      this.remember(`type ${type}`, () => this.byType.get(type)?.filter((resource) => resource.exists !== 'no') ?? []),
    );
  }

  public where(type: string, property: string, value: string): Resource[] {
    const groups = this.remember(`where ${type} ${property}`, () => indexBy(this.ofType(type), (resource) => resource.text(property)));
    return groups.get(value) ?? [];
  }

  public attachedTo(id: string, type: string, property: string): Attachment[] {
    const owner = this.resource(id);
    const unplaced = this.remember(`unplaced ${type} ${property}`, () =>
      this.ofType(type).filter((resource) => {
        const meaning = this.symbols.meaningOf(resource.text(property));
        return meaning !== undefined && !meaning.resource;
      }),
    );
    // A parameter or an import cannot name a resource of its own stack, but a condition can choose one.
    const mayName = (resource: Resource) =>
      resource.template.root !== owner?.template.root || this.symbols.meaningOf(resource.text(property))?.key.includes(id);
    const possible = unplaced.filter((resource) => resource.isUnreadable || (owner !== undefined && mayName(resource)));
    return [
      ...this.where(type, property, id).map((resource) => ({ resource, uncertain: resource.exists === 'maybe' })),
      ...possible.map((resource) => ({ resource, uncertain: true })),
    ];
  }

  public resource(value: Value, type?: string): Resource | undefined {
    const resource = this.symbols.meaningOf(text(value))?.resource;
    return type === undefined || resource?.type === type ? resource : undefined;
  }

  public resourceOf(construct: CfnResource): Resource | undefined {
    return this.resources.get(construct);
  }

  public templateAt(stackPath: string): Template | undefined {
    return this.byPath.get(stackPath);
  }

  public nestedTemplate(resource: Resource): Template | undefined {
    return this.nested.get(resource.construct);
  }

  public exported(environment: string, name: string): Value {
    const exports = this.remember('exports', () =>
      new Map(this.templates.flatMap((template) => template.exports().map((one) => [`${template.environment} ${one.name}`, one.value] as const))));
    this.imports.add(`${environment} ${name}`);
    return exports.get(`${environment} ${name}`)?.();
  }

  public hasImported(environment: string, name: string): boolean {
    return this.imports.has(`${environment} ${name}`);
  }

  private add(construct: IConstruct, enclosing: Template | undefined) {
    if (Stage.isStage(construct) || this.options.leaveOut?.(construct)) return;
    let template = enclosing;
    if (Stack.isStack(construct)) {
      template = new StackTemplate(this, construct, construct.nested ? enclosing : undefined);
      this.templates.push(template);
      this.byPath.set(construct.node.path, template);
      if (construct.nestedStackResource) this.nested.set(construct.nestedStackResource, template);
    } else if (template && CfnElement.isCfnElement(construct)) {
      template.elements.push(construct);
      if (CfnResource.isCfnResource(construct)) this.addResource(new RenderedResource(construct, template));
    } else if (template) {
      this.constructs.push([construct, template]);
    }
    construct.node.children.forEach((child) => this.add(child, template));
  }

  private addResource(resource: Resource) {
    this.resources.set(resource.construct, resource);
    const alike = this.byType.get(resource.type) ?? [];
    alike.push(resource);
    this.byType.set(resource.type, alike);
  }
}
