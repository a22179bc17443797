import { CfnResource } from 'aws-cdk-lib';
import { evaluate } from './intrinsics';
import { Resource, Template } from './model';
import { field, flag, text, Value } from './value';
import { all, Answer, answerOf } from '../../network/answer';
import { ANYTHING } from '../../network/unknown-text';

const UNREADABLE = {};

export class RenderedResource implements Resource {
  public readonly type: string;

  private rendered?: Record<string, unknown>;
  private readonly properties = new Map<string, Value>();

  constructor(
    public readonly construct: CfnResource,
    public readonly template: Template,
  ) {
    this.type = construct.cfnResourceType;
  }

  public get id(): string {
    return this.template.app.symbols.for({ key: this.construct.node.path, label: this.name, resource: this });
  }

  public get path(): string {
    const { node } = this.construct;
    return node.scope?.node.defaultChild === this.construct && node.scope !== this.template.stack ? node.scope.node.path : node.path;
  }

  public get name(): string {
    return this.path.slice(this.template.root.stack.node.path.length + 1) || this.construct.node.id;
  }

  public get definition(): Record<string, unknown> {
    if (!this.rendered) {
      const rendered = this.template.definitionOf(this.construct, 'Resources');
      this.rendered = rendered === ANYTHING ? UNREADABLE : (rendered as Record<string, unknown> | undefined) ?? {};
    }
    return this.rendered;
  }

  public get isUnreadable(): boolean {
    return this.definition === UNREADABLE;
  }

  public get exists(): Answer {
    if (this.isUnreadable) return 'maybe';
    if (this.definition.Type === undefined) return 'no';
    return all([this.ownCondition, this.template.resourceInParent?.exists ?? 'yes']);
  }

  public get openConditions(): string[] {
    const own = this.ownCondition === 'maybe' ? [`${this.template.stack.node.path}\n${this.definition.Condition}`] : [];
    return [...own, ...this.template.resourceInParent?.openConditions ?? []];
  }

  private get ownCondition(): Answer {
    const { Condition } = this.definition;
    return Condition === undefined ? 'yes' : answerOf(flag(this.template.condition(String(Condition)), true));
  }

  public attribute(name: string): string {
    return this.template.app.symbols.for({
      key: `${this.construct.node.path}\n${name}`,
      label: `${this.name}.${name}`,
      resource: this,
    });
  }

  public metadata(key: string): Value {
    return evaluate((this.definition.Metadata as Record<string, unknown> | undefined)?.[key], this.template);
  }

  public get(property: string, ...path: (string | number)[]): Value {
    if (this.isUnreadable) return this.template.unknown(`${property} of ${this.name}`, [this.construct.node.path, property]);
    if (!this.properties.has(property)) {
      // A property that refers to itself sees this unknown value, so it cannot loop for ever.
      this.properties.set(property, ANYTHING);
      this.properties.set(
        property,
        evaluate((this.definition.Properties as Record<string, unknown> | undefined)?.[property], this.template),
      );
    }
    return field(this.properties.get(property), ...path);
  }

  public text(property: string, ...path: (string | number)[]): string | undefined {
    return text(this.get(property, ...path));
  }

  public get all(): Value {
    if (this.isUnreadable) return this.get('Properties');
    return Object.fromEntries(Object.keys(this.definition.Properties ?? {}).map((property) => [property, this.get(property)]));
  }
}
